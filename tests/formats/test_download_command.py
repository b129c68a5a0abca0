import hashlib
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from slu_allennlp.cli import main
from slu_allennlp.formats import read
from slu_allennlp.formats.public_sets import PUBLIC_SETS


@pytest.fixture
def download(samples, tmp_path, monkeypatch):
    """Runs `slu download snips` against a local mirror that holds the sample sentences."""
    mirror = tmp_path / "mirror" / "snips"
    for split in "train", "valid", "test":
        shutil.copytree(samples / "seq", mirror / split)
    snips = PUBLIC_SETS["snips"]
    sums = {file: hashlib.sha256((mirror / file).read_bytes()).hexdigest() for file in snips.sha256}
    monkeypatch.setitem(PUBLIC_SETS, "snips", snips._replace(sha256=sums))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    handler = partial(SimpleHTTPRequestHandler, directory=mirror.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        yield lambda *more: main(["download", "snips", "--base-url", url, *more])
        server.shutdown()


def test_the_set_arrives_with_its_credit_and_is_not_fetched_twice(download, tmp_path, capsys):
    assert download() == 0
    assert len(list(read(tmp_path / "data/snips/valid"))) == 5
    assert "Coucke" in (tmp_path / "data/snips/SOURCE.txt").read_text()
    shutil.rmtree(tmp_path / "mirror")
    assert download() == 0
    assert "already complete" in capsys.readouterr().out


@pytest.mark.parametrize("content, problem", [("changed", "SHA-256 differs"), (None, "404")])
def test_one_bad_file_leaves_nothing(content, problem, download, tmp_path, capsys):
    file = tmp_path / "mirror/snips/test/label"
    file.unlink()
    if content:
        file.write_text(content)
    assert download() == 1
    assert problem in capsys.readouterr().err.splitlines()[-1]
    assert [path.name for path in tmp_path.iterdir()] == ["mirror"]


def test_an_edited_file_is_replaced_only_by_force(download, put):
    edited = put("data/snips/train/label", "mine")
    assert (download(), edited.read_text()) == (1, "mine")
    assert download("--force") == 0
    assert edited.read_text().startswith("book_flight")
