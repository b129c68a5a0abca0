"""Fitting a linear support-vector classifier with scikit-learn, down to plain weights."""

import logging
import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import LinearSVC

logger = logging.getLogger(__name__)

_FOLDS = 3
# Cross-validation takes 18 fits, so on large data it runs on a sample: of whole intents, since
# the best C depends far more on the examples an intent has than on the number of intents.
_SAMPLE_ROWS = 2_000
_SAMPLE_INTENTS = 10


class SvmFit(NamedTuple):
    weights: np.ndarray  # Shape: (features, classes)
    bias: np.ndarray  # Shape: (classes,)

    def margins(self, rows: sparse.csr_matrix) -> np.ndarray:
        return rows @ self.weights + self.bias


def fit_svm(rows: sparse.csr_matrix, classes: np.ndarray, c: float, multi_class: str) -> SvmFit:
    """One column for each distinct class, in order."""
    if len(set(classes)) == 1:
        return SvmFit(np.zeros((rows.shape[1], 1)), np.zeros(1))
    svm = LinearSVC(
        C=c, class_weight="balanced", multi_class=multi_class, dual=True, tol=0.1, random_state=0
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        svm.fit(rows, classes)
    weights, bias = svm.coef_.T, svm.intercept_
    if len(bias) == 1:  # Two classes share one boundary.
        weights, bias = np.hstack([-weights, weights]), np.hstack([-bias, bias])
    return SvmFit(weights, bias)


def choose_c(
    rows: sparse.csr_matrix, classes: np.ndarray, choices: Sequence[float], multi_class: str
) -> tuple[float, np.ndarray, np.ndarray]:
    """The first of the best values of C, with its held-out margins and their classes.

    With too few examples to hold any out, the first value and no margins.
    """
    sample = _sample(classes)
    rows, classes = rows[sample], np.unique(classes[sample], return_inverse=True)[1]
    if len(set(classes)) < 2:
        return choices[0], np.zeros((0, 1)), classes[:0]
    rows = rows[:, np.unique(rows.indices)]
    folds = list(StratifiedKFold(_FOLDS, shuffle=True, random_state=0).split(rows, classes))

    def held_out_margins(c: float) -> np.ndarray:
        margins = np.zeros((len(classes), classes.max() + 1))
        for train, test in folds:
            margins[test] = fit_svm(rows[train], classes[train], c, multi_class).margins(rows[test])
        return margins

    results = {c: held_out_margins(c) for c in choices}
    best = max(results, key=lambda c: (results[c].argmax(1) == classes).sum())
    logger.info("Chose C = %g by cross-validation on %d sentences.", best, len(classes))
    return best, results[best], classes


def _sample(classes: np.ndarray) -> np.ndarray:
    generator = np.random.default_rng(0)
    sample = np.zeros(0, int)
    for label in generator.permutation(np.flatnonzero(np.bincount(classes) >= _FOLDS)):
        if len(sample) < _SAMPLE_ROWS:
            members = generator.permutation(np.flatnonzero(classes == label))
            sample = np.append(sample, members[: _SAMPLE_ROWS // _SAMPLE_INTENTS])
    return sample
