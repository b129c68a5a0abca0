"""What all our models share: batches in, scores out, and the metrics of the decoded replies."""

import json
import pickle
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.distributed
from allennlp.common import FromParams, Params
from allennlp.common.util import is_distributed
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.nn import RegularizerApplicator
from allennlp.nn.util import move_to_device

from slu_allennlp.core.decoder import Decoder
from slu_allennlp.core.errors import SluError
from slu_allennlp.core.scores import Outcome, Scores
from slu_allennlp.core.tokenizer import Sentence
from slu_allennlp.data.assets import read_asset
from slu_allennlp.data.featurizer import Batch, Tensors, TextTensors
from slu_allennlp.data.vocabulary import ARCHIVE_FORMAT
from slu_allennlp.modules.calibration import fit_temperature
from slu_allennlp.modules.intent_heads import IntentLabels
from slu_allennlp.modules.masking import Mask

RECORD = "training_record.json"


class Fallback(FromParams):
    """`intent` is the answer when the confidence is below `threshold`."""

    def __init__(self, threshold: float = 0.0, intent: str = "nlu_fallback") -> None:
        self.threshold = threshold
        self.intent = intent


class SluModel(Model):
    """Subclasses set `labels` and implement `scores`; those trained by gradients, `loss` too."""

    default_predictor = "slu"
    labels: IntentLabels

    def __init__(
        self,
        vocab: Vocabulary,
        fallback: Fallback | None = None,
        regularizer: RegularizerApplicator | None = None,
    ) -> None:
        super().__init__(vocab, regularizer)
        if (version := read_asset(vocab, "format")) > ARCHIVE_FORMAT:
            raise SluError(f"this model has the newer format {version}: upgrade slu-allennlp")
        self.fallback = fallback or Fallback()
        self.temperature = torch.nn.Parameter(torch.ones(()), requires_grad=False)
        self.training_record: dict[str, Any] = {}
        self._decoder: Decoder | None = None
        self._outcomes: list[Outcome] = []
        self._held_out: list[tuple[torch.Tensor, torch.Tensor]] = []

    def scores(self, tokens: TextTensors, mask: Mask) -> Tensors:
        """Gives `intent_scores` (batch, intents) and log-probabilities `tag_scores` (batch,
        words, tags), as far as the model predicts them. An export traces this method."""
        raise NotImplementedError

    def loss(self, outputs: Tensors, sentences: Sequence[Sentence]) -> torch.Tensor | None:
        """In training, may add `doubt` (batch,) to `outputs`: each row's chance of a mistake."""
        return None

    def slot_settings(self) -> dict[str, Any]:
        """The decoder's arguments that concern slots."""
        return {"tags": []}

    def network(self, tokens: TextTensors, mask: Mask) -> Tensors:
        outputs = self.scores(tokens, mask)
        if "intent_scores" in outputs:
            calibrated = outputs["intent_scores"] / self.temperature
            outputs["intent_probabilities"] = self.labels.probabilities(calibrated)
        return outputs

    def inputs(self, batch: Batch) -> tuple[TextTensors, Mask]:
        return move_to_device((batch.tokens, batch.mask), self.temperature.device)

    def decoder(self) -> Decoder:
        return Decoder(
            intents=self.labels.names,
            synonyms=read_asset(self.vocab, "synonyms"),
            threshold=self.fallback.threshold,
            fallback_intent=self.fallback.intent,
            **self.slot_settings(),
        )

    def intent_targets(self, sentences: Sequence[Sentence]) -> torch.Tensor:
        targets = self.labels.targets([sentence.utterance.intent for sentence in sentences])
        return targets.to(self.temperature.device)

    def forward(self, batch: Batch) -> dict[str, Any]:
        """In training there is no reply: decoding would cost as much as the network."""
        outputs = self.network(*self.inputs(batch))
        loss = self.loss(outputs, batch.sentences)
        result: dict[str, Any] = {} if loss is None else {"loss": loss}
        if "doubt" in outputs:
            result["doubt"] = outputs["doubt"]
        if not self.training:
            self._decoder = self._decoder or self.decoder()
            result["reply"] = self._decoder(batch.sentences, as_arrays(outputs))
            self._record(batch.sentences, result["reply"], outputs)
        return result

    def _record(self, sentences: Sequence[Sentence], replies: list, outputs: Tensors) -> None:
        outcomes = (Outcome.of(s.utterance, r) for s, r in zip(sentences, replies, strict=True))
        labelled = [outcome for outcome in outcomes if outcome.labelled]
        self._outcomes += labelled
        if labelled and "intent_scores" in outputs:
            scores = outputs["intent_scores"].detach().float().cpu()
            self._held_out.append((scores, self.intent_targets(sentences).cpu()))

    def calibrate(self) -> None:
        """Fit the confidences to the rows seen since the metrics were last reset."""
        if held_out := _from_all_workers(self._held_out):
            scores, targets = (torch.cat(parts) for parts in zip(*held_out, strict=True))
            if targets.any():
                self.temperature.fill_(fit_temperature(self.labels, scores, targets))

    def take_scores(self) -> Scores:
        """The scores of the rows seen since the last call, over all workers."""
        scores = Scores(_from_all_workers(self._outcomes))
        self._outcomes, self._held_out, self._decoder = [], [], None
        return scores

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        # AllenNLP also asks after every batch, where adding up all rows would take quadratic time.
        return self.take_scores().metrics() if reset and not self.training else {}

    @classmethod
    def _load(cls, config: Params, serialization_dir: str, *args: Any, **kwargs: Any) -> Model:
        _forget_pretrained_models(config["model"].params)
        try:
            model = super()._load(config, serialization_dir, *args, **kwargs)
        except (pickle.UnpicklingError, EOFError) as error:
            raise SluError("the model's weights are damaged, or hold more than tensors") from error
        if (record := Path(serialization_dir, RECORD)).exists():
            model.training_record = json.loads(record.read_text())
        return model


def as_arrays(outputs: Tensors) -> dict[str, np.ndarray]:
    return {name: tensor.detach().float().cpu().numpy() for name, tensor in outputs.items()}


def _from_all_workers(items: list) -> list:
    if not is_distributed():
        return items
    gathered: list[Any] = [None] * torch.distributed.get_world_size()
    torch.distributed.all_gather_object(gathered, items)
    return [item for part in gathered for item in part]


def _forget_pretrained_models(settings: Any) -> None:
    """The archive has the weights. Parts that are given no model take their shape from it."""
    if isinstance(settings, dict):
        if "pretrained_model" in settings:
            settings["pretrained_model"] = None
        for value in settings.values():
            _forget_pretrained_models(value)
