"""Gradient-boosted trees with multi-class log loss, by XGBoost."""

from functools import cache

import numpy as np

from rhythmlab.inference.sample import Sample
from rhythmlab.settings import Settings

_BINS = 32  # each feature's values are sorted into this many, and trees split between them
_FEATURE_SHARE = 0.5  # each tree sees this share of the features, drawn at random


@cache
def why_unavailable() -> str:
    """Why XGBoost cannot be used on this computer, and what to do. If it can, nothing."""
    try:
        import xgboost  # noqa: F401
    except ImportError, OSError, ValueError:  # its own error for a missing library is the last
        return (
            "XGBoost cannot be loaded. On macOS it needs libomp: brew install libomp, or conda "
            "install llvm-openmp. Elsewhere, install xgboost again"
        )
    return ""


def predict(train: Sample, test: np.ndarray, settings: Settings) -> np.ndarray:
    """Labels for the rows of `test`, with equal class weights."""
    import xgboost  # slow to import

    classes, row_classes, sizes = np.unique(train.labels, return_inverse=True, return_counts=True)
    row_weights = sizes.mean() / sizes[row_classes]
    options = {
        "objective": "multi:softmax",
        "num_class": len(classes),
        "max_depth": settings.boosting_depth,
        "eta": settings.boosting_rate,
        "max_bin": _BINS,
        "colsample_bytree": _FEATURE_SHARE,
        "seed": settings.seed,
        "nthread": 1,
    }
    data = xgboost.DMatrix(train.x, row_classes, weight=row_weights, nthread=1)
    model = xgboost.train(options, data, settings.boosting_rounds)
    predicted = model.inplace_predict(test).astype(int)
    return classes[predicted]
