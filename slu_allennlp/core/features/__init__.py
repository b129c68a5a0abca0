"""Words into arrays. A feature is a dataclass of plain data, so an export can store it as JSON."""

from dataclasses import fields
from typing import Any

from slu_allennlp.core.features.base import Arrays, Feature
from slu_allennlp.core.features.ngrams import Ngrams
from slu_allennlp.core.features.phrases import Gazetteer, Keywords
from slu_allennlp.core.features.pieces import PiecesInContext, WordPieces
from slu_allennlp.core.features.words import Characters, Words

__all__ = ["Arrays", "Feature", "feature_from_spec", "spec_of"]

_KINDS: dict[str, Any] = {
    kind.__name__: kind
    for kind in (Words, Characters, WordPieces, PiecesInContext, Ngrams, Gazetteer, Keywords)
}


def spec_of(value: Any) -> dict[str, Any]:
    """A dataclass's constructor arguments, without the deep copy that `asdict` makes."""
    return {field.name: getattr(value, field.name) for field in fields(value)}


def feature_from_spec(kind: str, spec: dict[str, Any]) -> Feature:
    return _KINDS[kind](**spec)
