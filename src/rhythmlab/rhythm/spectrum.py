"""The low-frequency (LF) spectrum of a whole envelope."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from rhythmlab.errors import require_type
from rhythmlab.plots.drawable import Drawable
from rhythmlab.rhythm.envelopes import ENVELOPE_SETTINGS, Envelope
from rhythmlab.rhythm.rformants import trajectories
from rhythmlab.rhythm.spectrogram import FEWEST_BINS, require_length, spectra
from rhythmlab.settings import Changes

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Spectrum(Drawable):
    """How strongly a whole envelope rises and falls at each rate. Jupyter shows it as a curve.

    Attributes
    ----------
    magnitude : numpy.ndarray, shape (frequencies,)
        The largest is 1.
    frequencies : numpy.ndarray, shape (frequencies,)
        In Hz.
    peaks : numpy.ndarray, shape (6,)
        The frequencies in Hz of its R-formants, the highest peak first. A missing one is NaN.

    Examples
    --------
    >>> spectrum = rl.lf_spectrum(rl.am_envelope(rl.load("story.wav")))
    >>> spectrum.plot().get_xlabel()
    'Frequency (Hz)'
    """

    magnitude: np.ndarray
    frequencies: np.ndarray
    peaks: np.ndarray

    def __repr__(self) -> str:
        return f"<LF spectrum of {len(self.frequencies)} frequencies>"

    def _draw(self, axes: "Axes") -> "Artist":
        from rhythmlab.plots.panels import draw_spectrum

        return draw_spectrum(axes, self.frequencies, self.magnitude, self.peaks)


def lf_spectrum(envelope: Envelope, *, settings: Changes = None) -> Spectrum:
    """The low-frequency spectrum of a whole envelope.

    Parameters
    ----------
    envelope : Envelope
        From `am_envelope` or `fm_envelope`.
    settings : dict, optional
        Changes to the envelope's own settings. This step uses `top_hz` and `rformants`.

    Returns
    -------
    Spectrum
        From 1 / duration up to 10 Hz. A flat envelope has no spectrum, and gives NaN.

    References
    ----------
    Gogoi et al., Figure 1 b and d.

    Examples
    --------
    >>> tone = rl.load(rl.datasets.modulated_tone(beat_hz=4), rate=16_000)
    >>> spectrum = rl.lf_spectrum(rl.am_envelope(tone))
    >>> print(spectrum.peaks[0])
    4.0
    """
    require_type(envelope, Envelope, "am_envelope or fm_envelope")
    chosen = envelope.settings.changed(settings, used=ENVELOPE_SETTINGS)
    top_hz = chosen.top_hz
    require_length(envelope, FEWEST_BINS / top_hz, f"a spectrum up to {top_hz:g} Hz")
    magnitude, frequencies = spectra(envelope.values[np.newaxis], top_hz)
    peaks = trajectories(magnitude, frequencies, chosen.rformants)
    return Spectrum(magnitude[0], frequencies, peaks[0])
