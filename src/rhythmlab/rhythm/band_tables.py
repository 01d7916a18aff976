"""What the extended set is computed from, as tables for one sound."""

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from rhythmlab.acoustics.frames import shifted
from rhythmlab.acoustics.speech import Speech
from rhythmlab.errors import Cause, Unusable, require_type
from rhythmlab.rhythm.bands import BANDS, SYLLABLE_BLUR_FRAMES, Bands, bands, spoken_bands
from rhythmlab.rhythm.extended import KINDS, RATES_HZ, around_nuclei, contour_spectra, kinds
from rhythmlab.rhythm.melody import semitones
from rhythmlab.rhythm.summaries import z_scores
from rhythmlab.settings import FRAME_RATE, Changes

if TYPE_CHECKING:
    import pandas as pd

_FRAME_MS = 1000 // FRAME_RATE
_REACH_FRAMES = 12  # offsets and delays go this far each way
_OFFSETS_FRAMES = np.arange(-_REACH_FRAMES, _REACH_FRAMES + 1)
_SHORTEST_FOR_OFFSETS_S = len(_OFFSETS_FRAMES) / FRAME_RATE
_SHORTEST_FOR_TEMPO_S = 1 / RATES_HZ[1]  # one cycle at the top of the slowest range
_DB_PER_LOG_POWER = 10 / np.log(10)


def _table(columns: dict[str, object]) -> "pd.DataFrame":
    import pandas as pd  # slow to import, and the worker processes never need it

    return pd.DataFrame(columns)


def _checked(speech: Speech, settings: Changes, needed_s: float = 0.0) -> Speech:
    """The sound under the `settings`. Raises `Unusable` if it lasts less than `needed_s`."""
    require_type(speech, Speech, "load")
    speech = speech.under(settings)
    if speech.duration_s < needed_s:
        raise Unusable(
            f"too short: this step needs {needed_s:g} s, and the sound lasts "
            f"{speech.duration_s:.2f} s",
            Cause.TOO_SHORT,
        )
    return speech


def _chosen_bands(speech: Speech, shorten_pauses: bool) -> Bands:
    if shorten_pauses:
        return spoken_bands(speech)
    return bands(speech)


def _marked(frame_numbers: np.ndarray, count: int) -> np.ndarray:
    """True for these frames, and False for the rest of `count`."""
    marks = np.zeros(count, bool)
    marks[frame_numbers] = True
    return marks


def band_contours(
    speech: Speech, *, shorten_pauses: bool = True, settings: Changes = None
) -> "pd.DataFrame":
    """The contours behind the extended set: four bands' levels, sonority and pitch.

    Each frequency is divided by its own mean over the sound, so a fixed filter cancels.

    Parameters
    ----------
    speech : Speech
        A sound from `load`.
    shorten_pauses : bool, optional
        Whether to cut each pause down to 140 ms, as the extended set does.
    settings : dict, optional
        Changes to the sound's own settings. This step uses `f0_min_hz` and `f0_max_hz`.

    Returns
    -------
    pandas.DataFrame
        A row for each 10 ms. `plots.band_levels` and `plots.timing_and_melody` draw the table.

        - `time_s`: the middle of the frame in the file. After a shortened pause, it is earlier
          than that by what has been cut out.
        - `low`, `f1`, `f2`, `high`: the levels at about 100–450, 450–1200, 1200–2500 and
          2500–3800 Hz, in dB from each band's loud frames, with a floor at −28 dB.
        - `sonority_db`: the smoothed level where vowels are strong.
        - `kind`: ``gap``, ``hiss``, ``vowel``, ``murmur`` or ``other``.
        - `f0_semitones`: F0 from its median, bridged across the gaps. It is 0 throughout if
          nothing has a pitch.
        - `f0_measured`: False where F0 is only bridged.
        - `nucleus`: True at the peak of each syllable.

    Examples
    --------
    A tone that swells 4 times a second has a "syllable" every 0.25 s.

    >>> tone = rl.load(rl.datasets.modulated_tone(beat_hz=4, vibrato_hz=0.1), rate=16_000)
    >>> contours = rl.rhythm.band_contours(tone)
    >>> peaks_s = contours.loc[contours["nucleus"], "time_s"]
    >>> print(peaks_s.diff().median().round(2))
    0.25
    """
    speech = _checked(speech, settings)
    found = _chosen_bands(speech, shorten_pauses)
    count = len(found.level)
    pitch, measured = semitones(found.f0)
    return _table(
        {
            "time_s": speech.start_s + np.arange(1, count + 1) / FRAME_RATE,
            **dict(zip(BANDS, found.broad)),
            "sonority_db": found.sonority(SYLLABLE_BLUR_FRAMES),
            "kind": [KINDS[place] for place in kinds(found)],
            "f0_semitones": pitch,
            "f0_measured": _marked(measured, count),
            "nucleus": _marked(found.nuclei(), count),
        }
    )


def tempo_spectra(
    speech: Speech, *, shorten_pauses: bool = True, settings: Changes = None
) -> "pd.DataFrame":
    """How much of the change in loudness and in the spectrum's shape happens at each rate.

    Parameters
    ----------
    speech : Speech
        A sound from `load`.
    shorten_pauses : bool, optional
        Whether to cut each pause down to 140 ms, as the extended set does.
    settings : dict, optional
        Changes to the sound's own settings.

    Returns
    -------
    pandas.DataFrame
        A row for each of six ranges of rate, which `rate_hz` names in text such as ``4–6``. The
        other columns give a contour's power there, in dB from its mean over the ranges.
        `loudness` is all bands together, `tilt` sets low bands against high ones, and `hollow` the
        middle against both ends. `plots.tempo` draws the table.

    Raises
    ------
    Unusable
        If the sound lasts less than 0.5 s.

    Examples
    --------
    >>> tone = rl.load(rl.datasets.modulated_tone(beat_hz=5), rate=16_000)
    >>> spectra = rl.rhythm.tempo_spectra(tone).set_index("rate_hz")
    >>> spectra["loudness"].idxmax()
    '4–6'
    """
    speech = _checked(speech, settings, _SHORTEST_FOR_TEMPO_S)
    spectra = contour_spectra(_chosen_bands(speech, shorten_pauses))
    columns: dict[str, object] = {"rate_hz": [f"{low}–{top}" for low, top in pairwise(RATES_HZ)]}
    for name in ("loudness", "tilt", "hollow"):
        columns[name] = _DB_PER_LOG_POWER * spectra[name]
    return _table(columns)


def mean_syllable(
    speech: Speech, *, shorten_pauses: bool = True, settings: Changes = None
) -> "pd.DataFrame":
    """The way up to a syllable's peak and down again in each band, averaged over the syllables.

    Parameters
    ----------
    speech : Speech
        A sound from `load`.
    shorten_pauses : bool, optional
        Whether to cut each pause down to 140 ms, as the extended set does.
    settings : dict, optional
        Changes to the sound's own settings.

    Returns
    -------
    pandas.DataFrame
        A row for each `offset_ms` from the peak, from −120 to 120 in steps of 10. `low`, `f1`,
        `f2` and `high` are the levels of the bands of `band_contours`, in dB from their level at
        the peak. They are NaN if no syllable is found. `plots.shape_and_coupling` draws the table.

    Raises
    ------
    Unusable
        If the sound lasts less than 0.25 s.

    Examples
    --------
    This tone's amplitude swings between 1.7 and 0.3, which are 15 dB apart. The floor under each
    band makes the troughs a little shallower.

    >>> tone = rl.load(rl.datasets.modulated_tone(beat_hz=4, vibrato_hz=0.1), rate=16_000)
    >>> levels = rl.rhythm.mean_syllable(tone).set_index("offset_ms")
    >>> levels.loc[[-120, 0, 120], "low"].round().tolist()
    [-14.0, 0.0, -14.0]
    """
    speech = _checked(speech, settings, _SHORTEST_FOR_OFFSETS_S)
    levels_db = around_nuclei(_chosen_bands(speech, shorten_pauses), _OFFSETS_FRAMES)
    return _table({"offset_ms": _OFFSETS_FRAMES * _FRAME_MS, **dict(zip(BANDS, levels_db))})


def voicing_coupling(
    speech: Speech, *, shorten_pauses: bool = True, settings: Changes = None
) -> "pd.DataFrame":
    """How each band's level goes with voicing, a little earlier or later.

    Parameters
    ----------
    speech : Speech
        A sound from `load`.
    shorten_pauses : bool, optional
        Whether to cut each pause down to 140 ms, as the extended set does.
    settings : dict, optional
        Changes to the sound's own settings.

    Returns
    -------
    pandas.DataFrame
        A row for each `delay_ms`, from −120 to 120 in steps of 10. `low`, `f1`, `f2` and `high`
        are the correlations of voicing with the level of that band of `band_contours`, so much
        later. A band that leads the voice peaks at a negative delay. All are 0 if the whole sound
        is voiced, or none of it. `plots.shape_and_coupling` draws the table.

    Raises
    ------
    Unusable
        If the sound lasts less than 0.25 s.

    Examples
    --------
    The band of F1 is loud just while the voice sounds.

    >>> speech = rl.load(rl.datasets.simulated_speech(), rate=16_000)
    >>> coupling = rl.rhythm.voicing_coupling(speech).set_index("delay_ms")
    >>> print(coupling["f1"].idxmax())
    0
    """
    speech = _checked(speech, settings, _SHORTEST_FOR_OFFSETS_S)
    found = _chosen_bands(speech, shorten_pauses)
    voicing = z_scores(found.voiced.astype(float))
    earlier_voicing = np.array([shifted(voicing, -delay) for delay in _OFFSETS_FRAMES.tolist()])
    correlations = z_scores(found.broad) @ earlier_voicing.T / len(voicing)
    return _table({"delay_ms": _OFFSETS_FRAMES * _FRAME_MS, **dict(zip(BANDS, correlations))})
