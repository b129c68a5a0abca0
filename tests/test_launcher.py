from tests.runs import PLUGIN, STORED, run


def test_the_script_collects_garbage_and_ends_as_python_does(tmp_path):
    (tmp_path / "careless.py").write_text(
        "import gc\nunclosed = open('state', 'w')\nunclosed.write(str(gc.isenabled()))\n"
    )
    plugins = *PLUGIN, "--include-package", "careless"
    done = run("allennlp", "evaluate", "absent.tar.gz", "data", *plugins, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (1, "error: file absent.tar.gz not found\n")
    assert (tmp_path / "state").read_text() == "True"


def test_slu_keeps_collecting_garbage_after_opening_an_archive():
    script = (
        "import gc, sys; from slu_allennlp.cli import main;"
        "main(['parse', sys.argv[1], 'hi']); print(gc.isenabled(), gc.get_freeze_count() > 1e5)"
    )
    done = run("python", "-c", script, STORED / "format_2" / "model.tar.gz")
    assert (done.stdout.splitlines()[-1], done.stderr) == ("True True", "")
