"""Label the phones of LibriSpeech and Common Voice. All labels are a model's.

python benchmarks/network/align.py PHONES.json FOLDER...

Needs espeak-ng and `pip install pocketsphinx pypinyin torch transformers`. A clip that a
``validated.tsv`` lists has its sentence there. Any FLAC file is taken for English, which
wav2vec 2.0 transcribes. PocketSphinx aligns each clip to its sentence. The sounds of a word that
its dictionary lacks come from espeak-ng, and `NEAREST` turns them into English ones.
"""

import csv
import json
import re
import subprocess
import sys
import unicodedata
from multiprocessing import Pool
from pathlib import Path

import numpy as np
from labelled import Word
from pocketsphinx import Decoder
from pypinyin import Style, lazy_pinyin
from transformers import pipeline

from rhythmlab.corpus.audio import read_clip
from rhythmlab.settings import RATE

VOICES = {"en": "en-us", "mn": "ky", "rw": "sw", "zh-CN": "cmn-latn-pinyin"}
"""espeak-ng's voice, where it is not the language's code. Two are of a language spelt alike."""

NEAREST = {
    "AY": "aɪ ai", "AW": "aʊ ɑu", "EY": "eɪ ei e", "OW": "oʊ ou o", "OY": "ɔɪ ɔø",
    "AA": "a ɑ ɒ", "AE": "æ", "AH": "ə ʌ ɐ ɵ ɯ ɜ", "EH": "ɛ œ ø oe", "ER": "ɚ ər",
    "AO": "ɔ", "IY": "i y", "IH": "ɪ ᵻ", "UW": "u", "UH": "ʊ",
    "CH": "tʃ tS tɕ ts c", "JH": "dʒ dZ dz ɟ",
    "P": "p", "T": "t ʈ", "K": "k q", "B": "b", "D": "d ɖ", "G": "ɡ",
    "F": "f", "TH": "θ", "S": "s", "SH": "ʃ S ʂ ɕ ç", "HH": "h x χ X",
    "V": "v β ʋ ɣ ʁ", "DH": "ð", "Z": "z", "ZH": "ʒ ʐ",
    "M": "m", "N": "n ɲ ɳ", "NG": "ŋ nɡ", "L": "l ʎ", "R": "r ɾ ɹ", "W": "w", "Y": "j ʲ ʝ",
}  # fmt: skip
ARPABET = {sound: label for label, sounds in NEAREST.items() for sound in sounds.split()}
SOUND = re.compile("|".join(sorted(ARPABET, key=len, reverse=True)))
ASPIRATION = re.compile("(?<=[ptksɕ.])h")  # as espeak-ng writes it in Mandarin
MANDARIN_TONE = re.compile(r"[\dɜ]")
# An English model fits other languages loosely, so its beams are wide, and drop few paths.
BEAMS = dict.fromkeys(["beam", "pbeam", "wbeam"], 1e-100)
OPTIONS = {"samprate": RATE, "bestpath": False, "loglevel": "FATAL", **BEAMS}
TRANSCRIBER = "facebook/wav2vec2-base-960h"  # itself fitted to LibriSpeech alone


def pronounced(sentence: str, language: str) -> list[list[str]]:
    """The ARPAbet labels of each word. There are none if espeak-ng changes its language."""
    if language == "zh-CN":
        sentence = " ".join(lazy_pinyin(sentence, Style.TONE3, neutral_tone_with_five=True))
    voice = VOICES.get(language, language)
    command = ["espeak-ng", "-q", "--ipa", "--sep=_", "-v", voice]
    text = sentence.replace('"', "")
    ipa = subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout
    if "(" in ipa:
        return []
    if language == "zh-CN":
        ipa = MANDARIN_TONE.sub("", ASPIRATION.sub("", ipa))
    ipa = unicodedata.normalize("NFD", ipa.replace("ç", "ʃ"))
    words = []
    for word in ipa.split():
        labels: list[str] = []
        for sound in SOUND.findall(word):
            if labels[-1:] != [ARPABET[sound]]:  # a geminate is one phone
                labels.append(ARPABET[sound])
        if labels:
            words.append(labels)
    return words


def decode(decoder: Decoder, sound: bytes) -> None:
    decoder.start_utt()
    decoder.process_raw(sound, full_utt=True)
    decoder.end_utt()


def english_decoder(sentence: str) -> Decoder:
    """With the dictionary's pronunciations, of which it chooses the best."""
    decoder = Decoder(lm=None, **OPTIONS)
    words = re.findall(r"[a-z']+", sentence.lower().replace("’", "'"))
    for word in words:
        if decoder.lookup_word(word) is None:
            labels = [label for part in pronounced(word, "en") for label in part]
            decoder.add_word(word, " ".join(labels), False)
    decoder.set_align_text(" ".join(words))
    return decoder


def decoder_for(sentence: str, language: str) -> Decoder:
    if language == "en":
        return english_decoder(sentence)
    words = pronounced(sentence, language)
    if not words:
        raise RuntimeError("espeak-ng cannot read it")
    decoder = Decoder(lm=None, dict=None, **OPTIONS)
    for number, labels in enumerate(words):
        decoder.add_word(f"word{number}", " ".join(labels), False)
    decoder.set_align_text(" ".join(f"word{number}" for number in range(len(words))))
    return decoder


def aligned(path: Path, sentence: str, language: str) -> list[Word]:
    """One pass finds the words, and a second their phones. A clip that fails has none."""
    samples = read_clip(path).resampled()
    sound = (samples / np.abs(samples).max() * 2**14).astype(np.int16).tobytes()
    try:
        decoder = decoder_for(sentence, language)
        decode(decoder, sound)
        decoder.set_alignment()
        decode(decoder, sound)
    except RuntimeError:
        return []
    return [
        [(phone.name, phone.start, phone.start + phone.duration) for phone in word]
        for word in decoder.get_alignment()
    ]


def clips(folder: Path) -> list[tuple[Path, str, str]]:
    """Each clip's path, its sentence and its language."""
    transcribe = pipeline("automatic-speech-recognition", TRANSCRIBER)
    found = []
    for path in sorted(folder.rglob("*.flac")):
        found.append((path, transcribe(read_clip(path).resampled())["text"], "en"))
    for listing in sorted(folder.rglob("validated.tsv")):
        with listing.open(encoding="utf-8") as lines:
            for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
                path = listing.parent / "clips" / row["path"]
                found.append((path, row["sentence"], listing.parent.name))
    return found


def main(target: Path, folders: list[Path]) -> None:
    jobs = [clip for folder in folders for clip in clips(folder.resolve())]
    with Pool() as pool:
        alignments = pool.starmap(aligned, jobs, chunksize=1)
    found = {str(job[0]): words for job, words in zip(jobs, alignments) if words}
    target.write_text(json.dumps(found))
    print(f"{len(found)} of {len(jobs)} clips aligned")


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(folder) for folder in sys.argv[2:]])
