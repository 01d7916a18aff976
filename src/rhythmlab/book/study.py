"""A study's data, measured on first use: what the notebooks work from."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from rhythmlab.acoustics.speech import Speech
from rhythmlab.book.study_file import PARTS, Definition, corpus_path
from rhythmlab.corpus.layouts import list_recordings
from rhythmlab.corpus.utterances import Corpus
from rhythmlab.errors import Skipped
from rhythmlab.execution.workers import Resources
from rhythmlab.formats.words import ordered
from rhythmlab.inference.design import codes, rank_rows_by_value, thinned
from rhythmlab.inference.lengths import at_matched_lengths
from rhythmlab.inference.measures import MEASURES
from rhythmlab.inference.mixed.formula import read_formula, resolve_formula_headings
from rhythmlab.inference.pair_tests import PROSODY
from rhythmlab.measurement.measured import Measured
from rhythmlab.measurement.remeasuring import AS_SET, measure_altered, measure_matched
from rhythmlab.measurement.rhythm_table import load_utterances, measure_rhythm
from rhythmlab.measurement.sets import STUDY_SETS
from rhythmlab.measurement.stop_table import load_tokens, measure_stops
from rhythmlab.measurement.story_table import Stories, measure_stories
from rhythmlab.measurement.survey import survey
from rhythmlab.measurement.users_columns import with_users_columns
from rhythmlab.segments.drafts import Drafts
from rhythmlab.segments.interval_drafts import Labelled, with_phones
from rhythmlab.segments.segmenting import find_utterances
from rhythmlab.segments.token_finding import find_tokens, has_tokens
from rhythmlab.segments.token_list import Tokens
from rhythmlab.settings import MOST_GROUPS_IN_PAIRS, Settings
from rhythmlab.stops.tokens import Token

_EXAMPLES = 40
_LONGER_HALF = 0.5
_EXAMPLE_WINDOWS = 3  # the example is the utterance nearest in length to this many windows


@dataclass(repr=False)
class Study:
    """A corpus and its measurements. `open_chapter` makes one.

    Each attribute is worked out when it is first used, and then kept.

    Attributes
    ----------
    settings : Settings
    groups : list of str
        The groups' names, in the order of their colours.
    has_many_groups : bool
        Whether they are over twelve, which is too many to draw or to tune for each pair.
    rhythm, stops : Measured
        Each has a `table` of all features, the `exclusions`, and `notes`.
    table : pandas.DataFrame
        A row for each usable utterance, at the main window. Of the user's own columns, it has
        only `age` and those in the formula.
    plain_columns : list of str
        Those of its columns that hold the nine measures with plain units, such as %V.
    established : pandas.DataFrame
        The established measures of each utterance, those too short for a window included.
    example : Speech
        One utterance to look at and listen to.
    examples : list of Speech
        Up to 40, spread over the corpus.
    matched : pandas.DataFrame
        The prosody, rates and interval measures, once the groups' utterances are equally long.
    variants : dict of pandas.DataFrame
        The same prosody under other choices of trimming and of length.
    altered : pandas.DataFrame
        Some utterances' features, with a row for each `version`: the original, and those with echo,
        noise, other vowels, shuffled syllables, and as a buzz.
    stories : Stories
        `measured.table` has a row for each story, and `by_window` one for each of their excerpts
        and window lengths. `envelopes(index)` gives one story's AM and FM envelopes.
    syllables : pandas.DataFrame
        A row for each usable stop–vowel token.

    Examples
    --------
    >>> study, page = rl.open_chapter("recordings")
    >>> study.groups, len(study.table), study.example.rate
    (['Alpha', 'Beta'], 8, 16000)
    """

    definition: Definition
    resources: Resources = field(default_factory=Resources)
    drafts: Drafts = field(default_factory=Drafts)

    @cached_property
    def settings(self) -> Settings:
        settings = self.definition.resolved_settings()
        if not settings.formula:
            return settings
        formula = resolve_formula_headings(settings.formula, self.recordings.headings)
        return replace(settings, formula=formula)

    @cached_property
    def recordings(self) -> Corpus:
        """What the corpus lists, with files named from their common folder down."""
        return list_recordings(corpus_path(self.definition)).with_short_names()

    @cached_property
    def parts(self) -> list[str]:
        """Those that the study lists, or else those that its corpus has material for."""
        if self.definition.parts:
            return [part for part in PARTS if part in self.definition.parts]
        if not has_tokens(self.recordings, self.settings):
            return ["rhythm"]
        if self.recordings.without_tokens().utterances:
            return ["rhythm", "stops"]
        return ["stops"]

    @cached_property
    def groups(self) -> list[str]:
        return ordered(recording.group for recording in self.recordings.utterances)

    @property
    def has_many_groups(self) -> bool:
        return len(self.groups) > MOST_GROUPS_IN_PAIRS

    @cached_property
    def _labelled(self) -> Labelled:
        listed = self.recordings.without_tokens()
        corpus = find_utterances(listed, self.drafts, self.settings, self.resources)
        return with_phones(corpus, self.drafts, self.settings, self.resources)

    @cached_property
    def rhythm(self) -> Measured:
        corpus, phones, _ = self._labelled
        how = (self.settings, self.resources)
        return measure_rhythm(corpus, phones, STUDY_SETS, *how, keep_tracks=True)

    def labelled_utterances(self) -> tuple[int, int]:
        """How many usable utterances have phone tiers or corrected intervals, and of how many."""
        phones = [self._labelled.phones[index] for index in self.table.index]
        return sum(map(bool, phones)), len(phones)

    @cached_property
    def survey(self) -> Measured:
        """What `rhythm` would use and leave out, found far sooner."""
        return survey(self._labelled.corpus, self.settings, self.resources)

    @cached_property
    def established(self) -> pd.DataFrame:
        corpus, phones, _ = self._labelled
        settled = {*self.rhythm.table.index, *self.rhythm.duplicates}
        rest = [index for index in range(len(phones)) if index not in settled]
        short = Corpus([corpus.utterances[index] for index in rest])
        short_phones = [phones[index] for index in rest]
        more = measure_rhythm(short, short_phones, "established", self.settings, self.resources)
        rows = pd.concat([self.rhythm.table, more.table.rename(index=dict(enumerate(rest)))])
        if rows.empty:
            raise Skipped("no utterance is usable for the rhythm analysis.")
        rows = rows[rows["window_s"] == self.settings.main_window_s].sort_index()
        return rows.filter(regex="^(file|start_s|end_s|duration_s|group|speaker|gender)$|^est_")

    @cached_property
    def _formula_columns(self) -> list[str]:
        return read_formula(self.settings.formula).columns

    @property
    def plain_columns(self) -> list[str]:
        return [measure.column for measure in MEASURES.values()]

    def model_settings(self, table: pd.DataFrame) -> Settings:
        """The settings for a mixed model of `table` or `syllables`.

        If the study has both parts, a formula applies only to those that have all its columns.
        """
        if len(self.parts) > 1 and not set(self._formula_columns) <= set(table.columns):
            return replace(self.settings, formula="")
        return self.settings

    @cached_property
    def table(self) -> pd.DataFrame:
        rows = with_users_columns(self.rhythm, only=["age", *self._formula_columns])
        if rows.empty:
            raise Skipped("no utterance is usable for the rhythm analysis.")
        rows = rows[rows["window_s"] == self.settings.main_window_s]
        return rows if "age" in rows else rows.assign(age="")

    @cached_property
    def example(self) -> Speech:
        wanted_s = _EXAMPLE_WINDOWS * self.settings.main_window_s
        nearest = (self.table["duration_s"] - wanted_s).abs().idxmin()
        return load_utterances([self.rhythm.utterances[nearest]], self.settings)[0]

    @cached_property
    def examples(self) -> list[Speech]:
        positions = np.unique(np.linspace(0, len(self.table) - 1, _EXAMPLES).round().astype(int))
        chosen = [self.rhythm.utterances[index] for index in self.table.index[positions]]
        return load_utterances(chosen, self.settings)

    @cached_property
    def _matched_by_trimming(self) -> dict[str, pd.DataFrame]:
        require_groups(self.table)
        rows, phones = at_matched_lengths(self.table), self._labelled.comparable
        return measure_matched(rows, phones, self.rhythm, self.settings, self.resources)

    @cached_property
    def matched(self) -> pd.DataFrame:
        return self._matched_by_trimming[AS_SET]

    @cached_property
    def variants(self) -> dict[str, pd.DataFrame]:
        found = dict(self._matched_by_trimming)
        del found[AS_SET]
        found["whole utterances"] = self.table.filter(regex=f"^(group|speaker)$|{PROSODY}")
        place = self.matched.groupby(["group", "speaker"])["duration_s"].rank(pct=True)
        found["each speaker's longer utterances"] = self.matched[place > _LONGER_HALF]
        return found

    @cached_property
    def altered(self) -> pd.DataFrame:
        share = math.ceil(self.settings.altered_utterances / self.table["group"].nunique())
        row_ranks = rank_rows_by_value(self.table, list(self.table.filter(regex="^mfcc_")))
        by_value = self.table.iloc[np.argsort(row_ranks)]  # so that names cannot change the sample
        parts = []
        for _, rows in by_value.groupby("group"):
            spread = rows.iloc[thinned(codes(rows["speaker"]), share, self.settings.seed)]
            parts.append(spread.head(share))  # a group may have more speakers than that
        rows = by_value[by_value.index.isin(pd.concat(parts).index)]
        return measure_altered(rows, self.rhythm.utterances, self.settings, self.resources)

    @cached_property
    def stories(self) -> Stories:
        divided = self._labelled.corpus
        # A whole file that has been measured as a short utterance need not be opened again.
        lengths_s = self.rhythm.table.get("end_s", pd.Series())
        short = set(lengths_s.index[lengths_s < self.settings.story_window_s])
        kept = [u for place, u in enumerate(divided.utterances) if u.timed or place not in short]
        return measure_stories(self.recordings, Corpus(kept), self.settings, self.resources)

    @cached_property
    def tokens(self) -> Tokens:
        """Where each stop–vowel token lies, and what its label says."""
        return find_tokens(self.recordings, self.drafts, self.settings, self.resources)

    @cached_property
    def stops(self) -> Measured:
        return measure_stops(self.tokens, self.settings, self.resources)

    @cached_property
    def syllables(self) -> pd.DataFrame:
        rows = with_users_columns(self.stops, only=self._formula_columns)
        if rows.empty:
            raise Skipped(
                "there is no usable stop–vowel token. The setting `detect` looks for some."
            )
        return rows[rows["region"] == "cv"]

    def token_sounds(self, chosen: Mapping[str, int]) -> dict[str, Token]:
        """The sound of a few tokens by name, each given by its index in `syllables`."""
        return dict(zip(chosen, load_tokens(self.tokens, list(chosen.values()), self.settings)))


def require_groups(table: pd.DataFrame) -> None:
    """Skip the rest of a notebook unless the table has two groups."""
    if table["group"].nunique() < 2:
        raise Skipped("there is no test, since a comparison needs two groups and there is one.")
