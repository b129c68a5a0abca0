"""An ONNX graph, with the features that feed it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import onnxruntime

from slu_allennlp.core.features import Arrays, Feature
from slu_allennlp.core.tokenizer import Sentence
from slu_allennlp.runtime.layout import input_name


class Graph:
    """Takes sentences of one length, so that the graph spends nothing on masks."""

    def __init__(self, path: Path, features: Mapping[str, Feature], threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        self._outputs = [node.name for node in self._session.get_outputs()]
        names = [node.name for node in self._session.get_inputs()]
        # Each feature that the graph reads, with the (input, array) names of what it reads there.
        self._wiring = []
        for name, feature in features.items():
            prefix = input_name(name, "")
            if wires := [(n, n.removeprefix(prefix)) for n in names if n.startswith(prefix)]:
                self._wiring.append((feature, wires))

    def __call__(self, sentences: Sequence[Sentence]) -> Arrays:
        inputs = {}
        for feature, wires in self._wiring:
            arrays = feature(sentences)
            for name, key in wires:
                inputs[name] = arrays[key]
        return dict(zip(self._outputs, self._session.run(self._outputs, inputs), strict=True))
