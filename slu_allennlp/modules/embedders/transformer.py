"""Any Hugging Face encoder, aligned from word pieces to words."""

import timeit
from contextlib import nullcontext
from functools import cache

import torch
import transformers
from allennlp.data import Vocabulary
from allennlp.modules import TokenEmbedder
from transformers.initialization import no_init_weights

from slu_allennlp.data import pretrained
from slu_allennlp.data.assets import read_asset, store_asset
from slu_allennlp.modules.embedders.relative_positions import restore_relative_positions
from slu_allennlp.modules.masking import mean_over_words

# An archive's settings could name an "implementation" for transformers to download and run.
_NO_OUTSIDE_CODE = {
    "trust_remote_code": False,
    "attn_implementation": None,
    "experts_implementation": None,
}


@TokenEmbedder.register("transformer")
class TransformerEmbedder(TokenEmbedder):
    """Reads the `pieces_in_context` indexer. An archive rebuilds it from its stored settings.

    With `mixed_precision`, it trains in bfloat16 on a device where that is faster.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        pretrained_model: str | None,
        trainable: bool = True,
        train_piece_table: bool = False,
        mixed_precision: bool = True,
        vocab_namespace: str = "context",
    ) -> None:
        super().__init__()
        settings_name = f"{vocab_namespace}_encoder"
        if pretrained_model:
            self.encoder = pretrained.encoder(pretrained_model)
            store_asset(vocab, settings_name, self.encoder.config.to_dict())
        else:
            settings = transformers.AutoConfig.for_model(**read_asset(vocab, settings_name))
            with no_init_weights():
                self.encoder = pretrained.encoder_class(settings).from_config(
                    settings, dtype=torch.float32, **_NO_OUTSIDE_CODE
                )
            if pretrained.has_relative_positions(settings):
                restore_relative_positions(self.encoder)
        self.encoder.requires_grad_(trainable)
        self.encoder.get_input_embeddings().requires_grad_(trainable and train_piece_table)
        if getattr(self.encoder, "pooler", None) is not None:
            self.encoder.pooler.requires_grad_(False)  # Unused, which DDP would take for a fault.
        self._trainable = trainable
        self._mixed_precision = mixed_precision

    def get_output_dim(self) -> int:
        return self.encoder.config.hidden_size

    def train(self, mode: bool = True) -> TransformerEmbedder:
        return super().train(mode and self._trainable)

    def forward(
        self, pieces: torch.Tensor, piece_mask: torch.Tensor, first_pieces: torch.Tensor
    ) -> torch.Tensor:
        states = self._piece_states(pieces, piece_mask)
        # Shape: (batch, words, dim)
        return states.gather(1, first_pieces.unsqueeze(-1).expand(-1, -1, states.size(-1)))

    def sentence_vectors(self, pieces: torch.Tensor, piece_mask: torch.Tensor) -> torch.Tensor:
        """The mean over all pieces, as sentence encoders are trained. Shape: (batch, dim)."""
        return mean_over_words(self._piece_states(pieces, piece_mask), piece_mask.flatten(1))

    def _piece_states(self, pieces: torch.Tensor, piece_mask: torch.Tensor) -> torch.Tensor:
        """Shape: (batch, windows, pieces) to (batch, windows * pieces, dim)."""
        device = pieces.device.type
        reduced = self.training and self._mixed_precision and _bfloat16_is_faster(device)
        with torch.autocast(device, torch.bfloat16) if reduced else nullcontext():
            states = self.encoder(pieces.flatten(0, 1), attention_mask=piece_mask.flatten(0, 1))[0]
        return states.float().reshape(pieces.size(0), -1, self.get_output_dim())


@cache
def _bfloat16_is_faster(device: str) -> bool:
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)

    def seconds(dtype: torch.dtype) -> float:
        matrix = torch.ones(384, 384, dtype=dtype)
        return min(timeit.repeat(lambda: matrix @ matrix, number=1, repeat=4))

    # The wide margin keeps timing noise from changing the choice, and so the model, between runs.
    return device == "cpu" and 1.5 * seconds(torch.bfloat16) < seconds(torch.float32)
