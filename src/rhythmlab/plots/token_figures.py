"""Stop–vowel tokens: waveforms, formant tracks and histograms."""

from collections.abc import Mapping, Sequence
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from rhythmlab.plots.style import ACCENT, GREY, INK, StyledFigure, colour, grid, styled
from rhythmlab.settings import RATE

if TYPE_CHECKING:
    from rhythmlab.stops.tokens import Token

_SAMPLES_PER_MS = RATE // 1000
_WINDOW_SAMPLES = 6 * _SAMPLES_PER_MS  # short enough to show single pitch pulses
_FFT_POINTS = 256
_RANGE_DB = 55  # from black to white
_TOP_KHZ = 5.5
_LEFT_MARGIN_MS = 3
_OUTER_QUANTILES = (0.01, 0.99)
_GROUP_LABEL_CHARACTERS = 16  # in a line


def _duration_ms(token: "Token") -> float:
    return len(token.samples) / _SAMPLES_PER_MS


def _draw_waveform(axes: Axes, name: str, token: "Token") -> None:
    """The waveform, with the burst region shaded and the VOT in the title."""
    axes.axvspan(0, token.vowel / _SAMPLES_PER_MS, color=GREY, alpha=0.35, linewidth=0)
    times_ms = np.arange(len(token.samples)) / _SAMPLES_PER_MS
    axes.plot(times_ms, token.samples, color=INK, linewidth=0.5)
    title = name
    if not np.isnan(token.vot_s):
        title += f", VOT {token.vot_s * 1000:.0f} ms"
    axes.set(title=title, ylabel="Amplitude", ylim=(-1.05, 1.05))


def _draw_spectrogram(axes: Axes, token: "Token", formants: pd.DataFrame) -> None:
    """A wide-band spectrogram, with the formants as dots."""
    emphasised = np.pad(np.diff(token.samples), _WINDOW_SAMPLES // 2)
    with np.errstate(divide="ignore"):  # digital silence has no level, and stays white
        _, _, _, image = axes.specgram(
            emphasised,
            Fs=_SAMPLES_PER_MS,  # this gives times in ms and frequencies in kHz
            NFFT=_WINDOW_SAMPLES,
            noverlap=_WINDOW_SAMPLES - _SAMPLES_PER_MS,
            window=np.hamming(_WINDOW_SAMPLES),
            pad_to=_FFT_POINTS,
            xextent=(0, _duration_ms(token)),
            cmap="gray_r",
        )
    _, loudest_db = image.get_clim()
    image.set_clim(loudest_db - _RANGE_DB, loudest_db)
    formants_khz = formants[["f1_hz", "f2_hz", "f3_hz"]] / 1000
    axes.plot(formants["time_ms"], formants_khz, "o", color=ACCENT, markersize=2.5)
    axes.set(ylim=(0, _TOP_KHZ), ylabel="kHz")


@styled
def token_gallery(
    tokens: Mapping[str, "Token"], formants: Mapping[str, pd.DataFrame]
) -> StyledFigure:
    """A waveform for each token, beside its spectrogram and formants.

    Parameters
    ----------
    tokens : dict
        Each row's title, and its `Token`.
    formants : dict
        For the same titles, the tables from `stops.formant_tracks`.

    Returns
    -------
    matplotlib.figure.Figure
        A row of two panels for each token. The burst region is shaded.

    References
    ----------
    The stops paper, doi:10.1007/978-3-030-34869-4_10, Figure 1.

    Examples
    --------
    >>> token = rl.stops.find_token(rl.load(rl.datasets.syllable(0.06), rate=16_000))
    >>> figure = rl.plots.token_gallery({"ka": token}, {"ka": rl.stops.formant_tracks(token)})
    >>> [axes.get_ylabel() for axes in figure.axes]
    ['Amplitude', 'kHz']
    """
    figure, all_axes = grid(len(tokens), 2, 0.6 + 1.15 * len(tokens), sharex=True)
    rows = all_axes.reshape(len(tokens), 2)
    for (left, right), (name, token) in zip(rows, tokens.items()):
        _draw_waveform(left, name, token)
        _draw_spectrogram(right, token, formants[name])
    longest_ms = max(_duration_ms(token) for token in tokens.values())
    for axes in rows[-1]:
        axes.set(xlabel="Time from the release (ms)", xlim=(-_LEFT_MARGIN_MS, longest_ms))
    return figure


def _draw_histograms(
    column: np.ndarray, table: pd.DataFrame, name: str, groups: Sequence[str], bars: int
) -> None:
    """The histograms of the measure `name`, one for each group, in a `column` of axes."""
    low, high = np.nan_to_num(table[name].quantile(_OUTER_QUANTILES))
    edges = np.histogram_bin_edges([low, high], bars)
    for index, (axes, group) in enumerate(zip(column, groups)):
        rows = table[table["group"] == group]
        counts, _ = np.histogram(rows[name].dropna().clip(low, high), edges)
        percentages = 100 * counts / max(int(counts.sum()), 1)
        axes.stairs(percentages, edges, fill=True, color=colour(index))
        means = rows.groupby("speaker")[name].mean().clip(low, high)
        on_the_axis = np.zeros(len(means))
        axes.plot(means, on_the_axis, "o", color=INK, ms=2.5, mew=0, clip_on=False, zorder=3)


@styled
def histograms(
    table: pd.DataFrame, labels: Mapping[str, str], groups: Sequence[str]
) -> StyledFigure:
    """How some measures are distributed over each group's tokens.

    Parameters
    ----------
    table : pandas.DataFrame
        A row for each token, with `group`, `speaker` and the measures.
    labels : dict
        The name of each column to draw, and the label of its axis.
    groups : sequence of str
        The groups to draw, from the top down.

    Returns
    -------
    matplotlib.figure.Figure
        A column of panels for each measure, and a row for each group. Dots are speakers' means.
        The outermost bars also hold the 1% beyond them.

    References
    ----------
    The stops paper, doi:10.1007/978-3-030-34869-4_10, Figures 2 and 3.

    Examples
    --------
    >>> table = rl.datasets.simulated_table(effect=2)
    >>> figure = rl.plots.histograms(table, {"y1": "First", "y2": "Second"}, ["G1", "G2"])
    >>> [axes.get_xlabel() for axes in figure.axes]
    ['', '', 'First', 'Second']
    """
    height = 0.9 + 0.75 * len(groups)
    figure, all_axes = grid(len(groups), len(labels), height, sharex="col", sharey="col")
    panels = all_axes.reshape(len(groups), len(labels))
    wide = len(labels) == 1
    for column, (name, label) in zip(panels.T, labels.items()):
        _draw_histograms(column, table, name, groups, bars=50 if wide else 24)
        column[-1].set_xlabel(label)
        column[-1].locator_params(axis="x", nbins=8 if wide else 3)
    for axes, group in zip(panels[:, 0], groups):
        axes.set_ylabel(fill(group, _GROUP_LABEL_CHARACTERS), rotation=0, ha="right", va="center")
    figure.supylabel("Tokens (%)", size=9)
    return figure
