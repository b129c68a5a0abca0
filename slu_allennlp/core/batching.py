"""Grouping sentences so that memory stays bounded, and little of the work is on padding."""

from collections.abc import Iterable, Iterator, Sequence
from math import inf

# Attention holds a value for each pair of words, so one long sentence must not pad a full batch.
_MAX_WORD_PAIRS = 1 << 20


def batches(
    order: Iterable[int], lengths: Sequence[int], size: int, max_padding: float = inf
) -> Iterator[list[int]]:
    """Cut `order` into runs of at most `size` rows, that need at most `max_padding` cells more."""
    batch: list[int] = []
    longest = filled = 0
    for row in order:
        length = lengths[row]
        widest = max(longest, length)
        cells = (len(batch) + 1) * widest
        if batch and (
            len(batch) == size
            or cells * widest > _MAX_WORD_PAIRS
            or cells - filled - length > max_padding
        ):
            yield batch
            batch, widest, filled = [], length, 0
        batch.append(row)
        longest, filled = widest, filled + length
    if batch:
        yield batch
