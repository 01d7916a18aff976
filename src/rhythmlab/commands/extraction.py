"""The ``features`` and ``stops`` commands: a corpus in, a feature table out."""

from pathlib import Path

import pandas as pd

from rhythmlab.book.study_file import Definition, corpus_path, define, open_study_drafts
from rhythmlab.commands.output import deliver, name_unusual, require_table_name
from rhythmlab.corpus.finding import is_sound
from rhythmlab.corpus.layouts import list_recordings, one_recording
from rhythmlab.corpus.utterances import Corpus
from rhythmlab.errors import Cause, RhythmlabError
from rhythmlab.execution.workers import Resources
from rhythmlab.measurement.rhythm_table import measure_rhythm
from rhythmlab.measurement.sets import DEFAULT_SETS, Sets, chosen_sets
from rhythmlab.measurement.stop_table import measure_stops
from rhythmlab.segments.drafts import Drafts
from rhythmlab.segments.interval_drafts import with_phones
from rhythmlab.segments.segmenting import find_utterances
from rhythmlab.segments.token_finding import find_tokens, has_tokens
from rhythmlab.settings import Changes


def recordings_and_drafts(definition: Definition, out: str | Path | None) -> tuple[Corpus, Drafts]:
    """What is to be measured, and where its TextGrids go. Fails if `out` is no name for a table."""
    path = corpus_path(definition)
    require_table_name(out, path)
    listed = one_recording(path) if is_sound(path) else list_recordings(path)
    return listed, open_study_drafts(definition, Path(out).parent if out else None)


def extract_features(
    corpus: str | Path,
    out: str | Path | None = None,
    *,
    sets: Sets = DEFAULT_SETS,
    intervals: bool = False,
    settings: Changes = None,
    jobs: int | None = None,
    cache: bool = True,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """The rhythm features of every utterance of a corpus.

    Parameters
    ----------
    corpus : str or path
        A folder of recordings, a manifest, a study file, a bundled study's name, or one
        recording.
    out : str or path, optional
        A ``.csv`` file to write the table to. The exclusions go beside it, and the cuts of long
        recordings go to ``annotations`` in its folder, or to the setting `annotations_directory`.
    sets : str, function or list of these, optional
        Any of ``paper``, ``mfcc``, ``extended``, ``established`` and ``recording``. A function
        of your own gets each utterance as a `Speech`, and returns a dictionary of columns and
        numbers. It runs in this process, and anew each time.
    intervals : bool, optional
        Whether to write each recording's vowels and consonants to ``annotations`` too. The set
        ``established`` uses your corrections to those TextGrids from then on.
    settings : dict, optional
        Changes to the defaults, or to a study file's own settings.
    jobs : int, optional
        Processes to measure with. By default, one for each core.
    cache : bool, optional
        Whether to use, and keep, earlier measurements of the same sound.
    scheduler : str, optional
        The address of a Dask scheduler, to measure on its cluster.

    Returns
    -------
    pandas.DataFrame
        A row for each utterance and window. The reference gives the columns and their units.

    Examples
    --------
    >>> def median_f0(speech):
    ...     return {"median_f0_hz": np.median(speech.f0[speech.f0 > 0])}
    >>> table = rl.extract_features("recordings", sets=["paper", median_f0])
    >>> table.columns[-3:].tolist()
    ['fm_dct3', 'fm_dct4', 'median_f0_hz']
    """
    names, _ = chosen_sets(sets)
    if intervals:
        settings = {**(settings or {}), "intervals": True}
    definition = define(corpus, settings)
    if intervals and out is None and "annotations_directory" not in definition.settings:
        raise RhythmlabError(
            "intervals=True needs out, beside which the TextGrids are written, or the setting "
            "annotations_directory."
        )
    chosen, resources = definition.resolved_settings(), Resources(jobs, cache, scheduler)
    listed, drafts = recordings_and_drafts(definition, out)
    utterances = find_utterances(listed, drafts, chosen, resources)
    phones = None
    if "established" in names or chosen.intervals:
        utterances, phones, _ = with_phones(utterances, drafts, chosen, resources)
    return deliver(measure_rhythm(utterances, phones, sets, chosen, resources), out)


def extract_stops(
    corpus: str | Path,
    out: str | Path | None = None,
    *,
    detect: bool = False,
    settings: Changes = None,
    jobs: int | None = None,
    cache: bool = True,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """The features of every stop–vowel token of a corpus.

    Parameters
    ----------
    corpus : str or path
        As for `extract_features`. The tokens come from the manifest or from phone tiers.
    out : str or path, optional
        A ``.csv`` file to write the table to. The exclusions go beside it, and detected tokens
        go to ``annotations`` in its folder.
    detect : bool, optional
        Whether to find the tokens in the sound, which needs no labels.
    settings, jobs, cache, scheduler : optional
        As for `extract_features`.

    Returns
    -------
    pandas.DataFrame
        A row for each token and region. The reference gives the columns and their units.

    References
    ----------
    The stops paper, doi:10.1007/978-3-030-34869-4_10.

    Examples
    --------
    >>> table = rl.extract_stops("tokens/manifest.csv")
    >>> table["region"].head(3).tolist()
    ['cv', 'burst', 'vowel']
    """
    if detect:
        settings = {**(settings or {}), "detect": True}
    definition = define(corpus, settings)
    chosen, resources = definition.resolved_settings(), Resources(jobs, cache, scheduler)
    listed, drafts = recordings_and_drafts(definition, out)
    measured = measure_stops(find_tokens(listed, drafts, chosen, resources), chosen, resources)
    is_readable = Cause.BAD_ANNOTATION not in set(measured.left_out["kind"])
    if measured.table.empty and is_readable and not has_tokens(listed, chosen):
        name_unusual(measured.left_out)
        raise RhythmlabError(
            f"{corpus} has no tokens: no column 'consonant', and no phone tier beside its "
            "recordings. To find stop–vowel syllables in the sound, add --detect."
        )
    return deliver(measured, out)
