"""Every default, once. The classes group the settings by the step that they affect."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import Field, dataclass, field, fields, replace
from typing import Any

from rhythmlab.errors import RhythmlabError, suggestion

RATE = 16_000
"""Every recording is resampled to this rate, in Hz."""
FRAME_RATE = 100
"""Envelopes and F0 have this many values a second."""
HOP = RATE // FRAME_RATE
"""Samples from one such value to the next."""
WIDEST_F0_HZ = (40.0, 1000.0)
"""No F0 range goes beyond this."""
PAIR_CHANCE = 0.5
"""The balanced accuracy that luck gives for two groups."""
MOST_GROUPS_IN_PAIRS = 12
"""With more, the notebooks classify all groups at once, and draw no row for each pair."""
REGIONS = ("cv", "burst", "vowel")
"""The parts of a stop–vowel token that are measured."""
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
"""The environment of every process that we start."""

DIRECTORY_SETTINGS = ("model_folder", "annotations_directory")
"""The settings that hold a path."""
PLACES = ("debian_mirror", *DIRECTORY_SETTINGS)
"""The settings that only say where to find something. They may be private."""
TIER_SETTINGS = ("tier", "phone_tier")
"""The settings that hold tier names, which may contain personal names."""
CHANNELS = r"auto|left|right|[1-9]\d?"
"""The pattern of what may name a channel."""

Changes = Mapping[str, Any] | None
"""What every public function takes as `settings`: names of settings, each with its value."""

_RETIRED = ("permutation_rows",)  # older study files name these, and they have no effect
_LEAST_F0_RATIO = 1.5  # of the highest F0 to the lowest
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def _setting(
    default: Any, meaning: str, low: float = 0, high: float = math.inf, pattern: str = ".*"
) -> Any:
    """One setting. A number must lie from `low` to `high`, and text must match `pattern`."""
    limits = {"meaning": meaning, "low": low, "high": high, "pattern": pattern}
    return field(default=default, metadata=limits)


@dataclass(frozen=True)
class CorpusSettings:
    """Finding recordings and utterances."""

    tier: str = _setting("", "The tier of utterances: a name, or several with commas and `*`")
    phone_tier: str = _setting("", "The tier of phones, where several could be")
    phone_labels: str = _setting(
        "auto",
        "`auto` (for each tier), `ipa`, `sampa`, `arpabet`, `timit`, `paper`, `cv`, or `none`",
        pattern="auto|ipa|sampa|arpabet|timit|paper|cv|none",
    )
    non_speech: str = _setting("", "Further labels that are not speech, with commas and `*`")
    detect: bool = _setting(False, "Find stop–vowel syllables in the sound, and use no phone tier")
    detect_threshold: float = _setting(0.6, "Least probability of a detected token", 0.01, 0.99)
    intervals: bool = _setting(False, "Write the vowels and consonants as TextGrids, to correct")
    whole_file_s: float = _setting(
        30.0, "A longer file without annotation is cut into pieces", 5, 300
    )
    piece_s: float = _setting(13.0, "The length that cutting at pauses aims for", 2, 120)
    one_speaker: bool = _setting(False, "Each long recording has one voice, so look for no other")
    model_folder: str = _setting("", "A folder with the model of turns, for use without a network")
    annotations_directory: str = _setting(
        "", "Where generated and corrected TextGrids are kept; by default, beside the output"
    )
    debian_mirror: str = _setting("", "Address of a Debian mirror to fetch `dubs` from")


@dataclass(frozen=True)
class SoundSettings:
    """Reading sound and tracking pitch."""

    channel: str = _setting(
        "auto",
        "`auto` (the speaker's own), `left`, `right`, or a number from 1",
        pattern=CHANNELS,
    )
    f0_min_hz: float = _setting(60.0, "Lowest F0", WIDEST_F0_HZ[0], 300)
    f0_max_hz: float = _setting(400.0, "Highest F0", 100, WIDEST_F0_HZ[1])
    widen_f0: bool = _setting(True, "Widen that range for a voice that needs it, unless you set it")
    mel_bands: int = _setting(26, "Mel bands behind the 13 MFCCs", 13, 40)


@dataclass(frozen=True)
class RhythmSettings:
    """Rhythm features."""

    windows: tuple[float, ...] = _setting(
        (3.0, 4.0, 5.0), "Window lengths in seconds. The shortest is the main one", 1, 60
    )
    trim_silence: bool = _setting(True, "Trim quiet ends from each utterance")
    trim_db: float = _setting(
        30.0, "Ends this far below the loudest 25 ms of speech are quiet", 5, 120
    )
    margin_s: float = _setting(0.5, "An utterance must be this much longer than a window", 0.01)
    min_voiced_s: float = _setting(0.2, "An utterance with less voicing is excluded", 0.01)
    speech_only: bool = _setting(True, "Leave out music, singing and whisper")
    am_smoothing_s: float = _setting(0.031, "Running median of the AM envelope", 0.001, 0.5)
    fm_smoothing_s: float = _setting(0.05, "Running median of the FM envelope", 0.01, 0.5)
    steps: int = _setting(50, "Window positions in a spectrogram", 2, 1000)
    top_hz: float = _setting(10.0, "Highest frequency of an LF spectrum", 0.5, 50)
    rformants: int = _setting(6, "R-formants to follow", 1, 20)
    log_floor: float = _setting(1e-4, "Floor under the spectrogram before its logarithm", 1e-12, 1)
    pause_s: float = _setting(0.25, "The shortest pause that the measures of rate count", 0.05, 5)
    vad_db: float = _setting(
        30.0, "MFCCs drop pauses, and frames this far below the loudest", 5, 120
    )


@dataclass(frozen=True)
class StorySettings:
    """The rhythm of whole stories."""

    story_window_s: float = _setting(
        20.0, "The window in a story, which needs `margin_s` more", 5, 120
    )
    story_top_hz: float = _setting(2.0, "Highest frequency of a story's spectrum", 1, 10)


@dataclass(frozen=True)
class StopSettings:
    """Features of stop consonants."""

    rolloff_share: float = _setting(0.9, "Share of the magnitude below the rolloff", 0.5, 0.99)
    entropy_bands: int = _setting(10, "Sub-bands behind the spectral entropy", 2, 40)


@dataclass(frozen=True)
class InferenceSettings:
    """Statistics. Changing these never decodes audio again."""

    paired_speakers: bool = _setting(False, "The same speaker name in two groups is one person")
    formula: str = _setting("", "The right side of an lme4 formula, in place of the paper's model")
    missing_values: str = _setting(
        "auto", "Values that mean missing, such as `NA,-999`, or `none`; `auto` stops if ambiguous"
    )
    keep_columns: str = _setting(
        "", "Your columns that `run` copies to its tables, with commas and `*`"
    )
    short_lag_s: float = _setting(0.035, "A longer VOT is classed as a long lag", 0.01, 0.1)
    alpha: float = _setting(0.05, "Significance level", 1e-4, 0.5)
    folds: int = _setting(3, "Cross-validation folds, if every group has as many speakers", 2, 20)
    c_grid: tuple[float, ...] = _setting((0.1, 1.0, 10.0, 100.0), "The SVM's C values", 1e-6, 1e4)
    gamma_grid: tuple[float, ...] = _setting(
        (0.1, 1.0, 10.0), "The SVM's γ values, each divided by the number of features", 1e-6
    )
    search_rows: int = _setting(600, "Most rows in a grid search, even over speakers", 20)
    training_rows: int = _setting(3000, "Most rows that train an SVM, even over speakers", 20)
    permutations: int = _setting(
        999, "Permutations behind a p-value; more are drawn if it is near `alpha`", 19, 100_000
    )
    altered_utterances: int = _setting(60, "Utterances in the experiments of notebook 16", 4)
    boosting_rounds: int = _setting(60, "XGBoost's trees for each group", 1, 5000)
    boosting_depth: int = _setting(4, "The depth of those trees", 1, 12)
    boosting_rate: float = _setting(0.2, "XGBoost's learning rate", 0.001, 1)
    seed: int = _setting(0, "Seed of every random choice", 0, 2**31)


@dataclass(frozen=True)
class Settings(
    InferenceSettings,
    StopSettings,
    StorySettings,
    RhythmSettings,
    SoundSettings,
    CorpusSettings,
    Mapping[str, Any],
):
    """Every setting with its value, as a dictionary that cannot be altered.

    Wherever a function takes `settings`, it takes a dictionary of those that are to change.
    Studies and sounds keep their own as a `Settings`, which can be passed on in the same place.
    Values are checked, and may be given as text. The reference lists them all.

    Examples
    --------
    >>> speech = rl.load("story.wav", settings={"f0_max_hz": 600})
    >>> speech.settings["f0_max_hz"], speech.settings.windows
    (600.0, (3.0, 4.0, 5.0))
    """

    def __post_init__(self) -> None:
        for spec in fields(self):
            object.__setattr__(self, spec.name, _checked(spec, getattr(self, spec.name)))
        if self.f0_max_hz < _LEAST_F0_RATIO * self.f0_min_hz:
            raise RhythmlabError(
                f"Setting f0_max_hz must be at least {_LEAST_F0_RATIO} times f0_min_hz."
            )

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __len__(self) -> int:
        return len(vars(self))

    @property
    def main_window_s(self) -> float:
        """The shortest window, in seconds. Most tables use only this one."""
        return self.windows[0]

    def changed(self, changes: Changes, *, used: Iterable[str] = ()) -> Settings:
        """These settings with `changes`. An unknown name is an error that suggests the nearest.

        `used` names settings that an earlier step has applied, so that it is too late to change
        them.
        """
        if changes is None:
            return self
        if not isinstance(changes, Mapping):
            raise RhythmlabError(
                f'settings must be a dictionary such as {{"windows": [2, 3]}}, not {changes!r}.'
            )
        if isinstance(changes, Settings):
            result = changes
        else:
            changes = {name: value for name, value in changes.items() if name not in _RETIRED}
            for name in changes:
                if name not in self:
                    nearest = suggestion(str(name), self)
                    raise RhythmlabError(f"There is no setting '{name}'.{nearest}")
            if "f0_min_hz" in changes or "f0_max_hz" in changes:
                changes.setdefault("widen_f0", False)  # the user's range is kept to
            result = replace(self, **changes)
        for name in used:
            if result[name] != self[name]:
                raise RhythmlabError(
                    f"It is too late to change {name}: an earlier step has used the value "
                    f"{as_text(self[name])}. Give the setting to load."
                )
        return result

    def of(self, *steps: type) -> dict[str, Any]:
        """The values that belong to some of the classes above."""
        return {spec.name: self[spec.name] for step in steps for spec in fields(step)}


def as_text(value: Any) -> str:
    """A setting's value as it is typed after ``--set key=``."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(as_text(item) for item in value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.12g}"
    return str(value)


def _number(text: str, low: float, high: float) -> float:
    number = float(text)
    if not (low <= number <= high and math.isfinite(number)):
        raise ValueError
    return number


def _checked(spec: Field[Any], value: Any) -> Any:
    """The `value` as the same type as the setting's default, if it is within the limits."""
    default, low, high = spec.default, spec.metadata["low"], spec.metadata["high"]
    text = as_text(value).replace("\n", " ").strip()
    limits = f"from {low:g} up" if high == math.inf else f"from {low:g} to {high:g}"
    try:
        if isinstance(default, bool):
            wanted = "true or false"
            return _TRUTH[text.lower()]
        if isinstance(default, str):
            wanted = spec.metadata["meaning"]
            if not re.fullmatch(spec.metadata["pattern"], text):
                raise ValueError
            return text
        if isinstance(default, tuple):
            wanted = f"numbers {limits}, separated by commas"
            numbers = {_number(word, low, high) for word in text.strip("[]()").split(",")}
            return tuple(sorted(numbers))
        if isinstance(default, int):
            wanted = f"a whole number {limits}"
            _number(text, low, high)
            return int(text)
        wanted = f"a number {limits}"
        return _number(text.replace(",", "."), low, high)
    except KeyError, ValueError:
        raise RhythmlabError(f"Setting {spec.name} is '{text}', but must be {wanted}.") from None


DEFAULTS = Settings()
