# %% [markdown]
# # 3. Low-frequency spectra and spectrograms
#
# An ordinary spectrum says which frequencies make up a sound. The same tool, applied to an
# *envelope*, says which rates of swelling and fading make up an utterance. As a rough guide,
# phrases come at less than 1 Hz, words and stresses at 1–3 Hz, and syllables at 3–8 Hz. So the
# method looks only below 10 Hz, and calls this the low-frequency (LF) spectrum.

# %% tags=["parameters"]
STUDY = "dubs"  # a bundled study, or the path of your recordings, manifest or study file
SETTINGS = {}  # changes to the defaults, such as {"windows": [2, 3]}

# %%
import numpy as np
from scipy.fft import rfft, rfftfreq

import rhythmlab as rl

study, page = rl.open_chapter(STUDY, SETTINGS, needs=["rhythm", "example", "examples"])

# %% [markdown]
# ## A signal whose answer we know
#
# This time the synthetic buzz speeds up, from 3 to 7 beats a second, while its pitch still swings
# at a steady 2 Hz. We take its AM envelope, as in chapter 2. What will its spectrum look like?

# %%
FIRST_HZ, LAST_HZ = 3, 7  # the beat at the start and at the end

samples = rl.datasets.modulated_tone(beat_hz=(FIRST_HZ, LAST_HZ), vibrato_hz=2, duration_s=12)
tone = rl.load(samples, rate=16_000)
am = rl.am_envelope(tone)
page.figure(rl.plots.results({"Synthetic buzz that speeds up: AM envelope": am}))

# %% [markdown]
# ## The spectrum
#
# The Fourier transform compares a curve with waves of every frequency, and says how much of each
# wave the curve holds. Take an envelope of $L$ values $a(n)$ that lasts $T$ seconds. Multiply it by
# a cosine with $k$ cycles, value by value, and add up the products (that is what $\sum$ means). Do
# the same with a sine. Together, the two sums give the strength $R$ of the frequency $k/T$:
#
# $$c = \sum_{n=0}^{L-1} a(n) \cos\frac{2\pi k n}{L} \qquad
# s = \sum_{n=0}^{L-1} a(n) \sin\frac{2\pi k n}{L} \qquad R = \sqrt{c^2 + s^2}$$
#
# SciPy's `rfft` works out both sums for every $k$, `np.abs` combines them, and `rfftfreq` lists the
# frequencies. We drop 0 Hz, which is only the envelope's mean, and all above 10 Hz.

# %%
TOP_HZ = 10


def low_frequencies(values: np.ndarray) -> np.ndarray:
    """The strength of each frequency above 0 and up to TOP_HZ, in 100 values a second."""
    strengths = np.abs(rfft(values))
    frequencies = rfftfreq(len(values), 0.01)  # 0.01 s from one value to the next
    frequencies = frequencies.round(6)  # or 10 might come out as 10.000000001, and be dropped
    return strengths[(frequencies > 0) & (frequencies <= TOP_HZ)]


plain_spectrum = low_frequencies(am.values)
plain_spectrum = plain_spectrum / plain_spectrum.max()  # the largest becomes 1

# %% [markdown]
# The library's result also knows its `frequencies`, and marks its three highest peaks as RF1 to RF3.
# The next chapter takes those up.

# %%
spectrum = rl.lf_spectrum(am, settings={"top_hz": TOP_HZ})
page.figure(rl.plots.results({"Synthetic buzz: AM LF spectrum": spectrum}))
page.agree(plain_spectrum, spectrum.magnitude, within=0.0001)

# %% [markdown]
# It is a plateau, whose ripples are no beats of their own. It knows that all those rates occurred,
# but not when.
#
# ## From a spectrum to a spectrogram
#
# To see when, we cut out a **window** of a few seconds, take its spectrum, move on, and repeat. The
# spectra go into one table, with a row for each window. Three things follow from the paper's recipe.
#
# - There are always **50 windows** (the setting `steps`), spread evenly from the start to the end,
#   however long the utterance is. So that they do not all coincide, it must be half a second longer
#   than a window.
# - In a window of $T$ seconds, frequencies are **$1/T$ apart**. A 3 s window tells 4 Hz from
#   4.33 Hz, and has 30 values up to 10 Hz. A longer one is finer in frequency and coarser in time.
# - All values are divided by the largest in the whole spectrogram.

# %%
WINDOW_S = 3  # try 1 or 6; at most 11.5
STEPS = 50

size = round(WINDOW_S * 100)  # values in a window
last_start = len(am.values) - size
rows = []
for start in np.linspace(0, last_start, STEPS):  # evenly spaced, from 0 to the last start
    window = am.values[round(start) : round(start) + size]
    rows.append(low_frequencies(window))
plain_gram = np.array(rows) / np.max(rows)

# %% [markdown]
# Expect a rising line in the AM spectrogram. The pitch swings steadily, so the FM spectrogram beside
# it should have a level one. Dark means strong.

# %%
settings = {"steps": STEPS, "top_hz": TOP_HZ}
am_gram = rl.lf_spectrogram(am, window_s=WINDOW_S, settings=settings)
fm_gram = rl.lf_spectrogram(rl.fm_envelope(tone), window_s=WINDOW_S, settings=settings)

panels = {"Synthetic buzz: AM": am_gram, "Synthetic buzz: FM": fm_gram}
page.figure(rl.plots.results(panels, columns=2))
page.agree(plain_gram, am_gram.magnitude, within=0.0001)

# %% [markdown]
# The spectrogram shows the order in which the rates came, and that is the paper's reason for using
# it. Each window sums up several seconds, so the line stops short of the first and the last rate.
#
# ## One utterance of the corpus
#
# Speech gives patches, not lines. A dark patch is a rate that held for a few seconds.

# %%
WINDOW_S = study.settings.main_window_s  # the study's shortest window; or write a number

speech = study.example
speech_am = rl.am_envelope(speech)
speech_fm = rl.fm_envelope(speech)
panels = {
    "AM LF spectrum": rl.lf_spectrum(speech_am),
    "FM LF spectrum": rl.lf_spectrum(speech_fm),
    "AM LF spectrogram": rl.lf_spectrogram(speech_am, WINDOW_S),
    "FM LF spectrogram": rl.lf_spectrogram(speech_fm, WINDOW_S),
}
page.listen(speech)
page.figure(rl.plots.results(panels, columns=2))

# %% [markdown]
# ## The largest value is often not a beat
#
# Pauses and the slow fading of each phrase put much energy into the lowest frequencies. The largest
# value of a window's spectrum is then its very first. Changes that are slower than the window pile
# up there, though nothing repeats at that rate. How often does it happen? `study.examples` has up
# to 40 utterances, spread over the corpus.

# %%
shares = []
for utterance in study.examples:
    gram = rl.lf_spectrogram(rl.am_envelope(utterance))
    strongest = gram.magnitude.argmax(axis=1)  # in each row, the position of the largest value
    shares.append(np.mean(strongest == 0))  # the share of rows in which that is the first

page.say(
    f"In {len(shares)} utterances of this corpus, the lowest frequency is the strongest in "
    f"{np.mean(shares):.0%} of the AM windows."
)

# %% [markdown]
# This is why the next chapter counts only *local* maxima, with a lower value on both sides.
#
# ## Limits
#
# - Neighbouring windows overlap heavily. The 50 spectra look like much data, but an utterance of 9
#   s holds only three separate windows of 3 s.
# - Each window is cut off abruptly, and not faded in and out. That smears a strong slow change over
#   higher frequencies too.
# - Dividing by the maximum ties every value to the single strongest one. One loud event makes all
#   the rest look weak.
