from pathlib import Path

import pytest

from slu_allennlp.core.utterance import Utterance
from slu_allennlp.formats import read, scan


@pytest.fixture
def samples():
    return Path(__file__).parents[2] / "fixtures" / "formats"


@pytest.fixture
def put(tmp_path):
    """Writes a file under the test's folder, byte for byte."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def rows():
    """Reads a path as (text, intent, [(slot label, slot text)]) rows."""

    def slots(u):
        return None if u.slots is None else [(s.label, u.text[s.start : s.end]) for s in u.slots]

    return lambda path, format=None: [(u.text, u.intent, slots(u)) for u in read(path, format)]


@pytest.fixture
def faults():
    """Reads a path as its faults, each as `FILE:LINE: problem` without the folder."""
    return lambda path: [
        f"{Path(row.where).name}: {row.problem}"
        for row in scan(path)
        if not isinstance(row, Utterance)
    ]
