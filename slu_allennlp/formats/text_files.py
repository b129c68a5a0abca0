"""UTF-8 text files, with errors that name the line."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from slu_allennlp.core.errors import DataError

MAX_LINE_CHARACTERS = 1_000_000
MAX_DOCUMENT_BYTES = 100_000_000

# "surrogateescape" turns each byte that is not UTF-8 into one of these, so its place is known.
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")


def read_lines(path: Path) -> Iterator[str]:
    """Each line, with `\\n` for whatever ended it."""
    with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
            if len(line) > MAX_LINE_CHARACTERS:
                problem = f"the line is past the limit of {MAX_LINE_CHARACTERS:,} characters"
                raise DataError(f"{path}:{number}", problem)
            _require_text(line, path, number)
            yield line


def read_document(path: Path) -> str:
    """The whole file, for formats that cannot be read a line at a time."""
    if path.stat().st_size > MAX_DOCUMENT_BYTES:
        problem = f"the file is past the limit of {MAX_DOCUMENT_BYTES:,} bytes; split it up"
        raise DataError(str(path), problem)
    text = path.read_text(encoding="utf-8-sig", errors="surrogateescape")
    _require_text(text, path, 1)
    return text


def read_start(path: Path) -> str:
    """Enough of a file to tell its format by, whatever it holds."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(1 << 16)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(line + "\n" for line in lines)


def _require_text(text: str, path: Path, first_line: int) -> None:
    if bad := _NOT_TEXT.search(text):
        line = first_line + text.count("\n", 0, bad.start())
        column = bad.start() - text.rfind("\n", 0, bad.start())
        byte = ord(bad[0]) & 0xFF
        problem = f"byte 0x{byte:02X} in column {column} is not UTF-8 text; save the file as UTF-8"
        raise DataError(f"{path}:{line}", problem)
