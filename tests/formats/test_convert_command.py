import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slu_allennlp.cli import main
from slu_allennlp.core.errors import SluError
from slu_allennlp.formats import find_splits, read, read_resources
from slu_allennlp.formats.converting import TARGETS, convert
from slu_allennlp.formats.marks import parse_marks


def slu_convert(*arguments):
    return main(["convert", *map(str, arguments)])


@pytest.mark.parametrize("to", TARGETS)
def test_a_round_trip_gives_back_the_same_bytes(to, samples, tmp_path, capsys):
    assert slu_convert(samples / "seq", tmp_path / "there", "--to", to) == 0
    assert slu_convert(tmp_path / "there", tmp_path / "back", "--to", "seq") == 0
    assert capsys.readouterr().err == ""
    for file in (samples / "seq").iterdir():
        assert (tmp_path / "back" / file.name).read_bytes() == file.read_bytes()


def test_rasa_keeps_everything_and_others_say_what_they_lose(samples, tmp_path, capsys):
    project = samples / "rasa_project"
    assert slu_convert(project, tmp_path / "nlu.yml") == 0
    assert capsys.readouterr().err == ""
    assert list(read(tmp_path / "nlu.yml")) == list(read(project))
    assert read_resources(tmp_path / "nlu.yml") == read_resources(project)

    assert slu_convert(project, tmp_path / "nlu.conll") == 0
    warnings = capsys.readouterr().err
    for loss in "canonical values: 2 changed", "synonyms: 2", "lookup tables: 1", "regexes: 1":
        assert loss in warnings
    assert list(read(tmp_path / "nlu.conll"))[3].slots[0].role == "from"


@pytest.mark.parametrize("to", TARGETS)
def test_splits_stay_apart_and_unlabelled_slots_stay_unlabelled(to, put, tmp_path, rows):
    put("in/train.csv", "text,intent\nhi!,greet\n")
    put("in/dev.csv", "text,intent\nbye,leave\n")
    assert slu_convert(tmp_path / "in", tmp_path / "out", "--to", to) == 0
    assert {split: rows(path) for split, path in find_splits(tmp_path / "out").items()} == {
        "train": [("hi!", "greet", None)],
        "validation": [("bye", "leave", None)],
    }


def test_only_force_overwrites_and_it_leaves_no_stale_tags(put, tmp_path, capsys):
    source, out = put("a.csv", "text,intent\nhi,greet\n"), tmp_path / "out"
    tags, notes = put("out/seq.out", "O O\n"), put("out/notes.txt", "mine")
    assert slu_convert(source, out, "--to", "seq") == 1
    assert "seq.out exists; add --force" in capsys.readouterr().err
    assert set(out.iterdir()) == {tags, notes}
    assert slu_convert(source, out, "--to", "seq", "--force") == 0
    assert {file.name for file in out.iterdir()} == {"seq.in", "label", "notes.txt"}
    assert slu_convert(out, out, "--to", "seq", "--force") == 1
    assert "would replace the input" in capsys.readouterr().err


@pytest.mark.parametrize(
    "row, problem",
    [
        ('{"text": "see [a](b)", "intent": "x", "entities": []}', "rasa cannot hold this row"),
        ('{"text": "hi"}', "Rasa's format cannot hold a row with no intent"),
        ('{"text": ', "not valid JSON"),
    ],
)
def test_a_failure_leaves_nothing_behind(row, problem, put, tmp_path, capsys):
    source = put("a.jsonl", row)
    assert slu_convert(source, tmp_path / "new" / "nlu.yml") == 1
    assert f"a.jsonl:1: {problem}" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [source]


WORD = st.text("aB7é中😀\u0301\u200b#_-:'\"\\,(){}|O", min_size=1, max_size=4)
GAP = st.sampled_from(["", " ", "  ", "\n", "\t", "\u00a0", "\u2028"])
NAME = st.sampled_from([None, "city", "to.city/x-y", "a:b"])
PIECES = st.lists(st.tuples(WORD, GAP, WORD, NAME, GAP), min_size=1, max_size=4)


@pytest.mark.parametrize("to", TARGETS)
@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(sentences=st.lists(PIECES, min_size=1, max_size=3))
def test_any_slot_survives_any_target(to, sentences):
    examples, expected = [], []
    for pieces in sentences:
        data, slots = [], []
        for first, gap, second, name, after in pieces:
            data += [{"text": first + gap + second, "entity": name}, {"text": after}]
            slots += [(name, first + second)] if name else []
        examples.append({"data": data})
        expected.append(slots)
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder, "in.json"), Path(folder, "out")
        source.write_text(json.dumps({"yes": examples}))
        (written,) = convert(source, out, to)
        before, after = list(read(source)), list(read(out, to))
    assert expected == [
        [(s.name, "".join(u.text[s.start : s.end].split())) for s in u.slots or ()] for u in after
    ]
    assert bool(written.losses) == ([u.text for u in before] != [u.text for u in after])


@settings(derandomize=True, max_examples=300, database=None)
@given(st.lists(st.sampled_from([*"[](){}: a", "[b](c)", "[d : e]", '{"entity": "f"}'])))
def test_any_marks_give_slots_inside_the_text_or_a_clear_error(parts):
    try:
        text, slots = parse_marks("".join(parts), name_first=True)
    except SluError as error:
        assert "slot" in str(error)
    else:
        assert all(0 <= slot.start <= slot.end <= len(text) for slot in slots)
