"""How far apart the groups lie, corrected for small samples, and which lies closer to which."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from rhythmlab.errors import RhythmlabError, Skipped
from rhythmlab.formats.words import ordered
from rhythmlab.inference import squared_distances
from rhythmlab.inference.design import codes, contrast_name, people, unpooled, with_enough_speakers
from rhythmlab.inference.group_tree import Tree, supported_tree
from rhythmlab.inference.multiplicity import holm
from rhythmlab.inference.t_tests import margin_95, two_sided_p
from rhythmlab.settings import DEFAULTS, Changes

_RESAMPLES = 500


def _root(squared: float) -> float:
    """The distance for a squared one. An estimate below 0 gives 0, and NaN stays NaN."""
    return float(np.sqrt(np.maximum(squared, 0)))


def _standardised(means: pd.DataFrame, df: int) -> np.ndarray:
    """Speakers' means in SDs within groups, shape (speakers, features that vary).

    A blank takes the mean of all speakers.
    """
    centred = (means - means.mean()).fillna(0)
    deviations = centred - centred.groupby("group").transform("mean")
    sd = np.sqrt((deviations**2).sum() / squared_distances.variance_divisor(df))
    varies = sd > squared_distances.LEAST_SPREAD
    return (centred / sd).loc[:, varies].to_numpy()


class Space:
    """Speakers' mean features, in units of the SD between speakers of one group.

    The distance between two groups is the root mean square of their differences over the features,
    without the share that sampling error adds. So it does not grow as speakers become fewer.

    Parameters
    ----------
    table : pandas.DataFrame
        Rows of one window or region, with `group` and `speaker`. Groups of one speaker are left
        out.
    features : str or list of str
        A regular expression that finds the columns to use together, or their names.
    settings : dict, optional
        Changes to the defaults. This step uses `paired_speakers` and `seed`.

    Attributes
    ----------
    groups : list of str
        In alphabetical order.
    squared : numpy.ndarray, shape (groups, groups)
        The squared distances. An estimate may be below 0 where groups do not differ.

    Examples
    --------
    G1 lies 2 SDs from the others in every feature, and G2 and G3 do not differ.

    >>> table = rl.datasets.simulated_table((20, 20, 20), effect=2.1, features=40)
    >>> space = rl.inference.Space(table, "^y")
    >>> space.distances()[["contrast", "distance"]].round()
      contrast  distance
    0  G1 - G2       2.0
    1  G1 - G3       2.0
    2  G2 - G3       0.0
    """

    def __init__(
        self, table: pd.DataFrame, features: str | Sequence[str], *, settings: Changes = None
    ) -> None:
        chosen = DEFAULTS.changed(settings)
        table, columns = unpooled(table, features)
        table = with_enough_speakers(table)
        if table["group"].nunique() < 2:
            raise RhythmlabError("Distances need two groups of at least two speakers each.")
        means = table.groupby(["group", "speaker"])[columns].mean()
        self._speakers = means.index.to_frame(index=False)
        self.groups = ordered(self._speakers["group"])
        self._seed = chosen.seed
        self._df = len(means) - len(self.groups)
        self._x = _standardised(means, self._df)

        # A paired speaker has a row of means for each of their groups, but is one person.
        person = people(self._speakers, chosen)
        group = codes(self._speakers["group"])
        self._member = np.zeros((person.max() + 1, len(self.groups)))
        self._member[person, group] = 1
        self._values = np.zeros((*self._member.shape, self._x.shape[1]))
        self._values[person, group] = self._x
        # People who are in the same groups are of one kind, and are resampled among themselves.
        _, kinds = np.unique(self._member, axis=0, return_inverse=True)
        self._kinds = kinds.ravel()

        self.squared = squared_distances.of_everyone(self._values, self._member, self._df)
        self._without_each = squared_distances.without_each_person(
            self._values, self._member, self._df
        )

    def _require_features(self) -> None:
        if self._x.shape[1] == 0:
            raise Skipped("the features have no values that can be compared.")

    def _jackknife(self, without_each: np.ndarray) -> tuple[float, float]:
        """An estimate's standard error and Satterthwaite's degrees of freedom.

        `without_each` has shape (people,), and holds the estimate without each person in turn.
        """
        df = np.bincount(self._kinds) - 1  # for each kind of person
        variances = np.zeros(len(df))
        for kind in range(len(df)):
            variances[kind] = without_each[self._kinds == kind].var() * df[kind]
        total = variances.sum()
        if np.isnan(total) or total == 0:  # NaN where a group has two speakers, and loses one
            return np.nan, np.nan
        return np.sqrt(total), total**2 / (variances**2 / np.maximum(df, 1)).sum()

    def _interval(self, first: int, second: int) -> tuple[float, float]:
        """The 95% interval of the distance between two groups.

        A squared distance's variance grows in step with itself plus an `offset` for sampling error.
        The root of that sum has a steady variance, so the interval is symmetric on that scale.
        """
        se, df = self._jackknife(self._without_each[:, first, second])
        offset = np.mean(1 / self._member[:, [first, second]].sum(axis=0))
        centre = np.sqrt(np.maximum(self.squared[first, second], 0) + offset)
        margin = margin_95(se, df) / (2 * centre)
        low, high = np.maximum(centre - margin, 0), centre + margin
        return _root(low**2 - offset), _root(high**2 - offset)

    def distances(self) -> pd.DataFrame:
        """The distance between each two groups.

        Returns
        -------
        pandas.DataFrame
            A row for each pair: `contrast`, `distance`, and its 95% interval from `ci_low` to
            `ci_high`, in SDs between speakers. A distance that sampling error explains whole is 0.
            The interval is blank where a group has only two speakers.
        """
        rows = []
        for first, second in combinations(range(len(self.groups)), 2):
            name = contrast_name(self.groups[first], self.groups[second])
            rows.append((name, _root(self.squared[first, second]), *self._interval(first, second)))
        return pd.DataFrame(rows, columns=["contrast", "distance", "ci_low", "ci_high"])

    def closer(self) -> pd.DataFrame:
        """For each group and two others, a two-sided test of whether it is equally far from both.

        Returns
        -------
        pandas.DataFrame
            `group` is `closer_to` one group, at the distance `near`, `than_to` another, at the
            distance `far`. `p_holm` is `p` corrected for all rows of that `group`. With two groups,
            there are no rows.
        """
        rows = []
        for group in range(len(self.groups)):
            nearest_first = np.argsort(self.squared[group], kind="stable")
            others = [other for other in nearest_first if other != group]
            for near, far in combinations(others, 2):
                rows.append(self._comparison(group, near, far))
        table = pd.DataFrame(rows, columns=["group", "closer_to", "than_to", "near", "far", "p"])
        table["p_holm"] = table.groupby("group")["p"].transform(lambda p: holm(p.to_numpy(float)))
        return table

    def _comparison(self, group: int, near: int, far: int) -> dict[str, str | float]:
        """One row of `closer`: a t test of the difference between two squared distances."""
        difference = self.squared[group, far] - self.squared[group, near]
        without_each = self._without_each[:, group, far] - self._without_each[:, group, near]
        se, df = self._jackknife(without_each)
        return {
            "group": self.groups[group],
            "closer_to": self.groups[near],
            "than_to": self.groups[far],
            "near": _root(self.squared[group, near]),
            "far": _root(self.squared[group, far]),
            "p": two_sided_p(difference / se, df),
        }

    def speaker_map(self) -> tuple[pd.DataFrame, np.ndarray]:
        """The speakers on the first two principal components, for `plots.speaker_map`.

        Returns
        -------
        places : pandas.DataFrame
            A row for each `group` and `speaker`, with `x` and `y` in SDs between speakers.
        shares : numpy.ndarray, shape (2,)
            Each component's share of the variance, from 0 to 1.
        """
        self._require_features()
        components, singular_values, _ = np.linalg.svd(self._x, full_matrices=False)
        features = self._x.shape[1]
        if features == 1:  # the second component has no variance
            components, singular_values = (
                np.pad(components, [(0, 0), (0, 1)]),
                np.append(singular_values, 0),
            )
        places = components[:, :2] * singular_values[:2] / np.sqrt(features)
        # A component's sign is arbitrary. The first speaker is always put on its negative side.
        places = np.where(places[0] > 0, -places, places)
        variances = singular_values**2
        shares = variances[:2] / variances.sum()
        return self._speakers.assign(x=places[:, 0], y=places[:, 1]), shares

    def tree(self) -> Tree:
        """The groups joined by average linkage, for `plots.dendrogram`.

        Returns
        -------
        groups : list of str
        links : numpy.ndarray, shape (groups - 1, 4)
            SciPy's linkage matrix, with heights in SDs between speakers.
        support : numpy.ndarray, shape (groups - 1,)
            For each join, the share of trees that have it when each group's speakers are drawn
            again with replacement, 500 times.
        """
        self._require_features()
        rng = np.random.default_rng(self._seed)
        drawn = np.zeros((_RESAMPLES, len(self._kinds)))  # how often each person is drawn
        for kind, size in enumerate(np.bincount(self._kinds)):
            equal_chances = np.full(size, 1 / size)
            drawn[:, self._kinds == kind] = rng.multinomial(size, equal_chances, _RESAMPLES)
        resampled = squared_distances.of_resamples(self._values, self._member, self._df, drawn)
        return supported_tree(self.groups, self.squared, resampled)
