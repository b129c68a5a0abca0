"""An exported model, on ONNX Runtime."""

from pathlib import Path

import orjson

from slu_allennlp.core.decoder import Decoder
from slu_allennlp.core.errors import SluError
from slu_allennlp.core.features import feature_from_spec
from slu_allennlp.core.features.pieces import piece_counter
from slu_allennlp.core.parser import Parser
from slu_allennlp.core.tokenizer import Tokenizer
from slu_allennlp.runtime import layout
from slu_allennlp.runtime.graph import Graph
from slu_allennlp.runtime.word_cache import WordCache


def open_export(folder: Path, threads: int = 1) -> Parser:
    try:
        layout.verify(folder)
        settings, vocabulary, card = (
            orjson.loads((folder / name).read_bytes())
            for name in (layout.SETTINGS, layout.VOCABULARY, layout.CARD)
        )
        features = {name: feature_from_spec(*spec) for name, spec in vocabulary.items()}
        tokenizer, decoder = Tokenizer(**settings["tokenizer"]), Decoder(**settings["decoder"])
    except (FileNotFoundError, KeyError, TypeError, orjson.JSONDecodeError) as error:
        raise SluError(f"the export in {folder} is damaged ({error}). Export again") from error
    preview = None
    if (folder / layout.WORD_GRAPH).exists():
        cache = WordCache(Graph(folder / layout.WORD_GRAPH, features, 1), features)
        features[layout.CACHED], preview = cache, cache.look_up
    network = Graph(folder / layout.GRAPH, features, threads)
    counter = piece_counter(features.values())
    return Parser(
        tokenizer, network, decoder, card, pads=False, preview=preview, count_pieces=counter
    )
