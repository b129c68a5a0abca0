"""Putting the figures, the sentences, the styles and the scripts into one HTML file."""

import gzip
import json
from base64 import b64encode
from collections import Counter
from hashlib import sha256
from importlib.resources import files
from typing import Any

import jinja2

from slu_allennlp import __version__
from slu_allennlp.experiments.report import sentences, summary
from slu_allennlp.experiments.report.evaluation import Evaluation

_SCRIPTS = ["dom", "charts", "matrix", "explanation", "csv", "sentences", "main"]


def render(evaluation: Evaluation) -> str:
    models = evaluation.models
    script = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    curves = [summary.learning_curves(model) for model in models]
    data = {
        "models": [model.name for model in models],
        "curves": curves,
        "reliability": [model.scores.reliability() for model in models],
        "confusions": summary.confusions(models[0]),
        "sentences": sentences.listed_sentences(evaluation),
    }
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(_asset("report.html")).render(
        evaluation=evaluation,
        model=models[0],
        baseline=models[1] if models[1:] else None,
        # How many rows have each pattern of right and wrong, model by model.
        verdicts=Counter(
            zip(*([o.frame_right for o in model.scores.outcomes] for model in models), strict=True)
        ),
        intents=summary.with_changes(*(model.scores.per_intent() for model in models)),
        slots=summary.with_changes(*(model.scores.per_slot() for model in models)),
        familiarity={
            name: {"metrics": scores.metrics(), "slots": scores.per_slot()}
            for name, scores in summary.scores_by_familiarity(evaluation).items()
        },
        has_curves=any(curves),
        right_listed=sentences.RIGHT_LISTED,
        version=__version__,
        style=_asset("report.css"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        data=_packed(data),
    )


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _packed(data: dict[str, Any]) -> str:
    """A fraction of the size of plain JSON, and in an alphabet that cannot be read as markup."""
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return b64encode(gzip.compress(text.encode(), compresslevel=4, mtime=0)).decode()
