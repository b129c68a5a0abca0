"""Fetching Hugging Face encoders. Only the start of training does this, never an archive."""

from typing import Any

import torch
import transformers

from slu_allennlp.core.errors import SluError


def _fetch(kind: Any, name: str, **options: Any) -> Any:
    try:
        return kind.from_pretrained(name, trust_remote_code=False, **options)
    except OSError as error:
        raise SluError(
            f"cannot load the pretrained model '{name}'. Check the name and the connection to "
            "huggingface.co, give a local folder, or use a preset that downloads nothing, such "
            f"as fast_offline. ({str(error).splitlines()[0]})"
        ) from error


def tokenizer(name: str) -> Any:
    found = _fetch(transformers.AutoTokenizer, name)
    if not found.is_fast:
        raise SluError(f"'{name}' has no tokenizer.json; choose an encoder that has one")
    return found


def special_pieces(tokenizer: Any) -> tuple[list[int], list[int]]:
    """The ids that it puts before and after a sentence."""
    probe = tokenizer("a", return_special_tokens_mask=True)
    ids, special = probe["input_ids"], probe["special_tokens_mask"]
    return ids[: special.index(0)], ids[len(ids) - special[::-1].index(0) :]


def encoder_class(settings: transformers.PreTrainedConfig) -> Any:
    """For T5 and its like, `AutoModel` would also build a decoder, which needs its own input."""
    if type(settings) in transformers.MODEL_FOR_TEXT_ENCODING_MAPPING:
        return transformers.AutoModelForTextEncoding
    return transformers.AutoModel


def has_relative_positions(settings: transformers.PreTrainedConfig) -> bool:
    return str(getattr(settings, "position_embedding_type", "")).startswith("relative_key")


def encoder(name: str) -> Any:
    settings = _fetch(transformers.AutoConfig, name)
    if has_relative_positions(settings):
        raise SluError(f"transformers would drop the relative positions of '{name}'; pick another")
    return _fetch(encoder_class(settings), name, dtype=torch.float32)


def input_table(name: str) -> torch.Tensor:
    """The encoder's piece vectors, less their mean. Shape: (pieces, dim)."""
    table = encoder(name).get_input_embeddings().weight.detach()
    return table.sub_(table.mean(0))
