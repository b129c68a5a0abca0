"""Which files a path stands for, and which split each belongs to."""

import glob
import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from slu_allennlp.core.errors import DataError
from slu_allennlp.formats import conll, seq
from slu_allennlp.formats.detection import SUFFIXES, file_format, member_format
from slu_allennlp.formats.split_names import SPELLINGS, SPLITS, split_named
from slu_allennlp.formats.text_files import read_lines

MAX_FILES = 20_000

_NOT_DATA = {"venv", "node_modules", "site-packages", "__pycache__", "__MACOSX", "train_test_split"}
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_RASA_PROJECT_MARKS = ("domain.yml", "domain.yaml", "domain", "config.yml", "config.yaml")


class Source(NamedTuple):
    path: Path  # A file, or a seq folder.
    format: str
    split: str | None = None  # Of a file with a split column, the rows to take.


class Selection(NamedTuple):
    sources: list[Source]
    held_out: list[Path]  # A Rasa project's test data.


# By split: each source, with the file or folder whose name put it there.
_Groups = dict[str | None, list[tuple[Path, Source]]]


def select(path: Path, format: str | None) -> Selection:
    """What to read for a file, a folder, a pattern with `*`, or `FILE#SPLIT`."""
    if path.is_dir():
        return _select_in_folder(path, format)
    if path.exists():
        return Selection([_file_source(path, format)], [])
    file, _, split = str(path).rpartition("#")
    if split in SPELLINGS and Path(file).is_file():
        return Selection([_file_source(Path(file), format)._replace(split=SPELLINGS[split])], [])
    if matches := sorted(glob.glob(str(path))):
        sources = (source for match in matches for source in select(Path(match), format).sources)
        return Selection(_without_full_sets(list(dict.fromkeys(sources))), [])
    raise DataError(str(path), "no such file or folder")


def folder_splits(folder: Path) -> dict[str, Path]:
    return _split_paths(folder, _groups(folder, None))


def refuse_splits(path: Path, splits: dict[str, Path]) -> None:
    if splits:
        choices = " or ".join(map(str, splits.values()))
        raise DataError(str(path), f"it holds splits, which must stay apart; give {choices}")


def _file_source(path: Path, format: str | None) -> Source:
    if not path.is_file():
        raise DataError(str(path), "data is read more than once, so it must be a file, not a pipe")
    if path.name in seq.FILES and format in (None, "seq"):
        return Source(path.parent, "seq")
    if format == "seq":
        raise DataError(str(path), f"the seq format is a folder that holds {seq.WORDS}")
    if path.suffix in conll.INTENT_SUFFIXES and path.with_suffix("").is_file():
        path = path.with_suffix("")
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise DataError(str(path), "save the spreadsheet as CSV in UTF-8, and give that file")
    if format := format or file_format(path):
        return Source(path, format)
    next(read_lines(path), None)  # Not being UTF-8 is the likelier cause, and has its own error.
    problem = f"its format is not recognised; name the format, or use one of {', '.join(SUFFIXES)}"
    raise DataError(str(path), problem)


def _select_in_folder(folder: Path, format: str | None) -> Selection:
    groups = _groups(folder, format)
    refuse_splits(folder, _split_paths(folder, groups))
    training = [source for split in (None, "train") for _, source in groups.get(split, ())]
    held_out = [source for split in SPLITS[1:] for _, source in groups.get(split, ())]
    if _is_rasa_project(groups):
        return Selection(training, [source.path for source in held_out])
    sources = training + held_out
    if not sources:
        wanted = f"{format} data" if format else f"{seq.WORDS}, Rasa NLU data or other data file"
        raise DataError(str(folder), f"the folder holds no {wanted}")
    if held_out and len(groups) > 1:
        choices = " or ".join(str(members[0][0]) for members in groups.values())
        problem = f"it holds several sets, which must stay apart; give one, such as {choices}"
        raise DataError(str(folder), problem)
    if len(by_format := {source.format: source.path for source in sources}) > 1:
        choices = " or ".join(map(str, by_format.values()))
        problem = f"it holds several formats; name one, or give a file such as {choices}"
        raise DataError(str(folder), problem)
    return Selection(_without_full_sets(sources), [])


def _groups(folder: Path, format: str | None) -> _Groups:
    sources = []
    if format in (None, "rasa") and any((folder / mark).exists() for mark in _RASA_PROJECT_MARKS):
        sources = list(_walk(folder / "data" if (folder / "data").is_dir() else folder, "rasa"))
    groups: _Groups = defaultdict(list)
    for source in sources or _walk(folder, format):
        named, split = folder, None
        for part in source.path.relative_to(folder).parts:
            named = named / part
            if split := split_named(part):
                break
        groups[split].append((named, source))
    return groups


def _walk(folder: Path, format: str | None) -> Iterator[Source]:
    visited, count = set(), 0
    for name, children, files in os.walk(folder, onerror=_raise, followlinks=True):
        here = Path(name)
        count += len(children) + len(files)
        if count > MAX_FILES:
            problem = f"it holds over {MAX_FILES:,} files; give the folder that the data is in"
            raise DataError(str(folder), problem)
        if here.resolve() in visited:
            children.clear()
            continue
        visited.add(here.resolve())
        if format in (None, "seq") and not set(files).isdisjoint(seq.FILES):
            children.clear()
            yield Source(here, "seq")
            continue
        children[:] = sorted(child for child in children if _may_hold_data(here / child))
        for path in (here / file for file in sorted(files) if not file.startswith(".")):
            found = member_format(path) if path.is_file() else None
            if found and format in (None, found):
                yield Source(path, found)


def _raise(error: OSError) -> None:
    raise error


def _may_hold_data(folder: Path) -> bool:
    if folder.name.startswith(".") or folder.name in _NOT_DATA:
        return False
    return not any((folder / mark).exists() for mark in _ENVIRONMENT_MARKS)


def _is_rasa_project(groups: _Groups) -> bool:
    formats = {source.format for members in groups.values() for _, source in members}
    return None in groups and formats == {"rasa"}


def _split_paths(folder: Path, groups: _Groups) -> dict[str, Path]:
    if _is_rasa_project(groups):
        return {}
    paths = {}
    for split in filter(groups.__contains__, SPLITS):
        if (path := _one_path(folder, groups[split])) is None:
            return {}
        paths[split] = path
    # A lone `ch.train` is what its folder stands for, but a lone `train/` is a split.
    return paths if len(paths) > 1 or any(map(Path.is_dir, paths.values())) else {}


def _one_path(folder: Path, members: list[tuple[Path, Source]]) -> Path | None:
    """The path to give for a split: `train` rather than `train_5` or `oos/train`."""
    depth = min(len(named.parts) for named, _ in members)
    nearest = {named for named, _ in members if len(named.parts) == depth}
    candidates = {named for named in nearest if named.stem.lower() in SPELLINGS} or nearest
    if len(candidates) == 1:
        return candidates.pop()
    # The Snips benchmark has a file for each intent and split: GetWeather/train_GetWeather.json.
    prefixes = {named.name.partition("_")[0] for named in nearest}
    if len(prefixes) == 1 and all(source.format == "snips" for _, source in members):
        between = ["*"] * (depth - len(folder.parts) - 1)
        return Path(glob.escape(str(folder)), *between, f"{prefixes.pop()}_*.json")
    return None


def _without_full_sets(sources: list[Source]) -> list[Source]:
    """Snips' `train_X_full.json` is another version of `train_X.json`, not more of it."""
    fuller = {s.path.with_name(f"{s.path.stem}_full.json") for s in sources if s.format == "snips"}
    return [source for source in sources if source.path not in fuller]
