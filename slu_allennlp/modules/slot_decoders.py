"""How tag scores are trained, and by which rules `core.decoder` is to read them."""

from typing import Any

import torch
from allennlp.common import Registrable
from allennlp.data import Vocabulary

from slu_allennlp.core.tags import OUTSIDE
from slu_allennlp.core.viterbi import allowed_transitions
from slu_allennlp.data.assets import entries
from slu_allennlp.data.vocabulary import TAGS

NO_TAG = -100  # Padding, or a word of a row whose tags are absent or unknown.


class SlotDecoder(torch.nn.Module, Registrable):
    default_implementation = "softmax"

    def loss(self, scores: torch.Tensor, tags: torch.Tensor) -> torch.Tensor:
        """From log-probabilities (batch, words, tags) and gold tags (batch, words)."""
        raise NotImplementedError

    def settings(self) -> dict[str, Any]:
        """Arguments for `core.decoder.Decoder`."""
        raise NotImplementedError


def word_losses(scores: torch.Tensor, tags: torch.Tensor) -> torch.Tensor:
    """Shape: (batch, words)."""
    losses = torch.nn.functional.nll_loss(scores.flatten(0, 1), tags.flatten(), reduction="none")
    return losses.view_as(tags)


@SlotDecoder.register("softmax")
class SoftmaxDecoder(SlotDecoder):
    """Each word's best tag or, if `constrained`, the best sequence that BIO allows.

    A sentence's loss is the mean over its words or, with `sum_words`, the sum.
    """

    def __init__(self, constrained: bool = False, sum_words: bool = False) -> None:
        super().__init__()
        self._constrained = constrained
        self._sum_words = sum_words

    def loss(self, scores: torch.Tensor, tags: torch.Tensor) -> torch.Tensor:
        words = 1 if self._sum_words else (tags != NO_TAG).sum(1).clamp(min=1)
        return (word_losses(scores, tags).sum(1) / words).mean()

    def settings(self) -> dict[str, Any]:
        return {"constrained": self._constrained}


@SlotDecoder.register("crf")
class CrfDecoder(SlotDecoder):
    """A linear-chain CRF over the sequences that BIO allows.

    `word_loss` adds each word's own cross-entropy. That keeps a word's scores meaningful alone,
    which the reply's `confidence_entity` relies on.
    """

    def __init__(
        self, vocab: Vocabulary, learn_transitions: bool = True, word_loss: float = 0.2
    ) -> None:
        super().__init__()
        tags = entries(vocab, TAGS)
        self._outside = tags.index(OUTSIDE)
        self._word_loss = word_loss
        allowed = torch.from_numpy(allowed_transitions(tags)).float()
        self._allowed = torch.nn.Parameter(allowed, requires_grad=False)
        self.transitions = torch.nn.Parameter(torch.zeros_like(allowed), learn_transitions)

    def loss(self, scores: torch.Tensor, tags: torch.Tensor) -> torch.Tensor:
        own_losses = word_losses(scores, tags).sum(1)
        tagged, gold = tags != NO_TAG, tags.clamp(min=0)
        previous = torch.nn.functional.pad(gold[:, :-1], (1, 0), value=self._outside)
        # An embedding look-up, as plain indexing adds up its gradients in no fixed order.
        rows = torch.nn.functional.embedding(previous, self.transitions)
        gold_moves = (rows.gather(2, gold.unsqueeze(2)).squeeze(2) * tagged).sum(1)
        partition = self._log_partition(scores, tagged)
        return (partition - gold_moves + (1 + self._word_loss) * own_losses).mean()

    def _log_partition(self, scores: torch.Tensor, tagged: torch.Tensor) -> torch.Tensor:
        """The forward algorithm on rescaled probabilities, so one matrix product a word."""
        moves = self.transitions.exp() * self._allowed
        totals = []
        with torch.autocast(scores.device.type, enabled=False):
            # Shape: (batch or 1, tags): the weight of arriving at each tag.
            arriving = moves[self._outside].unsqueeze(0)
            for emissions in (scores.float().exp() + 1e-20).unbind(1):
                weights = arriving * emissions
                totals.append(weights.sum(1, keepdim=True))
                arriving = (weights / totals[-1]) @ moves
        return (torch.cat(totals, 1).log() * tagged).sum(1)

    def settings(self) -> dict[str, Any]:
        learned = self.transitions.tolist() if self.transitions.any() else None
        return {"constrained": True, "transitions": learned}
