"""What AllenNLP's `pretrained_transformer` indexers need from today's tokenizers."""

from typing import Any

import transformers
from allennlp.common import cached_transformers

from slu_allennlp.data.pretrained import special_pieces

_get_tokenizer = cached_transformers.get_tokenizer


def get_tokenizer(model_name: str, **settings: Any) -> Any:
    settings.pop("add_special_tokens", None)  # Refused here; AllenNLP also sets it in each call.
    return _get_tokenizer(model_name, **settings)


def with_special_pieces(tokenizer: Any, ids: list[int]) -> list[int]:
    before, after = special_pieces(tokenizer)
    return before + ids + after


cached_transformers.get_tokenizer = get_tokenizer
transformers.TokenizersBackend.encode_plus = transformers.TokenizersBackend.__call__
transformers.TokenizersBackend.build_inputs_with_special_tokens = with_special_pieces
