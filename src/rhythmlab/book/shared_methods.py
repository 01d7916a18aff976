"""The methods' sentences that hold for rhythm and stops alike."""

from collections.abc import Sequence

import pandas as pd

from rhythmlab.book.study import Study
from rhythmlab.corpus.utterances import Utterance
from rhythmlab.formats.words import listed
from rhythmlab.inference.design import people
from rhythmlab.inference.mixed.formula import BY_SPEAKER, PAPERS_FORMULA, read_formula
from rhythmlab.inference.mixed.speaker_effects import (
    GROUP_SLOPE,
    SPEAKER_BY_GROUP,
    choose_default_random_terms,
)
from rhythmlab.inference.mixed.variables import variables_of
from rhythmlab.settings import Settings

_RANDOM_TERM_DESCRIPTIONS = {
    (BY_SPEAKER,): "a random intercept for speaker",
    GROUP_SLOPE: "a random intercept and a random slope of group for speaker",
    SPEAKER_BY_GROUP: "random intercepts for speaker and for each speaker in each group",
}


def numbers(values: Sequence[float]) -> str:
    """``3, 4 and 5``."""
    return listed((f"{value:g}" for value in values), most=len(values))


def cutting(utterances: Sequence[Utterance], settings: Settings) -> str:
    """How long recordings were cut, if any were."""
    drafted = [utterance for utterance in utterances if utterance.drafted]
    if not drafted:
        return ""
    pieces = f"at pauses, into pieces of about {settings.piece_s:g} s"
    if settings.one_speaker:
        sentence = f"Long recordings without annotation were cut {pieces}."
    else:
        found_by = "pyannote's segmentation model 3.0 (Plaquet and Bredin 2023) and by voiceprints"
        if any(utterance.channel for utterance in drafted):
            found_by += " or, where each person had a microphone, from the channels' levels"
        sentence = (
            f"Long recordings without annotation were cut at changes of speaker, found by "
            f"{found_by}, and then {pieces}. Other voices, overlap and doubtful stretches were "
            "left out."
        )
    if any(utterance.corrected for utterance in drafted):
        sentence += " Some or all of the cuts were corrected afterwards."
    return sentence


def has_genders(table: pd.DataFrame) -> bool:
    """Whether the speakers differ in what is given as their gender."""
    return table["gender"].nunique() > 1


def mixed_model(table: pd.DataFrame, settings: Settings) -> str:
    """What follows "fitted by" in a sentence."""
    fixed = "group as a fixed effect"
    if has_genders(table):
        fixed = "group and, where it could be estimated, gender as fixed effects"
    if settings.formula:
        terms = f"the formula “{settings.formula}”, in the notation of lme4"
    else:
        random_terms = choose_default_random_terms(variables_of(table, PAPERS_FORMULA, settings))
        terms = f"{fixed} and {_RANDOM_TERM_DESCRIPTIONS[random_terms]}"
    has_one_row_each = len(set(people(table, settings))) == len(table)
    if has_one_row_each and read_formula(settings.formula).random == (BY_SPEAKER,):
        terms += " (with one row for each speaker, this is least squares)"
    return (
        f"a linear mixed model (REML) with {terms}, and tested by type II F tests with adjusted "
        "degrees of freedom (Kenward and Roger 1997)"
    )


def svm(settings: Settings) -> str:
    """What follows "classified by" in a sentence."""
    return (
        "an RBF support vector machine (Cortes and Vapnik 1995) with equal class weights, in up to "
        f"{settings.folds} folds with speakers held out. C ({numbers(settings.c_grid)}) and γ "
        f"({numbers(settings.gamma_grid)}, over the number of features) were chosen inside each "
        "training fold that had two speakers of each group."
    )


def ridge(study: Study) -> str:
    """The classifier behind every p."""
    where = "within" if study.settings.paired_speakers else "among"
    return (
        "Whether groups could be told apart was tested by kernel ridge classification (Suykens and "
        "Vandewalle 1999) with an RBF kernel, each speaker being held out in turn. P came from "
        f"permutations of the groups {where} speakers: all of them where they were few, and "
        f"otherwise {study.settings.permutations} random ones, with fewer where p was large and "
        "more where it was within Monte Carlo error of the significance level. The 95% Wilson "
        "intervals came from the variance of the permuted scores."
    )
