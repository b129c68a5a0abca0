"""The sentence encoder, and the final state of any encoder."""

import torch
from allennlp.modules import Seq2SeqEncoder
from allennlp.nn.util import get_final_encoder_states
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from slu_allennlp.core.errors import SluError
from slu_allennlp.modules.masking import Mask, full_mask, mean_over_words


@Seq2SeqEncoder.register("bilstm")
class BiLstm(Seq2SeqEncoder):
    """Unlike AllenNLP's `lstm`, it avoids the slow packing where it can, and gives cell states."""

    def __init__(
        self,
        input_dim: int,
        hidden_size: int,
        num_layers: int = 1,
        dropout: float = 0.0,
        final_state: str = "hidden",
    ) -> None:
        super().__init__()
        if final_state not in ("hidden", "cell"):
            raise SluError(f"final_state must be 'hidden' or 'cell', not {final_state!r}")
        self._final_cell = final_state == "cell"
        self._lstm = torch.nn.LSTM(
            input_dim,
            hidden_size,
            num_layers,
            batch_first=True,
            dropout=dropout,
            bidirectional=True,
        )

    def get_input_dim(self) -> int:
        return self._lstm.input_size

    def get_output_dim(self) -> int:
        return 2 * self._lstm.hidden_size

    def is_bidirectional(self) -> bool:
        return True

    def forward(self, inputs: torch.Tensor, mask: Mask = None) -> torch.Tensor:
        return self.with_final_state(inputs, mask)[0]

    def with_final_state(
        self, inputs: torch.Tensor, mask: Mask
    ) -> tuple[torch.Tensor, torch.Tensor]:
        if mask is None:
            states, (hidden, cell) = self._lstm(inputs)
        elif inputs.is_cpu and self._lstm.num_layers == 1 and not self._final_cell:
            return self._each_direction(inputs, mask)
        else:
            lengths = mask.sum(1).cpu()
            packed = pack_padded_sequence(inputs, lengths, batch_first=True, enforce_sorted=False)
            packed, (hidden, cell) = self._lstm(packed)
            states, _ = pad_packed_sequence(packed, batch_first=True, total_length=inputs.size(1))
        final = cell if self._final_cell else hidden
        return states, torch.cat([final[-2], final[-1]], -1)

    def _each_direction(
        self, inputs: torch.Tensor, mask: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Reversing each sentence's own words leaves the padding last in both directions."""
        batch, width = mask.shape
        # Shape: (batch, words): the word of the flattened batch that each changes places with.
        mirror = (mask.sum(1, keepdim=True) - 1 - torch.arange(width)) % width
        mirror += width * torch.arange(batch).unsqueeze(1)

        def pick(vectors: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
            return torch.nn.functional.embedding(places, vectors.flatten(0, 1))

        start = [inputs.new_zeros(1, batch, self._lstm.hidden_size)] * 2
        forward, backward = (
            torch.lstm(words, start, [*weights], True, 1, 0.0, self.training, False, True)[0]
            for words, weights in zip(
                (inputs, pick(inputs, mirror)), self._lstm.all_weights, strict=True
            )
        )
        final = torch.cat([pick(forward, mirror[:, 0]), pick(backward, mirror[:, 0])], -1)
        states = torch.cat([forward, pick(backward, mirror)], -1)
        return states * mask.unsqueeze(-1), final


def encode(
    encoder: Seq2SeqEncoder, inputs: torch.Tensor, mask: Mask
) -> tuple[torch.Tensor, torch.Tensor]:
    """The states (batch, words, dim) and the final state (batch, dim) of any encoder.

    An encoder that does not run in two directions has no two ends, and the mean stands in.
    """
    if isinstance(encoder, BiLstm):
        return encoder.with_final_state(inputs, mask)
    words = full_mask(inputs, mask)
    states = encoder(inputs, words)
    if encoder.is_bidirectional():
        return states, get_final_encoder_states(states, words, bidirectional=True)
    return states, mean_over_words(states, mask)
