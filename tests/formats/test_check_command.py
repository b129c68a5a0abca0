import subprocess
import sys

from slu_allennlp.cli import main


def check(capsys, *arguments):
    status = main(["check", *map(str, arguments)])
    return status, [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]


def test_every_malformed_row_is_listed(samples, capsys, monkeypatch):
    monkeypatch.chdir(samples)
    status, lines = check(capsys, "faulty.csv")
    assert status == 1
    assert [line.split(":")[2] for line in lines if line.startswith("error")] == ["6", "7", "8"]
    assert {
        "faulty.csv 4 3 1 3",
        "play_music 2",
        "faulty.csv:3: 'play Hey Jude' repeats faulty.csv:2",
        "faulty.csv:5: 'Stop' is (cancel), but (stop_music) at faulty.csv:4",
        "3 errors, 2 warnings",
    } <= set(lines)


def test_splits_are_compared_and_warnings_do_not_fail(put, tmp_path, capsys, monkeypatch):
    put("train.csv", "text,intent\nhi there,greet\ntwo [pizza](food)s,order\n")
    put("test.csv", "text,intent\nHi  there,greet\nto [Oslo](city),greet#fly\nmore,Order\n")
    monkeypatch.chdir(tmp_path)
    status, lines = check(capsys, ".")
    assert status == 0
    assert {
        "greet 1 2",
        "test.csv:2: 'Hi there' is also at train.csv:2",
        "warning: labels of test missing from train: 3",
        "intent fly (1)",
        "slot city (1)",
        "intent 'Order' and 'order'",
        "train.csv:3: food covers 'pizza'",
    } <= set(lines)
    assert "slot city (1)" in check(capsys, "test.csv", "train.csv")[1]


def test_long_lists_of_warnings_are_cut_unless_all_is_given(put, capsys):
    path = put("a.csv", "text,intent\n" + "hi,greet\n" * 9)
    assert "and 3 more, which --all lists" in check(capsys, path)[1]
    assert sum("repeats" in line for line in check(capsys, path, "--all")[1]) == 8


def test_a_sentence_past_the_limit_is_an_error(put, capsys):
    status, lines = check(capsys, put("seq.in", "ok\n" + "a " * 1025))
    assert status == 1
    assert "seq.in:2: the sentence has 1,025 tokens" in lines[-2]


def test_check_imports_neither_torch_nor_numpy(samples):
    script = (
        "import sys; from slu_allennlp.cli import main; "
        "sys.exit(main(['check', sys.argv[1]]) or 'torch' in sys.modules or 'numpy' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, samples / "rasa_project"], check=True)
