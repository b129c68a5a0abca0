"""Fixed vectors of whole sentences, for linear classifiers."""

import torch
from allennlp.common import Registrable
from allennlp.data import Vocabulary
from allennlp.modules import TokenEmbedder
from scipy import sparse

from slu_allennlp.data.featurizer import Tensors
from slu_allennlp.data.indexers import stored_feature
from slu_allennlp.modules.bags import bag_product
from slu_allennlp.modules.embedders.transformer import TransformerEmbedder
from slu_allennlp.modules.masking import Mask, mean_over_words


class SentenceVector(torch.nn.Module, Registrable):
    dim: int

    def rows(self, tensors: Tensors, mask: Mask) -> sparse.csr_matrix:
        """The vectors, for fitting. Shape: (batch, dim)."""
        return sparse.csr_matrix(self(tensors, mask).cpu().numpy())

    def times(self, tensors: Tensors, mask: Mask, matrix: torch.Tensor) -> torch.Tensor:
        """The vectors times `matrix` (dim, classes)."""
        return self(tensors, mask) @ matrix


@SentenceVector.register("bag")
class BagVector(SentenceVector):
    """The weights of an `ngrams` indexer, times `scale`."""

    def __init__(
        self, vocab: Vocabulary, scale: float = 1.0, vocab_namespace: str = "ngrams"
    ) -> None:
        super().__init__()
        self.dim = stored_feature(vocab, vocab_namespace).size
        self._scale = scale

    def rows(self, tensors: Tensors, mask: Mask) -> sparse.csr_matrix:
        ids, weights = (tensors[name].cpu().numpy() for name in ("ids", "weights"))
        used = weights.nonzero()
        return self._scale * sparse.csr_matrix(
            (weights[used], (used[0], ids[used])), (len(ids), self.dim)
        )

    def times(self, tensors: Tensors, mask: Mask, matrix: torch.Tensor) -> torch.Tensor:
        return self._scale * bag_product(tensors, matrix)


@SentenceVector.register("mean")
class MeanVector(SentenceVector):
    """The mean of a frozen embedder's vectors, at unit length.

    Over `transformer`, that is the sentence vector of a sentence encoder.
    """

    def __init__(self, embedder: TokenEmbedder) -> None:
        super().__init__()
        self.embedder = embedder.requires_grad_(False)
        self.dim = embedder.get_output_dim()

    def forward(self, tensors: Tensors, mask: Mask) -> torch.Tensor:
        if isinstance(self.embedder, TransformerEmbedder):
            mean = self.embedder.sentence_vectors(tensors["pieces"], tensors["piece_mask"])
        else:
            mean = mean_over_words(self.embedder(**tensors), mask)
        return torch.nn.functional.normalize(mean, dim=-1)
