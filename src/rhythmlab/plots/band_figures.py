"""A picture for each family of the extended set, from one utterance."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from rhythmlab.errors import RhythmlabError
from rhythmlab.plots.style import GREY, INK, StyledFigure, colour, grid, label_rows, styled
from rhythmlab.settings import FRAME_RATE

_SHOWN_FRAMES = 3 * FRAME_RATE
_TIME_LABEL = "Time, with pauses shortened (s)"
_BANDS = ("low", "f1", "f2", "high")
_VERSION_LINES = ({"color": GREY, "linewidth": 3}, {"color": colour(0), "linewidth": 0.9})
_CONTOUR_MARKERS = {"loudness": "o", "tilt": "s", "hollow": "^"}
_FEATURE_OFFSET_MS = 30  # the features are read this far on each side of 0
_KIND_COLOURS = {
    "gap": "#ffffff",
    "hiss": colour(1),
    "vowel": colour(0),
    "murmur": colour(2),
    "other": "#cccccc",
}


@styled
def band_levels(versions: Mapping[str, pd.DataFrame]) -> StyledFigure:
    """The four bands' levels in the first 3 s, for one or two versions of a sound.

    Parameters
    ----------
    versions : dict
        Each version's name, and its table from `rhythm.band_contours`. The first gets a broad
        grey line, and the second a thin one on top.

    Returns
    -------
    matplotlib.figure.Figure
        A panel for each band, with the lowest at the bottom.

    Examples
    --------
    >>> contours = rl.rhythm.band_contours(rl.load("story.wav"))
    >>> figure = rl.plots.band_levels({"as it is": contours})
    >>> [axes.get_ylabel() for axes in figure.axes]
    ['high (dB)', 'f2 (dB)', 'f1 (dB)', 'low (dB)']
    """
    if not 1 <= len(versions) <= len(_VERSION_LINES):
        raise RhythmlabError(f"band_levels draws one or two versions, not {len(versions)}.")
    figure, all_axes = grid(len(_BANDS), 1, 3.8, sharex=True, sharey=True)
    for axes, band in zip(all_axes, reversed(_BANDS)):
        for (name, contours), line in zip(versions.items(), _VERSION_LINES):
            shown = contours.head(_SHOWN_FRAMES)
            axes.plot(shown["time_s"], shown[band], label=name, **line)
        axes.set_ylabel(f"{band} (dB)")
    all_axes[-1].set_xlabel(_TIME_LABEL)
    figure.legend(all_axes[0].lines, list(versions), loc="outside upper right", ncols=2)
    return figure


@styled
def tempo(spectra: Mapping[str, pd.DataFrame]) -> StyledFigure:
    """How much of each contour's change lies at each rate, for some sounds side by side.

    Parameters
    ----------
    spectra : dict
        Each panel's title, and its table from `rhythm.tempo_spectra`.

    Returns
    -------
    matplotlib.figure.Figure
        A panel for each sound, with a line for each contour.

    Examples
    --------
    >>> spectra = rl.rhythm.tempo_spectra(rl.load("story.wav"))
    >>> figure = rl.plots.tempo({"A story": spectra})
    >>> [line.get_label() for line in figure.axes[0].lines]
    ['loudness', 'tilt', 'hollow']
    """
    figure, all_axes = grid(1, len(spectra), 2.7, sharey=True)
    for axes, (title, table) in zip(all_axes, spectra.items()):
        places = range(len(table))
        for index, (contour, marker) in enumerate(_CONTOUR_MARKERS.items()):
            axes.plot(places, table[contour], marker=marker, color=colour(index), label=contour)
        axes.set_xticks(places, table["rate_hz"])
        axes.set(title=title, xlabel="Rate (Hz)")
    all_axes[0].set_ylabel("Relative power (dB)")
    all_axes[-1].legend()
    return figure


def _draw_bands(axes: Axes, times_ms: pd.Series, table: pd.DataFrame) -> None:
    """A line for each band, and dashed lines where the features are read."""
    for index, band in enumerate(_BANDS):
        axes.plot(times_ms, table[band], color=colour(index))
    bottom, top = axes.get_ylim()
    read_at_ms = [-_FEATURE_OFFSET_MS, _FEATURE_OFFSET_MS]
    axes.vlines(read_at_ms, bottom, top, color=GREY, linestyle="--", linewidth=1)


@styled
def shape_and_coupling(syllable: pd.DataFrame, coupling: pd.DataFrame) -> StyledFigure:
    """The mean syllable in each band, beside each band's coupling with voicing.

    Parameters
    ----------
    syllable : pandas.DataFrame
        From `rhythm.mean_syllable`.
    coupling : pandas.DataFrame
        From `rhythm.voicing_coupling`.

    Returns
    -------
    matplotlib.figure.Figure
        Two panels. The extended set's features are read at the dashed lines.

    Examples
    --------
    >>> speech = rl.load("story.wav")
    >>> syllable = rl.rhythm.mean_syllable(speech)
    >>> figure = rl.plots.shape_and_coupling(syllable, rl.rhythm.voicing_coupling(speech))
    >>> [axes.get_ylabel() for axes in figure.axes]
    ['Level (dB)', 'Correlation']
    """
    figure, (left, right) = grid(1, 2, 2.8)
    _draw_bands(left, syllable["offset_ms"], syllable)
    left.set_title("Shape: the mean syllable")
    left.set(xlabel="Time from its peak (ms)", ylabel="Level (dB)")
    _draw_bands(right, coupling["delay_ms"], coupling)
    right.set_title("Coupling with voicing")
    right.set(xlabel="The band's delay (ms)", ylabel="Correlation")
    figure.legend(left.lines, _BANDS, loc="outside lower center", ncols=len(_BANDS))
    return figure


def _draw_kinds(axes: Axes, contours: pd.DataFrame) -> None:
    """A strip with a colour for each frame's kind."""
    kinds = list(_KIND_COLOURS)
    places = [kinds.index(kind) for kind in contours["kind"]]
    times_s = contours["time_s"]
    axes.imshow(
        [places],
        cmap=ListedColormap(list(_KIND_COLOURS.values())),
        vmin=0,
        vmax=len(kinds) - 1,
        extent=(times_s.iloc[0], times_s.iloc[-1], 0.5, -0.5),
        aspect="auto",
        interpolation="none",
    )
    label_rows(axes, ["Kind"])


@styled
def timing_and_melody(contours: pd.DataFrame) -> StyledFigure:
    """The kinds of frame, the sonority and the pitch in the first 3 s of a sound.

    Parameters
    ----------
    contours : pandas.DataFrame
        From `rhythm.band_contours`.

    Returns
    -------
    matplotlib.figure.Figure
        Three panels. Large dots are the syllables' peaks, and small ones measured F0.

    Examples
    --------
    >>> figure = rl.plots.timing_and_melody(rl.rhythm.band_contours(rl.load("story.wav")))
    >>> [axes.get_ylabel() for axes in figure.axes[1:]]
    ['Sonority (dB)', 'F0 (semitones)']
    """
    shown = contours.head(_SHOWN_FRAMES)
    nuclei = shown[shown["nucleus"]]
    measured = shown[shown["f0_measured"]]
    figure, (strip, sonority, pitch) = grid(3, 1, 4, sharex=True, height_ratios=[1, 3, 3])
    _draw_kinds(strip, shown)

    sonority.plot(shown["time_s"], shown["sonority_db"], color=INK, linewidth=1)
    sonority.plot(nuclei["time_s"], nuclei["sonority_db"], "o", color=colour(5), markersize=5)
    sonority.set_ylabel("Sonority (dB)")

    pitch.plot(shown["time_s"], shown["f0_semitones"], color=GREY, linewidth=1)
    pitch.plot(measured["time_s"], measured["f0_semitones"], ".", color=INK, markersize=3)
    pitch.plot(nuclei["time_s"], nuclei["f0_semitones"], "o", color=colour(5), markersize=5)
    pitch.set(ylabel="F0 (semitones)", xlabel=_TIME_LABEL)

    patches = [Patch(facecolor=ink, edgecolor=GREY) for ink in _KIND_COLOURS.values()]
    figure.legend(patches, list(_KIND_COLOURS), loc="outside lower center", ncols=len(patches))
    return figure
