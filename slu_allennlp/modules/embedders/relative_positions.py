"""Opens archives of BERT-like encoders with relative positions, which transformers 5 removed."""

from typing import Any

import torch
import transformers
from transformers.masking_utils import eager_mask

from slu_allennlp.core.errors import SluError

_NAME = "slu_relative_positions"
_KINDS = ("bert", "camembert", "electra", "ernie", "roberta", "xlm-roberta")  # They attend alike.


def restore_relative_positions(encoder: Any) -> None:
    if encoder.config.model_type not in _KINDS:
        raise SluError("transformers 5 cannot run this model's relative positions; use its export")
    transformers.AttentionInterface.register(_NAME, _attend)
    transformers.AttentionMaskInterface.register(_NAME, eager_mask)
    encoder.config._attn_implementation = _NAME
    encoder.embeddings.position_embeddings.register_forward_hook(lambda _, __, out: 0 * out)
    distances = 2 * encoder.config.max_position_embeddings - 1
    for layer in [module for module in encoder.modules() if hasattr(module, "query")]:
        layer.distance_embedding = torch.nn.Embedding(distances, layer.attention_head_size)


def _attend(
    layer: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, mask: Any, **_: Any
) -> tuple[torch.Tensor, None]:
    """Shaw et al. 2018, and Huang et al. 2020 for "relative_key_query". Inputs are by head."""
    places = torch.arange(query.size(2), device=query.device)
    # Shape: (pieces, pieces, head_dim)
    distances = layer.distance_embedding(
        places.unsqueeze(1) - places + layer.config.max_position_embeddings - 1
    )
    # Shape: (batch, heads, pieces, pieces)
    scores = query @ key.transpose(2, 3) + torch.einsum("bhqd,qkd->bhqk", query, distances)
    if layer.config.position_embedding_type == "relative_key_query":
        scores = scores + torch.einsum("bhkd,qkd->bhqk", key, distances)
    scores = scores * layer.attention_head_size**-0.5 + (0 if mask is None else mask)
    return (scores.softmax(-1) @ value).transpose(1, 2), None
