"""The intent-list query: the sentence attends over the encoded names of the intents."""

import torch
from allennlp.common import FromParams
from allennlp.data import Vocabulary

from slu_allennlp.core.errors import SluError
from slu_allennlp.core.utterance import intent_set
from slu_allennlp.data import pretrained
from slu_allennlp.data.assets import entries, read_asset, store_asset
from slu_allennlp.data.corpus import name_words
from slu_allennlp.data.vocabulary import INTENTS
from slu_allennlp.modules.masking import mean_over_words


class IntentListQuery(torch.nn.Module, FromParams):
    """`q = sum_k softmax_k(tanh(W_d D_k) . h_T) D_k`, where row k of `D` encodes intent k's name.

    A description, where given, is encoded after the name. `D` is frozen and archived.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        input_dim: int,
        pretrained_model: str | None,
        descriptions: dict[str, str] | None = None,
    ) -> None:
        super().__init__()
        intents = entries(vocab, INTENTS)
        if not intents:
            raise SluError("the intent-list query needs training data with intents")
        if pretrained_model:
            names = _encode(_texts(intents, descriptions or {}), pretrained_model)
            store_asset(vocab, "intent_list_shape", list(names.shape))
        else:
            names = torch.zeros(read_asset(vocab, "intent_list_shape"))
        self.names = torch.nn.Parameter(names, requires_grad=False)
        self.output_dim = names.size(1)
        self._keys = torch.nn.Linear(self.output_dim, input_dim, bias=False)

    def forward(self, final: torch.Tensor) -> torch.Tensor:
        # Shape: (batch, intents)
        weights = (final @ self._keys(self.names).tanh().T).softmax(-1)
        return weights @ self.names


def _texts(intents: list[str], descriptions: dict[str, str]) -> list[str]:
    if unknown := sorted(set(descriptions).difference(*map(intent_set, intents))):
        raise SluError(f"descriptions name intents that the training data lacks: {unknown}")

    def describe(name: str) -> str:
        words = " ".join(name_words(name))
        return f"{words}: {descriptions[name]}" if name in descriptions else words

    return [", ".join(map(describe, sorted(intent_set(intent)))) for intent in intents]


@torch.no_grad()
def _encode(texts: list[str], model_name: str) -> torch.Tensor:
    """Shape: (texts, dim)."""
    tokenizer, encoder = pretrained.tokenizer(model_name), pretrained.encoder(model_name).eval()
    rows = []
    for start in range(0, len(texts), 32):
        inputs = tokenizer(texts[start : start + 32], padding=True, return_tensors="pt")
        rows.append(mean_over_words(encoder(**inputs)[0], inputs["attention_mask"]))
    names = torch.cat(rows)
    # An encoder's vectors share a large common part, which would make the rows look alike.
    return torch.nn.functional.normalize(names - names.mean(0))
