# %% [markdown]
# # 2. Two envelopes: loudness and pitch
#
# A recording has thousands of samples a second, and nearly all of that detail is about *which*
# sounds were spoken. Rhythm is about *when* they swell and fade. This chapter keeps only the slow
# outline, as two curves:
#
# - the **AM envelope** (amplitude modulation) follows loudness. It rises on vowels and falls on
#   consonants and pauses;
# - the **FM envelope** (frequency modulation) follows pitch, and so tone, accent and intonation.
#
# We work each one out in a few lines of NumPy and SciPy, and then ask the library for the same.
# Numbers with names in capitals are yours to change: edit one, and run the cells below it again.

# %% tags=["parameters"]
STUDY = "dubs"  # a bundled study, or the path of your recordings, manifest or study file
SETTINGS = {}  # changes to the defaults, such as {"windows": [2, 3]}

# %%
import numpy as np
from scipy.ndimage import median_filter
from scipy.signal import hilbert

import rhythmlab as rl

# `study` holds the corpus, and `page` shows sentences, tables and figures.
# `needs` names the parts of the study that this chapter uses.
study, page = rl.open_chapter(STUDY, SETTINGS, needs=["rhythm", "example"])

# %% [markdown]
# ## A signal whose answer we know
#
# This synthetic buzz swells four times a second, while its pitch swings twice a second between 130
# and 170 Hz. Before you go on: how many peaks should each envelope have in three seconds?
#
# `rl.load` makes a sound ready for analysis. It resamples to 16 kHz and scales the peak to 1, so
# that neither the recorder's rate nor its gain can matter. It also trims quiet ends.

# %%
BEAT_HZ = 4  # swells a second
VIBRATO_HZ = 2  # swings of pitch a second

samples = rl.datasets.modulated_tone(beat_hz=BEAT_HZ, vibrato_hz=VIBRATO_HZ, duration_s=3)
tone = rl.load(samples, rate=16_000)
page.figure(rl.plots.results({"Synthetic buzz": tone}))

# %% [markdown]
# ## The AM envelope
#
# A waveform $x(t)$ crosses zero many times in every vowel, so its own size is a poor measure of
# loudness. The Hilbert transform $\mathcal{H}$ gives a twin that is a quarter of a cycle behind at
# every frequency. The twin is furthest from zero where $x$ crosses it, so together they trace an
# outline:
#
# $$a(t) = \sqrt{x(t)^2 + \mathcal{H}\{x\}(t)^2}$$
#
# SciPy's `hilbert` returns complex numbers, which are pairs: the real part is the sound itself, and
# the imaginary part (`.imag`) is the twin. The picture shows the first 30 ms.

# %%
twin = hilbert(tone.samples).imag
outline = np.sqrt(tone.samples**2 + twin**2)

shown = 480  # samples: 30 ms at 16 kHz
lines = {"waveform": tone.samples[:shown], "twin": twin[:shown], "outline": outline[:shown]}
page.figure(rl.plots.curves(tone.times[:shown], lines, ylabel="Amplitude", title="Synthetic buzz"))

# %% [markdown]
# The outline still ripples, and overshoots the waveform at each pulse of the vocal folds. The
# rhythm paper, which chapter 1 introduced, says only that it is smoothed. We take a **running
# median**: each value is replaced by the median of the 31 ms around it. That removes the ripple and
# keeps sharp onsets. Then we average each 10 ms, which we call a **frame**. One hundred frames a
# second are plenty for changes of up to 10 Hz.

# %%
SMOOTHING_S = 0.031  # from 0.02 to 0.2; try 0.2, which is most of a swell

size = round(SMOOTHING_S * tone.rate)
smooth = median_filter(outline, size, mode="nearest")  # at the ends, repeat the nearest value
frames = smooth.reshape(-1, 160)  # a row for each frame of 160 samples
plain_am = frames.mean(axis=1)  # the mean of each row

lines = {"outline": outline, "after the running median": smooth}
page.figure(rl.plots.curves(tone.times, lines, ylabel="Amplitude", title="Synthetic buzz"))

# %% [markdown]
# The library does this in one call. To be faster, it takes the median at only four moments of each
# frame, so its values may differ a little. The two also guess differently at what lies beyond the
# sound, so we leave out the frames at each end. The result knows its `times` and `values`.

# %%
am = rl.am_envelope(tone, settings={"am_smoothing_s": SMOOTHING_S})
page.agree(plain_am[10:-10], am.values[10:-10], within=0.02)

# %% [markdown]
# ## The FM envelope
#
# A standard pitch tracker called RAPT estimates the fundamental frequency, F0, in each frame. It
# looks between 60 and 400 Hz (the settings `f0_min_hz` and `f0_max_hz`), and further for a voice
# that needs it, such as a child's. A sound keeps the estimates in `.f0`, with 0 wherever there is
# no voicing. Our buzz is voiced throughout, so we silence a stretch of it to make a gap. (The
# tracker also gives 0 in the last few frames of any sound.)
#
# Comparing an array gives True or False for each of its values. `&` means that both comparisons
# must hold.

# %%
GAP_START_S, GAP_END_S = 1.3, 1.7

in_gap = (tone.times > GAP_START_S) & (tone.times < GAP_END_S)
broken = rl.load(np.where(in_gap, 0, tone.samples), rate=16_000)  # 0 in the gap, else the sample

lines = {"F0": broken.f0}
page.figure(rl.plots.curves(broken.frame_times, lines, ylabel="Hz", title="Synthetic buzz"))

# %% [markdown]
# Each gap is a drop of 100 Hz or more, so this curve would mostly say where the voicing is. The
# paper keeps the gaps, and says that the contour is aligned with its median. We read that as
#
# $$f(t) = \begin{cases} F_0(t) - \operatorname{median} F_0 & \text{where voiced} \\
# 0 & \text{elsewhere} \end{cases}$$
#
# so that a gap lies at the speaker's usual pitch. A running median over five frames then removes
# single slips of the tracker. In the code, `f0[voiced]` keeps the values for which `voiced` is
# True.

# %%
SMOOTHING_FRAMES = 5  # an odd number up to 49; try 41

voiced = broken.f0 > 0
centred = np.where(voiced, broken.f0 - np.median(broken.f0[voiced]), 0)
plain_fm = median_filter(centred, SMOOTHING_FRAMES, mode="nearest")

fm = rl.fm_envelope(broken, settings={"fm_smoothing_s": SMOOTHING_FRAMES / 100})
page.figure(rl.plots.results({"Synthetic buzz with a gap: FM envelope": fm}))
page.agree(plain_fm, fm.values, within=0.001)

# %% [markdown]
# With the numbers as we set them, the AM envelope has twelve peaks. The FM envelope has six, though
# the gap leaves only a stump of the fourth. Each has caught its own modulation and ignored the
# other.
#
# ## One utterance of the corpus
#
# Speech is much less regular. In the upper panel, each hump is roughly a syllable. In the lower
# one, the flat stretches are the gaps. To get a player in JupyterLab, add `embed=True` to
# `page.listen`. The notebook then contains the audio when you save it. For a recording of your own,
# write `speech = rl.load("my_file.wav")`.

# %%
speech = study.example
speech_am = rl.am_envelope(speech)
speech_fm = rl.fm_envelope(speech)

page.listen(speech)
panels = {"Waveform and AM envelope": [speech, speech_am], "FM envelope": speech_fm}
page.figure(rl.plots.results(panels))

# %% [markdown]
# ## Limits
#
# - The AM envelope follows anything loud: a door, a rooster, or the interviewer.
# - Pitch trackers jump by an octave in creaky voice. A jump that lasts longer than the median's
#   five frames goes into the FM envelope as if it were melody. Look at a few files of each speaker
#   by typing `rhythmlab show FILE -o picture.png` in a terminal.
# - The paper's words allow other treatments of the gaps, and the FM features depend strongly on the
#   choice. Compare FM values between studies only if they were made in the same way.
