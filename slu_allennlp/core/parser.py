"""Text in, replies out: what `slu_allennlp.load` returns, for an archive or an export."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from math import inf
from typing import Any

import numpy as np

from slu_allennlp.core.batching import batches
from slu_allennlp.core.decoder import Decoder, Reply
from slu_allennlp.core.errors import SluError
from slu_allennlp.core.tokenizer import Sentence, Tokenizer
from slu_allennlp.core.utterance import Utterance

type Request = str | dict[str, Any]
type Outputs = Mapping[str, np.ndarray]

_BATCH_SIZE = 128
_MAX_PADDED_PIECES = 32  # About what another run of an encoder costs on a CPU.


@dataclass
class Parser:
    """`card` describes the model. A network that `pads` can take sentences of unequal length.

    `preview` is shown a few sentences before they are split by length, to do their shared work.
    With `count_pieces`, a batch's sentences also have much the same number of an encoder's pieces.
    """

    tokenizer: Tokenizer = field(repr=False)
    network: Callable[[Sequence[Sentence]], Outputs] = field(repr=False)
    decoder: Decoder = field(repr=False)
    card: dict[str, Any] = field(default_factory=dict, repr=False)
    pads: bool = True
    preview: Callable[[Sequence[Sentence]], object] | None = field(default=None, repr=False)
    count_pieces: Callable[[Sentence], int] | None = field(default=None, repr=False)

    def parse(self, text: Request) -> Reply:
        """Parse a string, `{"text": ...}` or `{"tokens": [...]}`."""
        sentences = [self.tokenizer(Utterance.from_request(text))]
        return self.decoder(sentences, self.network(sentences) if sentences[0].words else {})[0]

    def parse_batch(self, texts: Iterable[Request]) -> list[Reply]:
        """The same replies as `parse`, in order, and much faster."""
        if isinstance(texts, str | dict):
            raise SluError("parse_batch takes a list of sentences; use parse for one")
        return self.parse_utterances(map(Utterance.from_request, texts))

    def parse_utterances(
        self, utterances: Iterable[Utterance], explain: bool = False
    ) -> list[Reply]:
        """With `explain`, replies of an archived Slot-Gated model gain an `explanation`.

        It holds the network's `tokens` and, for each, its `gate` value, its weight in
        `intent_attention` and its row of `slot_attention`, as far as the model has them.
        """
        sentences = [self.tokenizer(utterance) for utterance in utterances]
        replies: list[Reply] = [{}] * len(sentences)
        if self.preview and len(sentences) <= _BATCH_SIZE:
            self.preview(sentences)
        for rows in self._batches(sentences):
            batch = [sentences[row] for row in rows]
            outputs = self.network(batch) if batch[-1].words else {}
            for index, reply in enumerate(self.decoder(batch, outputs)):
                replies[rows[index]] = reply
                if explain and (explanation := _explanation(batch[index], outputs, index)):
                    reply["explanation"] = explanation
        return replies

    def _batches(self, sentences: Sequence[Sentence]) -> Iterator[list[int]]:
        words = [len(sentence.words) for sentence in sentences]
        lengths, max_padding = words, inf
        if self.count_pieces:
            lengths, max_padding = list(map(self.count_pieces, sentences)), _MAX_PADDED_PIECES
        order = sorted(range(len(lengths)), key=lengths.__getitem__)
        word_count = (lambda row: 0) if self.pads else words.__getitem__
        for _, rows in groupby(sorted(order, key=word_count), word_count):
            yield from batches(rows, lengths, _BATCH_SIZE, max_padding)


def _explanation(sentence: Sentence, outputs: Outputs, index: int) -> dict[str, Any]:
    length = len(sentence.words)
    explanation = {
        name: outputs[name][index][(slice(length),) * (outputs[name].ndim - 1)].tolist()
        for name in ("gate", "intent_attention", "slot_attention")
        if name in outputs
    }
    if explanation:
        text = sentence.utterance.text
        explanation["tokens"] = [text[start:end] for start, end in sentence.spans[:length]]
    return explanation
