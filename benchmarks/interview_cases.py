"""The interviews and monologues that turns are scored on, in two parts that share no voice."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import conversations as made
import numpy as np
import pandas as pd
from held_out import COMMON_VOICE, HELD_OUT, HELD_OUT_INFORMANTS, REGIONS, readers

from rhythmlab.acoustics.pitch import f0_track
from rhythmlab.corpus.audio import read_clip
from rhythmlab.settings import RATE

MAN_BELOW_HZ, WOMAN_ABOVE_HZ = 140, 175  # a reader's gender is model-labelled, by the median F0
LONG_S = 31


class Voice(NamedTuple):
    name: str
    gender: str
    sound: np.ndarray


class Case(NamedTuple):
    kind: str
    informant: str
    sound: np.ndarray
    who: np.ndarray


def joined(paths: list[Path], most_s: int = 110) -> np.ndarray:
    return np.concatenate([read_clip(path).resampled() for path in paths])[: most_s * RATE]


def informants(data: Path, part: str) -> list[Voice]:
    voices = []
    for name, gender in pd.read_csv(data / "librispeech/speakers.csv", dtype=str).to_numpy():
        if (name in HELD_OUT_INFORMANTS) == (part == HELD_OUT):
            paths = sorted((data / "librispeech" / name).glob("*.flac"))
            voices.append(Voice(name, gender, joined(paths)))
    return voices


def interviewers(data: Path, part: str) -> dict[str, list[Voice]]:
    """By gender."""
    voices = {"M": [], "F": []}
    for path in readers(data, part):
        sound = joined([path])
        f0 = f0_track(sound)
        median_hz = np.median(f0[f0 > 0])
        if len(sound) > 10 * RATE and not MAN_BELOW_HZ < median_hz < WOMAN_ABOVE_HZ:
            gender = "M" if median_hz <= MAN_BELOW_HZ else "F"
            voices[gender].append(Voice(path.stem, gender, sound))
    return voices


def one_studio(data: Path, part: str) -> list[Voice]:
    """TIMIT's speakers, who share a microphone."""
    voices = []
    for folder in sorted(data.glob("timit/*/*")):
        if (folder.parent.name in REGIONS) == (part == HELD_OUT):
            sound = joined(sorted(folder.glob("*.wav")))
            voices.append(Voice(folder.name, folder.name[0].upper(), sound))
    return voices


def volunteers(data: Path, part: str) -> list[Voice]:
    """Common Voice's speakers who have enough speech."""
    voices = []
    for sheet in sorted(data.glob("commonvoice/*/validated.tsv")):
        if (sheet.parent.name in COMMON_VOICE) == (part == HELD_OUT):
            rows = pd.read_csv(sheet, sep="\t", quoting=3)
            for speaker, files in rows.groupby("client_id")["path"]:
                if len(files) >= 6:
                    sound = joined([sheet.parent / "clips" / file for file in files[:14]])
                    voices.append(Voice(f"{sheet.parent.name}-{speaker[:4]}", "", sound))
    return [voice for voice in voices if len(voice.sound) > LONG_S * RATE]


def interviews(data: Path, part: str, informants_part: str | None = None) -> Iterator[Case]:
    """Each kind has as many interviewers of the informant's gender as of the other."""
    rng = np.random.default_rng(part == HELD_OUT)
    askers = interviewers(data, part)
    speakers = informants(data, informants_part or part)

    def asker(informant: Voice, is_same: bool) -> np.ndarray:
        pool = askers[informant.gender if is_same else {"M": "F", "F": "M"}[informant.gender]]
        return pool[rng.integers(len(pool))].sound

    def case(kind: str, informant: Voice, tracks: np.ndarray) -> Case:
        return Case(kind, informant.name, *made.on_one_microphone(tracks, rng))

    for informant in speakers:
        own = informant.sound
        for is_same in (True, False):
            kind = "same gender" if is_same else "other gender"
            for _ in range(3):
                yield case(kind, informant, made.take_turns(own, [asker(informant, is_same)], rng))
            voice = asker(informant, is_same)
            tracks = made.with_back_channels(made.take_turns(own, [voice], rng), voice, rng)
            yield case("back-channels", informant, tracks)
            tracks = made.take_turns(own, [asker(informant, is_same)], rng, overlap_s=1)
            yield case("overlap", informant, tracks)
            two = [asker(informant, is_same), asker(informant, not is_same)]
            yield case("third voice", informant, made.take_turns(own, two, rng))
        for other in speakers:
            if other is not informant and other.gender == informant.gender:
                questions = other.sound[: len(own) * 2 // 5]
                tracks = made.take_turns(own, [questions], rng, (8, 16), (15, 30))
                yield case("long questions", informant, tracks)
    studio = one_studio(data, informants_part or part)
    for informant in studio:
        for other in studio:
            if other is not informant and other.gender == informant.gender:
                for _ in range(3):
                    tracks = made.take_turns(informant.sound, [other.sound], rng, (2, 4), (6, 12))
                    yield case("one studio", informant, tracks)


def on_two_channels(data: Path, part: str) -> Iterator[Case]:
    """Each has a microphone. The interviewer is of the informant's gender, and overlaps with her."""
    rng = np.random.default_rng(4)
    askers = interviewers(data, part)
    for informant in informants(data, part):
        for bleed_db in (8, 14, 20):
            voice = askers[informant.gender][rng.integers(len(askers[informant.gender]))].sound
            tracks = made.take_turns(informant.sound, [voice], rng, overlap_s=0.5)
            tracks = made.with_back_channels(tracks, voice, rng)
            kind = f"two channels, bleed at -{bleed_db} dB"
            yield Case(kind, informant.name, *made.on_two_microphones(tracks, rng, bleed_db))


def dialogues(data: Path, part: str) -> Iterator[Case]:
    """Two people who speak equally much."""
    rng = np.random.default_rng(2)
    speakers = informants(data, part)
    for number, first in enumerate(speakers):
        for second in speakers[number + 1 :]:
            own, other = first.sound[: 50 * RATE], second.sound[: 50 * RATE]
            tracks = made.take_turns(own, [other], rng, (4, 12), (4, 12))
            yield Case("equal shares", first.name, *made.on_one_microphone(tracks, rng))


def monologues(data: Path, part: str) -> Iterator[Case]:
    rng = np.random.default_rng(3)
    pattern = "RT_G*.wav" if part == HELD_OUT else "RT_E*.wav"
    readings = [Voice(p.stem, "F", joined([p])) for p in sorted((data / "readings").glob(pattern))]
    sources = {
        "readings": readings,
        "LibriSpeech": informants(data, part),
        "Common Voice": volunteers(data, part),
    }
    for source, voices in sources.items():
        for name, _, sound in voices:
            versions = {
                "": sound,
                ", echo": made.echo(sound, rng, 0.5, 3),
                ", noise": made.noise(sound, rng, 15),
            }
            for change, version in versions.items():
                who = np.full(len(sound), made.INFORMANT, np.int8)
                yield Case(source + change, name, 0.8 * version / np.abs(version).max(), who)
