import json
import os
import shutil
from pathlib import Path

import pytest

from slu_allennlp.core.errors import DataError, SluError
from slu_allennlp.core.utterance import Resources, Slot
from slu_allennlp.formats import find_splits, read, read_resources

SENTENCES = [
    ("fly to São Paulo tomorrow", "book_flight", [("city", "São Paulo"), ("date", "tomorrow")]),
    ("play Hey Jude", "play_music", [("track", "Hey Jude")]),
    ("yes", "affirm", []),
    ("wake me at 7", "set_alarm", [("time", "7")]),
    ("well , hello there", "greet", []),
]
FILES = [
    "nlu.yml",
    "snips.json",
    "columns.conll",
    "offsets.jsonl",
    "massive.jsonl",
    "marks.csv",
    "tags.tsv",
]
OSLO = [("to Oslo", "fly", [("city", "Oslo")])]


def nlu(*examples, kind="intent"):
    return f"nlu:\n- {kind}: fly\n  examples: |\n" + "".join(f"    {e}\n" for e in examples)


@pytest.mark.parametrize("name", [*FILES, "seq", "seq/seq.in"])
def test_every_format_gives_the_same_sentences(name, samples, rows):
    assert rows(samples / name) == SENTENCES


@pytest.mark.parametrize("name", FILES)
def test_windows_files_are_recognised_by_structure_alone(name, samples, put, rows):
    text = (samples / name).read_text(encoding="utf-8")
    assert rows(put("export.txt", "\ufeff" + text.rstrip().replace("\n", "\r\n"))) == SENTENCES


@pytest.mark.parametrize("name", FILES)
def test_bytes_that_are_not_utf8_are_placed(name, samples, put):
    text = (samples / name).read_text(encoding="utf-8")
    line = text[: text.index("ã")].count("\n") + 1
    with pytest.raises(DataError, match=f"{name}:{line}: byte 0xE3 in column .* not UTF-8"):
        list(read(put(name, text.encode("latin-1"))))


def test_a_named_format_overrides_the_file_name(put, rows):
    path = put("data.csv", '{"text": "to [Oslo](city)", "intent": "fly"}')
    assert rows(path, "jsonl") == OSLO
    with pytest.raises(SluError, match="no format 'xml'; choose from seq"):
        rows(path, "xml")


def test_untidy_seq_files_read_as_tidy_ones(put, tmp_path):
    put("seq.in", "\ufeff to  Oslo \r\n\r\nhi\r\n\r\n\r\n")
    put("seq.out", "O B-to.city/x-y \n \nO")
    put("label", "fly \n\ngreet\n")
    first, second = read(tmp_path)
    assert (first.text, first.intent, first.words) == ("to Oslo", "fly", [(0, 2), (3, 7)])
    assert first.slots == (Slot("to.city/x-y", 3, 7),)
    assert (second.slots, second.where) == ((), f"{tmp_path / 'seq.in'}:3")


@pytest.mark.parametrize("absent", [["label"], ["seq.out"], ["label", "seq.out"]])
def test_seq_labels_may_be_absent(absent, samples, tmp_path):
    shutil.copytree(samples / "seq", tmp_path / "seq", ignore=lambda *_: absent)
    first = next(read(tmp_path / "seq"))
    assert (first.intent is None) == ("label" in absent)
    assert (first.slots is None) == (first.words is None) == ("seq.out" in absent)


def test_seq_faults_name_the_file_at_fault(put, tmp_path, faults):
    put("seq.in", "a b\nc\nd\n")
    put("seq.out", "O\nX-y\nO\n")
    put("label", "one\ntwo\n")
    (unequal,) = faults(tmp_path)
    assert unequal.startswith("label:3: label has 2 lines but seq.in has 3")
    put("label", "one\ntwo\nthree\n")
    assert faults(tmp_path) == [
        "seq.out:1: the row has 2 words but 1 tags",
        "seq.out:2: 'X-y' is not a tag; write O, B-name or I-name",
    ]


def test_a_rasa_project_gives_its_nlu_data_and_resources(samples):
    project = samples / "rasa_project"
    yes, number, no, route, seat, lima = read(project)
    assert [(u.text, u.intent, u.slots) for u in (yes, number, no)] == [
        ("yes", "yes", ()),
        ("42", "yes", ()),
        ("no", "deny", ()),
    ]
    assert route.text == "fly from Oslo to NYC"
    assert route.slots == (
        Slot("city", 9, 13, None, "from"),
        Slot("city", 17, 20, "New York", "to"),
    )
    assert seat.slots == (Slot("seat", 4, 9, group="1"), Slot("city", 18, 31, "New York"))
    assert (lima.slots, Path(lima.where).name) == ((Slot("city", 10, 14),), "flights.yml:7")
    assert read_resources(project) == Resources(
        {"NY": "New York", "New York City": "New York"},
        {"city": ["Oslo", "Lima"]},
        {"flight_number": [r"[A-Z]{2}\d{3,4}"]},
    )
    assert read_resources(samples / "marks.csv") == Resources()


def test_only_the_first_of_a_list_of_entities_is_kept_with_a_warning(put, rows, caplog):
    example = '- to [Oslo][{"entity": "city"}, {"entity": "place"}]'
    assert rows(put("nlu.yml", nlu(example, example))) == OSLO * 2
    (warning,) = caplog.messages
    assert "nlu.yml:4 and 1 more" in warning


def test_brackets_that_are_not_marks_stay_text(put, rows):
    text = "at [10:30] [sic] (really)"
    assert rows(put("nlu.yml", nlu(f"- {text}"))) == [(text, "fly", None)]
    assert rows(put("a.csv", f"text\n{text}")) == [(text, None, None)]


@pytest.mark.parametrize(
    "name, content",
    [
        ("a.csv", "Flights, March\n\n;;\n UTTERANCE ;Intent;\nto [Oslo](city);fly;\n;;\n"),
        ("a.csv", 'sep=,\nid, text, label\n1, "to [city : Oslo]", fly\nid, text, label\n'),
        ("a.csv", 'text,intent,slots\nto Oslo,fly,"[{""slot"":""city"",""start"":2,""end"":7}]"'),
        ("a.csv", "text,intent,entities\nto Oslo,['fly'],\"[(3, 7, 'city')]\""),
        ("a.csv", "tokens,tags,intent\n\"['to', 'Oslo']\",\"['O', 'U-city']\",fly"),
        ("a.tsv", "text\tintent\tslots\nto Oslo\tfly\t3:7:city"),
        ("a.tsv", "text\tintent\tslots\nto Oslo\tfly\tO B-city"),
        ("a.jsonl", '{"tokens": ["to", "Oslo"], "labels": ["O", "B-city"], "intent": "fly"}'),
        ("a.jsonl", '{"Text": "to Oslo", "intent": {"name": "fly"}, "spans": [[3.0, 7, "city"]]}'),
        ("a.json", '[\n{"text": "to [Oslo](city)",\n "intent": "fly"}]'),
        ("a.conll", "-DOCSTART- O\n\n# a note\nto TO O\nOslo NNP I-city\nfly\n\n\n"),
        ("a.conll", "# intent: fly\n# slots: 3:7:city\n1\tto\tO\n2\t\tO\n3\tOslo\tS-city\n"),
        ("a.conll", "# text = to Bergen\n# intent = fly\nto O\nOslo B-city"),
        ("a.yml", "x: &a '- to [Oslo](city)'\nnlu:\n- note: b\n- intent: fly\n  examples: *a"),
        (
            "a.json",
            '{"language": "en", "intents": {"fly": {"utterances": [{"data": [{"text": "to"},'
            '{"text": " Oslo", "entity": "place", "slot_name": "city"}]}]}}}',
        ),
    ],
)
def test_other_spellings_of_a_row(name, content, put, rows):
    assert rows(put(name, content)) == OSLO


def test_tsv_quotes_may_be_a_spreadsheets_or_plain_text(put, rows):
    bare = put("a.tsv", 'text\tintent\n"Help" by them\tplay\n"open\tplay\nstop\tstop\n')
    assert [row[0] for row in rows(bare)] == ['"Help" by them', '"open', "stop"]
    assert rows(put("b.tsv", 'text\tintent\n"""Help"" now"\tplay\n'))[0][0] == '"Help" now'


def test_characters_a_line_join_without_spaces_and_keep_their_own(put, tmp_path):
    path = put("ch.train", "放 O\nU B-song\n  I-song\n2 E-song\n\n# O\nk O\n")
    put("ch.train.intent", "Play\nOther\n")
    for source in path, tmp_path:
        first, second = read(source)
        assert (first.text, first.intent, first.slots) == ("放U 2", "Play", (Slot("song", 1, 4),))
        assert (first.words, second.text) == ([(0, 1), (1, 2), (3, 4)], "#k")
    put("ch.train.intent", "Play\n")
    with pytest.raises(DataError, match="has 1 intents but ch.train has 2 sentences"):
        list(read(path))


def test_a_conll_text_comment_that_the_words_cover_is_the_text(put):
    path = put("a.conll", "# text = Oslo, now\nOslo\tB-city\n,\tO\nnow\tO\n# text = hi\nhi\tO")
    first, second = read(path)
    assert (first.text, first.words, second.text) == ("Oslo, now", [(0, 4), (4, 5), (6, 9)], "hi")


def offsets(*entities):
    return json.dumps({"text": "to Oslo", "entities": entities})


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(30))


@pytest.mark.parametrize(
    "name, content, expected",
    [
        ("a.yml", nlu("- ok", "- [Oslo](city", "no dash"), ["5: the slot mark", "6: an example"]),
        (
            "a.yml",
            nlu("- [a]{entity: b}", '- [a]{"role": "b"}'),
            ["4: the slot m", "5: the slot {"],
        ),
        ("a.yml", nlu("- [a [b](c) d](e)"), ["4: the slot mark"]),
        (
            "a.yml",
            nlu("- (a", "- (a{999}){999}", kind="regex"),
            ["4: the regex '", "5: the regex'"],
        ),
        ("a.yml", nlu("- a", kind="intnet"), ["2: a block needs exactly one of"]),
        ("a.yml", nlu("- a") + "  intent: b\n", ["5: the key 'intent' is given twice"]),
        ("a.yml", nlu("- a", "- b").replace("|", ">"), ["3: write 'examples: |'"]),
        ("a.yml", "nlu:\n\t- intent: a", ["2: not valid YAML"]),
        ("a.yml", nlu("- é\x1b"), ["4: YAML cannot hold the character U+001B"]),
        ("a.yml", "nlu:\n" + "- " * 100_000, ["2: the YAML nests past the limit"]),
        ("a.yml", BOMB, ["7: aliases repeat more than the limit"]),
        ("a.yml", "nlu: &a [*a]", ["1: aliases repeat more than the limit"]),
        ("a.json", '{"a": [\n{"data": [{"text": "{"}]},\n{"data": [{}]}]}', ["3: each piece's"]),
        ("a.json", '{"a": [],\n "a": []\n}', ["1: the key 'a' is given twice"]),
        ("a.json", '{"a": [{"data": [{"text": "\\ud83c"}]}]}', ["1: the text '\\ud83c' cannot"]),
        ("a.json", '{\n"a": [}', ["2: not valid JSON in column 7"]),
        ("a.json", '{"a":' + "[" * 100_000, [" the JSON nests too deeply"]),
        ("a.jsonl", '{"text": "a"\n\n3\n{"b": 1}', ["1: not valid", "3: a row must", "4: the row"]),
        ("a.jsonl", offsets([0, 5, "a"], [3, 7, "b"]), ["1: the slots 'a' (0 to 5) and 'b'"]),
        ("a.jsonl", offsets([3, 8, "a"]), ["1: the slot 'a' runs from 3 to 8"]),
        ("a.jsonl", offsets([2, 3, "a"]), ["1: the slot 'a' covers no text"]),
        (
            "a.jsonl",
            offsets({"entity": "a", "start": 3, "end": 6, "value": "Oslo"}),
            ["1: the slot 'a' covers 'Osl', not 'Oslo'"],
        ),
        ("a.jsonl", "x" * 1_000_001, ["1: the line is past the limit"]),
        ("a.csv", 'text,intent\n"a\nb",c\nd,\n"e,f\n', ["4: the row has no intent", "5: unexp"]),
        ("a.csv", "hello,greet\nwhat is it,query\nbye,bye\n", ["1: the first 50 lines hold no"]),
        ("a.csv", "text,intent,Intent\n", ["1: two columns are named 'intent'"]),
        ("a.csv", "annot_utt\nat [time : five\n", ["2: the slot mark"]),
        ("a.csv", "text,intent\n", [" it holds no sentences"]),
        ("a.conll", "a O\nb\nc X\n\nd O\n\ne O\n", ["2: the line needs", "3: 'X' is not a tag"]),
        ("a.conll", "1 a O\n2 b O\n1 c O\n", ["3: the numbering starts again"]),
        ("a.txt", "Dear diary\n", [" its format is not recognised"]),
        ("a.xlsx", "PK", [" save the spreadsheet as CSV"]),
    ],
    ids=lambda value: str(value)[:24],
)
def test_every_fault_is_listed_with_its_line(name, content, expected, put, faults):
    found = faults(put(name, content))
    assert len(found) == len(expected), found
    for fault, start in zip(found, expected, strict=True):
        assert fault.startswith(f"{name}:{start}")


@pytest.mark.skipif("SLU_DATA" not in os.environ, reason="SLU_DATA names no folder of real data")
@pytest.mark.parametrize(
    "name, sizes",
    [
        ("snips", [13084, 700, 700]),
        ("mixatis", [13162, 759, 828]),
        ("clinc150", [15000, 3000, 4500]),
        ("cais", [7995, 994, 1012]),
        ("snips-json", [2100, 700]),
        ("xsid/*.conll", [2800]),
        ("rasa-financial-demo", [578]),
        ("rasa-helpdesk", [452]),
    ],
)
def test_public_sets_read_in_full(name, sizes):
    path = Path(os.environ["SLU_DATA"], name)
    assert [len(list(read(part))) for part in find_splits(path).values() or [path]] == sizes
