"""Slot-Gated joint intent detection and slot filling (Goo et al., 2018), from swappable parts."""

from collections.abc import Sequence
from typing import Any

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.modules import Seq2SeqEncoder, TextFieldEmbedder
from allennlp.nn import InitializerApplicator, RegularizerApplicator

from slu_allennlp.core.features.base import pad
from slu_allennlp.core.tokenizer import Sentence
from slu_allennlp.data.assets import entries, has_asset, read_asset
from slu_allennlp.data.featurizer import Tensors, TextTensors
from slu_allennlp.data.vocabulary import INTENTS, TAGS
from slu_allennlp.models.base import Fallback, SluModel
from slu_allennlp.modules.attention import IntentAttention, SlotAttention
from slu_allennlp.modules.dropout import Dropout
from slu_allennlp.modules.encoders import encode
from slu_allennlp.modules.gate import Gate
from slu_allennlp.modules.intent_heads import IntentHead, IntentLabels
from slu_allennlp.modules.intent_list import IntentListQuery
from slu_allennlp.modules.layers import feed_forward
from slu_allennlp.modules.masking import Mask
from slu_allennlp.modules.slot_decoders import NO_TAG, SlotDecoder, word_losses
from slu_allennlp.modules.tag_parts import TagPartsLinear


@Model.register("slot_gated")
class SlotGated(SluModel):
    """Every part is told its input width. Parts for labels that the data lacks are not built.

    docs/models.md gives the equations, and docs/config.md the arguments.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        embedder: TextFieldEmbedder,
        encoder: Lazy[Seq2SeqEncoder],
        intent_attention: Lazy[IntentAttention],
        intent_list: Lazy[IntentListQuery] | None = None,
        intent_head: Lazy[IntentHead] = Lazy(IntentHead),  # noqa: B008
        slot_attention: Lazy[SlotAttention] | None = None,
        gate: Lazy[Gate] | None = None,
        gate_reads_final_state: bool = True,
        slot_hidden_dim: int = 0,
        slots_read_intent: bool = False,
        share_tag_parts: bool = False,
        decoder: Lazy[SlotDecoder] = Lazy(SlotDecoder),  # noqa: B008
        phrasing_weight: float = 0.4,
        channel_dropout: float = 0.0,
        embedding_dropout: float = 0.0,
        encoder_dropout: float = 0.0,
        slot_dropout: float = 0.0,
        intent_loss_weight: float = 1.0,
        fallback: Fallback | None = None,
        initializer: InitializerApplicator | None = None,
        regularizer: RegularizerApplicator | None = None,
    ) -> None:
        super().__init__(vocab, fallback, regularizer)
        self.embedder = embedder
        self._embedding_dropout = torch.nn.Sequential(
            Dropout(channel_dropout, channels=True), Dropout(embedding_dropout)
        )
        # AllenNLP's encoders call their input width by either name.
        width = embedder.get_output_dim()
        self.encoder = encoder.construct(input_dim=width, input_size=width)
        self._encoder_dropout = Dropout(encoder_dropout)
        dim = self.encoder.get_output_dim()

        self.intent_attention = intent_attention.construct(input_dim=dim)
        self.intent_list = intent_list and intent_list.construct(vocab=vocab, input_dim=dim)
        intent_dim = 2 * dim + (self.intent_list.output_dim if self.intent_list else 0)
        self.intent_head = None
        if entries(vocab, INTENTS):
            self.intent_head = intent_head.construct(vocab=vocab, input_dim=intent_dim)
        self.labels = self.intent_head.labels if self.intent_head else IntentLabels(vocab)
        self._intent_loss_weight = intent_loss_weight

        self._tag_ids = {tag: index for index, tag in enumerate(entries(vocab, TAGS))}
        if self._tag_ids:
            self.slot_attention = slot_attention and slot_attention.construct(input_dim=dim)
            context_dim = self.slot_attention.output_dim if self.slot_attention else dim
            self._gate_dim = intent_dim if gate_reads_final_state else dim
            self.gate = gate and gate.construct(context_dim=context_dim, intent_dim=self._gate_dim)
            tags = len(self._tag_ids)
            self.slot_head = feed_forward(context_dim + dim, slot_hidden_dim, tags, slot_dropout)
            if share_tag_parts:
                head_dim = slot_hidden_dim or context_dim + dim
                self.slot_head[-1] = TagPartsLinear(head_dim, list(self._tag_ids))
            self.intent_to_tags = None
            if slots_read_intent and self.intent_head:
                self.intent_to_tags = torch.nn.Linear(len(self.labels.names), tags, bias=False)
            self.slot_decoder = decoder.construct(vocab=vocab)
        self._phrasing = {}
        wants_phrasing = phrasing_weight and has_asset(vocab, "phrasing")
        if wants_phrasing and self.slot_decoder.settings().get("constrained"):
            phrasing = read_asset(vocab, "phrasing")
            self._phrasing = {"phrasing": phrasing, "phrasing_weight": phrasing_weight}
        if initializer:
            initializer(self)

    def scores(self, tokens: TextTensors, mask: Mask) -> Tensors:
        embedded = self._embedding_dropout(self.embedder(tokens))
        # Shapes: (batch, words, dim) and (batch, dim)
        states, final = encode(self.encoder, embedded, mask)
        states = self._encoder_dropout(states)

        context, weights = self.intent_attention(states, final, mask)
        outputs = {"intent_attention": weights}
        queried = [self.intent_list(final)] if self.intent_list else []
        intent = torch.cat([context, final, *queried], -1)
        if self.intent_head:
            outputs |= self.intent_head(intent)
        if self._tag_ids:
            self._add_tag_scores(outputs, states, intent[:, : self._gate_dim], mask)
        return outputs

    def _add_tag_scores(
        self, outputs: Tensors, states: torch.Tensor, intent: torch.Tensor, mask: Mask
    ) -> None:
        contexts = states
        if self.slot_attention:
            contexts, outputs["slot_attention"] = self.slot_attention(states, mask)
        if self.gate:
            gate = self.gate(contexts, intent)
            contexts = gate * contexts
            outputs["gate"] = gate.mean(-1)
        # Shape: (batch, words, tags)
        scores = self.slot_head(torch.cat([contexts, states], -1))
        if self.intent_to_tags:
            predicted = self.labels.probabilities(outputs["intent_scores"])
            scores = scores + self.intent_to_tags(predicted).unsqueeze(1)
        outputs["tag_scores"] = scores.log_softmax(-1)

    def loss(self, outputs: Tensors, sentences: Sequence[Sentence]) -> torch.Tensor:
        losses, targets, tags = [], None, None
        if self.intent_head:
            targets = self.intent_targets(sentences)
            losses.append(self._intent_loss_weight * self.intent_head.loss(outputs, targets))
        if self._tag_ids:
            scores = outputs["tag_scores"]
            gold = pad([self._gold_tags(s, scores.size(1)) for s in sentences])
            tags = torch.from_numpy(gold).to(scores.device)
            losses.append(self.slot_decoder.loss(scores, tags))
        if self.training:
            outputs["doubt"] = self._doubt(outputs, targets, tags)
        return torch.stack(losses).sum()

    @torch.no_grad()
    def _doubt(
        self, outputs: Tensors, targets: torch.Tensor | None, tags: torch.Tensor | None
    ) -> torch.Tensor:
        surprises = []  # Each of shape (batch,)
        if targets is not None:
            surprises.append(self.labels.cross_entropy(outputs["intent_scores"], targets))
        if tags is not None:
            surprises.append(word_losses(outputs["tag_scores"], tags).sum(1))
        return 1 - torch.stack(surprises).float().sum(0).neg().exp()

    def _gold_tags(self, sentence: Sentence, width: int) -> list[int]:
        slots, ids = sentence.utterance.slots, []
        if slots is not None:
            ids = [self._tag_ids.get(tag, NO_TAG) for tag in sentence.tags(slots)]
        ids = [] if NO_TAG in ids else ids
        return ids + [NO_TAG] * (width - len(ids))

    def slot_settings(self) -> dict[str, Any]:
        settings = self.slot_decoder.settings() if self._tag_ids else {}
        return {"tags": list(self._tag_ids)} | settings | self._phrasing
