"""Writing data in another format, and finding out what that format lost."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Sized
from pathlib import Path
from typing import NamedTuple

from slu_allennlp.core.errors import DataError, SluError
from slu_allennlp.core.utterance import Resources, Utterance
from slu_allennlp.formats import conll, jsonl, rasa, seq
from slu_allennlp.formats.reading import find_splits, read, read_resources, scan
from slu_allennlp.formats.sources import select
from slu_allennlp.formats.staging import staged


class Target(NamedTuple):
    write: Callable[[Path, Sequence[Utterance], Resources], None]
    suffix: str


TARGETS = {
    "seq": Target(seq.write, ""),
    "rasa": Target(rasa.write, ".yml"),
    "jsonl": Target(jsonl.write, ".jsonl"),
    "conll": Target(conll.write, ".conll"),
}


class Written(NamedTuple):
    path: Path
    sentences: int
    losses: list[str]


def convert(
    source: Path, out: Path, to: str, format: str | None = None, force: bool = False
) -> list[Written]:
    """Where `source` holds splits, `out` becomes a folder with a file or folder for each."""
    splits = find_splits(source)
    jobs = {out / (split + TARGETS[to].suffix): path for split, path in splits.items()}
    jobs = jobs or {out: source}
    inputs = {s.path.resolve() for path in jobs.values() for s in select(path, format).sources}
    if not inputs.isdisjoint(path.resolve() for path in jobs):
        raise SluError(f"writing to {out} would replace the input; give another path")
    files = [path / name for path in jobs for name in (seq.FILES if to == "seq" else [""])]
    results = []
    with staged(out, files, force) as draft:
        if splits:
            draft.mkdir()
        for path, original in jobs.items():
            utterances, resources = list(read(original, format)), read_resources(original, format)
            losses = _write(draft / path.relative_to(out), utterances, resources, to)
            results.append(Written(path, len(utterances), losses))
    return results


def _write(path: Path, utterances: list[Utterance], resources: Resources, to: str) -> list[str]:
    """Reads the result back, so that the losses it returns are measured rather than assumed."""
    losses = []
    if to == "rasa":
        intents = {
            intent: n for n, intent in enumerate(dict.fromkeys(u.intent for u in utterances))
        }
        grouped = sorted(utterances, key=lambda utterance: intents[utterance.intent])
        if grouped != utterances:
            losses.append("the order of the sentences, which are now grouped by intent")
        utterances = grouped
    TARGETS[to].write(path, utterances, resources)

    counts: Counter[str] = Counter()
    first: dict[str, str] = {}
    copies = scan(path, to)
    for original in utterances:
        copy = next(copies, None)
        if not isinstance(copy, Utterance) or _substance(copy) != _substance(original):
            problem = f"{to} cannot hold this row, which would read back changed"
            cause = copy.problem if isinstance(copy, DataError) else "its text looks like a mark"
            raise DataError(original.where, f"{problem} ({cause}); nothing was written")
        for loss in _differences(original, copy):
            counts[loss] += 1
            first.setdefault(loss, original.where)
    losses += [f"{loss}: {n:,} changed, the first at {first[loss]}" for loss, n in counts.items()]
    if to != "rasa":
        kinds: dict[str, Sized] = {
            "synonyms": resources.synonyms,
            "lookup tables": resources.lookups,
            "regexes": resources.regexes,
        }
        losses += [f"{kind}: {len(items):,} left out" for kind, items in kinds.items() if items]
    return losses


def _substance(utterance: Utterance) -> tuple[str | None, list[str]]:
    """What must survive: the intent, and the text between slots' edges apart from its spaces."""
    edges = [edge for slot in utterance.slots or () for edge in (slot.start, slot.end)]
    pieces = map(slice, [None, *edges], [*edges, None], strict=True)
    return utterance.intent, ["".join(utterance.text[piece].split()) for piece in pieces]


def _differences(original: Utterance, copy: Utterance) -> Iterator[str]:
    if original.text != copy.text:
        yield "the exact spacing of sentences"
    if original.words and _words(original) != _words(copy):
        yield "the source's own division of sentences into words"
    if original.slots is None and copy.slots is not None:
        yield "sentences without slot labels beside ones with them"
    for before, after in zip(original.slots or (), copy.slots or (), strict=True):
        if before.label != after.label:
            yield "spaces in slot names, which become _"
        if before.value != after.value:
            yield "slots' canonical values"


def _words(utterance: Utterance) -> list[str]:
    text = utterance.text
    return [text[start:end] for start, end in utterance.words or ()] or text.split()
