"""The main job, through the real `allennlp` command."""

import json
import sys

import pytest
from allennlp.commands import main
from allennlp.commands import train as train_command

from slu_allennlp.core.errors import DataError
from slu_allennlp.predictors.slu import SluPredictor
from tests.runs import PLUGIN, TINY, import_plugin, run, train, write_seq


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """From `slu init` onward, in a folder outside the checkout."""
    folder = tmp_path_factory.mktemp("commands")
    config = run("slu", "init", TINY, "--preset", "fast_offline", cwd=folder).stdout
    (folder / "c.jsonnet").write_text(config)
    overrides = '{"trainer.num_epochs": 4, "data_loader.epoch_size.factor": 450}'
    result = run(
        "allennlp", "train", "c.jsonnet", "-s", "run", "-o", overrides, *PLUGIN, cwd=folder
    )
    assert result.returncode == 0, result.stderr
    return folder / "run", result


def test_train_prints_a_line_an_epoch_and_logs_the_rest(trained):
    folder, result = trained
    assert result.stderr == ""
    assert [line.split()[0] for line in result.stdout.splitlines()] == [
        *["epoch"] * 4,
        "kept",
        "saved",
    ]
    assert "model.encoder.hidden_size" in (folder / "out.log").read_text()


def test_evaluate_scores_the_best_epoch_and_writes_tables(trained, tmp_path):
    folder, _ = trained
    files = "--output-file", tmp_path / "scores", "--predictions-output-file", tmp_path / "replies"
    result = run("allennlp", "evaluate", folder / "model.tar.gz", TINY / "valid", *files, *PLUGIN)
    scores = json.loads((tmp_path / "scores").read_text())
    epochs = [json.loads(path.read_text()) for path in folder.glob("metrics_epoch_*.json")]
    assert scores["frame_accuracy"] == max(epoch["validation_frame_accuracy"] for epoch in epochs)
    assert scores["per_intent"]["PlayMusic"]["support"] == 3
    assert "artist" in scores["per_slot"] and "artist" in result.stdout
    texts = [json.loads(line)["text"] for line in (tmp_path / "replies").read_text().splitlines()]
    assert texts == (TINY / "valid" / "seq.in").read_text().splitlines()


def test_predict(trained, tmp_path):
    requests = '\ufeff{"text": "Play Adele on Spotify!"}\r\n\r\n'
    requests += '{"tokens": ["play", "adele"]}\r\n{"text": ""}'
    (tmp_path / "in").write_text(requests, encoding="utf-8")
    archive = trained[0] / "model.tar.gz"
    run("allennlp", "predict", archive, tmp_path / "in", "--output-file", tmp_path / "out", *PLUGIN)
    replies = [json.loads(line) for line in (tmp_path / "out").read_text().splitlines()]
    assert [reply["intent"]["name"] for reply in replies] == ["PlayMusic", "PlayMusic", None]
    assert replies[0]["entities"][0]["value"] == "Adele"


def test_predict_batches_by_default_and_names_a_bad_line(trained, tmp_path, monkeypatch):
    sizes = []
    monkeypatch.setattr(SluPredictor, "predict_batch_json", lambda _, b: sizes.append(len(b)) or b)
    path = tmp_path / "in"
    monkeypatch.setattr("sys.argv", ["allennlp", "predict", str(trained[0]), str(path), *PLUGIN])
    path.write_text('{"text": "hi"}\n' * 5)
    main()
    assert sizes == [5]
    path.write_text('{"text": "hi"}\n{"txt": "hi"}\n')
    with pytest.raises(DataError, match="in:2: "):
        main()


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"train_data_path": "missing"}, "missing: no such file"),
        ({"model.encoder.hiden_size": 3}, "hiden_size"),
        ({"trainer.num_epoch": 3}, "no setting 'num_epoch'"),
        ({"trainer.num_epochs": "many"}, "num_epochs"),
        ({"modell.gate": None}, "modell.gate"),
        ({"model.gate.type": "scalr"}, "scalar"),
    ],
)
def test_a_mistake_ends_in_a_message(overrides, message, trained, tmp_path, capsys):
    import_plugin()
    with pytest.raises(Exception) as caught:
        config = str(trained[0].parent / "c.jsonnet")
        train_command.train_model_from_file(config, str(tmp_path / "run"), overrides=overrides)
    capsys.readouterr()
    sys.excepthook(caught.type, caught.value, caught.tb)
    error = capsys.readouterr().err
    assert error.startswith("error") and message in error and "Traceback" not in error


def test_the_embedded_data_never_validates_a_users_model(tmp_path):
    data = write_seq(tmp_path / "d", ["hi", "bye"], None, ["greet", "leave"])
    paths = {"train_data_path": data, "validation_data_path": "fixtures/assistant/valid"}
    train(tmp_path, "slot_gated", paths)
    assert "validation_loss" not in json.loads((tmp_path / "run" / "metrics.json").read_text())


def test_init_holds_out_a_split_when_there_is_none():
    config = json.loads(run("slu", "init", TINY / "train").stdout.partition("\n")[2])
    assert config["validation_data_path"]["take"] == [0]
    assert config["train_data_path"]["take"] == list(range(1, 10))
    assert "choose from" in run("slu", "init", TINY, "--preset", "fastest").stderr
