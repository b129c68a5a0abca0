import io
import json
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, repeat
from types import SimpleNamespace
from unittest import mock

import toy_parser
from hypothesis import given, settings
from hypothesis import strategies as st

from slu_allennlp.cli import main


def slu_parse(*arguments, reads=()):
    """The exit status and the replies, when standard input arrives as `reads`."""
    reads = filter(None, reads)
    buffer = SimpleNamespace(read1=lambda size: next(reads, b""))
    stdin = SimpleNamespace(buffer=buffer, isatty=lambda: False)
    stdout = io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    with (
        mock.patch("slu_allennlp.load", toy_parser.load),
        mock.patch.multiple("sys", stdin=stdin, stdout=stdout),
    ):
        status = main(["parse", "toy", *arguments])
    return status, [json.loads(line) for line in stdout.buffer.getvalue().splitlines()]


def test_a_sentence_as_an_argument(parser):
    assert slu_parse("🎵 Adele") == (0, [parser.parse("🎵 Adele")])
    assert slu_parse("", reads=[b"unread"]) == (0, [parser.parse("")])
    assert slu_parse("-", reads=[b"hi"]) == (0, [parser.parse("hi")])
    _, (reply,) = slu_parse("--threshold", "0.85", "play Adele")
    assert reply["intent"]["name"] == "nlu_fallback"


def test_bad_arguments(capsys):
    for arguments, cause in [
        (["hi", "--threshold", "2"], "from 0 to 1"),
        (["hi", "--threads", "0"], "1 or more"),
        (["caf\udce9"], "not UTF-8"),
    ]:
        assert slu_parse(*arguments) == (1, [])
        assert cause in capsys.readouterr().err


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    lines=st.lists(st.text("ab é🎵\t\u2028\x85\x0c", max_size=5), min_size=1, max_size=5),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
    closed=st.booleans(),
    size=st.integers(1, 40),
)
def test_one_reply_a_line_however_the_input_is_cut(lines, ending, encoding, closed, size):
    data = (ending.join(lines) + (ending if closed or not lines[-1] else "")).encode(encoding)
    reads = [data[start : start + size] for start in range(0, len(data), size)]
    assert slu_parse(reads=reads) == (0, toy_parser.load().parse_batch(lines))


def test_bad_lines_keep_their_place(parser, capsys):
    reads = [b"one\ncaf\xe9\n", b"!" * 2000 + b"\nboom\nfive\n"]
    status, replies = slu_parse(reads=reads)
    assert status == 1
    assert [reply.get("line") for reply in replies] == [None, 2, 3, 4, None]
    assert replies[::4] == parser.parse_batch(["one", "five"])
    errors = capsys.readouterr().err
    assert "line 2: this is not UTF-8" in errors
    assert "line 3: the sentence has 2,000 tokens" in errors


def test_utf_16_is_not_taken_for_text():
    _, replies = slu_parse(reads=["play\nAdele".encode("utf-16")])
    assert ["UTF-8" in reply["error"] for reply in replies] == [True, True]


def test_json_lines(parser):
    data = b'{"tokens": ["Nina Simone"]}\n{"text"\n{"q": 1}\n\n{"text": "a\\nb"}'
    status, (first, broken, unknown, blank, last) = slu_parse("--json", reads=[data])
    assert [first, blank, last] == parser.parse_batch([{"tokens": ["Nina Simone"]}, "", "a\nb"])
    assert status == 1 and "not JSON" in broken["error"] and "must be" in unknown["error"]


def test_an_endless_line_takes_bounded_memory():
    slu_parse("imports are not measured")
    tracemalloc.start()
    _, (long, after) = slu_parse(reads=chain(repeat(b"x" * 65536, 500), [b"\nafter"]))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert "over the limit" in long["error"] and after["text"] == "after"
    assert peak < 4_000_000


def test_each_line_is_answered_before_the_next_is_typed(slu_process):
    process = slu_process("parse", "toy")
    reader = ThreadPoolExecutor(1)
    for text in ("play Adele", "météo à Paris"):
        print(text, file=process.stdin, flush=True)
        assert json.loads(reader.submit(process.stdout.readline).result(30))["text"] == text
    assert process.communicate(timeout=30) == ("", "")
    assert process.returncode == 0
