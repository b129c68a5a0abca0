"""One measurement, in a process of its own so that its time and memory are its own.

Usage: worker train|serve|score SYSTEM DATA FOLDER. It writes FOLDER/ACTION.json.
"""

import json
import resource
import statistics
import sys
import time
from pathlib import Path
from typing import Any

from slu_allennlp import formats, load
from slu_allennlp.core.decoder import Reply
from slu_allennlp.core.scores import Scores
from slu_allennlp.core.tags import tags_from_slots
from slu_allennlp.core.tokenizer import token_spans
from slu_allennlp.core.utterance import Utterance

from . import peers

_ROUNDS = 5
_SECONDS = 4.0  # Once a measurement has taken this long, it starts no further round.


def _reply(row: Utterance, answer: peers.Answer) -> Reply:
    intent, slots = answer
    spans = row.words or token_spans(row)
    return {
        "tokens": [row.text[start:end] for start, end in spans],
        "tags": tags_from_slots(spans, slots),
        "intent": {"name": intent, "confidence": 1.0},
        "entities": [{"entity": s.name, **s._asdict()} for s in slots],
    }


def _rounds(measure: Any) -> float:
    started, results = time.perf_counter(), [measure()]
    while len(results) < _ROUNDS and time.perf_counter() - started < _SECONDS:
        results.append(measure())
    return statistics.median(results)


def _seconds(function: Any, argument: Any) -> float:
    started = time.perf_counter()
    function(argument)
    return time.perf_counter() - started


def serve(system: str, rows: list[Utterance], folder: Path) -> dict[str, Any]:
    texts = [row.text for row in rows]
    started = time.perf_counter()
    if system in peers.LOADERS:
        many = peers.LOADERS[system](folder)
        one: Any = lambda text: many([text])  # noqa: E731
    else:
        parser = load(folder / "export")
        one, many = parser.parse, parser.parse_batch
    one("warm up")
    result: dict[str, Any] = {"start_seconds": time.perf_counter() - started}
    # One pass only, and first, so that no cache has met these sentences.
    result["latency_ms"] = 1e3 * statistics.median(_seconds(one, text) for text in texts[:1000])
    result["per_second"] = len(texts) / _rounds(lambda: _seconds(many, texts))
    result["serving_mb"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return result


def score(system: str, rows: list[Utterance], folder: Path) -> dict[str, float]:
    if system == "bert":  # It is trained for a few steps only.
        return {}
    if system in peers.LOADERS:
        answers = peers.LOADERS[system](folder)([row.text for row in rows])
        return Scores.of(rows, map(_reply, rows, answers, strict=True)).metrics()
    return Scores.of(rows, load(folder / "export").parse_utterances(rows)).metrics()


def main(action: str, system: str, data: str, folder: str) -> None:
    splits = formats.find_splits(data)
    if action == "train":
        train, validation = (list(formats.read(splits[name])) for name in ("train", "validation"))
        estimate = peers.TRAINERS[system](train, validation, Path(folder))
        result = {"training_seconds": estimate, "estimated": True} if estimate else {}
    else:
        measure = {"serve": serve, "score": score}[action]
        result = measure(system, list(formats.read(splits["test"])), Path(folder))
    Path(folder, f"{action}.json").write_text(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
