# %% [markdown]
# # 6. Does each feature differ between groups?
#
# We now have twenty numbers for each utterance. A t-test on them would be wrong, because utterances
# by one person resemble each other: one slow talker with forty sentences would count as forty
# pieces of evidence. A **mixed model** gives each speaker an offset of their own, and asks whether
# the groups differ by more than those offsets would explain.

# %% tags=["parameters"]
STUDY = "dubs"  # a bundled study, or the path of your recordings, manifest or study file
SETTINGS = {}  # changes to the defaults, such as {"windows": [2, 3]}

# %%
import pandas as pd
from scipy.stats import f_oneway

import rhythmlab as rl

study, page = rl.open_chapter(STUDY, SETTINGS, needs=["rhythm"])

# %% [markdown]
# ## The model
#
# For utterance $j$ of speaker $i$,
#
# $$y_{ij} = \mu + \text{group}_i + \text{gender}_i + u_i + \varepsilon_{ij}$$
#
# where the speaker's offset $u_i$ and the utterance's noise $\varepsilon_{ij}$ are normal, each
# with its own variance. In R this is `y ~ group + gender + (1 | speaker)`. It is fitted by
# restricted maximum likelihood (REML), and our tests hold the results to those of R's lme4, car and
# emmeans.
#
# Gender leaves the model, with a note, where it cannot be estimated. The same speaker name in two
# groups means two people, unless `paired_speakers` says that they are one, as with bilinguals.
# Each speaker may then differ between the groups in their own way, so the random term becomes
# `(1 + group | speaker)`.

# %% [markdown]
# ## A table whose answer we know
#
# In this simulated table, group G1 lies 4 above the others, and G2 and G3 do not differ. Each
# **contrast** is the first group minus the second, with a standard error (`se`) and their ratio
# (`t`). The true values are 4, 4 and 0, and the estimates miss them by the luck of who was sampled.
# There are 190 rows, but look at the degrees of freedom (`df`): they count the 19 speakers.

# %%
EFFECT = 4

planted = rl.datasets.simulated_table(speakers=(5, 7, 7), effect=EFFECT, features=1)
model = rl.inference.mixed_models(planted, "y1")
page.table(model.contrasts, caption="Simulated.")

# %% [markdown]
# There is no magic in this. When every speaker has the same number of utterances, the mixed model is
# just an analysis of variance of the speakers' *means*. It earns its keep when the numbers differ,
# by trusting a mean of forty utterances more than a mean of two.

# %%
means = planted.groupby(["group", "speaker"])["y1"].mean()
plain = f_oneway(means["G1"], means["G2"], means["G3"])

page.say(f"The speakers' means give F = {plain.statistic:.1f}.")
page.agree(plain.statistic, model.anova["f"][0], within=0.01)

# %% [markdown]
# ## Which p-value?
#
# The paper tests each effect with Wald's χ², which treats the two variances as known. With few
# speakers they are far from known, and the test finds too much. The F test of Kenward and Roger
# allows for that. Here are both on 200 simulated tables with three speakers a group and no group
# effect. A fair test raises a false alarm in about 0.05 of them.

# %%
SPEAKERS = (3, 3)  # in each group; try (30, 30)

no_effect = rl.datasets.simulated_table(speakers=SPEAKERS, features=200)  # a table in each column
tests = rl.inference.mixed_models(no_effect, "^y").anova
false_alarms = {
    "test": ["Wald χ² (p)", "Kenward–Roger F (p_f)"],
    "false_alarms": [(tests["p"] < 0.05).mean(), (tests["p_f"] < 0.05).mean()],
}
page.table(pd.DataFrame(false_alarms), caption="Simulated.")

# %% [markdown]
# We report Wald's test as the paper does (`p`), but rely on the F test (`p_f`). And since one of
# twenty features will often pass by luck, we correct across features by Holm's method (`p_holm`).
#
# ## A richer design
#
# Suppose that everyone says the same ten items twice, once read and once told, and that faster
# speech lowers the feature. A **formula**, written as for R's lme4, puts all that into the model.
#
# | Part | Meaning |
# |---|---|
# | `group * style` | group, style, and their **interaction**: does style matter more in one group? |
# | `rate` | a **covariate**: the groups are compared as if they spoke equally fast |
# | `(1 + style \| speaker)` | each speaker has an offset, and their own change between styles |
# | `(1 \| item)` | each item has an offset, whoever says it |
#
# In this simulated table the groups read alike, G1 lies 2 higher when it tells, and the slope of
# `rate` is −0.5. Each term is tested after all others that do not contain it (type II).

# %%
RICHER = {"formula": "group * style + rate + (1 + style | speaker) + (1 | item)"}

design = rl.datasets.simulated_design()
richer = rl.inference.mixed_models(design, ["y"], settings=RICHER)
page.table(richer.anova, caption="Simulated.")

# %% [markdown]
# With an interaction, the contrast over both styles answers no one's question. The rows with a `by`
# compare the groups within each style, where the true values are 0 and 2.

# %%
page.table(richer.contrasts, caption="Simulated.")
page.table(richer.slopes, caption="Simulated.")
figure = rl.plots.term_effects(design, richer, ["group", "style"], ["y"], ["G1", "G2"])
page.figure(figure, caption="Simulated. Squares are the model's means, and points are speakers.")

# %% [markdown]
# Why `style` before the bar? Without it, the model assumes that all speakers of a group change
# alike, and counts every utterance as fresh evidence of the change. Watch `df_den` for the
# interaction jump, and read the note.

# %%
CARELESS = {"formula": "group * style + rate + (1 | speaker) + (1 | item)"}

careless = rl.inference.mixed_models(design, ["y"], settings=CARELESS).anova
page.table(careless[["term", "f", "df_den", "p_f"]], caption="Simulated.")
page.say(f"Note: {careless['note'][0]}.")

# %% [markdown]
# ## The whole corpus
#
# Columns are chosen by a regular expression. Here it means those that begin with `am_` or `fm_`.
# The model is the paper's, unless the setting `formula` gives your own. That may name any column of
# your manifest or `speakers.csv`, and any feature, such as `est_speech_rate`.

# %%
settings = study.model_settings(study.table)
if not settings.formula or "group" in settings.formula:
    page.require_comparison(study.table)
effects = rl.inference.mixed_models(study.table, "^(am|fm)_", settings=settings)
page.table(effects.anova, "anova", "Tests of each term for each of the paper's features.")
page.say(rl.book.describe_terms(effects, "AM and FM feature", settings=settings), finding=True)
page.used("paper's tests")

# %% [markdown]
# A formula of your own is also fitted to the nine measures with plain units, such as %V and the nPVI.
# Chapter 11 tests them with the paper's model only.

# %%
if settings.formula:
    nine = rl.inference.mixed_models(study.table, study.plain_columns, settings=settings)
    page.table(nine.anova, "plain_anova", "Tests of each term for the nine plain measures.")
    page.table(nine.contrasts, "plain_contrasts", "Contrasts of the groups in those measures.")
    page.say(
        rl.book.describe_terms(nine, "plain measure", settings=settings),
        rl.book.describe_notes(nine),
        "These tests are of whole utterances. The verdicts do not allow for the formula's terms.",
        opening="formula",
    )
    page.used("plain measures' tests")

# %% [markdown]
# If your formula has covariates or interactions, each is drawn here, for the three features on
# which it has the smallest p. Chosen like that, they look stronger than they are.

# %%
variables = rl.inference.with_variables(study.table, settings=settings)
to_draw = rl.book.terms_to_draw(effects, settings=settings)
for number, (term, features) in enumerate(to_draw.items(), start=1):
    figure = rl.plots.term_effects(variables, effects, term, features, study.groups)
    caption = (
        "A term of the formula, in the features where it has the smallest p, so it looks stronger "
        "than it is. Lines are the model's, bars its standard errors, and points speakers' means."
    )
    page.figure(figure, f"model_term{number}", caption)

if len(effects.slopes):
    page.table(effects.slopes, "slopes", "The change in each feature for one unit of a covariate.")
if len(effects.other_contrasts):
    page.table(effects.other_contrasts, "other_contrasts", "Contrasts of the other factors.")

# %% [markdown]
# ## Tables 2 and 3
#
# The test above says whether *any* groups differ, and the contrasts say which. Their `p` is
# Bonferroni-corrected for the number of pairs. `p_holm` corrects that again, across the twenty
# features of the same pair, and gets a star if it is below 0.05 (`alpha`).

# %%
page.require_contrasts(effects)
contrasts = rl.inference.starred_contrasts(effects, settings=study.settings)
for number, kind in [(2, "am"), (3, "fm")]:
    page.table(
        contrasts[contrasts["feature"].str.startswith(kind)],
        f"table{number}_{kind}_contrasts",
        f"Table {number}. Pairwise contrasts of the {kind.upper()} features.",
    )

# %%
if not study.has_many_groups:
    page.figure(
        rl.plots.contrast_map(contrasts),
        "contrasts",
        "Tables 2 and 3 at a glance. Red means that the first group is higher, and a star that "
        "the contrast is significant.",
    )
page.say(rl.book.describe_contrasts(contrasts, effects, "AM and FM feature"), finding=True)
page.say(rl.book.describe_lengths(study.table), finding=True)

# %% [markdown]
# ## What the paper found
#
# A is Assamese, P is Pagro and D is Delu. All six AM variances, and the AM DCT2, separate Assamese
# from both dialects.

# %%
page.published(2)
page.published(3)

# %% [markdown]
# Three things are worth knowing when you read those tables.
#
# - Most of the degrees of freedom, up to 31, exceed the 19 speakers. REML gives about 15 on this
#   design. A maximum-likelihood fit gives about 24 and is the likely cause. It overstates
#   significance, though t ratios of 5 or 6 are large at 15 degrees of freedom too.
# - The text gives 0.01 as the threshold, while the stars fit a corrected p of about 0.02.
# - The conclusion says that every A–P estimate exceeds its A–D estimate. In Table 2 most are
#   smaller.
#
# ## Limits
#
# A star says that a *feature* differs. It does not say why: length, the room or the topic can move
# a feature too. And no star is no proof of sameness, since a few speakers can reveal only large
# effects.
