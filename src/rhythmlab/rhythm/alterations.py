"""Changes to a recording that leave the speaker's rhythm as it was."""

from dataclasses import replace

import numpy as np

from rhythmlab.acoustics.speech import Speech
from rhythmlab.rhythm.envelopes import Envelope, am_envelope
from rhythmlab.rhythm.spectrogram import require_length
from rhythmlab.settings import FRAME_RATE, RATE

_BUMP_S, _BUMP_HZ = 0.05, 80


def _with_bump(speech: Speech, height: float) -> Speech:
    times = np.arange(round(_BUMP_S * RATE)) / RATE
    bump = height * np.hanning(len(times)) * np.sin(2 * np.pi * _BUMP_HZ * times)
    samples = speech.samples.copy()
    middle = len(samples) // 2
    samples[middle : middle + len(bump)] += bump
    return speech.with_samples(samples)


def altered_envelopes(speech: Speech, *, trim_s: float, bump_height: float) -> dict[str, Envelope]:
    """A sound's AM envelope as it is, and after three accidents of recording or cutting.

    Parameters
    ----------
    speech : Speech
        A sound that is long enough for the main window.
    trim_s : float
        Seconds to take off the start, as far as the main window still fits.
    bump_height : float
        The amplitude of a bump on the microphone, where the speech's peak is 1. The bump is
        50 ms of 80 Hz, in the middle.

    Returns
    -------
    dict of Envelope
        By name: untouched, trimmed, with the bump, and cropped to the shortest length that the
        main window allows.

    Examples
    --------
    >>> list(rl.rhythm.altered_envelopes(rl.load("story.wav"), trim_s=0.1, bump_height=3))
    ['as it is', '100 ms trimmed', '50 ms bump', 'shortest length']
    """
    settings, frame_s = speech.settings, 1 / FRAME_RATE
    envelope = am_envelope(speech)
    shortest_s = settings.main_window_s + settings.margin_s
    require_length(envelope, shortest_s, f"a window of {settings.main_window_s:g} s")
    start_s, end_s = envelope.start_s, envelope.start_s + envelope.duration_s
    latest_start_s = end_s - settings.main_window_s - frame_s
    trimmed = envelope.part(min(start_s + trim_s, latest_start_s), end_s)
    # Trimming may use up the margin that a window otherwise needs.
    trimmed = replace(trimmed, settings=settings.changed({"margin_s": frame_s}))
    return {
        "as it is": envelope,
        f"{trim_s * 1000:g} ms trimmed": trimmed,
        f"{_BUMP_S * 1000:g} ms bump": am_envelope(_with_bump(speech, bump_height)),
        "shortest length": envelope.part(start_s, start_s + shortest_s + frame_s / 2),
    }
