"""Which rows make up an epoch."""

import random
from collections import defaultdict
from collections.abc import Hashable, Sequence

import torch
from allennlp.common import FromParams

# However large the data, an epoch covers at least this share of it.
_LEAST_SHARE = 0.25


class EpochSize(FromParams):
    """An epoch of `factor * rows ** exponent` rows: small data repeats, large data is spread."""

    def __init__(self, factor: float = 1.0, exponent: float = 1.0) -> None:
        self._factor = factor
        self._exponent = exponent

    def __call__(self, rows: int) -> int:
        return round(max(self._factor * rows**self._exponent, _LEAST_SHARE * rows, 1))


def epoch_rows(rows: int, size: int, epoch: int, seed: int) -> list[int]:
    """The epoch's stretch of an endless run of shuffled passes over the data."""
    start = epoch * size
    stream: list[int] = []
    for number in range(start // rows, (start + size - 1) // rows + 1):
        stream += random.Random(f"{seed} pass {number}").sample(range(rows), rows)
    return stream[start % rows :][:size]


def weighted_rows(weights: torch.Tensor, size: int, generator: random.Random) -> list[int]:
    """Each row comes as often as its weight deserves, rounded up or down by chance."""
    order = torch.tensor(generator.sample(range(len(weights)), len(weights)))
    ends = weights[order].double().cumsum(0)
    points = (torch.arange(size).double() + generator.random()) * (ends[-1] / size)
    rows = order[torch.searchsorted(ends[:-1], points)].tolist()
    generator.shuffle(rows)
    return rows


def spread_evenly(labels: Sequence[Hashable], generator: random.Random) -> list[int]:
    """An order in which any stretch holds each label in its overall proportion."""
    by_label = defaultdict(list)
    for row, label in enumerate(labels):
        by_label[label].append(row)
    place = {
        row: (rank + generator.random()) / len(rows)
        for rows in by_label.values()
        for rank, row in enumerate(rows)
    }
    return sorted(place, key=place.__getitem__)
