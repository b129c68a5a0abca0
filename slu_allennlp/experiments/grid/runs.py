"""One run: what identifies it, and the files that it leaves."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock

from slu_allennlp.core.errors import DataError
from slu_allennlp.core.scores import Outcome
from slu_allennlp.experiments.grid.checksums import checksum, with_file_checksums
from slu_allennlp.experiments.grid.configs import SEED_KEYS
from slu_allennlp.experiments.grid.partitions import Partition
from slu_allennlp.formats.staging import staged


@dataclass
class Run:
    """Runs that differ only in `label` or in their test data share a folder, and so a model."""

    label: str
    config: dict[str, Any]  # Without data paths or seeds.
    seed: int
    data: Partition
    checksums: dict[str, str]  # By split.
    output: Path

    @cached_property
    def folder(self) -> Path:
        data = [self.checksums["train"], self.checksums.get("validation")]
        identity = checksum([with_file_checksums(self.config), self.seed, data])
        return self.output / "runs" / identity[:16]

    @property
    def training_config(self) -> dict[str, Any]:
        paths = {f"{split}_data_path": self.data.get(split) for split in ("train", "validation")}
        return self.config | paths | dict.fromkeys(SEED_KEYS, self.seed)

    @property
    def archive(self) -> Path:
        return self.folder / "model.tar.gz"

    @property
    def log(self) -> Path:
        return self.folder / "log.txt"

    @property
    def record_file(self) -> Path:
        """Exists once training is over."""
        return self.folder / "record.json"

    @property
    def test_file(self) -> Path:
        return self.folder / f"test-{self.checksums['test'][:16]}.json"

    @property
    def finished(self) -> bool:
        return self.record_file.exists() and self.test_file.exists()

    def lock(self) -> FileLock:
        """The system frees it when its holder dies, so it is never stale."""
        self.folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / "lock")

    def record(self) -> dict[str, Any]:
        return _read_json(self.record_file)

    def save_record(self, record: dict[str, Any]) -> None:
        write_whole(self.record_file, json.dumps(record, indent=2))

    def test_results(self) -> tuple[dict[str, float], list[Outcome]]:
        results = _read_json(self.test_file)
        for row in results["outcomes"]:
            for key in ("gold_slots", "slots"):
                row[key] = None if row[key] is None else frozenset(map(tuple, row[key]))
        return results["scores"], [Outcome(**row) for row in results["outcomes"]]

    def save_test_results(self, scores: dict[str, float], outcomes: Sequence[Outcome]) -> None:
        results = {
            "data_path": self.data["test"],
            "checksum": self.checksums["test"],
            "scores": scores,
            "outcomes": [outcome._asdict() for outcome in outcomes],
        }
        write_whole(self.test_file, json.dumps(results, default=sorted))


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_bytes())
    except ValueError:
        raise DataError(str(path), "the file is damaged; delete it and run again") from None


def write_whole(path: Path, text: str) -> None:
    with staged(path, [path], force=True) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")
