"""Reading word vectors in GloVe's or word2vec's text format."""

import logging
import tarfile
import zipfile
from collections import Counter
from collections.abc import Container

import numpy as np
from allennlp.modules.token_embedders.embedding import EmbeddingsTextFile

from slu_allennlp.core.errors import DataError

logger = logging.getLogger(__name__)

_CHUNK = 4096


def read_vectors(
    uri: str, dim: int, wanted: Container[str], extra: int
) -> tuple[list[str], np.ndarray]:
    """The `wanted` words that the file has and its first `extra` others, with their vectors.

    Only those lines are parsed, which is what makes a large file quick.
    """
    words: dict[str, None] = {}
    blocks = [np.zeros((0, dim), np.float32)]
    pending: list[str] = []
    skipped: Counter[int] = Counter()
    lines = 0

    def parse_pending() -> None:
        if pending:
            blocks.append(np.loadtxt(pending, np.float32, comments=None).reshape(-1, dim))
            pending.clear()

    try:
        with EmbeddingsTextFile(uri, encoding="utf-8-sig") as file:
            for line in file:
                word, _, numbers = line.rstrip().replace("\t", " ").partition(" ")
                if not word and not numbers:
                    continue
                lines += 1
                width = numbers.count(" ") + 1
                if width != dim and (width := len(numbers.split())) != dim:
                    skipped[width] += 1
                elif word not in words and (word in wanted or extra > 0):
                    extra -= word not in wanted
                    words[word] = None
                    pending.append(numbers)
                    if len(pending) == _CHUNK:
                        parse_pending()
            parse_pending()
    except StopIteration:
        pass  # AllenNLP's way of meeting an empty file.
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile, tarfile.TarError) as error:
        raise DataError(uri, f"cannot be read as word vectors: {error}") from error

    if not lines:
        raise DataError(uri, "the file holds no word vectors")
    if skipped.total() == lines:
        width = skipped.most_common(1)[0][0]
        raise DataError(uri, f"embedding_dim is {dim}, but the file's vectors are {width} wide")
    if skipped:
        logger.warning("Skipped %d lines of %s that are not %d wide.", skipped.total(), uri, dim)
    vectors = np.concatenate(blocks)
    if not np.isfinite(vectors).all():
        raise DataError(uri, "a vector holds nan or inf")
    return list(words), vectors
