"""Telling train, validation and test data apart by the names of files and folders."""

from pathlib import Path
from typing import Union

SPLITS = {
    "train": "train",
    "valid": "validation",
    "dev": "validation",
    "validation": "validation",
    "test": "test",
}


def find_splits(path: Union[str, Path]) -> dict[str, Path]:
    """The splits that a folder holds, under the keys `train`, `validation` and `test`."""
    return {split: Path(path, name) for name, split in SPLITS.items() if Path(path, name).is_dir()}
