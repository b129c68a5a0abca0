"""Tracing a trained model's network into ONNX graphs."""

import warnings
from collections.abc import Callable
from pathlib import Path

import torch
from allennlp.modules.seq2seq_encoders import (
    GruSeq2SeqEncoder,
    LstmSeq2SeqEncoder,
    RnnSeq2SeqEncoder,
)

from slu_allennlp.core.features import Feature
from slu_allennlp.data.featurizer import Tensors, TextTensors
from slu_allennlp.models.base import SluModel
from slu_allennlp.predictors import cached_words
from slu_allennlp.runtime import layout

_OUTPUTS = ("intent_probabilities", "set_size_scores", "tag_scores")
_TORCH_RNNS = (GruSeq2SeqEncoder, LstmSeq2SeqEncoder, RnnSeq2SeqEncoder)


@torch.no_grad()
def write_graphs(
    model: SluModel, features: dict[str, Feature], example: TextTensors, folder: Path
) -> None:
    """`example` is an unpadded batch.

    Embedders that build a word's vector from the word alone go in a graph of their own, whose
    results the runtime caches.
    """
    _free_lengths(model)
    alone = cached_words.names_to_cache(model, features)
    if not alone:
        _trace(model, lambda tokens: _outputs(model, tokens), example, folder / layout.GRAPH)
        return

    word_embedder, rest = cached_words.split(model, alone)
    word_inputs = {name: example[name] for name in alone}
    path = folder / layout.WORD_GRAPH
    _trace(word_embedder, lambda tokens: {"vectors": word_embedder(tokens)}, word_inputs, path)

    inputs = {name: tensors for name, tensors in example.items() if name not in alone}
    inputs[layout.CACHED] = {"vectors": word_embedder(word_inputs)}
    _trace(rest, lambda tokens: _outputs(rest, tokens), inputs, folder / layout.GRAPH)


def _free_lengths(model: SluModel) -> None:
    """Steers stock encoders off the paths that would trace with the example's lengths fixed."""
    for module in model.modules():
        if isinstance(module, torch.nn.MultiheadAttention):  # One tensor as query, key and value.
            module.register_forward_pre_hook(lambda _, inputs: tuple(t.clone() for t in inputs))
        elif isinstance(module, _TORCH_RNNS) and not module.stateful:  # Packing, given a mask.
            module.register_forward_pre_hook(lambda _, inputs: (inputs[0], None))


def _outputs(model: SluModel, tokens: TextTensors) -> Tensors:
    return {name: t for name, t in model.network(tokens, None).items() if name in _OUTPUTS}


def _trace(
    owner: torch.nn.Module, run: Callable[[TextTensors], Tensors], example: TextTensors, path: Path
) -> None:
    """`owner` holds the weights that `run` uses. Every axis of every input stays free."""
    keys = [(feature, key) for feature, tensors in example.items() for key in tensors]

    class Flat(torch.nn.Module):
        def forward(self, *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
            tokens: TextTensors = {}
            for (feature, key), tensor in zip(keys, inputs, strict=True):
                tokens.setdefault(feature, {})[key] = tensor
            return tuple(run(tokens).values())

    flat = Flat()
    flat.add_module("owner", owner)
    inputs = {layout.input_name(feature, key): example[feature][key] for feature, key in keys}
    axes = {name: {i: f"{name}:{i}" for i in range(t.dim())} for name, t in inputs.items()}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The tracer warns of much; the export checks the result.
        torch.onnx.export(
            flat.eval(),
            tuple(inputs.values()),
            str(path),
            input_names=list(inputs),
            output_names=list(run(example)),
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
