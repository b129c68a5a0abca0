"""Gives AllenNLP 2.10.1 the names that it imports and Hugging Face's libraries have removed.

`startup/` has this run before AllenNLP loads, so it must not import AllenNLP.
"""

from typing import Any, NoReturn

import huggingface_hub
import torch
import transformers

_STEPS_THAT_END_BIAS_CORRECTION = 1e9


class AdamW(torch.optim.AdamW):
    """The base of the `huggingface_adamw` optimizer."""

    def __init__(self, params: Any, correct_bias: bool, **settings: Any) -> None:
        super().__init__(params, **settings)
        if not correct_bias:  # torch has no switch for it, but its correction fades with the steps.
            for weights in (w for group in self.param_groups for w in group["params"]):
                self.state[weights] = {
                    "step": torch.tensor(_STEPS_THAT_END_BIAS_CORRECTION),
                    "exp_avg": torch.zeros_like(weights),
                    "exp_avg_sq": torch.zeros_like(weights),
                }


class _GitUpload:
    """Only `allennlp push-to-hf` uses it, and starts by asking for a token."""

    @staticmethod
    def get_token() -> NoReturn:
        raise SystemExit("push-to-hf needs an interface that the hub has removed: use `hf upload`")


vars(huggingface_hub).update(HfFolder=_GitUpload, Repository=_GitUpload)
type(transformers).AdamW = AdamW  # On the class, as transformers replaces its own module later.
