import tracemalloc

import numpy as np
import pytest
from scipy.stats import binomtest

from slu_allennlp.core.errors import SluError
from slu_allennlp.core.scores import Outcome, Scores
from slu_allennlp.experiments.statistics import (
    METRICS,
    bootstrap_intervals,
    paired_test,
    system_intervals,
)

RIGHT, WRONG = (Outcome("a", intent, 1.0, None, frozenset(), 0, 0) for intent in "ab")


def run_of(flags):
    return [RIGHT if flag else WRONG for flag in flags]


def with_slots(generator, rows, share):
    def row():
        gold = [("x", i, i + 1) for i in range(generator.integers(4))]
        found = [s if generator.random() < share else ("y", *s[1:]) for s in gold[:2]]
        intent = "a" if generator.random() < share else "b"
        return Outcome("a", intent, 1.0, frozenset(gold), frozenset(found), 0, 0)

    return [row() for _ in range(rows)]


def test_intervals_match_a_plain_bootstrap_of_the_scores():
    generator = np.random.default_rng(0)
    outcomes = with_slots(generator, 150, 0.8)
    plain = [
        Scores([outcomes[i] for i in generator.integers(150, size=150)]).metrics()
        for _ in range(1000)
    ]
    intervals = bootstrap_intervals(outcomes)
    assert intervals == bootstrap_intervals(outcomes)
    for metric in METRICS:
        expected = np.quantile([scores[metric] for scores in plain], [0.025, 0.975])
        assert intervals[metric] == pytest.approx(expected, abs=0.012)


def test_metrics_without_labels_are_left_out():
    assert set(bootstrap_intervals([RIGHT, WRONG])) == {"intent_accuracy", "frame_accuracy"}
    assert bootstrap_intervals([]) == {}


def test_memory_is_bounded_on_a_large_test_set():
    outcomes = with_slots(np.random.default_rng(0), 1000, 0.9) * 130
    tracemalloc.start()
    low, high = bootstrap_intervals(outcomes)["slot_f1"]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
    assert low < Scores(outcomes[:1000]).metrics()["slot_f1"] < high < low + 0.01


@pytest.mark.parametrize("fixed, broken", [(4, 0), (15, 5), (7, 7), (3, 12)])
def test_one_seed_agrees_with_mcnemars_exact_test(fixed, broken):
    first = run_of([1] * fixed + [0] * broken + [1] * 100)
    second = run_of([0] * fixed + [1] * broken + [1] * 100)
    difference, p_value = paired_test([first], [second])["intent_accuracy"]
    assert difference == pytest.approx((fixed - broken) / len(first))
    assert p_value == pytest.approx(binomtest(fixed, fixed + broken).pvalue, abs=0.01)
    # Repeating a model that has no randomness adds no evidence.
    repeated = paired_test([first] * 5, [second] * 3)["intent_accuracy"]
    assert repeated.p_value == pytest.approx(p_value, abs=0.015)


def test_slot_f1_differences():
    generator = np.random.default_rng(1)
    good = with_slots(generator, 300, 0.9)
    bad = [o._replace(slots=frozenset()) if i % 5 == 0 else o for i, o in enumerate(good)]
    difference, p_value = paired_test([good], [bad])["slot_f1"]
    gap = Scores(good).metrics()["slot_f1"] - Scores(bad).metrics()["slot_f1"]
    assert difference == pytest.approx(gap) and p_value < 0.001
    assert paired_test([good], [good])["slot_f1"] == (0, 1)


def simulated(generator, difficulty, skill, spread):
    skills = skill + spread * generator.normal(size=5)
    return [run_of(s + generator.normal(size=len(difficulty)) > difficulty) for s in skills]


@pytest.mark.parametrize("spread", [0, 0.5])
def test_equal_systems_are_rarely_told_apart_however_seeds_vary(spread):
    generator = np.random.default_rng(2)
    alarms = 0
    for _ in range(100):
        difficulty = generator.normal(size=300)
        pair = [simulated(generator, difficulty, 1.5, spread) for _ in range(2)]
        alarms += paired_test(*pair)["intent_accuracy"].p_value < 0.05
    assert alarms <= 9


def test_seeds_that_disagree_widen_the_interval_and_weaken_the_test():
    steady = [run_of(np.arange(1000) < 800)] * 3
    erratic = [run_of(np.arange(1000) < right) for right in (700, 800, 900)]
    baseline = [run_of(np.arange(1000) < 750)]
    narrow, wide = (system_intervals(runs)["intent_accuracy"] for runs in (steady, erratic))
    assert wide[0] < 0.65 < 0.77 < narrow[0] < narrow[1] < 0.83 < wide[1]
    assert paired_test(steady, baseline)["intent_accuracy"].p_value < 0.001
    assert paired_test(erratic, baseline)["intent_accuracy"].p_value > 0.3


def test_different_rows_are_refused():
    with pytest.raises(SluError, match="same test rows"):
        paired_test([[RIGHT]], [[RIGHT, WRONG]])
