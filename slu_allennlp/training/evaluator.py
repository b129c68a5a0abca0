"""What `allennlp evaluate` prints and writes."""

import json
from pathlib import Path
from typing import Any

import torch
from allennlp.common import Tqdm
from allennlp.data import DataLoader
from allennlp.evaluation import Evaluator

from slu_allennlp.core.errors import SluError
from slu_allennlp.core.scores import Table
from slu_allennlp.data.loader import SluLoader
from slu_allennlp.models.base import SluModel


@Evaluator.register("slu")
class SluEvaluator(Evaluator):
    """Adds per-intent and per-slot tables, calibration and out-of-scope scores."""

    def __init__(self, cuda_device: int = -1) -> None:
        super().__init__(cuda_device=cuda_device)

    @torch.no_grad()
    def __call__(
        self,
        model: SluModel,
        data_loader: DataLoader,
        batch_weight_key: str | None = None,
        metrics_output_file: str | None = None,
        predictions_output_file: str | None = None,
    ) -> dict[str, Any]:
        model.eval()
        lines = {}
        for step in Tqdm.tqdm(data_loader):
            replies = model(**step)["reply"]
            if predictions_output_file:
                for sentence, reply in zip(step["batch"].sentences, replies, strict=True):
                    lines[id(sentence.utterance)] = sentence, json.dumps(reply) + "\n"
        scores = model.take_scores()
        if not scores.outcomes:
            raise SluError("the data has no labels to score against; use `allennlp predict`")

        metrics = scores.metrics() | {"calibration_error": scores.calibration_error()}
        metrics |= scores.out_of_scope(model.fallback.intent)
        tables = {"per_intent": scores.per_intent(), "per_slot": scores.per_slot()}
        for name, table in tables.items():
            _print_table(name.removeprefix("per_"), table)
        print("\n".join(f"{name:<22}{value:.4f}" for name, value in metrics.items()))
        if metrics_output_file:
            Path(metrics_output_file).write_text(json.dumps(metrics | tables, indent=2))
        if predictions_output_file:
            # Our loader sorts by length, and the file is to follow the data's own order.
            is_ours = isinstance(data_loader, SluLoader)
            order = map(id, data_loader.utterances) if is_ours else lines
            Path(predictions_output_file).write_text("".join(lines[key][1] for key in order))
        return metrics


def _print_table(title: str, table: Table) -> None:
    if not table:
        return
    width = max(map(len, [title, *table]))
    print(f"{title:<{width}}  precision  recall      f1  support")
    for label, row in table.items():
        shares = f"{row['precision']:9.4f}  {row['recall']:6.4f}  {row['f1']:6.4f}"
        print(f"{label:<{width}}  {shares}  {row['support']:7}")
    print()
