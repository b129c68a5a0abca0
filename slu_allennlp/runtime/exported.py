"""An exported model, on ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path

import onnxruntime
import orjson

from slu_allennlp.core.decoder import Decoder
from slu_allennlp.core.errors import SluError
from slu_allennlp.core.features import Feature, feature_from_spec
from slu_allennlp.core.parser import Outputs, Parser
from slu_allennlp.core.tokenizer import Sentence, Tokenizer
from slu_allennlp.runtime import layout


class OnnxNetwork:
    """Takes sentences of one length, so the graph spends nothing on masks."""

    def __init__(self, graph: Path, features: dict[str, Feature], threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._features = features
        self._inputs = {node.name for node in self._session.get_inputs()}
        self._outputs = [node.name for node in self._session.get_outputs()]

    def __call__(self, sentences: Sequence[Sentence]) -> Outputs:
        inputs = {
            name: array
            for feature, arrays_of in self._features.items()
            for key, array in arrays_of(sentences).items()
            if (name := layout.input_name(feature, key)) in self._inputs
        }
        return dict(zip(self._outputs, self._session.run(self._outputs, inputs), strict=True))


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
    network = OnnxNetwork(folder / layout.GRAPH, features, threads)
    return Parser(tokenizer, network, decoder, card, pads=False)
