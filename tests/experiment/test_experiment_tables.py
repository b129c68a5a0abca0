"""Tables from stored runs whose results are known, so that nothing needs training."""

import pytest

from slu_allennlp.core.scores import Outcome
from slu_allennlp.experiments.grid.summary import COSTS


def store(run, right, validation=0.5, seconds=2.0, resumed=False):
    outcomes = [Outcome("a", "ab"[i >= right], 1.0, None, frozenset(), 0, 0) for i in range(100)]
    record = {"validation": {"intent_accuracy": validation}, "resumed": resumed}
    run.save_record(record | dict.fromkeys(COSTS, 3e6) | {"wall_seconds": seconds})
    run.save_test_results({"intent_accuracy": right / 100}, outcomes)


def test_the_winner_is_chosen_on_mean_validation_and_only_it_is_shown(lab):
    runs = lab.write(seeds=[1, 2], grid={"model.c": [1, 2]}).runs()
    results = [(99, 0.9), (99, 0.1), (60, 0.6), (70, 0.6)]
    for run, (right, validation) in zip(runs, results, strict=True):
        store(run, right, validation)
    assert lab.run("--table-only") == 0
    (line,) = lab.figures().values()
    assert (float(line["mean"]), line["chosen"]) == (pytest.approx(0.65), "model.c=2")
    markdown = lab.table("md")
    assert "65.0 ± 7.1 (" in markdown and "99.0" not in markdown
    assert "Slot" not in markdown and "Frame" not in markdown


def test_each_fold_chooses_its_own_winner_and_folds_are_pooled(lab):
    (cell,) = lab.write(data=["tiny/train"], folds=3, grid={"model.c": [1, 2]}).cells()
    for fold, best in zip(cell.folds, ["model.c=1", "model.c=2", "model.c=2"], strict=True):
        for settings, (run,) in fold.items():
            store(run, *((80, 0.9) if settings == best else (10, 0.2)))
    lab.run("--table-only")
    (line,) = lab.figures().values()
    assert (line["mean"], line["sentences"]) == ("0.8", "300")


def test_baselines_published_figures_and_unfinished_runs(lab):
    pair = {"config": "svc", "name": "pair", "overrides": {"model.c": [1]}, "baseline": "svc"}
    figures = {"data": "tiny", "source": "a paper", "scores": {"intent_accuracy": 0.123}}
    keyword, svc, paired, _ = lab.write(
        configs=["keyword", "svc", pair, "slot_gated"],
        baseline="keyword",
        seeds=[1, 2],
        published=[{"name": "elsewhere", **figures}, {"name": "keyword", **figures}],
    ).cells()
    store(keyword.runs[0], 50)
    store(svc.runs[0], 90, seconds=8)
    store(svc.runs[1], 90, seconds=1, resumed=True)
    store(paired.runs[1], 89)
    lab.run("--table-only")

    lines = [
        [cell.strip() for cell in line.split("|")[1:-1]]
        for line in lab.table("md").splitlines()
        if line.startswith("| ") and not line.startswith("| -")
    ]
    names = ["keyword", "keyword (a paper)", "svc", "pair", "slot_gated", "elsewhere (a paper)"]
    assert [line[0] for line in lines[1:7]] == names
    assert lines[2][2] == "12.3" and lines[3][3:5] == ["8.0", "3.00"]
    assert [line[-1] for line in lines[:6]] == ["Unfinished runs", "1", "–", "–", "1", "2"]
    assert lines[8:] == [
        ["svc", "keyword", "+40.0 (p < 0.001)"],
        ["pair", "svc", "-1.0 (p = 1.000)"],
    ]


def test_names_stay_text(lab):
    name = "=A1|<b>_x_\n50% \\input{y} [z]"
    store(lab.write(configs=[{"config": "svc", "name": name}]).runs()[0], 50)
    lab.run("--table-only")
    assert list(lab.figures()) == [("tiny", "'" + name)]
    assert "\"'=A1" in lab.table("runs.csv")
    assert r"| =A1\|\<b>\_x\_ 50% \\input{y} \[z\] |" in lab.table("md")
    latex = (
        r"=A1\textbar{}\textless{}b\textgreater{}\_x\_ 50\% \textbackslash{}input\{y\} {[}z{]} &"
    )
    assert latex in lab.table("tex")


def test_only_the_selected_data_has_to_exist(lab, capsys):
    store(lab.write().runs()[0], 50)
    assert lab.write(data=["absent", "tiny"]).run("--data", "tiny") == 0
    assert "left out of the tables: data set 'absent'" in capsys.readouterr().err
    assert list(lab.figures()) == [("tiny", "svc")]


def test_a_damaged_result_is_named(lab, capsys):
    (run,) = lab.write().runs()
    store(run, 50)
    run.test_file.write_text("{")
    assert lab.run() == 1
    assert f"{run.test_file}: the file is damaged" in capsys.readouterr().err
