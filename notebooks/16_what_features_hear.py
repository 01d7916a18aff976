# %% [markdown]
# # 16. What do the features hear?
#
# A feature's name does not tell you what it responds to. An experiment does: change one thing about
# the speech, and see which features notice. A measure of rhythm should be deaf to the room and to
# the quality of the vowels. It should notice when the rhythm is taken away, and be content with
# speech of which nothing else is left.

# %% tags=["parameters"]
STUDY = "dubs"  # a bundled study, or the path of your recordings, manifest or study file
SETTINGS = {}  # changes to the defaults, such as {"windows": [2, 3]}

# %%
import numpy as np
import pandas as pd
from scipy.signal import fftconvolve

import rhythmlab as rl

study, page = rl.open_chapter(STUDY, SETTINGS, needs=["rhythm", "example", "altered"])

# %% [markdown]
# ## Three changes that leave the rhythm alone
#
# In a room, the microphone hears each sound directly, and then thousands of ever fainter reflections.
# We imitate those with noise that dies by 60 dB in half a second, and let every sample of the speech
# set it off. That is a *convolution*. Here it is for simulated speech.

# %%
RATE = 16_000
DECAY_S = 0.5
DIRECT_DB = 5  # how far the direct sound lies above the echo

times = np.arange(0, DECAY_S, 1 / RATE)
tail = np.random.default_rng(0).normal(size=len(times)) * 10 ** (-3 * times / DECAY_S)
tail = tail / np.sqrt(np.sum(tail**2)) * 10 ** (-DIRECT_DB / 20)
response = np.concatenate([[1], np.zeros(64), tail])  # the first reflection comes 4 ms late

samples = rl.datasets.simulated_speech(duration_s=4)
plain = rl.load(fftconvolve(samples, response)[: len(samples)], rate=RATE)
library = rl.rhythm.with_echo(rl.load(samples, rate=RATE), decay_s=DECAY_S, direct_db=DIRECT_DB)
page.agree(plain.samples, library.samples, within=0.001)

# %% [markdown]
# Now listen to an utterance of the corpus: as it is, and in that room. To get the players in
# JupyterLab, add `embed=True` to each `page.listen`. The saved notebook then contains the audio.

# %%
example = study.example
page.listen(example)
page.listen(rl.rhythm.with_echo(example, decay_s=DECAY_S, direct_db=DIRECT_DB))

# %% [markdown]
# Here it is over steady **noise**, such as a fan makes.

# %%
SNR_DB = 20  # how far the speech stands above the noise

page.listen(rl.rhythm.with_noise(example, snr_db=SNR_DB))

# %% [markdown]
# And here it has **other vowels**. The formants are moved, while each moment keeps its time, its
# loudness and its pitch. Two dialects that differ only so do not differ in rhythm.

# %%
SHIFT = 0.85  # the factor on the formants; try 1.2

page.listen(rl.rhythm.with_other_vowels(example, shift=SHIFT))

# %% [markdown]
# ## One that removes the rhythm, and one that keeps nothing else
#
# With **shuffled syllables**, the same syllables come in random order, all equally long and loud. The
# vowels and consonants are still the language's own. The **buzz** is the opposite: it has the
# utterance's loudness, voicing and pitch, and no vowel or consonant that you could name.

# %%
shuffled, buzz = rl.rhythm.without_rhythm(example), rl.rhythm.as_buzz(example)
page.listen(shuffled)
page.listen(buzz)

# %%
SHOWN_S = 3

sounds = {}
for name, sound in {"As recorded": example, "Shuffled syllables": shuffled, "Buzz": buzz}.items():
    start = rl.load(sound.samples[: SHOWN_S * RATE], rate=RATE)
    sounds[name] = (start, rl.intervals(start))
caption = "The start of one utterance in three versions, with the intervals that are found in each."
page.figure(rl.plots.sound_intervals(sounds), "altered_example", caption)

# %% [markdown]
# ## Which sets notice?
#
# `study.altered` has the features of some of the corpus's utterances (`altered_utterances`), in each
# of these versions. Only their first six seconds are used. A classifier must tell each altered version
# from the original, for speakers whom it has not heard. **A set that is deaf to the change scores
# 0.5.** The same people are on both sides, so that even a faint trace gets a small p: look at the size
# of the score.

# %%
sets = {
    "Prosody": "^pro_",
    "The paper's": "^(am|fm)_",
    "Established": "^est_",
    "Extended": "^ext_",
    "MFCC": "^mfcc_",
}
altered = study.altered
person = altered["speaker"]
if not study.settings.paired_speakers:
    person = altered["group"] + "/" + altered["speaker"]
by_version = altered.assign(group=altered["version"], speaker=person)
paired = study.settings.changed({"paired_speakers": True})

page.require_comparison(by_version)
parts = []
for version in altered["version"].unique()[1:]:
    both = by_version[by_version["group"].isin(["original", version])]
    parts.append(rl.inference.compare_sets(both, sets, settings=paired).assign(contrast=version))
noticed = pd.concat(parts)

# %%
columns = ["contrast", "features", "balanced_accuracy", "ci_low", "ci_high", "p", "rows"]
page.table(
    noticed[columns], "altered_noticed", "How well each set tells a change from the original."
)

figure = rl.plots.accuracies(noticed, most_panels=5)
caption = "Which sets notice each change. For the first three, the dashed line is the aim."
page.figure(figure, "altered_noticed", caption)
page.used("alterations", "further sets", "ridge")

# %% [markdown]
# ## How prosody is made deaf
#
# A room moves many features at once, in a pattern of its own: vowels ring on, gaps fill, and the voice
# seems to last longer. We measured those patterns on other people's speech, in 72 artificial rooms,
# noises, microphones and changes of vowel. From each utterance's features we subtract as much of each
# pattern as they seem to hold. That costs a little accuracy, since a language that happens to differ in
# just that pattern loses it too. Nothing in this step is fitted to your corpus or its groups.
#
# ## What tells the groups apart?
#
# If a set still tells the groups apart from shuffled syllables, its score is not about their order,
# length or loudness. If it tells them apart from the buzz, loudness and pitch are enough.

# %%
page.require_comparison(study.table)
rows = []
for version in ["original", "shuffled syllables", "buzz"]:
    own = altered[altered["version"] == version]
    for name, pattern in sets.items():
        score = rl.inference.score_all_groups(own, pattern, settings=study.settings)
        rows.append({"contrast": version, "features": name, **score})
left = pd.DataFrame(rows)

columns = ["contrast", "features", "balanced_accuracy", "ci_low", "ci_high", "p", "chance"]
page.table(left[columns], "altered_groups", "The groups told apart from each version of a sample.")
caption = "The groups told apart from each version of a sample. The dashed line is chance."
page.figure(rl.plots.accuracies(left), "altered_groups", caption)

# %% [markdown]
# ## Limits
#
# These scores come from a sample, so their intervals are wide, and no verdict uses them. Shuffling
# leaves each syllable its own build and its own pitch, which prosody hears. The buzz keeps the room's
# echo in its loudness. Prosody is nearly deaf to rooms, but not wholly, and less so on speech unlike
# that from which the patterns were measured, such as simulated speech. That is why chapter 11 checks
# the recordings too.
