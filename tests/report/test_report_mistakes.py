import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slu_allennlp.core.scores import Outcome
from slu_allennlp.core.tags import chunks
from slu_allennlp.experiments.report.mistakes import slot_mistakes

SLOTS = st.lists(st.sampled_from(["O", "B-a", "I-a", "B-b", "I-b"]), max_size=12).map(chunks)


def mistakes(gold, predicted):
    return slot_mistakes(Outcome(None, "", 0, frozenset(gold), frozenset(predicted), 0, 0))


@pytest.mark.parametrize(
    "gold, predicted, kinds",
    [
        ([("a", 0, 4)], [("a", 0, 4)], []),
        ([("a", 0, 4)], [("a", 4, 8)], ["missed", "spurious"]),
        ([("a", 0, 4)], [("a", 0, 8)], ["boundary"]),
        ([("a", 0, 4)], [("b", 0, 4)], ["type"]),
        ([("a", 0, 4)], [("b", 2, 8)], ["type"]),
        ([("a", 0, 8)], [("b", 0, 6), ("a", 6, 8)], ["boundary", "type"]),
        ([("a", 0, 4), ("a", 5, 8)], [("a", 0, 8)], ["boundary", "boundary"]),
    ],
)
def test_kinds(gold, predicted, kinds):
    assert [mistake.kind for mistake in mistakes(gold, predicted)] == kinds


@settings(derandomize=True, deadline=None)
@given(SLOTS, SLOTS)
def test_every_wrong_slot_is_accounted_for(gold, predicted):
    def overlaps(slot, others):
        return any(slot[1] < other[2] and other[1] < slot[2] for other in others)

    found = mistakes(gold, predicted)
    assert {m.gold for m in found} - {None} == set(gold) - set(predicted)
    assert {m.predicted for m in found} - {None} == set(predicted) - set(gold)
    for kind, lost, extra in found:
        assert (kind == "missed") == (lost is not None and not overlaps(lost, predicted))
        assert (kind == "spurious") == (extra is not None and not overlaps(extra, gold))
        assert not (lost and extra) or overlaps(lost, [extra])
