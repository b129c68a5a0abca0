"""A linear support-vector classifier over any sentence vectors."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from allennlp.data import Vocabulary
from allennlp.models import Model
from scipy import sparse

from slu_allennlp.data.featurizer import Batch, Tensors, TextTensors
from slu_allennlp.models.base import Fallback, SluModel
from slu_allennlp.modules.calibration import fit_temperature
from slu_allennlp.modules.intent_heads import required_intents
from slu_allennlp.modules.masking import Mask
from slu_allennlp.modules.sentence_vectors import SentenceVector
from slu_allennlp.modules.svm_fitting import choose_c, fit_svm


@Model.register("svc")
class SupportVectorClassifier(SluModel):
    """`vectors` are joined; each reads the reader's indexer of the same name.

    `multi_class` is scikit-learn's: "ovr" or "crammer_singer".
    """

    def __init__(
        self,
        vocab: Vocabulary,
        vectors: dict[str, SentenceVector],
        c: list[float] | None = None,
        multi_class: str = "ovr",
        fallback: Fallback | None = None,
    ) -> None:
        super().__init__(vocab, fallback)
        self.labels = required_intents(vocab)
        self.vectors: Any = torch.nn.ModuleDict(vectors)
        self._choices = c or [1, 2, 5, 10, 20, 100]
        self._multi_class = multi_class
        intents = len(self.labels.names)
        self.weights = torch.nn.ParameterList(
            torch.zeros(vector.dim, intents) for vector in vectors.values()
        ).requires_grad_(False)
        self.bias = torch.nn.Parameter(torch.zeros(intents), requires_grad=False)

    def fit(self, batches: Iterable[Batch]) -> None:
        rows, classes = self._training_matrix(batches)
        c, margins, held_out = choose_c(rows, classes, self._choices, self._multi_class)
        fitted = fit_svm(rows, classes, c, self._multi_class)
        parts = torch.from_numpy(fitted.weights).split([len(part) for part in self.weights])
        for weights, part in zip(self.weights, parts, strict=True):
            weights.copy_(part)
        self.bias.copy_(torch.from_numpy(fitted.bias))
        if len(held_out):  # Validation data, if there is any, later refines this.
            targets = torch.eye(margins.shape[1])[held_out]
            self.temperature.fill_(fit_temperature(self.labels, torch.tensor(margins), targets))

    def _training_matrix(self, batches: Iterable[Batch]) -> tuple[sparse.csr_matrix, np.ndarray]:
        blocks, classes = [], []
        for batch in batches:
            tokens, mask = self.inputs(batch)
            parts = [vector.rows(tokens[name], mask) for name, vector in self.vectors.items()]
            labelled, gold = self.intent_targets(batch.sentences).cpu().numpy().nonzero()
            blocks.append(sparse.hstack(parts, "csr")[labelled])
            classes.append(gold)
        return sparse.vstack(blocks, "csr"), np.concatenate(classes)

    def scores(self, tokens: TextTensors, mask: Mask) -> Tensors:
        scores: torch.Tensor = self.bias
        for (name, vector), weights in zip(self.vectors.items(), self.weights, strict=True):
            scores = scores + vector.times(tokens[name], mask, weights)
        return {"intent_scores": scores}
