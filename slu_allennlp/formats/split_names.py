"""Telling train, validation and test data apart by name."""

import re

SPLITS = ("train", "validation", "test")
SPELLINGS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("valid", "val", "dev", "validate", "validation"), "validation"),
    **dict.fromkeys(("test", "tests", "testing"), "test"),
}


def split_named(name: str) -> str | None:
    """The split that a name such as `dev`, `en.valid.conll` or `train_Rate.json` speaks of."""
    words = re.findall("[a-z]+", name.lower())
    return next((SPELLINGS[word] for word in words if word in SPELLINGS), None)
