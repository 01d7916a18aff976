"""The ``identify`` command: a corpus and new recordings in, each new speaker's group out."""

import logging
from pathlib import Path

import pandas as pd

from rhythmlab.book.placement_sentences import describe_accuracy, with_notes
from rhythmlab.book.study import Study
from rhythmlab.book.study_file import corpus_path, define, open_study_drafts
from rhythmlab.commands.output import account, exclusions_path, require_table_name
from rhythmlab.corpus.newcomers import list_newcomers
from rhythmlab.corpus.utterances import Corpus
from rhythmlab.errors import RhythmlabError
from rhythmlab.execution.publishing import publish_files
from rhythmlab.execution.workers import Resources
from rhythmlab.formats.tables import as_csv
from rhythmlab.formats.words import listed, ordered
from rhythmlab.inference.design import require_few_groups, with_enough_speakers
from rhythmlab.inference.identification import place
from rhythmlab.measurement.cues import PREFIX, RHYTHM_SETS, cues
from rhythmlab.measurement.measured import Measured
from rhythmlab.measurement.rhythm_table import measure_rhythm
from rhythmlab.measurement.stop_table import measure_stops
from rhythmlab.segments.drafts import Drafts, open_drafts
from rhythmlab.segments.segmenting import find_utterances
from rhythmlab.segments.token_finding import find_tokens, has_tokens
from rhythmlab.settings import DEFAULTS, Changes, Settings

log = logging.getLogger("rhythmlab")
NEW_FOLDER = "new"
"""The name of the new recordings' annotations directory, a sibling of that of the corpus."""
_HEADER = b"speaker,group,probability,"
_LEAST_SHARE_USABLE = 0.5  # a corpus with phone tiers and fewer usable utterances is a word list


def _measured(
    part: str, recordings: Corpus, drafts: Drafts, settings: Settings, resources: Resources
) -> Measured:
    if part == "stops":
        return measure_stops(
            find_tokens(recordings, drafts, settings, resources), settings, resources
        )
    utterances = find_utterances(recordings.without_tokens(), drafts, settings, resources)
    # Phone tiers are not used: corpus and newcomers must be measured in the same way.
    sets = (*RHYTHM_SETS, "voice")  # a voice only shows who is in the corpus already
    return measure_rhythm(utterances, None, sets, settings, resources)


def _measured_corpus(study: Study) -> tuple[str, Measured]:
    """Its rhythm, unless it is of tokens or words, or the user has asked for stops."""
    how = (study.recordings, study.drafts, study.settings, study.resources)
    if "rhythm" in study.parts and not study.settings.detect:
        rhythm = _measured("rhythm", *how)
        usable = rhythm.table.index.nunique() / max(len(rhythm.utterances), 1)
        if "stops" not in study.parts or usable >= _LEAST_SHARE_USABLE:
            return "rhythm", rhythm
    return "stops", _measured("stops", *how)


def _accounted(measured: Measured, source: str | Path) -> Measured:
    if measured.notes or len(measured.left_out):
        log.warning(f"In {source}:")
    try:
        account(measured)
    except RhythmlabError as failure:
        raise RhythmlabError(f"{source}: {failure}") from None
    return measured


def _training_rows(table: pd.DataFrame, source: str | Path) -> pd.DataFrame:
    rows = with_enough_speakers(table)
    if rows["group"].nunique() < 2:
        raise RhythmlabError(
            f"{source} needs two groups of two speakers. With fewer, a group cannot be told from a "
            "person, and no speaker can be held out."
        )
    alone = ordered(set(table["group"]) - set(rows["group"]))
    if alone:
        log.warning(f"Nobody can be placed in {listed(alone)}, for want of a second speaker.")
    return rows


def identify(
    corpus: str | Path,
    new: str | Path,
    out: str | Path | None = None,
    *,
    settings: Changes = None,
    jobs: int | None = None,
    cache: bool = True,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Place each new speaker among a corpus's groups, from all their utterances or tokens.

    Parameters
    ----------
    corpus : str or path
        As for `extract_features`. It needs two groups of two speakers. Its stops are used if it is
        a list of tokens or of words with phone tiers, or with the setting `detect`.
    new : str or path
        A recording; a folder, in which each subfolder is a speaker and each other file stands
        alone; or a manifest, which needs only the column `file`, and may have `speaker`.
    out : str or path, optional
        A ``.csv`` file to write the table to. The exclusions go beside it, and their column `source`
        says ``corpus`` or ``new``.
    settings, jobs, cache, scheduler : optional
        As for `extract_features`.

    Returns
    -------
    pandas.DataFrame
        A row for each new `speaker`: the likeliest `group`, its `probability`, a probability for
        each group (``p_`` and its name), and a `note`. All groups count as equally likely
        beforehand. ``attrs["accuracy"]`` is the balanced accuracy on the corpus's own speakers,
        each held out in turn, and ``attrs["summary"]`` says that in words.

    Examples
    --------
    >>> table = rl.identify("recordings", "story.wav")
    >>> table.columns.tolist()
    ['speaker', 'group', 'probability', 'p_Alpha', 'p_Beta', 'note']
    """
    definition = define(corpus, settings)
    require_table_name(out, corpus_path(definition), _HEADER)
    newcomers = list_newcomers(Path(new).expanduser())
    folder = Path(out).parent if out else None
    drafts = open_study_drafts(definition, folder)
    study = Study(definition, Resources(jobs, cache, scheduler), drafts)
    require_few_groups(len(study.groups))
    part, known = _measured_corpus(study)
    training = _training_rows(cues(_accounted(known, corpus).table, part), corpus)

    if part == "rhythm" and not newcomers.without_tokens().utterances and newcomers.utterances:
        raise RhythmlabError(
            f"{new} lists only stop–vowel tokens, and the groups of {corpus} are told apart by their "
            "rhythm. Give whole recordings, or add --detect to use the corpus's stops."
        )
    new_settings = study.settings
    if part == "stops" and not has_tokens(newcomers, new_settings):
        log.warning(f"{new} has no labelled tokens, so they are detected in the sound.")
        new_settings = new_settings.changed({"detect": True})
    # The new recordings have a directory of their own, beside that of the corpus.
    new_directory = drafts.directory.parent / NEW_FOLDER if drafts.directory else None
    new_drafts = open_drafts(new_directory, Path(new), DEFAULTS)._replace(reads_elsewhere=True)
    unknown = _accounted(_measured(part, newcomers, new_drafts, new_settings, study.resources), new)

    rows = cues(unknown.table, part)
    placement = place(training, rows, list(rows.filter(regex=f"^{PREFIX}")), study.settings)
    table = with_notes(placement, rows, training, unknown.left_out, study.settings)
    table.attrs["accuracy"] = placement.accuracy
    table.attrs["summary"] = describe_accuracy(placement, part, study.settings)
    if out is not None:
        files = {Path(out).name: as_csv(table, digits=4)}
        left_out = [
            known.exclusions.assign(source="corpus"),
            unknown.exclusions.assign(source="new"),
        ]
        files[exclusions_path(out).name] = as_csv(pd.concat(left_out))
        publish_files(Path(out).parent, files)
    return table
