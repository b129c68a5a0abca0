import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval import metrics as seqeval
from sklearn.metrics import roc_auc_score

from slu_allennlp.core.scores import Outcome, Scores
from slu_allennlp.core.tags import slots_from_tags, tags_from_slots
from slu_allennlp.core.utterance import Utterance

TAG = st.sampled_from(["O", "B-a", "I-a", "B-to.city-name/x", "I-to.city-name/x"])
ROWS = st.lists(st.lists(st.tuples(TAG, TAG), min_size=1, max_size=6), min_size=1, max_size=6)


def outcome(gold_tags, tags, gold_intent="x", intent="x", confidence=1.0):
    tokens = ["w"] * len(tags)
    utterance = Utterance.from_request({"tokens": tokens})
    utterance.intent, utterance.slots = gold_intent, slots_from_tags(utterance.words, gold_tags)
    slots = slots_from_tags(utterance.words, tags)
    reply = {
        "tokens": tokens,
        "tags": tags_from_slots(utterance.words, slots),
        "intent": {"name": intent, "confidence": confidence},
        "entities": [{"entity": s.name, "start": s.start, "end": s.end} for s in slots],
    }
    return Outcome.of(utterance, reply)


@given(ROWS)
def test_slot_scores_equal_seqevals(rows):
    gold, predicted = ([[pair[side] for pair in row] for row in rows] for side in (0, 1))
    scores = Scores(list(map(outcome, gold, predicted, strict=True)))
    for name in ("precision", "recall", "f1"):
        expected = getattr(seqeval, f"{name}_score")(gold, predicted, zero_division=0)
        assert scores.metrics()[f"slot_{name}"] == pytest.approx(expected)
    if table := scores.per_slot():
        report = seqeval.classification_report(gold, predicted, output_dict=True, zero_division=0)
        for slot, row in table.items():
            assert list(row.values()) == pytest.approx(list(report[slot].values()))


def test_frames_tokens_and_intent_sets():
    metrics = Scores(
        [
            outcome(["B-a", "O"], ["B-a", "O"], "x#y", "y#x"),
            outcome(["B-a", "O"], ["B-a", "O"], "x#y", "x"),
            outcome(["B-a", "I-a"], ["B-a", "O"]),
            outcome(["O", "O"], ["O", "O"], "x", None),
        ]
    ).metrics()
    assert metrics["intent_accuracy"] == 2 / 4
    assert metrics["frame_accuracy"] == 1 / 4
    assert metrics["token_accuracy"] == 7 / 8


def test_calibration_error():
    rows = [("x", 0.9), ("y", 0.9), ("x", 0.5), ("y", 0.5)]
    scores = Scores([outcome(["O"], ["O"], "x", *row) for row in rows])
    assert scores.calibration_error() == pytest.approx(0.2)


@given(st.lists(st.tuples(st.booleans(), st.sampled_from([0.1, 0.5, 0.7, 1.0]))))
def test_auroc_equals_scikit_learns(rows):
    rows += [(True, 0.5), (False, 0.5)]
    scores = Scores([outcome(["O"], ["O"], "x" if known else "oos", "x", c) for known, c in rows])
    expected = roc_auc_score(*zip(*rows, strict=True))
    assert scores.out_of_scope("oos")["out_of_scope_auroc"] == pytest.approx(expected)
