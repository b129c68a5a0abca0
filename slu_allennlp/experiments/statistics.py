"""Confidence intervals and a paired significance test. The same input gives the same figures.

A system is a list of runs, one for each training seed, and a run is the outcomes of the same test
rows in the same order. A metric that the rows have no labels for is left out of every result.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slu_allennlp.core.errors import SluError
from slu_allennlp.core.scores import Outcome

METRICS = ("intent_accuracy", "slot_f1", "frame_accuracy")
DRAWS = 10_000

type System = Sequence[Sequence[Outcome]]
type Intervals = dict[str, tuple[float, float]]


class Comparison(NamedTuple):
    difference: float  # The first system's mean score minus the second's.
    p_value: float  # Two-sided, and never below 1 / (DRAWS + 1).


def bootstrap_intervals(outcomes: Sequence[Outcome], seed: int = 0) -> Intervals:
    """95% percentile intervals of one model's scores, from resampling the rows."""
    return system_intervals([outcomes], seed)


def system_intervals(runs: System, seed: int = 0) -> Intervals:
    """95% intervals of the mean over runs, allowing for other sentences and other seeds."""
    intervals = {}
    for metric, counts in _counts(runs).items():
        generator = np.random.default_rng(seed)
        # Rows with equal counts are interchangeable, so it is enough to draw how many of each kind.
        kinds, sizes = np.unique(counts.sum(0), axis=0, return_counts=True)
        draws = np.concatenate(
            [
                _ratio(generator.multinomial(sizes.sum(), sizes / sizes.sum(), DRAWS // 20) @ kinds)
                for _ in range(20)
            ]
        )
        draws += _mean_score(counts) - _ratio(sizes @ kinds) + _seed_noise(counts, generator)
        low, high = np.quantile(draws, [0.025, 0.975]).clip(0, 1).tolist()
        intervals[metric] = low, high
    return intervals


def paired_test(first: System, second: System, seed: int = 0) -> dict[str, Comparison]:
    """A randomisation test: how often does chance alone give a difference this large?

    Chance swaps the systems' answers row by row, and adds each system's variation between seeds.
    With one run a system, and an accuracy, the p-value estimates that of McNemar's exact test.
    """
    comparisons = {}
    for metric, counts in _counts([*first, *second]).items():
        generator = np.random.default_rng(seed)
        ours, theirs = counts[: len(first)], counts[len(first) :]
        a, b = ours.mean(0), theirs.mean(0)  # Shape: (rows, 2).
        middle = (_ratio(a.sum(0)) + _ratio(b.sum(0))) / 2
        # Each row's part of the difference between the two ratios.
        parts = (a - b) @ [1, -middle] / ((a + b)[:, 1].sum() / 2)
        chance = _seed_noise(ours, generator) - _seed_noise(theirs, generator)
        for part, rows in zip(*np.unique(abs(parts).round(15), return_counts=True), strict=True):
            chance += part * (2 * generator.binomial(rows, 0.5, DRAWS) - rows)
        as_large = int((abs(chance) >= abs(parts.sum()) - 1e-9).sum())
        difference = _mean_score(ours) - _mean_score(theirs)
        comparisons[metric] = Comparison(difference, (as_large + 1) / (DRAWS + 1))
    return comparisons


def _counts(runs: System) -> dict[str, np.ndarray]:
    """Each metric is a sum over rows divided by another. Shape: (runs, rows, those two terms)."""
    if len(set(map(len, runs))) != 1:
        raise SluError("runs can be compared only on the same test rows")
    terms = np.stack([np.fromiter(map(_terms, run), (np.int32, 6), len(run)) for run in runs])
    by_metric = zip(METRICS, np.split(terms, len(METRICS), axis=-1), strict=True)
    return {metric: counts for metric, counts in by_metric if counts[..., 1].any()}


def _terms(outcome: Outcome) -> tuple[int, ...]:
    gold, found = outcome.gold_slots, outcome.slots
    slots = (0, 0) if gold is None else (2 * len(gold & found), len(gold) + len(found))
    intent = outcome.intent_right, outcome.gold_intent is not None
    return *intent, *slots, outcome.labelled and outcome.frame_right, outcome.labelled


def _ratio(sums: np.ndarray) -> np.ndarray:
    return sums[..., 0] / np.maximum(sums[..., 1], 1e-12)


def _mean_score(counts: np.ndarray) -> float:
    return float(_ratio(counts.sum(1)).mean())


def _seed_noise(counts: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """Draws of how far the mean over these runs lies from the mean over all possible seeds.

    Runs that merely err on different rows already vary row by row, where the caller resamples.
    That share of the variance is taken out, so as not to count it twice.
    """
    runs = len(counts)
    if runs == 1:
        return np.zeros(DRAWS)
    totals = counts.sum(1)
    scores = _ratio(totals)
    # Shape: (runs, rows): how far each row pulls its run's score.
    pulls = (counts[..., 0] - scores[:, None] * counts[..., 1]) / totals[:, 1:].clip(min=1)
    variance = max(scores.var(ddof=1) - pulls.var(0, ddof=1).sum(), 0)
    # Student's t, because the variance is itself estimated from few runs.
    return np.sqrt(variance / runs) * generator.standard_t(runs - 1, DRAWS)
