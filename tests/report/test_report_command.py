from pathlib import Path

import pytest


def test_prints_scores_and_writes_the_same_page_each_time(report, capsys):
    first = report().read_bytes()
    out, err = capsys.readouterr()
    # 6 of 8 intents; 2 slots right, of 5 predicted and 5 labelled; 2 of 8 frames.
    assert [line.split()[:2] for line in out.splitlines()[:3]] == [
        ["intent_accuracy", "0.7500"],
        ["slot_f1", "0.4000"],
        ["frame_accuracy", "0.2500"],
    ]
    assert "also in the training data" not in err
    assert report("--force").read_bytes() == first


def test_nothing_is_overwritten_unasked(report, tmp_path, capsys):
    (tmp_path / "report.html").write_text("mine")
    assert report() is None
    assert "add --force" in capsys.readouterr().err
    assert report("--force", rows=[("[a](x) " * 2000, "music")]) is None
    assert "data.jsonl:1: the sentence has 2,000 tokens" in capsys.readouterr().err
    assert (tmp_path / "report.html").read_text() == "mine"
    assert report("--force", output="data.jsonl") is None
    assert "like data.html" in capsys.readouterr().err


def test_data_without_labels_is_refused(report, capsys):
    assert report(rows=[("play Adele", None)]) is None
    assert "no labels to score against" in capsys.readouterr().err


def test_moved_training_data(report, word_model, tmp_path, capsys):
    model = word_model()
    moved = Path(model.card["data"]["train"]).rename(tmp_path / "moved.jsonl")
    assert 'id="unseen"' not in report(model=model).read_text("utf-8")
    assert "Give it with --train" in capsys.readouterr().err
    assert 'id="unseen"' in report("--force", "--train", str(moved), model=model).read_text("utf-8")
    assert not capsys.readouterr().err
    assert report("--force", "--train", str(tmp_path / "absent"), model=model) is None


@pytest.mark.parametrize(
    "row, warning",
    [
        (("Hear  Adele", "music"), "also in the training data, which flatters the scores: 1"),
        (("call home", "phone"), "a label that the model never learned: 1"),
        (("play [Hello](song)", "music"), "a label that the model never learned: 1"),
    ],
)
def test_warnings_reach_the_terminal_and_the_page(report, rows, capsys, row, warning):
    assert warning in report(rows=[*rows, row]).read_text("utf-8")
    assert warning in capsys.readouterr().err


def test_other_training_data_than_the_models_is_pointed_out(report, write_data, capsys):
    report("--train", write_data("other.jsonl", [("a", "music"), ("b", "music")]))
    assert "has 2 sentences, but the model was trained on 3" in capsys.readouterr().err


def test_an_intent_classifier_is_not_judged_on_slots(report, word_model, capsys):
    assert 'id="slots"' not in report(model=word_model(tags=[])).read_text("utf-8")
    out, err = capsys.readouterr()
    assert [line.split()[0] for line in out.splitlines()] == ["intent_accuracy", "saved"]
    assert "slots are left out" in err
    assert report("--force", model=word_model(tags=[]), rows=[("[Rome](city)", None)]) is None
