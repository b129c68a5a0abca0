"""Splitting a trained model so that each word is embedded once, for an archive or an export."""

import copy
from collections.abc import Sequence

import torch
from allennlp.modules.text_field_embedders import BasicTextFieldEmbedder
from allennlp.modules.token_embedders import Embedding

from slu_allennlp.core.features import Arrays, Feature
from slu_allennlp.core.features.pieces import WordPieces
from slu_allennlp.core.features.words import Characters, Words
from slu_allennlp.core.tokenizer import Sentence
from slu_allennlp.data.featurizer import Featurizer, TextTensors
from slu_allennlp.models.base import SluModel
from slu_allennlp.models.slot_gated import SlotGated
from slu_allennlp.modules.embedders.characters import CharacterCnn
from slu_allennlp.modules.embedders.gazetteer import GazetteerEmbedder
from slu_allennlp.modules.embedders.piece_table import PieceTable
from slu_allennlp.runtime.layout import CACHED
from slu_allennlp.runtime.word_cache import WordCache

_KNOWN_PARTS = {
    SlotGated,
    BasicTextFieldEmbedder,
    Embedding,
    CharacterCnn,
    PieceTable,
    GazetteerEmbedder,
}


def names_to_cache(model: SluModel, features: dict[str, Feature]) -> list[str]:
    """The features that are of the word alone, unless they are all mere look-ups."""
    names = sorted(n for n, f in features.items() if isinstance(f, Words | Characters | WordPieces))
    only_look_ups = all(isinstance(features[name], Words) for name in names)
    has_parts = isinstance(getattr(model, "embedder", None), BasicTextFieldEmbedder)
    return names if has_parts and not only_look_ups else []


def split(model: SluModel, names: list[str]) -> tuple[BasicTextFieldEmbedder, SluModel]:
    """The embedder of `names`, and a model that takes its vectors as the feature `CACHED`."""
    parts = model.embedder._token_embedders
    rest = copy.copy(model)
    rest._modules = dict(model._modules)
    rest.embedder = _WithCachedWords(parts, names)
    return BasicTextFieldEmbedder({name: parts[name] for name in names}), rest


def with_word_cache(model: SluModel, featurizer: Featurizer) -> tuple[SluModel, Featurizer]:
    """A faster pair with the same scores, for a model on the CPU that will not change."""
    features = featurizer.features
    names = names_to_cache(model, features)
    if not names or featurizer.stock_indexers or not _is_blind_to_context(model):
        return model, featurizer
    word_embedder, rest = split(model, names)
    featurize_words = featurizer.with_features({name: features[name] for name in names})

    @torch.inference_mode()
    def embed(sentences: Sequence[Sentence]) -> Arrays:
        return {"vectors": word_embedder(featurize_words(sentences).tokens).numpy()}

    others = {name: feature for name, feature in features.items() if name not in names}
    return rest, featurizer.with_features(others | {CACHED: WordCache(embed, features)})


def _is_blind_to_context(model: SluModel) -> bool:
    """A user's own part may read a word's neighbours, and only an export checks its answers."""
    parts = model, model.embedder, *model.embedder._token_embedders.values()
    return {*map(type, parts)} <= _KNOWN_PARTS


class _WithCachedWords(torch.nn.Module):
    """Joins the embedders' vectors in AllenNLP's order, taking those of `cached` as an input."""

    def __init__(self, embedders: dict, cached: list[str]) -> None:
        super().__init__()
        self._widths = {name: embedders[name].get_output_dim() for name in cached}
        self._live = torch.nn.ModuleDict({n: e for n, e in embedders.items() if n not in cached})

    def forward(self, tokens: TextTensors) -> torch.Tensor:
        cached = tokens[CACHED]["vectors"].split(list(self._widths.values()), -1)
        vectors = dict(zip(self._widths, cached, strict=True))
        vectors |= {name: embed(**tokens[name]) for name, embed in self._live.items()}
        return torch.cat([vectors[name] for name in sorted(vectors)], -1)
