"""`slu parse MODEL [TEXT]`: one JSON reply a line."""

import argparse
import codecs
import io
import re
import sys
from collections.abc import Iterator
from typing import Any

import orjson

from slu_allennlp.cli import models
from slu_allennlp.core.errors import SluError
from slu_allennlp.core.parser import Parser
from slu_allennlp.core.utterance import Utterance
from slu_allennlp.runtime.server.isolation import Result, parse_each

# Room for the longest sentence with every character escaped in JSON.
MAX_LINE_CHARACTERS = 250_000
_READ_BYTES = 1 << 16
# Bytes that did not decode, or the zeros of UTF-16.
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="an export, an archive or a run's folder")
    parser.add_argument(
        "--threshold",
        type=float,
        metavar="P",
        help="answer with the fallback intent below this confidence (default: the model's own)",
    )
    parser.add_argument(
        "--threads", type=int, default=1, metavar="N", help="cores for an export (default: 1)"
    )


def load_model(args: argparse.Namespace) -> Parser:
    if args.threads < 1:
        raise SluError(f"--threads must be 1 or more, not {args.threads}")
    return models.load(args.model, args.threshold, args.threads)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser)
    parser.add_argument(
        "text", nargs="?", metavar="TEXT", help="a sentence (default: each line of standard input)"
    )
    parser.add_argument(
        "--json", action="store_true", help='the input is {"text": ...} or {"tokens": [...]}'
    )


def run(args: argparse.Namespace) -> int:
    parser = load_model(args)
    if args.text not in (None, "-"):
        _write(parser.parse_utterances([_utterance(args.text, args.json)]))
        return 0
    if sys.stdin.isatty():
        print("Type a sentence a line; Ctrl-D ends.", file=sys.stderr)
    number, failed = 0, False
    for lines in _available_lines(sys.stdin.buffer):
        replies = []
        for result in _parse_lines(parser, lines, args.json):
            number += 1
            if isinstance(result, Exception):
                problem = str(result) if isinstance(result, SluError) else repr(result)
                print(f"error: line {number}: {problem}", file=sys.stderr)
                result, failed = {"error": problem, "line": number}, True
            replies.append(result)
        _write(replies)
    return int(failed)


def _available_lines(stream: Any) -> Iterator[list[str]]:
    """The whole lines of each read: a file gives large batches, and a typed line never waits."""
    utf8 = codecs.getincrementaldecoder("utf-8-sig")("surrogateescape")
    decoder = io.IncrementalNewlineDecoder(utf8, translate=True)
    rest = ""
    while chunk := stream.read1(_READ_BYTES):
        *lines, rest = (rest + decoder.decode(chunk)).split("\n")
        rest = rest[: MAX_LINE_CHARACTERS + 1]  # Enough to refuse it by.
        yield lines
    if rest := rest + decoder.decode(b"", final=True):
        yield [rest.removesuffix("\n")]


def _parse_lines(parser: Parser, lines: list[str], as_json: bool) -> list[Result]:
    read: list[Utterance | SluError] = []
    for line in lines:
        try:
            read.append(_utterance(line, as_json))
        except SluError as error:
            read.append(error)
    results = iter(parse_each(parser, [each for each in read if isinstance(each, Utterance)]))
    return [next(results) if isinstance(each, Utterance) else each for each in read]


def _utterance(line: str, as_json: bool) -> Utterance:
    if len(line) > MAX_LINE_CHARACTERS:
        raise SluError(f"the line is over the limit of {MAX_LINE_CHARACTERS:,} characters")
    if _NOT_TEXT.search(line):
        raise SluError("this is not UTF-8 text; save the input as UTF-8")
    try:
        return Utterance.from_request(orjson.loads(line) if as_json and line.strip() else line)
    except orjson.JSONDecodeError as error:
        raise SluError(f"this is not JSON: {error.msg}, at column {error.colno}") from None


def _write(replies: list[dict[str, Any]]) -> None:
    sys.stdout.buffer.write(b"".join([orjson.dumps(reply) + b"\n" for reply in replies]))
    sys.stdout.buffer.flush()
