import shutil
from pathlib import Path

import pytest

from slu_allennlp.experiments.grid.configs import with_overrides
from slu_allennlp.formats.data_paths import DataPath


def texts(data_path):
    return [utterance.text for utterance in DataPath.of(data_path).utterances()]


def folder(lab, **settings):
    (run,) = lab.write(**settings).runs()
    return run.folder


def test_a_run_is_known_by_its_content(lab):
    original = folder(lab)
    shutil.copytree("tiny", "moved")
    words = Path("moved/train/seq.in")
    words.write_bytes(b"\xef\xbb\xbf" + words.read_bytes().replace(b"\n", b"\r\n"))
    assert folder(lab, data=["moved"], configs=[{"config": "svc", "name": "other"}]) == original
    assert folder(lab, data=[{"path": "tiny", "test": "tiny/valid"}]) == original

    words.write_bytes(words.read_bytes().replace(b"a", b"e", 1))
    changed = [
        folder(lab, data=["moved"]),
        folder(lab, seeds=[2]),
        folder(lab, configs=[{"config": "svc", "overrides": {"model.c": [1]}}]),
        folder(lab, data=[{"path": "tiny", "validation": None}]),
    ]
    assert len({original, *changed}) == 5


@pytest.mark.parametrize("form", ["{}", "({})#member.txt"])
def test_files_that_a_config_names_count_by_content(lab, form):
    def with_vectors(name, text):
        Path(name).write_text(text)
        config = {"model": {"vectors": form.format(name)}}
        return folder(lab, configs=[{"name": "inline", "config": config}])

    assert with_vectors("a.txt", "1") == with_vectors("b.txt", "1") != with_vectors("c.txt", "2")


def test_overrides_apply_in_order_and_the_seed_is_set(lab):
    lab.write(
        data=[{"path": "tiny", "overrides": {"model.c": [1, 1, 1]}}],
        configs=[{"config": "svc", "overrides": {"model.c.1": 2, "model.c.2": 2}, "seeds": [7]}],
        grid={"model.c.2": [3, 4]},
    )
    configs = [run.training_config for run in lab.runs()]
    assert [config["model"]["c"] for config in configs] == [[1, 2, 3], [1, 2, 4]]
    assert {configs[0][f"{kind}_seed"] for kind in ("random", "numpy", "pytorch")} == {7}
    assert with_overrides({"a": {"b": 1}}, {"a": {"c": 2}}) == {"a": {"c": 2}}


def test_cross_validation_tests_each_row_once_and_never_trains_on_it(lab):
    runs = lab.write(data=["tiny/train"], folds=4).runs()
    everything = sorted(texts("tiny/train"))
    assert sorted(text for run in runs for text in texts(run.data["test"])) == everything
    for run, following in zip(runs, runs[1:] + runs[:1], strict=True):
        assert sorted(text for path in run.data.values() for text in texts(path)) == everything
        assert run.checksums["validation"] == following.checksums["test"]


def test_a_missing_validation_split_is_held_out(lab):
    shutil.rmtree("tiny/valid")
    (run,) = lab.write(folds=4).runs()
    train, validation = texts(run.data["train"]), texts(run.data["validation"])
    assert len(validation) == 4 and sorted(train + validation) == sorted(texts("tiny/train"))


def test_jsonnet_with_a_byte_order_mark_variables_and_a_config_file(lab, monkeypatch):
    monkeypatch.setenv("ROOT", "tiny")
    Path("mine.jsonnet").write_text("{model: {type: 'keyword'}, test_data_path: 'x'}")
    text = "// Trial.\r\n{data: [std.extVar('ROOT')], configs: ['mine.jsonnet']}"
    lab.file.write_text(text, encoding="utf-8-sig")
    runs = lab.runs()
    assert [run.label for run in runs] == [f"mine on tiny, seed {seed}" for seed in (1, 2, 3)]
    assert runs[0].config == {"model": {"type": "keyword"}}


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"seed": [1]}, "seed: there is no such setting"),
        ({"seeds": 5}, "seeds: Input should be a valid list"),
        ({"seeds": [1, 1]}, "the seed 1 is listed twice"),
        ({"configs": ["svc", "svc"]}, "the config 'svc' is listed twice"),
        ({"configs": ["scv"]}, "'scv' is not a file or one of the presets"),
        ({"configs": [{"config": {"model": {}}}]}, "configs.0.name: Field required"),
        ({"configs": [{"config": "svc", "data": ["atis"]}]}, "there is no data set 'atis'"),
        ({"baseline": "none"}, "there is no config 'none'; choose from svc"),
        ({"metrics": ["f1"]}, "there is no metric 'f1'"),
        ({"grid": {"modle.c": [1]}}, "'modle.c' names a part that the config lacks"),
        ({"grid": {"random_seed": [1]}}, "random_seed cannot be overridden"),
        ({"grid": {"distributed": [{"cuda_devices": [0, 1]}]}}, "leave out `distributed`"),
        ({"grid": {key: list(range(99)) for key in "abcde"}}, "the limit is 50,000"),
        ({"data": ["nowhere"]}, "nowhere: no such file or folder"),
        ({"data": ["tiny/train"]}, "it has no test split"),
        ({"data": ["tiny/valid"], "folds": 20}, "too few sentences to fill 20 folds"),
        ({"data": [{"path": "tiny", "test": "tiny/train"}]}, "test data is its training data"),
        ({"data": [{"path": "tiny", "test": "tiny/test", "folds": 3}]}, "leave those two out"),
        (
            {"data": [{"path": "tiny", "validation": "tiny/test"}], "grid": {"model.c": [1, 2]}},
            "needs validation data other than the test data",
        ),
        (
            {"published": [{"name": "x", "data": "tiny", "scores": {"slot_f1": 88.8}}]},
            "published.0.scores.slot_f1: Input should be less than or equal to 1",
        ),
    ],
)
def test_mistakes_are_named_before_anything_runs(lab, capsys, settings, message):
    assert lab.write(**settings).run() == 1
    assert message in capsys.readouterr().err
    assert not lab.output.exists()


def test_broken_jsonnet_is_placed(lab, capsys):
    lab.file.write_text("{\n data: [,\n}")
    assert lab.run() == 1
    assert "trial.jsonnet:2" in capsys.readouterr().err
