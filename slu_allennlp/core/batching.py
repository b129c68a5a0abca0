"""Grouping sentences so that memory stays bounded whatever their lengths."""

from collections.abc import Iterable, Iterator, Sequence

# Attention holds a value for each pair of words, so one long sentence must not pad a full batch.
_MAX_WORD_PAIRS = 1 << 20


def batches(
    order: Iterable[int], lengths: Sequence[int], size: int, same_length: bool = False
) -> Iterator[list[int]]:
    """Cut `order` into runs of at most `size` rows; with `same_length`, ones needing no padding."""
    batch: list[int] = []
    longest = 0
    for row in order:
        length = lengths[row]
        widest = max(longest, length)
        if batch and (
            len(batch) == size
            or (len(batch) + 1) * widest * widest > _MAX_WORD_PAIRS
            or (same_length and length != longest)
        ):
            yield batch
            batch, widest = [], length
        batch.append(row)
        longest = widest
    if batch:
        yield batch
