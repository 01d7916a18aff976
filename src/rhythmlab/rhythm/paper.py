"""The rhythm paper's twenty features."""

from rhythmlab.acoustics.speech import Speech
from rhythmlab.rhythm.dct import dct_coefficients
from rhythmlab.rhythm.envelopes import Envelope, am_envelope, fm_envelope
from rhythmlab.rhythm.rformants import trajectories, variances
from rhythmlab.rhythm.spectrogram import lf_spectrogram


def envelope_features(envelope: Envelope, window_s: float | None = None) -> dict[str, float]:
    """The paper's ten features of one envelope.

    Parameters
    ----------
    envelope : Envelope
        From `am_envelope` or `fm_envelope`.
    window_s : float, optional
        In seconds. By default, the shortest of the setting `windows`.

    Returns
    -------
    dict
        The variances of the six R-formants in Hz² and the four DCT coefficients, named as in
        the feature tables: `am_var_rf1`, `am_dct1`, and so on.

    References
    ----------
    Gogoi et al., Tables 2 and 3.

    Examples
    --------
    A steady beat's first R-formant never moves.

    >>> tone = rl.load(rl.datasets.modulated_tone(beat_hz=4), rate=16_000)
    >>> rl.rhythm.envelope_features(rl.am_envelope(tone))["am_var_rf1"]
    0.0
    """
    spectrogram = lf_spectrogram(envelope, window_s)
    tracks = trajectories(
        spectrogram.magnitude, spectrogram.frequencies, envelope.settings.rformants
    )
    features = {}
    for rank, variance in enumerate(variances(tracks).tolist(), start=1):
        features[f"{envelope.kind}_var_rf{rank}"] = variance
    for number, coefficient in enumerate(dct_coefficients(spectrogram).tolist(), start=1):
        features[f"{envelope.kind}_dct{number}"] = coefficient
    return features


def paper_features(speech: Speech) -> list[dict[str, float]]:
    """The features of both envelopes, for each window that fits."""
    am, fm = am_envelope(speech), fm_envelope(speech)
    rows = []
    for window_s in speech.windows:
        rows.append(envelope_features(am, window_s) | envelope_features(fm, window_s))
    return rows
