"""The install for serving, in a real, empty environment."""

import json
import os
import shutil
import subprocess
import sys

from tests.runs import ROOT, STORED, assert_same_replies


def test_it_parses_without_torch_or_allennlp(tmp_path):
    source, tools = tmp_path / "source", tmp_path / "venv" / "bin"
    for folder in ("slu_allennlp", "training_config"):
        shutil.copytree(ROOT / folder, source / folder)
    for file in ("setup.py", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, source)

    def output(*command, **options):
        environment = os.environ | {"SLU_SERVING_ONLY": "1"}
        return subprocess.check_output(command, env=environment, cwd=tmp_path, text=True, **options)

    output(sys.executable, "-m", "venv", tools.parent)
    output(tools / "pip", "install", "--quiet", "--no-compile", source)
    output(tools / "pip", "check")
    assert not list(tools.parent.glob("lib/*/site-packages/torch"))
    assert not list(tools.parent.glob("lib/*/site-packages/allennlp"))
    # Without transformers, pip picks newer libraries than those that the other tests run on.
    for stored in STORED.glob("format_*"):
        expected = json.loads((stored / "replies.json").read_text(encoding="utf-8"))
        requests = "".join(json.dumps({"text": reply["text"]}) + "\n" for reply in expected)
        lines = output(tools / "slu", "parse", stored / "export", "--json", input=requests)
        assert_same_replies(map(json.loads, lines.splitlines()), expected)
    assert "--port" in output(tools / "slu", "serve", "--help")
