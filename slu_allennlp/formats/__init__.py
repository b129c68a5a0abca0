"""Data files to and from utterances, one module a format. Nothing here imports torch."""

from slu_allennlp.formats.reading import FORMATS, read, read_resources, scan
from slu_allennlp.formats.split_names import find_splits

__all__ = ["FORMATS", "find_splits", "read", "read_resources", "scan"]
