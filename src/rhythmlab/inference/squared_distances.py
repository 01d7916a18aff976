"""Squared distances between groups' means, without the share that sampling error adds.

The squared distance between means a and b is a·a + b·b − 2 a·b. A product of two means averages the
products of their speakers, and is biased only by each speaker's product with themself. So those
products are left out.

Every function here takes the same two arrays. `values` has shape (people, groups, features): each
person's features in each group, and 0 in groups that they are not in. `member` has shape (people,
groups): 1 in the groups that they are in, and 0 in the others.
"""

from typing import NamedTuple

import numpy as np

LEAST_SPREAD = 1e-9
"""A feature whose SD or sum of squares is no larger than this does not vary, and is left out."""


class _Totals(NamedTuple):
    """Sums over people. A further first axis holds several versions of the sample."""

    sums: np.ndarray  # (groups, features)
    own_products: np.ndarray  # (groups, groups): of a person's features in one with the other
    sizes: np.ndarray  # (groups,): people in each
    shared: np.ndarray  # (groups, groups): people who are in both


def variance_divisor(df: int | np.ndarray) -> np.ndarray:
    """A sum of squares divided by df − 2 gives a variance whose reciprocal is unbiased."""
    return np.maximum(df - 2, 1)


def _by_person(values: np.ndarray, member: np.ndarray) -> _Totals:
    """What each person adds to the totals, with the people along the first axis."""
    return _Totals(
        sums=values,
        own_products=values @ values.swapaxes(1, 2),
        sizes=member,
        shared=member[:, :, None] * member[:, None, :],
    )


def _from_totals(totals: _Totals, df: int) -> np.ndarray:
    """The mean squared difference over the features, shape (groups, groups) for each version."""
    all_products = totals.sums @ totals.sums.swapaxes(-1, -2)
    all_pairs = totals.sizes[..., :, None] * totals.sizes[..., None, :]
    plain = all_products / all_pairs
    pairs_of_two = np.where(all_pairs > totals.shared, all_pairs - totals.shared, np.nan)
    bias = plain - (all_products - totals.own_products) / pairs_of_two
    # The features' SDs come from the same speakers, which makes the bias a little larger.
    products = plain - bias * df / variance_divisor(df)
    squares = products.diagonal(axis1=-1, axis2=-2)
    features = totals.sums.shape[-1]
    return (squares[..., :, None] + squares[..., None, :] - 2 * products) / features


def of_everyone(values: np.ndarray, member: np.ndarray, df: int) -> np.ndarray:
    """The squared distances, shape (groups, groups). The SDs had `df` degrees of freedom."""
    each = _by_person(values, member)
    totals = _Totals(
        sums=each.sums.sum(axis=0),
        own_products=each.own_products.sum(axis=0),
        sizes=each.sizes.sum(axis=0),
        shared=each.shared.sum(axis=0),
    )
    return _from_totals(totals, df)


def of_resamples(values: np.ndarray, member: np.ndarray, df: int, drawn: np.ndarray) -> np.ndarray:
    """The squared distances in each resample, shape (resamples, groups, groups).

    `drawn` has shape (resamples, people), and says how often each person was drawn.
    """
    each = _by_person(values, member)
    # A person who is drawn n times has n² products with themself.
    totals = _Totals(
        sums=np.tensordot(drawn, each.sums, axes=1),
        own_products=np.tensordot(drawn**2, each.own_products, axes=1),
        sizes=np.tensordot(drawn, each.sizes, axes=1),
        shared=np.tensordot(drawn**2, each.shared, axes=1),
    )
    return _from_totals(totals, df)


def without_each_person(values: np.ndarray, member: np.ndarray, df: int) -> np.ndarray:
    """The squared distances without each person in turn, shape (people, groups, groups).

    The person leaves the features' SDs too. In `einsum`, p is a person, g and h are groups, and f
    is a feature; it multiplies, and sums over the letters that are missing after the arrow.
    """
    precisions = _precisions_without_each(values, member, df)  # (people, features)
    own_by_feature = np.einsum("pgf,phf->ghf", values, values)
    own_of_everyone = np.einsum("ghf,pf->pgh", own_by_feature, precisions)
    own_of_person = (values * precisions[:, None]) @ values.swapaxes(1, 2)
    shared = member[:, :, None] * member[:, None, :]
    totals = _Totals(
        sums=(values.sum(axis=0) - values) * np.sqrt(precisions)[:, None],
        own_products=own_of_everyone - own_of_person,
        sizes=member.sum(axis=0) - member,
        shared=shared.sum(axis=0) - shared,
    )
    return _from_totals(totals, df - 1)


def _precisions_without_each(values: np.ndarray, member: np.ndarray, df: int) -> np.ndarray:
    """One over each feature's variance within groups, without each person: (people, features)."""
    sizes = member.sum(axis=0)
    group_means = values.sum(axis=0) / sizes[:, None]
    squares = np.where(member[:, :, None] > 0, (values - group_means) ** 2, 0)
    # When one of n people leaves, the sum of squares loses n / (n − 1) times their own square.
    lost = np.einsum("pgf,g->pf", squares, sizes / (sizes - 1))
    remaining = squares.sum(axis=(0, 1)) - lost
    remaining_df = df - member.sum(axis=1, keepdims=True)
    return variance_divisor(remaining_df) / np.where(remaining > LEAST_SPREAD, remaining, np.inf)
