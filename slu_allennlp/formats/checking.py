"""Finding faults in data before training on it."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import regex

from slu_allennlp.core.errors import DataError
from slu_allennlp.core.tokenizer import check_length
from slu_allennlp.core.utterance import Utterance, intent_set
from slu_allennlp.formats.reading import find_splits, scan
from slu_allennlp.formats.rows import Notice, quoted
from slu_allennlp.formats.split_names import split_named

_INSIDE_WORD = regex.compile(r"(?<=\p{Cased})\p{Cased}")


@dataclass
class DataSet:
    """What one split or source holds."""

    name: str
    path: Path
    split: str | None
    size: int = 0
    intents: Counter[str] = field(default_factory=Counter)
    slots: Counter[str] = field(default_factory=Counter)
    errors: list[DataError] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    by_text: dict[str, list[Utterance]] = field(default_factory=dict)

    def add(self, utterance: Utterance) -> None:
        try:
            check_length(utterance)
        except DataError as error:
            self.errors.append(error)
            return
        self.size += 1
        self.by_text.setdefault(_plain(utterance.text), []).append(utterance)
        for intent in intent_set(utterance.intent):
            self.intents[intent] += 1
        for slot in utterance.slots or ():
            self.slots[slot.label] += 1


class Finding(NamedTuple):
    """One kind of warning, with a line for each case of it."""

    title: str
    cases: list[str]


def load_sets(paths: Iterable[Path], format: str | None = None) -> list[DataSet]:
    sets = []
    for path in dict.fromkeys(paths):
        splits = [DataSet(split, part, split) for split, part in find_splits(path).items()]
        sets += splits or [DataSet(path.name or str(path), path, split_named(path.name))]
    names = Counter(data.name for data in sets)
    for data in sets:
        if names[data.name] > 1:
            data.name = str(data.path)
        for row in scan(data.path, format):
            if isinstance(row, Utterance):
                data.add(row)
            elif isinstance(row, Notice):
                data.notices.append(row)
            else:
                data.errors.append(row)
    return sets


def find_warnings(sets: Sequence[DataSet]) -> list[Finding]:
    findings = [finding for data in sets for finding in _within(data)]
    for first, second in combinations(sets, 2):
        shared = [
            f"{row.where}: {quoted(row.text)} is also at {first.by_text[text][0].where}"
            for text, rows in second.by_text.items()
            if text in first.by_text
            for row in rows
        ]
        findings.append(Finding(f"sentences of {second.name} that overlap {first.name}", shared))
    findings += _missing_from_train(sets)
    findings.append(Finding("labels that differ only in case or punctuation", _lookalikes(sets)))
    return [finding for finding in findings if finding.cases]


def report(sets: Sequence[DataSet], cases_shown: int | None) -> Iterator[str]:
    """The lines to print. Errors come last, where they are seen, and are never cut short."""
    sizes = [(d.name, d.size, len(d.intents), len(d.slots), len(d.errors)) for d in sets]
    yield from _table(("data", "sentences", "intents", "slot types", "errors"), sizes)
    yield from _label_table("intent", {data.name: data.intents for data in sets})
    yield from _label_table("slot", {data.name: data.slots for data in sets})
    findings = find_warnings(sets)
    for title, cases in findings:
        yield f"warning: {title}: {len(cases):,}"
        yield from (f"  {case}" for case in cases[:cases_shown])
        if cases_shown is not None and len(cases) > cases_shown:
            yield f"  and {len(cases) - cases_shown:,} more, which --all lists"
    errors = [error for data in sets for error in data.errors]
    yield from (f"error: {error}" for error in errors)
    yield f"{_counted(len(errors), 'error')}, {_counted(len(findings), 'warning')}"


def _plain(text: str) -> str:
    return " ".join(text.lower().split())


def _within(data: DataSet) -> Iterator[Finding]:
    repeats, conflicts = [], []
    for rows in data.by_text.values():
        first_with: dict[str, Utterance] = {}
        for row in rows if len(rows) > 1 else ():
            labels = _labels(row)
            first, case = first_with.setdefault(labels, row), f"{row.where}: {quoted(row.text)}"
            if first is not row:
                repeats.append(f"{case} repeats {first.where}")
            elif row is not rows[0]:
                conflicts.append(f"{case} is {labels}, but {_labels(rows[0])} at {rows[0].where}")
    yield Finding(f"duplicates in {data.name}", repeats)
    yield Finding(f"texts with two labels in {data.name}", conflicts)
    cut = [case for rows in data.by_text.values() for row in rows for case in _cut_words(row)]
    yield Finding(f"slots that start or end inside a word in {data.name}", cut)
    if data.size and not data.intents and not data.slots:
        yield Finding("data with no labels", [f"{data.path}: no intent or slot was found"])
    places = defaultdict(list)
    for notice in data.notices:
        places[notice.problem].append(notice.where)
    yield from (Finding(problem, cases) for problem, cases in places.items())


def _cut_words(row: Utterance) -> Iterator[str]:
    """Such slots are kept as they are, but offsets that have slipped look the same."""
    for slot in () if row.words else row.slots or ():
        if _INSIDE_WORD.match(row.text, slot.start) or _INSIDE_WORD.match(row.text, slot.end):
            yield f"{row.where}: {slot.label} covers {quoted(row.text[slot.start : slot.end])}"


def _lookalikes(sets: Sequence[DataSet]) -> list[str]:
    spellings = defaultdict(set)
    for data in sets:
        for kind, labels in ("intent", data.intents), ("slot", data.slots):
            for label in labels:
                letters = regex.sub(r"[\p{P}\s]", "", unicodedata.normalize("NFKC", label))
                spellings[kind, letters.casefold()].add(quoted(label))
    return [
        f"{kind} {' and '.join(sorted(labels))}"
        for (kind, _), labels in spellings.items()
        if len(labels) > 1
    ]


def _labels(row: Utterance) -> str:
    slots = [f"{s.label}={quoted(_plain(row.text[s.start : s.end]))}" for s in row.slots or ()]
    return f"({', '.join([*sorted(intent_set(row.intent)), *slots])})"


def _missing_from_train(sets: Sequence[DataSet]) -> Iterator[Finding]:
    """With no set named as train, the first stands for it unless it is named as another split."""
    training = [data for data in sets if data.split == "train"]
    training = training or [data for data in sets[:1] if data.split is None]
    if not any(data.size for data in training):
        return
    for data in sets:
        missing = [
            f"{kind} {label} ({count:,})"
            for kind, counts, known in (
                ("intent", data.intents, [train.intents for train in training]),
                ("slot", data.slots, [train.slots for train in training]),
            )
            for label, count in sorted(counts.items())
            if not any(label in labels for labels in known)
        ]
        yield Finding(f"labels of {data.name} missing from {training[0].name}", missing)


def _label_table(kind: str, counts: Mapping[str, Counter[str]]) -> Iterator[str]:
    total = sum(counts.values(), Counter())
    labels = sorted(total, key=lambda label: (-total[label], label))
    if labels:
        rows = [(label, *(column[label] for column in counts.values())) for label in labels]
        yield from _table((kind, *counts), rows)


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    lines = [header, *([str(name), *(f"{n:,}" for n in numbers)] for name, *numbers in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for name, *cells in lines:
        yield "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:], strict=True)])
    yield ""


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
