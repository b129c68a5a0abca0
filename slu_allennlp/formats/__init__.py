"""Data files to and from utterances, one module a format. Nothing here imports torch."""

from slu_allennlp.formats.reading import FORMATS, find_splits, read, read_resources, scan

__all__ = ["FORMATS", "find_splits", "read", "read_resources", "scan"]
