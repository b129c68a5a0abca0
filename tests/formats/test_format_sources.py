import json
import re

import pytest

from slu_allennlp.core.errors import DataError
from slu_allennlp.formats import find_splits, read


@pytest.fixture
def lay_out(put):
    """Writes files whose one sentence is the file's own name."""

    def write(*names):
        for name in names:
            content = {
                "yml": f"nlu:\n- intent: a\n  examples: |\n    - {name}\n",
                "csv": f"text,intent\n{name},a\n",
                "json": json.dumps({"a": [{"data": [{"text": name}]}]}),
                "conll": f"{name} O\n",
            }
            put(name, content.get(name.rpartition(".")[2], name))

    return write


def texts(path):
    return [utterance.text for utterance in read(path)]


@pytest.mark.parametrize(
    "train, validation, others",
    [
        (["train/seq.in"], ["dev/seq.in"], ["train_5/seq.in", "oos/train/seq.in", "notes.txt"]),
        (["Train.csv"], ["valid.csv"], ["train_extra.csv"]),
        (["en.train.conll"], ["en.valid.conll"], []),
        (["data/training_data.yml"], ["data/validation.yml"], []),
        (
            ["A/train_A.json", "B/train_B.json"],
            ["A/validate_A.json", "B/validate_B.json"],
            ["A/train_A_full.json"],
        ),
    ],
)
def test_splits_are_found_and_never_read_together(train, validation, others, lay_out, tmp_path):
    lay_out(*train, *validation, *others)
    splits = find_splits(tmp_path)
    assert {k: texts(path) for k, path in splits.items()} == {
        "train": train,
        "validation": validation,
    }
    with pytest.raises(DataError, match=re.escape(f"give {splits['train']} or")):
        texts(tmp_path)


@pytest.mark.parametrize(
    "names, problem",
    [
        (["all.csv", "test.csv"], "several sets"),
        (["de.valid.conll", "en.valid.conll", "en.test.conll"], "several sets"),
        (["a.csv", "b.conll"], "several formats"),
        (["notes.txt"], "holds no seq.in"),
        (["label"], "has no seq.in"),
    ],
)
def test_a_folder_with_no_one_meaning_is_refused(names, problem, lay_out, tmp_path):
    lay_out(*names)
    assert find_splits(tmp_path) == {}
    with pytest.raises(DataError, match=problem):
        texts(tmp_path)


def test_a_rasa_project_leaves_out_tests_and_environments(lay_out, put, tmp_path, caplog):
    lay_out("nlu.yml", "more/book_train.yml", "tests/nlu.yml", "nlu_test.yml", "results/a.csv")
    lay_out("env/lib/nlu.yml", "env/pyvenv.cfg", ".cache/nlu.yml", "train_test_split/train.yml")
    put("config.yml", "pipeline: !custom {{ broken\n")
    put("endpoints.yml", "nlu:\n  url: somewhere\n")
    (tmp_path / "more" / "loop").symlink_to(tmp_path)
    assert find_splits(tmp_path) == {}
    assert texts(tmp_path) == ["nlu.yml", "more/book_train.yml"]
    assert "nlu_test.yml and 1 more: passed over" in caplog.text


def test_a_partition_column_makes_splits(put):
    parts = ["train", "test", "dev", "train"]
    lines = [json.dumps({"partition": part, "utt": str(n)}) for n, part in enumerate(parts)]
    path = put("en-US.jsonl", "\n".join(lines))
    found = {split: texts(part) for split, part in find_splits(path).items()}
    assert found == {"train": ["0", "3"], "validation": ["2"], "test": ["1"]}
    with pytest.raises(DataError, match="give .*en-US.jsonl#train or"):
        texts(path)


def test_a_missing_path_is_named(tmp_path):
    with pytest.raises(DataError, match="absent: no such file or folder"):
        texts(tmp_path / "absent")
