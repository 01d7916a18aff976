"""The pretrained model that hears, within ten seconds, where voices change and overlap.

It is pyannote's segmentation 3.0 (Plaquet and Bredin 2023, MIT licence). It is fetched once from
Hugging Face, and runs on this computer: no sound is sent anywhere.
"""

import hashlib
import os
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from rhythmlab.acoustics.voice_sorting import LocalVoices
from rhythmlab.errors import RhythmlabError
from rhythmlab.settings import HOP, RATE

REPOSITORY = "onnx-community/pyannote-segmentation-3.0"
FILE = "onnx/model.onnx"
REVISION = "733a93b6473d019a773298e08cefa686894b1854"
SHA256 = "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25"
WINDOW_SAMPLES = 10 * RATE

_FIRST_MIDDLE, _STEP = 495, 270  # samples: where the model's own frames lie
_NOBODY, _ONE_VOICE, _TWO_VOICES = 0, slice(1, 4), slice(4, 7)  # its seven answers
_WHAT_TO_DO = (
    f"On a computer with a network, download https://huggingface.co/{REPOSITORY}/resolve/"
    f"{REVISION}/{FILE} (6 MB), put it in a folder here, and add --set model_folder=FOLDER. Or, "
    "if each long recording has only one speaker, add --set one_speaker=true (with make: "
    "SET=one_speaker=true)."
)


def _failure(cause: str) -> RhythmlabError:
    return RhythmlabError(
        f"Long recordings need a model to tell their speakers apart, and {cause}. {_WHAT_TO_DO}"
    )


def _downloaded() -> Path:
    """The copy in Hugging Face's own cache. Only the first call on a computer uses the network."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(REPOSITORY, FILE, revision=REVISION)
    if isinstance(cached, str):  # hf_hub_download would contact the hub even now
        return Path(cached)
    try:
        return Path(hf_hub_download(REPOSITORY, FILE, revision=REVISION, token=False))
    except Exception as error:  # the client passes on those of several network libraries
        raise _failure(f"it could not be fetched ({type(error).__name__})") from None


def _in_folder(folder: Path) -> Path:
    for path in (folder / Path(FILE).name, folder / FILE, folder):
        if path.is_file():
            return path
    raise _failure(f"the model_folder {folder} has no {Path(FILE).name}")


@cache
def _session(folder: str) -> Any:
    path = _in_folder(Path(folder)) if folder else _downloaded()
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != SHA256:
        raise _failure(
            f"{path.resolve()} is damaged or another model (its SHA-256 differs). Delete it"
        )
    # Only this variable, set before the import, stops the device id and the telemetry uploads.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])


def local_voices(windows: list[np.ndarray], starts: list[int], folder: str) -> list[LocalVoices]:
    """What the model hears in `windows` of up to ten seconds, which begin at the frames `starts`.

    The model is taken from the `folder`, if one is named.
    """
    if not windows:
        return []
    padded = np.array([np.pad(window, (0, WINDOW_SAMPLES - len(window))) for window in windows])
    (logarithms,) = _session(folder).run(None, {"input_values": padded[:, np.newaxis]})
    found = []
    for start, window, answers in zip(starts, windows, np.exp(logarithms)):
        middles = np.arange(HOP // 2, len(window) // HOP * HOP, HOP)
        answers = answers.take(
            np.round((middles - _FIRST_MIDDLE) / _STEP).astype(int), 0, mode="clip"
        )
        one_voice = answers[:, _ONE_VOICE]
        is_alone = one_voice.max(axis=1) == answers.max(axis=1)
        voices = np.where(is_alone, one_voice.argmax(axis=1), -1).astype(np.int8)
        overlap = answers[:, _TWO_VOICES].sum(axis=1)
        found.append(LocalVoices(start, voices, overlap, 1 - answers[:, _NOBODY]))
    return found
