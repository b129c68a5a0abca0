"""The predictor, and the parser of a trained model."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from allennlp.data import Instance
from allennlp.predictors import Predictor

from slu_allennlp.core.decoder import Reply
from slu_allennlp.core.parser import Parser
from slu_allennlp.core.tokenizer import Sentence
from slu_allennlp.data.reader import SluReader
from slu_allennlp.models.base import SluModel, as_arrays
from slu_allennlp.predictors.cached_words import with_word_cache


def parser_of(model: SluModel, reader: SluReader, cache_words: bool = False) -> Parser:
    """`cache_words` is for a model that will not be trained further."""
    featurizer = reader.featurizer(model.vocab)
    if cache_words and model.temperature.is_cpu:
        model, featurizer = with_word_cache(model, featurizer)

    @torch.inference_mode()
    def network(sentences: Sequence[Sentence]) -> dict[str, np.ndarray]:
        return as_arrays(model.network(*model.inputs(featurizer(sentences))))

    # A GPU takes padding in its stride, and is better off with fewer runs.
    count_pieces = featurizer.count_pieces if model.temperature.is_cpu else None
    return Parser(featurizer.tokenizer, network, model.decoder(), count_pieces=count_pieces)


@Predictor.register("slu")
class SluPredictor(Predictor):
    """Takes `{"text": ...}` or `{"tokens": [...]}`."""

    cache_words = False  # The `predict` command sets it, as nothing else holds its model.

    @cached_property
    def parser(self) -> Parser:
        return parser_of(self._model, self._dataset_reader, self.cache_words)

    def predict(self, text: str) -> Reply:
        return self.parser.parse(text)

    def predict_json(self, inputs: dict[str, Any]) -> Reply:
        return self.parser.parse(inputs)

    def predict_batch_json(self, inputs: list[dict[str, Any]]) -> list[Reply]:
        return self.parser.parse_batch(inputs)

    def predict_instance(self, instance: Instance) -> Reply:
        return self.predict_batch_instance([instance])[0]

    def predict_batch_instance(self, instances: list[Instance]) -> list[Reply]:
        return self.parser.parse_utterances(instance["batch"].utterance for instance in instances)

    def _json_to_instance(self, json_dict: dict[str, Any]) -> Instance:
        return self._dataset_reader.text_to_instance(json_dict)
