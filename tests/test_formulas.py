import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import linregress, ttest_rel

import rhythmlab as rl
from rhythmlab.book.problems import _unequal_genders
from rhythmlab.datasets import simulated_design, simulated_table
from rhythmlab.inference.mixed.formula import format_formula, read_formula, term_name

TABLES = sorted((Path(__file__).parent / "data/designs").glob("*.csv"))
RICH = "group * style + rate + (1 + style | speaker) + (1 | item)"


def fit(table, formula, **settings):
    return rl.stats(table, "^y", formula=formula, settings=settings)


def notes(table, formula, **settings):
    return " ".join(fit(table, formula, **settings).anova["note"])


@pytest.mark.parametrize("table", TABLES, ids=lambda path: path.stem)
def test_stats_gives_the_answers_of_r(table, command, tmp_path):
    answers = json.loads(table.with_suffix(".json").read_text())
    options = ["--features", "^y$", "--formula", answers["formula"], "-o", tmp_path]
    assert command("stats", table, *options)[0] == 0
    contrasts = pd.DataFrame(answers["contrasts"] + answers.get("contrasts_by_style", []))
    by = "style = " + contrasts.pop("style") if "style" in contrasts else np.nan
    for name, expected in [
        ("anova", pd.DataFrame(answers["anova"])),
        ("contrasts", contrasts.assign(by=by)),
    ]:
        found = pd.read_csv(tmp_path / f"{name}.csv")
        pd.testing.assert_frame_equal(
            found[expected.columns], expected, rtol=1e-4, atol=0, check_dtype=False
        )
    assert ("singular" in (tmp_path / "anova.csv").read_text()) == answers["singular"]


@pytest.mark.parametrize(
    "text, fixed, random",
    [
        ("b * a + c + (1 | s)", "b a c b:a", ["1 | s"]),
        ("a + b:a + a:b + (a | s)", "a a:b", ["1 a | s"]),
        ("(a + b + c)^2 - a:c + (0 + a | s)", "a b c a:b b:c", ["a | s"]),
        ("a / b + (1 | v / s)", "a a:b", ["1 | v", "1 | v:s"]),
        ("a + b %in% a + (a - 1 | s)", "a a:b", ["a | s"]),
        ("a + (1 + a || s)", "a", ["1 | s", "a | s"]),
        ("`Age (y)` + `हिंदी` + a.b + (1|s)", "Age (y) हिंदी a.b", ["1 | s"]),
        ("log(a) + as.factor(b) + scale(`c d`)+(1|s)", "log(a) factor(b) scale(c d)", ["1 | s"]),
    ],
)
def test_terms_are_those_of_r(text, fixed, random):
    formula = read_formula(text)
    assert " ".join(term_name(term) for term in formula.fixed) == fixed
    found = [
        f"{' '.join(term_name(e) or '1' for e in effects)} | {term_name(grouping)}"
        for effects, grouping in formula.random
    ]
    assert found == random


@pytest.mark.parametrize(
    "text, cause",
    [
        ("y ~ group + (1 | speaker)", "only what follows the ~"),
        ("group style + (1 | speaker)", "cannot be used"),
        ("group * style", r"Add \+ \(1 \| speaker\)"),
        ("group + 1 | speaker", "brackets of its own"),
        ("group * (1 | speaker)", "brackets of its own"),
        ("0 + group + (1 | speaker)", "intercept"),
        ("(1 | speaker) + (1 | item)", "no fixed term"),
        ("group + rate^2 + (1 | speaker)", "its own column"),
        ("group + I(rate * 2) + (1 | speaker)", "neither a column"),
        ("group + stlye + (1 | speaker)", "Did you mean 'style'"),
        ("Group + (1 | speaker)", "Did you mean 'group'"),
        ("group + log(style) + (1 | speaker)", "needs numbers"),
        ("group + factor(rate) * item + (1 | speaker)", "limit of 1000"),
        ("group + (item * style | speaker)", "limit of 60"),
        ("(a + b + c + d + e + f)^9 + (1 | speaker)", "limit of 1000"),
        ("group + (1|speaker])", "unexpected ']' at position 19"),
        ("group + `` + (1 | speaker)", "empty backticks at position 9"),
        ("group + (1 | speaker", r"unmatched '\(' at position 9"),
        ("group + " * 100, "limit of 500"),
    ],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(rl.RhythmlabError, match=cause):
        fit(simulated_design(), text)


@pytest.mark.parametrize("code", ["open('{}', 'w')", "{{open('{}', 'w')}}", "log(open('{}', 'w'))"])
def test_a_formula_runs_no_code(code, tmp_path):
    with pytest.raises(rl.RhythmlabError):
        fit(simulated_design(), f"group + {code.format(tmp_path / 'made')} + (1 | speaker)")
    assert not (tmp_path / "made").exists()


@given(
    st.lists(st.sampled_from([*"ab01+-*:/^|()`{}[].,' ", "log(", "(1|s)", "+(a|s)"]), max_size=9)
)
def test_any_text_is_a_formula_or_a_plain_error(pieces):
    try:
        formula = read_formula("".join(pieces) + "+(1|s)")
    except rl.RhythmlabError as error:
        assert "cannot be used" in str(error)
    else:
        assert formula.fixed and formula.random


def test_mutated_formulas_parse_or_raise_an_input_error():
    rng = np.random.default_rng(0)
    originals = [
        RICH,
        "(a + b + log(c))^2 - a:b + (0 + `d e` || v / s)",
        "a %in% b + (1|s:factor(t))",
    ]
    symbols = [*"ab019+-*:/^|~()`{}[].,'\"\\ \t#%=<@_é\0", "", "**", "||", "``", "log(", "1e9"]
    parsed_count = 0
    for _ in range(4000):
        characters = list(originals[rng.integers(len(originals))])
        for index in rng.integers(len(characters), size=rng.integers(1, 4)):
            kept = characters[index] if rng.random() < 0.5 else ""
            characters[index] = kept + symbols[rng.integers(len(symbols))]
        with suppress(rl.RhythmlabError):
            formula = read_formula("".join(characters))
            parsed_count += 1
            try:
                assert set(read_formula(format_formula(formula)).columns) == set(formula.columns)
            except rl.RhythmlabError as error:
                pytest.fail(f"{''.join(characters)!r} does not survive formatting: {error}")
    assert 200 < parsed_count < 3800


def test_a_random_slope_in_a_balanced_design_is_a_paired_t_test():
    table = simulated_design().query("group == 'G1'")
    means = table.groupby(["speaker", "style"])["y"].mean().unstack()
    expected = ttest_rel(means["read"], means["told"])
    (found,) = fit(table, "style + (1 + style | speaker)").other_contrasts.itertuples()
    assert (found.t, found.df, found.p) == pytest.approx((expected[0], 11, expected[1]), rel=1e-5)
    assert (found.first_mean, found.second_mean) == pytest.approx(tuple(means.mean()))


def test_slopes_are_those_of_regressions_within_each_group():
    table = simulated_design().groupby(["group", "speaker"], as_index=False)[["rate", "y"]].mean()
    slopes = fit(table, "group * rate + (1 | speaker)").slopes.set_index("by")
    for group, rows in table.groupby("group"):
        line, found = linregress(rows["rate"], rows["y"]), slopes.loc[f"group = {group}"]
        assert found["estimate"] == pytest.approx(line.slope)
        assert found["mean"] == pytest.approx(line.intercept + line.slope * found["at"])
    assert slopes["estimate"][""] == pytest.approx(slopes["estimate"].iloc[1:].mean())


def test_units_order_and_spelling_change_no_test(tmp_path):
    table = simulated_design().sample(400, random_state=0)
    other = table.assign(y=1e-6 * table["y"] + 5, rate=1e4 * table["rate"] + 2e6).iloc[::-1]
    other["item"] = other["item"].str[1:]
    other.to_csv(tmp_path / "t.csv", sep=";", decimal=",", index=False)
    expected, found = fit(table, RICH).anova, fit(tmp_path / "t.csv", RICH).anova
    np.testing.assert_allclose(found["f"], expected["f"], rtol=1e-4)


def test_the_papers_formula_typed_out_is_the_default():
    table = simulated_table((4, 5)).sample(70, random_state=0)
    table["gender"] = np.where(table["speaker"].str[1:].astype(int) % 2, "F", "M")
    for typed, default in zip(fit(table, "group + gender + (1 | speaker)"), fit(table, None)):
        pd.testing.assert_frame_equal(typed, default)


@pytest.mark.parametrize("sd", [1e2, 1e4])
def test_speakers_may_differ_far_more_than_their_rows(sd):
    table = simulated_table((4, 5), speaker_sd=sd, features=1).sample(70, random_state=0)
    assert fit(table, None).contrasts["df"][0] == pytest.approx(7, abs=0.01)


def test_a_factor_within_speakers_needs_its_random_term():
    table = simulated_design()
    assert "style varies within speakers" in notes(table, "group * style + (1 | speaker)")
    assert not notes(table, RICH).strip()
    assert not notes(table, "group * style + (1 | speaker) + (1 | speaker:style)").strip()


def test_a_singular_fit_is_noted():
    table = simulated_table((6, 6), features=1)
    table["y1"] -= 0.9 * table.groupby("speaker")["y1"].transform("mean")
    assert "singular fit: the variance of speaker" in notes(table, None)


def test_terms_that_cannot_be_told_apart():
    table = simulated_design()
    table["village"] = table["group"] + np.where(table["speaker"].str[1:].astype(int) % 2, "n", "s")
    anova = fit(table, "group + village + (1 | speaker)").anova.set_index("term")
    assert "group and village cannot be told apart" in anova["note"]["group"]
    assert np.isnan(anova["p_f"]["group"]) and anova["df"]["village"] == 2

    lacking = table.query("not (group == 'G1' and style == 'told')")
    contrasts = fit(lacking, "group * style + (1 | speaker)").contrasts.set_index("by")
    assert contrasts["estimate"].notna().to_dict() == {"": 0, "style = read": 1, "style = told": 0}
    assert "not estimable" in contrasts["note"][""]


def test_a_wild_value_is_noted_only_where_it_decides():
    for effect, wild, is_noted in [(3, 500, True), (3, 9, False), (0, 500, False)]:
        table = simulated_table((8, 8), effect=effect, features=1, seed=1)
        table.loc[100, "y1"] = wild
        assert ("one wild value (500, of speaker s11)" in notes(table, None)) == is_noted
        assert ("wild" in notes(table, None)) == is_noted


def test_a_wild_covariate_is_noted():
    table = simulated_table((8, 8), features=1)
    table["age"] = 20 + 3 * table["speaker"].str[1:].astype(int) % 17
    table["y1"] += table["age"]
    table.loc[table["speaker"] == "s3", "age"] = 450
    assert "age = 450, of speaker s3" in notes(table, "group + age + (1 | speaker)")


def test_blanks_and_unclear_columns():
    table = simulated_design()
    blank = table.assign(style=table["style"].mask(table.index < 3, ""))
    found = fit(blank, RICH).anova
    assert "3 rows left out, for want of a value of style" in found["note"][0]
    np.testing.assert_allclose(found["f"], fit(table[3:], RICH).anova["f"])
    with pytest.raises(rl.RhythmlabError, match="'Read' and 'read'"):
        fit(table.assign(style=table["style"].mask(table.index < 3, "Read")), RICH)
    with pytest.raises(rl.RhythmlabError, match=r"text \('fast'\)"):
        fit(table.assign(rate=table["rate"].astype(object).mask(table.index < 3, "fast")), RICH)
    with pytest.raises(rl.RhythmlabError, match="always analysed apart"):
        fit(table.assign(window_s=3), "group + window_s + (1 | speaker)")


def test_a_feature_may_be_a_covariate_but_not_its_own():
    anova = fit(simulated_table(features=2), "group + y2 + (1 | speaker)").anova
    assert anova["p_f"].notna().tolist() == [True, True, False]
    assert "itself in the formula" in anova["note"][2]


def test_blank_genders_hide_no_imbalance():
    def speakers(**groups):
        rows = [
            (g, gender)
            for g, ns in groups.items()
            for gender, n in zip(["M", "F", ""], ns)
            for _ in range(n)
        ]
        table = pd.DataFrame(rows, columns=["group", "gender"])
        return table.assign(speaker=table.index.astype(str), y=np.sin(table.index))

    unequal = speakers(German=(23, 1, 50), English=(16, 10, 20))
    assert "women are 4% of German (not counting 50" in _unequal_genders(unequal)[0]
    assert "women are 4% of German" in notes(unequal, None)
    assert not _unequal_genders(speakers(German=(3, 1, 1), English=(2, 2, 0)))


def test_a_level_of_one_row_is_named():
    table = rl.datasets.simulated_design()
    table.loc[0, "style"] = "raed"
    anova = rl.stats(table, "^y$", formula="group + style + (1 | speaker)").anova
    assert "only one row has the style 'raed'" in anova["note"][0]


def test_cells_that_may_mean_no_value():
    table = simulated_design()

    def with_first(column, cell):
        return table.assign(**{column: table[column].mask(table.index < 3, cell)})

    expected = fit(table[3:], RICH).anova["f"]
    for column in ("style", "item"):
        np.testing.assert_allclose(fit(with_first(column, "n/a"), RICH).anova["f"], expected)
        assert f"'?' counts as a level of {column}" in notes(with_first(column, "?"), RICH)
    with pytest.raises(rl.RhythmlabError, match="Column 'item' has both"):
        fit(with_first("item", table["item"][0].swapcase()), RICH)
    lacking = table.assign(rate=table["rate"].mask(table["speaker"] == "s1"))
    assert "the whole of 1 speaker" in notes(lacking, RICH)


def test_numbers_that_may_be_codes_are_noted():
    table = simulated_design()
    table["style"] = np.where(table["style"] == "read", 1, 2)
    found = notes(table, "group * style + (1 | speaker)")
    assert "write factor(style)" in found and "style varies within speakers" in found
    assert not notes(table, "group * factor(style) + (1 + factor(style) | speaker)").strip()


def test_speakers_under_another_name_and_columns_under_their_alias():
    table = simulated_design()
    assert not notes(table.assign(name=table["speaker"]), "group + (1 | name)").strip()
    with pytest.raises(rl.RhythmlabError, match="Did you mean 'group'"):
        fit(table, "Dialect + (1 | speaker)")


def test_check_finds_a_misspelt_column_and_knows_the_features(small_corpus):
    rl.check(small_corpus, settings={"formula": "group + est_speech_rate + (1 | speaker)"})
    with pytest.raises(rl.RhythmlabError, match="Did you mean 'group'"):
        rl.check(small_corpus, settings={"formula": "gruop + (1 | speaker)"})
