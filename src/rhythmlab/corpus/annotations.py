"""Reading a recording's annotation files, and laying their times on its sound."""

from functools import lru_cache
from pathlib import Path

from rhythmlab.corpus.aligners import with_speakers
from rhythmlab.corpus.audio import duration_s
from rhythmlab.corpus.decoders import open_decoder
from rhythmlab.corpus.elan import parse_elan
from rhythmlab.corpus.finding import folded
from rhythmlab.corpus.phn import parse_phn
from rhythmlab.corpus.phone_finding import phone_tiers
from rhythmlab.corpus.textgrid import parse_textgrid, textgrid_domain
from rhythmlab.corpus.tier_choice import named, require_no_choice
from rhythmlab.corpus.tiers import Interval, Tier, find_possible_names, is_speech, outline
from rhythmlab.corpus.utterances import Utterance
from rhythmlab.errors import Cause, Unusable
from rhythmlab.formats.words import listed, ordered
from rhythmlab.limits import ANNOTATION_BYTES
from rhythmlab.settings import Settings

MOST_OVERRUN_S = 0.5
"""A TextGrid may run this far past the end of its recording."""

_SAME_LENGTH_S = 0.05
_FEW_PHONES_SHARE = 0.2  # a listener's "mm" has fewer than this
_TIME_DECIMALS = 9
_RECORDINGS_REMEMBERED = 4
_MEGABYTE = 2**20


def read_tiers(path: Path, recording: Path, *, points: bool = False) -> list[Tier]:
    """The tiers of one annotation file. Raises `Unusable`, with the file's name and the cause.

    Praat's tiers of `points` are left out unless they are asked for.
    """
    suffix = path.suffix.lower()
    if suffix == ".phn":  # it counts samples, so its times depend on the recording
        with open_decoder(recording) as decoder:
            rate = decoder.rate
            length_s = decoder.declared_s()
    try:
        content = _content(path)
        if suffix == ".eaf":
            return parse_elan(content, recording.name)
        if suffix == ".phn":
            return parse_phn(content, rate, length_s)
        return parse_textgrid(content, points=points)
    except Unusable as cause:
        message = f"unreadable annotation: {path.name} {cause}"
    except OSError as error:
        message = f"unreadable annotation: {path.name}: {error.strerror}"
    raise Unusable(message, Cause.BAD_ANNOTATION)


def _content(path: Path) -> bytes:
    if path.stat().st_size > ANNOTATION_BYTES:
        message = f"is larger than the limit of {ANNOTATION_BYTES // _MEGABYTE} MB"
        raise Unusable(message, Cause.BAD_ANNOTATION)
    return path.read_bytes()


def source_of(files: tuple[Path, ...]) -> Path:
    """What a message calls a recording's annotation files, whose tiers are taken together."""
    return files[0].with_name(" and ".join(path.name for path in files))


def last_time_s(tiers: list[Tier]) -> float:
    """Where the last interval of any tier ends."""
    return max((item.end_s for tier in tiers for item in tier.intervals), default=0.0)


def _start_of_sound_s(path: Path, tiers: list[Tier], recording: Path) -> float:
    """The time in a TextGrid at which the recording starts. Raises `Unusable` if it cannot fit.

    Praat can cut a sound and its TextGrid out of longer ones. The TextGrid then keeps its old
    times, while the sound file starts at 0.
    """
    start_s, end_s = 0.0, last_time_s(tiers)
    if path.suffix.lower() == ".textgrid":
        start_s, stated_end_s = textgrid_domain(path.read_bytes())
        end_s = max(end_s, stated_end_s)
    starts_at_zero = abs(start_s) <= _SAME_LENGTH_S
    if starts_at_zero and end_s <= duration_s(recording) + MOST_OVERRUN_S:
        return 0.0
    length_s = duration_s(recording, exactly=True)
    if abs(end_s - start_s - length_s) <= _SAME_LENGTH_S:
        return start_s
    if end_s > length_s + MOST_OVERRUN_S:
        raise Unusable(
            f"{path.name} spans {start_s:g}–{end_s:g} s, but the sound ends at {length_s:.2f} s, "
            "so its times cannot be trusted. Does it belong to another take?",
            Cause.BAD_ANNOTATION,
        )
    return 0.0


def _earlier_by(tier: Tier, shift_s: float) -> Tier:
    intervals = []
    for start_s, end_s, label in tier.intervals:
        times_s = [round(time_s - shift_s, _TIME_DECIMALS) for time_s in (start_s, end_s)]
        intervals.append(Interval(times_s[0], times_s[1], label))
    return tier._replace(intervals=intervals)


def _speaking(tiers: list[Tier], utterance: Utterance) -> list[Tier]:
    """Those of several speakers' tiers that have more than a few of the phones in an utterance."""
    if len(tiers) < 2:
        return tiers
    counts = [len(tier.within(utterance.start_s, utterance.end_s).labelled()) for tier in tiers]
    return [tier for tier, count in zip(tiers, counts) if count > _FEW_PHONES_SHARE * sum(counts)]


class Annotations:
    """The tiers of a corpus's recordings. It remembers what it has met in them, for its `notes`.

    Attributes
    ----------
    names : set of str
        The name of every tier that has been read.
    possible_names : set of str
        The participants of those tiers, and the words of their names that may name a person.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.names: set[str] = set()
        self.possible_names: set[str] = set()
        self._not_speech: set[str] = set()
        self._shifted: set[str] = set()
        self._tiers = lru_cache(_RECORDINGS_REMEMBERED)(self._read_all)
        self._phone_tiers = lru_cache(_RECORDINGS_REMEMBERED)(self._find_phone_tiers)

    def _read(self, path: Path, recording: Path) -> list[Tier]:
        tiers = read_tiers(path, recording, points=True)
        if path.suffix.lower() != ".eaf":
            shift_s = _start_of_sound_s(path, tiers, recording)
            if shift_s:
                self._shifted.add(f"{path.name} ({shift_s:g} s)")
                tiers = [_earlier_by(tier, shift_s) for tier in tiers]
        spoken = []
        for tier in tiers:
            spoken.append(tier.without(self._settings.non_speech))
            kept = {interval.label for interval in spoken[-1].intervals}
            for label in {interval.label for interval in tier.intervals}:
                if label.strip() and not (label in kept and is_speech(label)):
                    self._not_speech.add(f"'{label.strip()}'")
        return spoken

    def _read_all(self, recording: Path, files: tuple[Path, ...]) -> list[Tier]:
        """The tiers of all its files. One that was exported from ELAN to Praat counts once."""
        tiers: list[Tier] = []
        for path in sorted(files, key=lambda path: path.suffix.lower() != ".eaf"):
            new = self._read(path, recording)
            if tiers:
                known = {(tier.name, *outline(tier)) for tier in tiers}
                new = [tier for tier in new if (tier.name, *outline(tier)) not in known]
            tiers += new
        self.names.update(tier.name for tier in tiers)
        tiers = with_speakers(tiers)
        for tier in tiers:
            self.possible_names |= {tier.participant, *find_possible_names(tier.name)}
        return tiers

    def _find_phone_tiers(self, recording: Path, files: tuple[Path, ...]) -> list[Tier]:
        tiers = [tier for tier in self._tiers(recording, files) if not tier.of_points]
        return phone_tiers(tiers, self._settings.phone_tier, source_of(files))

    def tiers(self, recording: Utterance, *, points: bool = False) -> list[Tier]:
        """Its interval tiers, and with `points` all. Raises `Unusable` if a file cannot be used."""
        tiers = self._tiers(recording.path, recording.annotations)
        return [tier for tier in tiers if points or not tier.of_points]

    def phone_tiers(self, recording: Utterance) -> list[Tier]:
        """Those of its tiers that hold phones."""
        if not recording.annotations or self._settings.phone_labels == "none":
            return []
        return self._phone_tiers(recording.path, recording.annotations)

    def phones(self, utterance: Utterance) -> Tier | None:
        """Its phone tier, if it has one. Of several, that of its speaker."""
        found = self.phone_tiers(utterance)
        if not found:
            return None
        source = source_of(utterance.annotations)
        participant = utterance.participant
        if utterance.tier and not participant:
            participant = named(self.tiers(utterance), utterance.tier, source)[0].participant
        name = folded(participant or utterance.speaker)
        own = [t for t in found if name in (folded(t.participant), folded(t.name.split(" - ")[0]))]
        # Another person's phones are never this speaker's.
        candidates = own or [tier for tier in found if not (participant and tier.participant)]
        if utterance.timed and all(tier.participant for tier in candidates):
            candidates = _speaking(candidates, utterance) or candidates
        require_no_choice(candidates, "phones", "phone_tier", source)
        return candidates[0] if candidates else None

    def notes(self) -> list[str]:
        """What was made of the labels and times that have been read."""
        notes = []
        if self._not_speech:
            notes.append(f"Labels taken as no speech: {listed(ordered(self._not_speech))}.")
        if self._shifted:
            notes.append(
                "These TextGrids are as long as their sounds but start at another time, which is "
                f"taken as the sound's start: {listed(ordered(self._shifted))}."
            )
        return notes
