# %% [markdown]
# # 1. The question and the corpus
#
# Do two languages differ in rhythm? The classic answer needs someone to mark every vowel and
# consonant, which takes hours for each minute of speech. Gogoi and colleagues, in *Analyzing
# long-term rhythm variations in Mising and Assamese using frequency domain correlates*, take
# another way. They treat rhythm as slow, roughly periodic change in loudness and pitch, and measure
# it from the sound alone. Chapters 1–8 follow their method step by step:
#
# | Chapter | Step | In the paper |
# |---|---|---|
# | 1 | count what was recorded | Table 1 |
# | 2 | reduce each utterance to two envelopes | Figure 1 a, c |
# | 3 | find the slow frequencies in them | Figure 1 b, d, e, f |
# | 4 | follow the strongest of those over time | Figures 1–4 |
# | 5 | sum up each spectrogram in four numbers | Eq. 1 |
# | 6 | test each feature for a group difference | Tables 2–3 |
# | 7, 8 | ask a classifier to tell the groups apart | Tables 4–6 |
#
# Chapters 9–11 go further, and end in a verdict for each pair of groups. Chapters 12–14 turn to a
# second paper, on stop consonants. Chapters 15 and 16 look at what our own measures rest on. The
# papers' recordings are not public. **Our figures come from other speech, and do not reproduce their
# numbers.** We show the rhythm paper's tables beside ours so that you can compare the patterns.
#
# To use your own recordings, change `STUDY` in the next cell and choose *Run All Cells*. Text like
# this holds for any corpus. Every sentence below a code cell is computed from the one in hand.
#
# Each step is first written out in a few lines of plain Python, on a synthetic example. Then the
# library does the same, and the page says whether the two agree. Numbers with names in capitals are
# yours to change: edit one, and run the cells below it again.
#
# The next cell opens the chapter. `study` holds the corpus and its measurements, and `page` shows
# sentences, tables and figures. Everything else that begins with `rl.` has a help text, such as
# `help(rl.load)`.

# %% tags=["parameters"]
STUDY = "dubs"  # a bundled study, or the path of your recordings, manifest or study file
SETTINGS = {}  # changes to the defaults, such as {"windows": [2, 3]}

# %%
import numpy as np

import rhythmlab as rl

study, page = rl.open_chapter(STUDY, SETTINGS, needs=["rhythm"])
page.say(study.definition.about)

# %% [markdown]
# ## What counts as an utterance
#
# The paper's unit is a sentence of about 13 seconds, cut out by hand. People cut differently: one
# leaves a second of silence at each end, and another none. To a method that looks for slow changes
# in loudness, that silence is a very slow change. So we trim both ends, up to the first and last
# 25 ms that come within 30 dB of the loudest (the settings `trim_silence` and `trim_db`). A knock
# that is far louder than the speech does not count as the loudest. Pauses
# inside the utterance stay, because they are part of its rhythm.
#
# Here is a synthetic tone of 2 s, with 1 s of faint noise before it and after it. We measure the
# level of 25 ms of it, every 5 ms.

# %%
RATE = 16_000  # samples a second
NOISE = 0.01  # try 0.5, which is too loud to be trimmed

faint = NOISE * rl.datasets.white_noise(duration_s=1)
sound = np.concatenate([faint, rl.datasets.modulated_tone(duration_s=2), faint])

size, step = round(0.025 * RATE), round(0.005 * RATE)
starts = np.arange(0, len(sound) - size + 1, step)
power = np.array([np.mean(sound[start : start + size] ** 2) for start in starts])
level_db = 10 * np.log10(power / power.max())

# %% [markdown]
# Whatever lies before the first loud moment, or after the last, is trimmed. `rl.load` does this to
# every sound that it reads.

# %%
TRIM_DB = 30

loud = starts[level_db >= -TRIM_DB]
start_s, end_s = loud[0] / RATE, (loud[-1] + size) / RATE
lines = {"level": level_db, "threshold": np.full(len(starts), -TRIM_DB)}
page.figure(rl.plots.curves(starts / RATE, lines, ylabel="Level (dB)", title="Synthetic tone"))

speech = rl.load(sound, rate=RATE, settings={"trim_db": TRIM_DB})
page.say(f"What is kept runs from {start_s:.2f} to {end_s:.2f} s.")
page.agree([start_s, end_s], [speech.start_s, speech.start_s + speech.duration_s], within=0.01)

# %% [markdown]
# ## Table 1: who spoke, and for how long
#
# The number that matters most is that of **speakers**, not of utterances. A hundred sentences from
# one person show how that person speaks, and only more people can show how a language is spoken.
# Lengths here are after trimming.

# %%
inventory = rl.book.inventory(study.table, settings=study.settings)
opening = "" if study.has_many_groups else "corpus"  # its place on the report's first pages
caption = "Table 1. Speakers and usable utterances. Men and women are those whose gender is given."
page.table(inventory, "table1_inventory", caption, opening=opening)

excluded = len(study.rhythm.exclusions)
summary = rl.book.describe_corpus(study.table, excluded, settings=study.settings)
page.say(summary, opening="corpus")

# %% [markdown]
# The paper has 19 speakers: five of Assamese, and seven each of two dialects of Mising, Pagro and
# Delu. Each group was recorded in its own place, so a difference between groups could also be one
# between rooms. That is true of most field studies.

# %%
page.published(1)

# %% [markdown]
# ## What was left out
#
# The analysis slides a window of 3, 4 or 5 seconds through each utterance, in 50 steps. For those
# steps to be distinct, the utterance must be half a second longer than the window (`margin_s`). It
# must also have some voicing, or there is no pitch to analyse. A sound that occurs twice counts
# once, and not at all if it is in two groups. Whatever fails is listed with its cause in
# `tables/exclusions.csv`. Look at this before any result: if one group loses far more than another,
# what remains of it may not be typical.

# %%
page.say(study.rhythm.notes)
page.table(rl.book.exclusion_counts(study.rhythm), caption="Exclusions, by cause.")

fitting = rl.book.utterances_by_window(study.rhythm.table, settings=study.settings)
page.table(fitting, "utterances_by_window", "Utterances that are long enough for each window.")

# %% [markdown]
# One person under two names would count as two pieces of evidence. So each speaker's voice is
# compared with every other's. This finds most such pairs if both were recorded alike.

# %%
alike = rl.inference.same_voices(study.table, settings=study.settings)
page.say(rl.book.describe_voices(alike), opening="corpus")
page.table(alike, caption="Speakers who sound like one person.")

# %% [markdown]
# ## Are the lengths alike?
#
# Length looks like bookkeeping, but it can pass for rhythm. In a long utterance the 50 windows lie
# far apart and hear different words. In a short one they overlap almost entirely, and so they
# agree. Features that measure how much the windows differ therefore grow with length, as chapter 4
# shows. In the paper, the Assamese utterances are the longest and also vary the most.

# %%
page.figure(
    rl.plots.boxplots(study.table, {"duration_s": "Length after trimming (s)"}, study.groups),
    "utterance_lengths",
    "Utterance lengths. Boxes show utterances, and points are speakers' means.",
)
page.say(rl.book.describe_lengths(study.table))
