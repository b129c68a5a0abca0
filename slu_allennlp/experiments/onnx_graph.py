"""Tracing a trained model's network into an ONNX graph."""

import copy
import warnings
from pathlib import Path

import torch

from slu_allennlp.data.featurizer import TextTensors
from slu_allennlp.models.base import SluModel
from slu_allennlp.runtime.layout import input_name

_OUTPUTS = ("intent_probabilities", "tag_scores")


class _FlatNetwork(torch.nn.Module):
    """The model's network with the flat inputs and outputs that ONNX needs, and no padding."""

    def __init__(self, model: SluModel, example: TextTensors) -> None:
        super().__init__()
        self.model = model
        self.keys = [(feature, key) for feature, tensors in example.items() for key in tensors]
        self.outputs = [name for name in _OUTPUTS if name in model.network(example, None)]

    def forward(self, *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        tokens: TextTensors = {}
        for (feature, key), tensor in zip(self.keys, inputs, strict=True):
            tokens.setdefault(feature, {})[key] = tensor
        outputs = self.model.network(tokens, None)
        return tuple(outputs[name] for name in self.outputs)


@torch.no_grad()
def write_graph(model: SluModel, example: TextTensors, path: Path) -> None:
    """`example` is an unpadded batch. Every axis of every input stays free."""
    model = copy.deepcopy(model, {id(model.vocab): model.vocab})
    for module in model.modules():
        if hasattr(module, "prepare_for_export"):
            module.prepare_for_export()
    network = _FlatNetwork(model, example).eval()
    inputs = {input_name(feature, key): example[feature][key] for feature, key in network.keys}
    axes = {name: {i: f"{name}:{i}" for i in range(t.dim())} for name, t in inputs.items()}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The tracer warns of much; the export checks the result.
        torch.onnx.export(
            network,
            tuple(inputs.values()),
            str(path),
            input_names=list(inputs),
            output_names=network.outputs,
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )


def quantize(path: Path) -> None:
    """Replace the graph with one whose weights and matrix products are 8-bit."""
    from onnxruntime.quantization import quantize_dynamic

    # Without reduce_range, sums overflow on processors that lack VNNI instructions.
    quantize_dynamic(path, path, per_channel=True, reduce_range=True)
