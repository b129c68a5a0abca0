from tests.runs import PLUGIN, run


def test_the_script_collects_garbage_and_ends_as_python_does(tmp_path):
    (tmp_path / "careless.py").write_text(
        "import gc\nunclosed = open('state', 'w')\nunclosed.write(str(gc.isenabled()))\n"
    )
    plugins = *PLUGIN, "--include-package", "careless"
    done = run("allennlp", "evaluate", "absent.tar.gz", "data", *plugins, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (1, "error: file absent.tar.gz not found\n")
    assert (tmp_path / "state").read_text() == "True"
