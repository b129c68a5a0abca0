import math
from itertools import pairwise, product

import pytest
import torch
from allennlp.data import Vocabulary

from slu_allennlp.core.tags import may_follow
from slu_allennlp.data.corpus import name_words
from slu_allennlp.modules.calibration import fit_temperature
from slu_allennlp.modules.dropout import Dropout
from slu_allennlp.modules.encoders import BiLstm
from slu_allennlp.modules.gate import ScalarGate
from slu_allennlp.modules.intent_heads import IntentLabels
from slu_allennlp.modules.slot_decoders import NO_TAG, CrfDecoder
from slu_allennlp.modules.starspace_losses import (
    MarginLoss,
    Similarities,
    SoftmaxLoss,
    sample_similarities,
)
from slu_allennlp.modules.tag_parts import TagPartsLinear

MASKED = -math.inf
SIMILARITIES = Similarities(
    positive=torch.tensor([0.5]),
    text_label=torch.tensor([[0.7, 0.6, MASKED]]),
    label_label=torch.tensor([[0.1, -0.3, MASKED]]),
    text_text=torch.tensor([[-0.2, MASKED, MASKED]]),
    label_text=torch.tensor([[0.4, MASKED, MASKED]]),
)


def test_margin_loss():
    # [0.8 - 0.5] + [-0.4 + 0.7] + 0.8 (0.1 + 0 + 0.4); the sum adds [-0.4 + 0.6].
    assert MarginLoss()(SIMILARITIES).item() == pytest.approx(1.0)
    assert MarginLoss(sum_negatives=True)(SIMILARITIES).item() == pytest.approx(1.2)


def test_softmax_loss():
    # Against four negatives of 0, a positive of ln 12 has p = 12 / 16 and weight (0.25 / 0.5)^4.
    negatives = [torch.tensor([[0.0, MASKED]] * 2)] * 4
    losses = SoftmaxLoss()(Similarities(torch.tensor([math.log(12), 0.0]), *negatives))
    assert losses.tolist() == pytest.approx([-math.log(0.75) / 16, math.log(5)], rel=1e-5)


def test_negatives_with_the_true_label_are_masked():
    torch.manual_seed(0)
    gold = torch.tensor([0, 0, 1])
    similarities = sample_similarities(torch.eye(2)[gold], torch.eye(2), gold, 50)
    assert similarities.positive.tolist() == [1, 1, 1]
    for negatives in similarities[1:]:
        assert set(negatives.flatten().tolist()) == {0, MASKED}


def test_the_crf_loss_equals_a_sum_over_all_paths():
    torch.manual_seed(0)
    tags = ["O", "B-a", "I-a"]
    crf = CrfDecoder(Vocabulary(tokens_to_add={"slot_tags": tags}), word_loss=0)
    crf.transitions.data.normal_()
    scores = torch.randn(1, 4, 3).log_softmax(-1)

    def total(path):
        steps = enumerate(pairwise([0, *path]))
        return sum(crf.transitions[step] + scores[0, i, step[1]] for i, step in steps)

    paths = [
        path
        for path in product(range(3), repeat=3)
        if all(may_follow(tags[a], tags[b]) for a, b in pairwise([0, *path]))
    ]
    expected = torch.stack([total(path) for path in paths]).logsumexp(0) - total([1, 2, 0])
    torch.testing.assert_close(crf.loss(scores, torch.tensor([[1, 2, 0, NO_TAG]])), expected)


def test_the_gate():
    gate = ScalarGate(context_dim=2, intent_dim=1)
    for parameter in gate.parameters():
        parameter.data.fill_(0.5)
    value = gate(torch.tensor([[[1.0, -2.0]]]), torch.tensor([[3.0]]))
    assert value.item() == pytest.approx(0.5 * math.tanh(3) + 0.5 * math.tanh(0))


def test_the_temperature_undoes_overconfidence():
    torch.manual_seed(0)
    honest = 2 * torch.randn(5000, 3)
    targets = torch.eye(3)[torch.multinomial(honest.softmax(-1), 1).squeeze(1)]
    assert fit_temperature(IntentLabels(Vocabulary()), 3 * honest, targets) == pytest.approx(3, 0.1)


def test_intent_names_split_into_words():
    assert name_words("AddToPlaylist") == ["add", "to", "playlist"]
    assert name_words("atis_ground_service") == ["atis", "ground", "service"]
    assert name_words("faq/GetHTTPCode2") == ["faq", "get", "http", "code", "2"]


def test_a_padded_sentence_is_encoded_as_it_is_alone():
    torch.manual_seed(0)
    encoder, inputs, lengths = BiLstm(3, 4), torch.randn(3, 5, 3), [2, 5, 1]
    mask = torch.arange(5) < torch.tensor(lengths).unsqueeze(1)
    states, final = encoder.with_final_state(inputs, mask)
    for row, length in enumerate(lengths):
        alone = encoder.with_final_state(inputs[row : row + 1, :length], None)
        torch.testing.assert_close((states[row, :length], final[row]), (alone[0][0], alone[1][0]))


@pytest.mark.parametrize("rate", [0.1, 0.5, 0.8])
def test_dropout_drops_its_share_of_every_channel_and_keeps_the_mean(rate):
    torch.manual_seed(0)
    dropped = Dropout(rate)(torch.ones(5001, 3, 4)).flatten(0, 1)
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([rate] * 4, abs=0.02)
    assert dropped.mean().item() == pytest.approx(1, abs=0.03)


def test_raising_one_tags_score_raises_those_with_similar_names():
    tags = ["B-from.city", "I-from.city", "I-toCity", "I-date", "O"]
    layer, features = TagPartsLinear(1, tags), torch.ones(1)
    before = layer(features)
    before[0].backward()
    layer.parts.data += layer.parts.grad
    _, same_slot, same_type, *unrelated = (layer(features) - before).tolist()
    assert same_slot > same_type > 0 and unrelated == [0, 0]
