"""The run's scores by epoch, archived for the model card and the report's learning curves."""

import json
from pathlib import Path

from slu_allennlp.models.base import RECORD


def write_record(run: Path) -> None:
    # An interrupted run is archived too, and has no final metrics.
    final = run / "metrics.json"
    record = json.loads(final.read_text()) if final.exists() else {}
    record["history"] = []
    while (path := run / f"metrics_epoch_{len(record['history'])}.json").exists():
        epoch = json.loads(path.read_text() or "{}")
        kept = ("epoch", "training_loss", "validation_")
        record["history"].append({k: v for k, v in epoch.items() if k.startswith(kept)})
    (run / RECORD).write_text(json.dumps(record))
