"""What each feature of the set `prosody` means."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_FAMILIES = {
    "timing": {
        "rate": "Syllables a second, without the pauses.",
        "percent_v": "The percentage of the speaking time that is vocalic.",
        "vowel_ms": "How long a typical vowel lasts.",
        "vowel_spread": "How much vowels vary in length, whatever the tempo, as VarcoV does.",
        "vowel_contrast": "How much each vowel differs in length from the next, as the nPVI does.",
        "short_vowel_ms": "How long the shortest vowels last, such as reduced ones.",
        "long_vowel_ms": "How long the longest vowels last, such as stressed or final ones.",
        "consonant_ms": "How long the consonants between two vowels typically last.",
        "consonant_spread": "How much consonantal intervals vary in length, as VarcoC does.",
        "consonant_contrast": "How much each consonantal interval differs in length from the next.",
        "short_consonant_ms": "How long the shortest consonantal intervals last, such as taps.",
        "long_consonant_ms": "How long the longest last, such as clusters and geminates.",
        "syllable_spread": "How much the time from one vowel's start to the next varies.",
        "syllable_contrast": "How much each such syllable differs in length from the next.",
        "short_syllable_ms": "How long the shortest syllables last.",
        "long_syllable_ms": "How long the longest syllables last.",
        "closed_ending": "How long consonants go on after the last vowel, on a log scale.",
        "beat_phrase": "How strongly vowels bunch at the pace of phrases, 0.5–2 Hz.",
        "beat_foot": "How strongly vowels recur at the pace of feet, 2–4 Hz.",
        "beat_syllable": "How strongly vowels recur at the pace of syllables, 4–6 Hz.",
        "beat_fast_syllable": "How strongly vowels recur at the pace of fast syllables, 6–9 Hz.",
        "beat_phone": "How strongly vowels come and go at the pace of single sounds, 9–15 Hz.",
    },
    "voicing": {
        "consonants": "The share of the consonants' time that is voiced.",
        "unbroken": "The share of consonantal intervals through which the voice goes on.",
        "at_onset": "How often the voice is on just before a vowel begins.",
        "before_onset": "How often it is on 50 ms before a vowel begins.",
        "after_vowel": "How often it is still on 50 ms after a vowel ends.",
        "gap_length": "How long a voiceless stretch typically lasts, on a log scale.",
    },
    "loudness": {
        "step_db": "How much each vowel differs in loudness from the next.",
        "persistence": "Whether a loud vowel is followed by another, or loud and soft alternate.",
        "loud_is_long": "Whether the louder vowels are the longer ones.",
        "loud_is_high": "Whether the louder vowels are the higher ones.",
        "peak_place": "How far into a vowel its loudest moment lies, from 0 to 1.",
        "deep_is_long": "Whether loudness dips deeper where vowels lie further apart.",
        "vowel_start_db": "How loud a vowel starts, against its peak.",
        "vowel_end_db": "How loud a vowel ends, against its peak.",
        "beat_foot": "How strongly loudness swells at the pace of feet, 2–4 Hz.",
        "beat_fast_syllable": "How strongly loudness swells at the pace of fast syllables, 6–9 Hz.",
    },
    "pitch": {
        "range_st": "The vowels' pitch range in semitones, without the highest and lowest 5%.",
        "skew": "Whether the pitch strays further up than down.",
        "declination": "Whether the pitch rises through the utterance, or falls.",
        "start_st": "How high the utterance starts, in semitones from its median.",
        "rising": "Whether the pitch spends more time rising than falling.",
        "beat_foot": "How strongly the pitch moves at the pace of feet, 2–4 Hz.",
        "early_peak": "Whether the pitch is high 80 ms before the speech is loud.",
        "late_peak": "Whether the pitch is high 80 ms after the speech is loud.",
        "step_st": "How many semitones each vowel lies from the next.",
        "glide_st": "How many semitones the pitch glides within a vowel.",
        "arch": "Whether the pitch humps in the middle of a vowel, or dips.",
        "persistence": "Whether a high vowel is followed by another, or high and low alternate.",
        "keeps_direction": "Whether a step up is followed by another, or by a step down.",
        "high_is_long": "Whether the higher vowels are the longer ones.",
        "rise_after_long": "Whether the pitch steps up after a long vowel, or down.",
        "high_rises": "Whether the pitch rises in high vowels and falls in low ones.",
        "glide_follows": "Whether a vowel's glide goes on as the step into it went.",
        "glide_leads": "Whether a vowel's glide heads for the next vowel's pitch.",
    },
}

PROSODY: dict[str, str] = {}
"""Each column's name, and its meaning."""
for _family, _meanings in _FAMILIES.items():
    for _name, _meaning in _meanings.items():
        PROSODY[f"pro_{_family}_{_name}"] = _meaning

AS_HEARD = ("pro_loudness_step_db", "pro_pitch_range_st", "pro_pitch_step_st")
"""These are reported in their own units, so no share of other features is taken from them."""


def prosody_glossary() -> "pd.DataFrame":
    """Say what each feature of the set ``prosody`` means.

    Returns
    -------
    pandas.DataFrame
        A row for each `feature`, with its `meaning`. One that begins with "Whether" is higher
        where the answer is yes. The room's share is taken out of the features, which shifts them:
        they are for comparing groups. For values to quote, use the set ``established``.

    Examples
    --------
    >>> rl.rhythm.prosody_glossary().iloc[0].tolist()
    ['pro_timing_rate', 'Syllables a second, without the pauses.']
    """
    import pandas as pd  # slow to import, and the worker processes never need it

    return pd.DataFrame(PROSODY.items(), columns=["feature", "meaning"])
