"""CSV and TSV, as programs and spreadsheets save them."""

import csv
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from slu_allennlp.core.errors import DataError, SluError
from slu_allennlp.formats.records import NO_TEXT, TEXT_ROLES, Record, Records, roles
from slu_allennlp.formats.text_files import read_lines

HEADER_SEARCH_LINES = 50


class Header(NamedTuple):
    line: int
    delimiter: str
    cells: tuple[str, ...]
    columns: dict[str, int]


def find_header(path: Path, lines: Iterable[str], usual_delimiter: str = ",") -> Header | None:
    """The line, and the delimiter, that give the most known column names."""
    candidates: list[Header] = []
    widest: Counter[str] = Counter()
    for number, line in enumerate(islice(lines, HEADER_SEARCH_LINES), 1):
        for delimiter in dict.fromkeys(usual_delimiter + ",;\t|"):
            with suppress(csv.Error):
                cells = tuple(next(csv.reader([line], delimiter=delimiter)))
                try:
                    columns = roles(cells)
                except SluError as error:
                    if candidates:
                        continue  # Below a header, this is a sentence.
                    raise DataError(f"{path}:{number}", str(error)) from None
                width = sum(bool(cell.strip()) for cell in cells)
                # With no header, a row whose intent is `query` must not pass for one.
                is_data = len(columns) == 1 and widest[delimiter] >= width > 1
                widest[delimiter] = max(widest[delimiter], width)
                if not is_data and not TEXT_ROLES.isdisjoint(columns):
                    candidates.append(Header(number, delimiter, cells, columns))
    return max(candidates, key=lambda header: len(header.columns), default=None)


def records(path: Path, usual_delimiter: str = ",") -> Records:
    header = find_header(path, read_lines(path), usual_delimiter)
    if header is None:
        problem = f"the first {HEADER_SEARCH_LINES} lines hold no header row, or one with {NO_TEXT}"
        raise DataError(f"{path}:1", problem)
    names = [name.strip() for name in header.cells]
    width = max(number for number, name in enumerate(names, 1) if name)
    reader = csv.reader(
        islice(read_lines(path), header.line, None),
        delimiter=header.delimiter,
        quoting=csv.QUOTE_NONE if _has_bare_quotes(path, header) else csv.QUOTE_MINIMAL,
        # Otherwise leading spaces are kept, because offsets count them.
        skipinitialspace=any(name.startswith(" ") for name in header.cells[1:]),
        strict=True,
    )
    while True:
        where = f"{path}:{header.line + reader.line_num + 1}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            yield DataError(
                where, f'{error}; close each quoted cell, and write a quote in it as ""'
            )
            continue
        if any(map(str.strip, cells[width:])):
            problem = f"the row has {len(cells)} cells but the header names {width}"
            yield DataError(where, f"{problem}; quote a cell that holds {header.delimiter!r}")
        elif any(map(str.strip, cells)) and [cell.strip() for cell in cells] != names:
            cells += [""] * (width - len(cells))
            yield Record(where, {role: cells[column] for role, column in header.columns.items()})


def _has_bare_quotes(path: Path, header: Header) -> bool:
    """Spreadsheets quote the cells of a TSV, but programs mostly write quotes as plain text."""
    if header.delimiter != "\t":
        return False
    try:
        for _ in csv.reader(islice(read_lines(path), header.line, None), "excel-tab", strict=True):
            pass
    except csv.Error:
        return True
    return False
