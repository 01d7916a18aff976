"""The ``show`` command."""

from pathlib import Path

from rhythmlab.acoustics.found_intervals import intervals
from rhythmlab.acoustics.speech import Speech
from rhythmlab.errors import Cause, RhythmlabError, Unusable
from rhythmlab.execution.publishing import publish_files, was_published
from rhythmlab.measurement.loading import checked_span, clip_of_file
from rhythmlab.measurement.sets import require_enough, speech_of
from rhythmlab.plots.interval_figures import sound_intervals
from rhythmlab.plots.method_figures import figure1
from rhythmlab.plots.style import StyledFigure, rendered
from rhythmlab.rhythm.envelopes import am_envelope, fm_envelope
from rhythmlab.rhythm.rformants import rformants
from rhythmlab.rhythm.spectrogram import lf_spectrogram
from rhythmlab.rhythm.spectrum import lf_spectrum
from rhythmlab.settings import DEFAULTS, Changes

_FORMATS = ("png", "pdf", "svg")


def _require_replaceable(path: Path) -> None:
    """Fail if a picture is there that no program like ours has drawn."""
    if path.is_file() and not was_published(path):
        content = path.read_bytes()
        if content and b"matplotlib.org" not in content:
            raise RhythmlabError(
                f"{path} is there already, and is not a figure of rhythmlab's. Choose another "
                "name with -o."
            )


def _every_step(speech: Speech, title: str) -> StyledFigure:
    envelopes = [am_envelope(speech), fm_envelope(speech)]
    spectra = [lf_spectrum(envelope) for envelope in envelopes]
    grams = [lf_spectrogram(envelope) for envelope in envelopes]
    tracks = [rformants(gram) for gram in grams]
    found = intervals(speech)
    return figure1(speech, envelopes, spectra, grams, tracks, title=title, intervals=found)


def show(
    audio: str | Path,
    out: str | Path | None = None,
    *,
    start_s: float = 0.0,
    end_s: float | None = None,
    only_intervals: bool = False,
    settings: Changes = None,
) -> StyledFigure:
    """The rhythm paper's Figure 1 for one recording: every step from waveform to R-formants.

    A further panel shows its vowels and consonants.

    Parameters
    ----------
    audio : str or path
        A sound or video file.
    out : str or path, optional
        A ``.png``, ``.pdf`` or ``.svg`` file to save the figure in.
    start_s, end_s : float, optional
        The stretch to draw, in seconds: up to 300 s of it. By default, the whole file.
    only_intervals : bool, optional
        Whether to draw the vowels and consonants alone. One word is long enough for that.
    settings : dict, optional
        Changes to the defaults.

    Returns
    -------
    matplotlib.figure.Figure

    References
    ----------
    Gogoi et al., Figure 1.

    Examples
    --------
    >>> rl.show("story.wav", start_s=2, end_s=9).get_suptitle()
    'story.wav'
    """
    chosen = DEFAULTS.changed(settings)
    file_format = Path(out or "").suffix.removeprefix(".").lower()
    if out is not None and file_format not in _FORMATS:
        raise RhythmlabError(f"{out}: a figure's name must end in .png, .pdf or .svg.")
    if out is not None:
        _require_replaceable(Path(out))
    span = checked_span(start_s, end_s, audio)
    try:
        speech = speech_of(clip_of_file(Path(audio), span, chosen), chosen)
        if not only_intervals:
            require_enough(speech, ["paper"])
    except Unusable as cause:
        message = f"{audio}: {cause}"
        if cause.kind == Cause.TOO_LONG:
            message += ". Choose a stretch with --start and --end."
        if cause.kind == Cause.TOO_SHORT and not only_intervals:
            message += ". To draw only its vowels and consonants, add --intervals."
        raise Unusable(message, cause.kind) from None
    if only_intervals:
        figure = sound_intervals({Path(audio).name: (speech, intervals(speech))})
    else:
        figure = _every_step(speech, Path(audio).name)
    if out is not None:
        publish_files(Path(out).parent, {Path(out).name: rendered(figure, file_format)})
    return figure
