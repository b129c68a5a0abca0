"""Rows of results as Markdown, LaTeX and CSV. Names stay plain text in each."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from slu_allennlp.experiments.grid.plan import Cell
from slu_allennlp.experiments.grid.settings import TITLES
from slu_allennlp.experiments.grid.summary import COSTS, Estimate, Row
from slu_allennlp.experiments.statistics import Comparison

_Table = tuple[str, list[list[str]]]  # A title, and lines of which the first is the header.

_LEGEND = (
    "Test scores in percent: mean ± standard deviation over seeds (95% interval over sentences "
    "and seeds). Times and sizes are means for one run."
)
_ABSENT = "–"
_LATEX = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        **{character: f"{{{character}}}" for character in "[]*"},  # Else options of `\\`.
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        _ABSENT: "--",
    }
)


def as_markdown(rows: Sequence[Row], metrics: Sequence[str]) -> str:
    def escape(text: str) -> str:
        # An underscore inside a word, and `<` before a space, already mean nothing in Markdown.
        special = r"[\\`*\[\]|&~$]|<(?! )|(?<![^\W_])_|_(?![^\W_])"
        return re.sub(special, r"\\\g<0>", " ".join(text.split()))

    blocks = []
    for title, table in _tables(rows, metrics):
        header, *body = [list(map(escape, line)) for line in table]
        widths = [max(3, *map(len, column)) for column in zip(header, *body, strict=True)]
        lines = [header, ["-" * width for width in widths], *body]
        text = "\n".join(
            f"| {' | '.join(map(str.ljust, line, widths, strict=True))} |" for line in lines
        )
        blocks += [f"### {escape(title)}", text]
    return "\n\n".join([*blocks, _LEGEND]) + "\n"


def as_latex(rows: Sequence[Row], metrics: Sequence[str]) -> str:
    def escape(text: str) -> str:
        return " ".join(text.split()).translate(_LATEX)

    lines = [f"% {_LEGEND}"]
    for title, table in _tables(rows, metrics):
        header, *body = [" & ".join(map(escape, line)) + r" \\" for line in table]
        lines += [
            "",
            r"\begin{table}\centering",
            rf"\caption{{{escape(title)}}}",
            rf"\begin{{tabular}}{{l{'r' * (len(table[0]) - 1)}}}",
            *(r"\hline", header, r"\hline", *body, r"\hline"),
            r"\end{tabular}",
            r"\end{table}",
        ]
    return "\n".join(lines) + "\n"


def as_csv(rows: Sequence[Row], metrics: Sequence[str]) -> str:
    """A line for each data set, config and metric, with unrounded scores from 0 to 1."""
    facts = ("source", "seeds", "sentences", "unfinished", "chosen", "baseline")
    header = ["data", "config", "metric", *Estimate._fields, *facts, *Comparison._fields, *COSTS]
    lines = (
        [row.data, row.name, metric, *row.scores[metric]]
        + [getattr(row, fact) for fact in facts]
        + [*row.comparisons.get(metric, (None, None)), *map(row.costs.get, COSTS)]
        for row in rows
        for metric in metrics
        if metric in row.scores
    )
    return _csv([header, *lines])


def run_index(cells: Sequence[Cell]) -> str:
    """CSV that leads from each run to its folder."""
    lines: list[list[Any]] = [["data", "config", "settings", "fold", "seed", "finished", "folder"]]
    for cell in cells:
        for fold, grid in enumerate(cell.folds, start=1):
            lines += [
                [cell.data, cell.config.name, settings, fold, r.seed, r.finished, str(r.folder)]
                for settings, runs in grid.items()
                for r in runs
            ]
    return _csv(lines)


def _csv(lines: Iterable[list[Any]]) -> str:
    def as_text(value: Any) -> Any:
        is_formula = isinstance(value, str) and re.match(r"\s*[-=+@]|[\t\r]", value)
        return f"'{value}" if is_formula else value

    file = io.StringIO()
    csv.writer(file).writerows(map(as_text, line) for line in lines)
    return file.getvalue()


def _tables(rows: Sequence[Row], metrics: Sequence[str]) -> Iterator[_Table]:
    for data, group in groupby(rows, key=lambda row: row.data):
        members = list(group)
        sentences = max(row.sentences for row in members)
        title = f"{data} ({sentences:,} test sentences)" if sentences else data
        yield title, _filled([_score_cells(row, metrics) for row in members])
        if compared := [_comparison_cells(row, metrics) for row in members if row.comparisons]:
            yield f"{data}: points above the baseline", _filled(compared)


def _filled(lines: list[dict[str, str]]) -> list[list[str]]:
    """Leaves out the columns that no line fills, such as slot scores on intent-only data."""
    header = [title for title in lines[0] if any(line[title] for line in lines)]
    return [header, *([line[title] or _ABSENT for title in header] for line in lines)]


def _score_cells(row: Row, metrics: Sequence[str]) -> dict[str, str]:
    def cost(name: str, unit: float, decimals: int) -> str:
        return f"{row.costs[name] / unit:,.{decimals}f}" if name in row.costs else ""

    return {
        "Config": f"{row.name} ({row.source})" if row.source else row.name,
        "Seeds": str(row.seeds or ""),
        **{TITLES[metric]: _estimate(row.scores.get(metric)) for metric in metrics},
        "Training (s)": cost("wall_seconds", 1, 1),
        "Archive (MB)": cost("archive_bytes", 1e6, 2),
        "Chosen on validation": row.chosen,
        "Unfinished runs": str(row.unfinished or ""),
    }


def _estimate(estimate: Estimate | None) -> str:
    if estimate is None:
        return ""
    mean, deviation, low, high = (None if v is None else f"{100 * v:.1f}" for v in estimate)
    return f"{mean}{f' ± {deviation}' if deviation else ''}{f' ({low}, {high})' if low else ''}"


def _comparison_cells(row: Row, metrics: Sequence[str]) -> dict[str, str]:
    cells = {"Config": row.name, "Baseline": row.baseline}
    for metric in metrics:
        cells[TITLES[metric]] = ""
        if metric in row.comparisons:
            difference, p_value = row.comparisons[metric]
            chance = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
            cells[TITLES[metric]] = f"{100 * difference:+z.1f} ({chance})"
    return cells
