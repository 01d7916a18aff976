"""The steps of the stops paper, for one sound."""

from typing import TYPE_CHECKING

import numpy as np

from rhythmlab.acoustics.mel import FRAME
from rhythmlab.acoustics.speech import Speech
from rhythmlab.errors import require_type
from rhythmlab.settings import HOP, RATE, Changes
from rhythmlab.stops.formants import track
from rhythmlab.stops.landscape import MS
from rhythmlab.stops.token_features import TRACKS, first_vowel_frame, frame_tracks
from rhythmlab.stops.tokens import Marks, Token, locate

if TYPE_CHECKING:
    import pandas as pd


def _middle_samples(count: int) -> np.ndarray:
    """The sample at the middle of each of `count` frames."""
    return np.arange(count) * HOP + FRAME // 2


def find_token(speech: Speech) -> Token:
    """The release, the vowel's start, the lead and the lag of a sound that is one stop–vowel syllable.

    Parameters
    ----------
    speech : Speech
        A sound from `load`. It may begin in the closure or at the release, and should end with
        the vowel. Its quiet ends are searched too, even if `load` has trimmed them.

    Returns
    -------
    Token
        From the release to the sound's end. If no release is found, it starts with the sound.

    Raises
    ------
    Unusable
        If there is no room for 10 ms of burst and 20 ms of vowel.

    Examples
    --------
    This syllable has a closure of 0.1 s, and is voiced for the last 80 ms of it.

    >>> token = rl.stops.find_token(rl.load(rl.datasets.syllable(-0.08), rate=16_000))
    >>> round(token.offset_s, 2), round(token.vot_s, 2)
    (0.1, -0.08)
    """
    require_type(speech, Speech, "load")
    return locate(speech.source.samples, Marks(0))


def formant_tracks(token: Token) -> "pd.DataFrame":
    """F1, F2 and F3 through a token's vowel.

    They are peaks of an LPC spectrum of order 12 below 5 kHz, followed outwards from the vowel's
    loudest frame.

    Parameters
    ----------
    token : Token
        From `find_token`.

    Returns
    -------
    pandas.DataFrame
        A row for each 20 ms frame that lies wholly in the vowel, one every 10 ms: `time_ms`, its
        middle from the release, and `f1_hz`, `f2_hz` and `f3_hz`. A formant that is not found is
        NaN. A vowel of under 30 ms may have no row. `plots.token_gallery` draws the table.

    References
    ----------
    McCandless 1974.

    Examples
    --------
    This vowel is made with formants within a few percent of 730, 1200 and 2500 Hz.

    >>> token = rl.stops.find_token(rl.load(rl.datasets.syllable(0.06), rate=16_000))
    >>> tracks = rl.stops.formant_tracks(token)
    >>> tracks[["f1_hz", "f2_hz", "f3_hz"]].median().round(-2).tolist()
    [700.0, 1200.0, 2500.0]
    """
    import pandas as pd  # slow to import, and the worker processes never need it

    require_type(token, Token, "find_token")
    formants_hz = track(token.samples, token.vowel)
    table = pd.DataFrame(formants_hz, columns=["f1_hz", "f2_hz", "f3_hz"])
    table.insert(0, "time_ms", _middle_samples(len(table)) / MS)
    return table.iloc[first_vowel_frame(token) :].reset_index(drop=True)


def frame_measures(speech: Speech, *, settings: Changes = None) -> "pd.DataFrame":
    """What the stops paper measures in each frame, before it is pooled over a token.

    Parameters
    ----------
    speech : Speech
        A sound from `load`. Formants are followed outwards from its loudest frame, so they are
        meant for one vowel or syllable.
    settings : dict, optional
        Changes to the sound's own settings. This step uses `mel_bands`, `rolloff_share` and
        `entropy_bands`.

    Returns
    -------
    pandas.DataFrame
        A row for each 20 ms frame, one every 10 ms. Digital silence gives NaN.

        - `time_s`: the middle of the frame in the file.
        - `f1`, `f2`, `f3`: the formants in Hz, and NaN where one is not found.
        - `mfcc_1` to `mfcc_13`: the mel-frequency cepstral coefficients, in dB.
        - `flux`: the squared change of the normalised spectrum. The first frame has none.
        - `centroid`, `rolloff`: the spectrum's centre of gravity, and the frequency below which
          90% of its magnitude lies, in Hz.
        - `entropy`: of the energy's spread over ten sub-bands, in bits.
        - `exc_gain`: the gain of linear prediction, in dB.
        - `exc_kurtosis`, `exc_skew`, `exc_crest`: the logarithm of the residual's kurtosis, the
          size of its skewness, and its peak over its RMS.

    References
    ----------
    The stops paper, doi:10.1007/978-3-030-34869-4_10. Formants: McCandless 1974.

    Examples
    --------
    A tone's centroid is its frequency, and all its energy lies in one sub-band.

    >>> tone = rl.load(np.sin(2 * np.pi * 1000 * np.arange(16_000) / 16_000), rate=16_000)
    >>> rl.stops.frame_measures(tone)[["centroid", "entropy"]].mean().round().tolist()
    [1000.0, 0.0]
    """
    import pandas as pd  # slow to import, and the worker processes never need it

    require_type(speech, Speech, "load")
    speech = speech.under(settings)
    tracks = frame_tracks(speech.samples, settings=speech.settings)
    table = pd.DataFrame(tracks, columns=list(TRACKS))
    table.insert(0, "time_s", speech.start_s + _middle_samples(len(table)) / RATE)
    return table
