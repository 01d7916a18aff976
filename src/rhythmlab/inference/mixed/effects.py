"""A mixed model for each feature of a table."""

from collections.abc import Sequence

import pandas as pd

from rhythmlab.inference.design import checked, require_two_groups
from rhythmlab.inference.mixed.fits import fit_features
from rhythmlab.inference.mixed.formula import GROUP, read_formula
from rhythmlab.inference.mixed.result_tables import Effects, as_tables
from rhythmlab.inference.mixed.variables import require_columns, variables_of
from rhythmlab.settings import DEFAULTS, Changes


def mixed_models(
    table: pd.DataFrame, features: str | Sequence[str], *, settings: Changes = None
) -> Effects:
    """Fit a linear mixed model to each chosen column, by REML.

    The model is ``y ~ group + gender + (1 | speaker)``, unless the setting `formula` gives another.
    Where `paired_speakers` puts a speaker in several groups, it has a by-speaker slope for group.

    Parameters
    ----------
    table : pandas.DataFrame
        Any table with `group` and `speaker`. Each window or region is fitted on its own. `gender`
        enters the default model where its effect can be estimated.
    features : str or list of str
        A regular expression that finds the columns to test, or their names.
    settings : dict, optional
        Changes to the defaults. This step uses `formula`, `paired_speakers` and `alpha`.

    Returns
    -------
    Effects
        Tables with estimates and standard errors in each feature's own unit.

        `anova` has a row for each feature and term. `p` is Wald's, as in the paper; `p_f` is Kenward
        and Roger's, and `p_holm` is `p_f` corrected across the features. A feature that cannot be
        tested keeps a row. A `note` says why, or what else calls for care.

        `contrasts` has a row for each feature and pair: the first group minus the second, with `p`
        corrected for the number of pairs by Bonferroni's method. Where group interacts with a
        factor, further rows compare the groups within each level, which `by` names.

        `means` has a row for each feature and group: its mean, with the levels of other factors
        weighted equally, and covariates at their means. It has a `by` too.

        With a formula, `other_contrasts` compares the levels of its other factors, and `slopes`
        gives the change for one unit of each covariate.

    References
    ----------
    Gogoi et al., Tables 2 and 3. Kenward and Roger (1997).

    Examples
    --------
    G1 lies 4 above G2. The degrees of freedom count the 40 speakers, and not the 400 rows.

    >>> table = rl.datasets.simulated_table((20, 20), effect=4)
    >>> contrasts = rl.inference.mixed_models(table, ["y1"]).contrasts
    >>> contrasts[["contrast", "estimate", "df"]].round()
      contrast  estimate    df
    0  G1 - G2       4.0  38.0
    """
    chosen = DEFAULTS.changed(settings)
    if GROUP in read_formula(chosen.formula).predictors:
        require_two_groups(checked(table, [])[0])
    return as_tables(fit_features(table, features, chosen), chosen)


def with_variables(table: pd.DataFrame, *, settings: Changes = None) -> pd.DataFrame:
    """The table with each variable of the formula as the model sees it, under its name there.

    Parameters
    ----------
    table : pandas.DataFrame
        As for `mixed_models`.
    settings : dict, optional
        Changes to the defaults. This step uses `formula`.

    Returns
    -------
    pandas.DataFrame
        A covariate holds numbers, and a factor text. Either is NaN where it has no value.

    Examples
    --------
    >>> table = pd.DataFrame({"group": ["A", "B"], "speaker": ["ann", "ben"], "age": ["1", "NA"]})
    >>> settings = {"formula": "group + log(age) + (1 | speaker)"}
    >>> rl.inference.with_variables(table, settings=settings)["log(age)"].tolist()
    [0.0, nan]
    """
    chosen = DEFAULTS.changed(settings)
    formula = read_formula(chosen.formula)
    require_columns(formula, [str(name) for name in table.columns])
    labelled, _ = checked(table, [], predictors=formula.columns)
    data = variables_of(labelled, formula, chosen)
    result = table.copy()
    for variable in formula.predictors:
        numbers, levels = data[variable]
        if levels is None:
            result[variable.name] = numbers
        else:
            result[variable.name] = pd.Series(levels, dtype=str).reindex(numbers).to_numpy()
    return result
