"""A tree of the groups by average linkage, and how often resamples agree with each of its joins."""

from typing import NamedTuple

import numpy as np


class Tree(NamedTuple):
    """SciPy's linkage of `groups`, and for each join the share of resamples that have it."""

    groups: list[str]
    links: np.ndarray  # (joins, 4): the two clusters joined, their distance, and the new size
    support: np.ndarray  # (joins,)


def _average_linkage(squared: np.ndarray) -> np.ndarray:
    """The links for squared distances of shape (groups, groups)."""
    from scipy.cluster.hierarchy import linkage  # slow to import

    # Negative estimates still rank the pairs, but SciPy takes none. So all distances are raised
    # before the linkage, and lowered again after it.
    distances = np.sign(squared) * np.sqrt(np.abs(squared))
    lowest = distances.min()
    each_pair_once = distances[np.triu_indices(len(distances), k=1)]
    links = linkage(each_pair_once - lowest, method="average")
    links[:, 2] = np.maximum(links[:, 2] + lowest, 0)
    return links


def _clusters(links: np.ndarray) -> list[set[int]]:
    """The groups that each join brings together."""
    groups = len(links) + 1
    clusters = [{group} for group in range(groups)]
    for left, right in links[:, :2].astype(int):
        clusters.append(clusters[left] | clusters[right])
    return clusters[groups:]


def supported_tree(groups: list[str], squared: np.ndarray, resampled: np.ndarray) -> Tree:
    """The tree of the `squared` distances. `resampled` has shape (resamples, groups, groups)."""
    other_trees = []
    for resample in resampled:
        if np.isfinite(resample).all():  # NaN where a group's draws are all one speaker
            other_trees.append(_clusters(_average_linkage(resample)))
    links = _average_linkage(squared)
    support = []
    for cluster in _clusters(links):
        support.append(np.mean([cluster in tree for tree in other_trees]))
    return Tree(groups, links, np.array(support))
