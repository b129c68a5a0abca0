"""Opens archives of BERT-like encoders with relative positions, which transformers 5 removed."""

from functools import partial
from typing import Any

import torch

from slu_allennlp.core.errors import SluError

_WITH_ABSOLUTE_POSITIONS_TOO = ("bert-generation", "layoutlm", "markuplm")
_FAMILIES = (
    *_WITH_ABSOLUTE_POSITIONS_TOO,
    *("albert", "bert", "camembert", "data2vec-text", "electra", "ernie", "megatron-bert"),
    *("roberta", "roberta-prelayernorm", "roc_bert", "splinter"),
    *("xlm-roberta", "xlm-roberta-xl", "xmod"),
)


def restore_relative_positions(encoder: Any) -> None:
    """Each family adds its mask to the attention scores, so the positions go in with the mask."""
    settings = encoder.config
    if settings.model_type not in _FAMILIES:
        raise SluError("transformers 5 cannot run this model's relative positions; use its export")
    settings._attn_implementation = "eager"
    if settings.model_type not in _WITH_ABSOLUTE_POSITIONS_TOO:
        encoder.embeddings.position_embeddings.register_forward_hook(lambda _, __, out: 0 * out)
    distances = 2 * settings.max_position_embeddings - 1
    for layer in [module for module in encoder.modules() if hasattr(module, "query")]:
        layer.distance_embedding = torch.nn.Embedding(distances, layer.attention_head_size)
        layer.register_forward_pre_hook(partial(_add_to_mask, settings), with_kwargs=True)


def _add_to_mask(settings: Any, layer: Any, args: tuple, kwargs: dict) -> tuple[tuple, dict]:
    states, *rest = args
    mask = rest[0] if rest else kwargs.get("attention_mask")
    mask = _position_scores(settings, layer, states) + (0 if mask is None else mask)
    if rest:
        return (states, mask, *rest[1:]), kwargs
    return args, kwargs | {"attention_mask": mask}


def _position_scores(settings: Any, layer: Any, states: torch.Tensor) -> torch.Tensor:
    """Shaw et al. 2018, and Huang et al. 2020 for keys. Shape: (batch, heads, pieces, pieces)."""
    places = torch.arange(states.size(1), device=states.device)
    # Shape: (pieces, pieces, head_dim)
    distances = layer.distance_embedding(
        places.unsqueeze(1) - places + settings.max_position_embeddings - 1
    )
    by_head = (states.size(0), states.size(1), -1, layer.attention_head_size)
    scores = torch.einsum("bqhd,qkd->bhqk", layer.query(states).view(by_head), distances)
    if settings.position_embedding_type == "relative_key_query":
        scores = scores + torch.einsum("bkhd,qkd->bhqk", layer.key(states).view(by_head), distances)
    return scores if settings.model_type == "albert" else scores * layer.attention_head_size**-0.5
