"""Figures of one sound's way from its waveform to its R-formants."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from rhythmlab.plots.drawable import Drawable
from rhythmlab.plots.interval_figures import draw_intervals
from rhythmlab.plots.panels import draw_image, rformant_tracks
from rhythmlab.plots.style import GREY, StyledFigure, colour, grid, styled

if TYPE_CHECKING:
    from rhythmlab.acoustics.speech import Speech
    from rhythmlab.rhythm.envelopes import Envelope
    from rhythmlab.rhythm.spectrogram import Spectrogram
    from rhythmlab.rhythm.spectrum import Spectrum

type Panel = Drawable | pd.DataFrame | Sequence[Drawable]
_ROW_INCHES, _MARGIN_INCHES = 2.0, 0.4


def _draw(axes: Axes, panel: Panel) -> None:
    if isinstance(panel, pd.DataFrame):
        rformant_tracks(panel, axes)
    elif isinstance(panel, Drawable):
        panel.plot(axes)
    else:
        for layer in panel:
            layer.plot(axes)


def _draw_each(all_axes: np.ndarray, panels: Mapping[str, Panel]) -> None:
    for axes, (title, panel) in zip(all_axes, panels.items()):
        _draw(axes, panel)
        axes.set_title(title)


@styled
def results(
    panels: Mapping[str, Panel], *, columns: int = 1, share_y: bool = False
) -> StyledFigure:
    """Draw several results in one figure, each under its title.

    Parameters
    ----------
    panels : dict
        For each title, a sound, envelope, spectrum, spectrogram or table of R-formants. A list
        of results is drawn one over another.
    columns : int, optional
        Panels side by side.
    share_y : bool, optional
        Whether all panels have the same vertical scale.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> speech = rl.load("story.wav")
    >>> am, fm = rl.am_envelope(speech), rl.fm_envelope(speech)
    >>> len(rl.plots.results({"Loudness": [speech, am], "Pitch": fm}).axes)
    2
    """
    rows = ceil(len(panels) / columns)
    figure, all_axes = grid(rows, columns, _ROW_INCHES * rows + _MARGIN_INCHES)
    _draw_each(all_axes, panels)
    for unused in all_axes[len(panels) :]:
        unused.set_visible(False)
    if share_y:
        limits = [axes.get_ylim() for axes in all_axes[: len(panels)]]
        for axes in all_axes:
            axes.set_ylim(np.min(limits), np.max(limits))
    return figure


@styled
def curves(
    times: np.ndarray, lines: Mapping[str, np.ndarray], *, ylabel: str, title: str = ""
) -> StyledFigure:
    """Draw arrays against time, the first broad and grey and the others in colour over it.

    Parameters
    ----------
    times : numpy.ndarray, shape (values,)
        In seconds.
    lines : dict of numpy.ndarray, each of shape (values,)
        By the name that the legend shows. NaN leaves a gap.
    ylabel, title : str
        For the vertical axis, and over the picture.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> times = np.arange(100) / 100
    >>> figure = rl.plots.curves(times, {"rise": times, "fall": 1 - times}, ylabel="Level")
    >>> len(figure.axes[0].lines)
    2
    """
    figure, (axes,) = grid(1, 1, _ROW_INCHES + 2 * _MARGIN_INCHES)
    for index, (name, values) in enumerate(lines.items()):
        if index == 0:
            axes.plot(times, values, color=GREY, linewidth=2, label=name)
        else:
            axes.plot(times, values, color=colour(index - 1), linewidth=1.1, label=name)
    axes.set(xlabel="Time (s)", ylabel=ylabel, title=title)
    axes.margins(x=0)
    figure.legend(loc="outside lower center", ncols=len(lines))
    return figure


@styled
def images(
    pictures: Mapping[str, np.ndarray], like: "Spectrogram", *, label: str, signed: bool = False
) -> StyledFigure:
    """Draw arrays side by side, on the axes of a spectrogram and on one scale of colour.

    Parameters
    ----------
    pictures : dict of numpy.ndarray, each of shape (times, frequencies)
        By title.
    like : Spectrogram
        The spectrogram whose times and frequencies they have.
    label : str
        What the colour stands for.
    signed : bool, optional
        Whether to draw positive values red and negative ones blue.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> gram = rl.lf_spectrogram(rl.am_envelope(rl.load("story.wav")))
    >>> figure = rl.plots.images({"Squared": gram.magnitude**2}, gram, label="Power")
    >>> figure.axes[0].get_ylabel()
    'Frequency (Hz)'
    """
    figure, all_axes = grid(1, len(pictures), _ROW_INCHES + _MARGIN_INCHES)
    values = np.array(list(pictures.values()))
    if signed:
        colours = {"cmap": "RdBu_r", "vmin": -np.abs(values).max(), "vmax": np.abs(values).max()}
    else:
        colours = {"cmap": "magma_r", "vmin": values.min(), "vmax": values.max()}
    for axes, (title, picture) in zip(all_axes, pictures.items()):
        image = draw_image(axes, like.times, like.frequencies, picture, **colours)
        axes.set_title(title)
        axes.label_outer()
    figure.colorbar(image, ax=list(all_axes), label=label)
    return figure


@styled
def figure1(
    speech: "Speech",
    envelopes: Sequence["Envelope"],
    spectra: Sequence["Spectrum"],
    spectrograms: Sequence["Spectrogram"],
    tracks: Sequence[pd.DataFrame],
    *,
    title: str = "",
    intervals: pd.DataFrame | None = None,
) -> StyledFigure:
    """Draw the eight panels of the rhythm paper's Figure 1.

    Parameters
    ----------
    speech : Speech
        The sound, for its waveform and F0.
    envelopes, spectra, spectrograms, tracks : list
        Each has the AM result and then the FM result: of the envelope functions, `lf_spectrum`,
        `lf_spectrogram` and `rformants`.
    title : str, optional
        Over the whole figure.
    intervals : pandas.DataFrame, optional
        From `intervals`. They get a ninth panel, below the paper's.

    Returns
    -------
    matplotlib.figure.Figure

    References
    ----------
    Gogoi et al., Figure 1.

    Examples
    --------
    >>> speech = rl.load("story.wav")
    >>> envelopes = [rl.am_envelope(speech), rl.fm_envelope(speech)]
    >>> spectra = [rl.lf_spectrum(envelope) for envelope in envelopes]
    >>> grams = [rl.lf_spectrogram(envelope) for envelope in envelopes]
    >>> tracks = [rl.rformants(gram) for gram in grams]
    >>> len(rl.plots.figure1(speech, envelopes, spectra, grams, tracks).axes)
    8
    """
    am, fm = envelopes
    panels: dict[str, Panel] = {
        "(a) Waveform and AM envelope": [speech, am],
        "(b) AM LF spectrum": spectra[0],
        "(c) F0 (dots) and FM envelope": fm,
        "(d) FM LF spectrum": spectra[1],
        "(e) AM LF spectrogram": spectrograms[0],
        "(f) FM LF spectrogram": spectrograms[1],
        "(g) AM R-formant trajectories": tracks[0],
        "(h) FM R-formant trajectories": tracks[1],
    }
    rows = len(panels) // 2 if intervals is None else len(panels) // 2 + 1
    figure, all_axes = grid(rows, 2, _ROW_INCHES * rows + _MARGIN_INCHES)
    _draw_each(all_axes, panels)
    if intervals is not None:
        for half in all_axes[-2:]:
            half.remove()
        wide = figure.add_subplot(all_axes[0].get_gridspec()[-1, :])
        draw_intervals(wide, speech, intervals)
        wide.set_title("(i) Vowels and consonants")
    voiced, panel_c = speech.f0 > 0, figure.axes[2]
    dots = speech.f0[voiced] - fm.baseline
    panel_c.plot(speech.frame_times[voiced], dots, ".", color=GREY, markersize=3, zorder=1)
    if title:
        figure.suptitle(title)
    return figure
