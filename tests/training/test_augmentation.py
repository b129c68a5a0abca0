import random
from collections import Counter

import torch
from hypothesis import given
from hypothesis import strategies as st

from slu_allennlp.core.features.base import UNKNOWN
from slu_allennlp.core.utterance import Resources, Slot, Utterance
from slu_allennlp.data.augmentation import SlotSwapper
from slu_allennlp.data.loader import SluLoader
from slu_allennlp.data.reader import SluReader
from slu_allennlp.data.vocabulary import SluVocabulary
from tests.runs import write_seq


def row(value, intent="play"):
    return Utterance(f"play {value} now", intent, (Slot("title", 5, 5 + len(value)),))


def drawn(rows, invent=0.0, resources=None, draws=1000):
    swap, generator = SlotSwapper(rows, resources or Resources(), invent), random.Random(0)
    swapped = [swap(rows[0], 1.0, generator) for _ in range(draws)]
    assert all(new == row(new.text[5:-4], rows[0].intent) for new in swapped)
    return Counter(new.text[5:-4] for new in swapped)


def test_values_keep_their_frequencies_and_their_intent():
    values = drawn([row("jazz")] * 9 + [row("stray"), row("dune", "watch")])
    assert set(values) == {"jazz", "stray"}
    assert 60 < values["stray"] < 140


def test_rows_with_several_intents_share_their_values():
    assert set(drawn([row("jazz", "a#b"), row("pop", "a#c"), row("dune", "a")])) == {"jazz", "pop"}


def test_a_lookup_table_supplies_values():
    assert set(drawn([row("jazz")], resources=Resources(lookups={"title": ["ska"]}))) == {
        "jazz",
        "ska",
    }


def test_values_are_invented_only_for_slots_whose_values_seldom_repeat():
    titles = [row("blue train"), row("giant steps")]
    assert {"blue steps", "giant now", "blue train"} <= set(drawn(titles, invent=0.5))
    assert set(drawn(titles * 2, invent=0.5)) == {"blue train", "giant steps"}


@given(st.lists(st.text("ab 播.\u200b", min_size=1).map(str.strip).filter(bool), min_size=1))
def test_an_invented_value_is_never_blank_or_padded(values):
    for value in drawn(list(map(row, values)), invent=0.6, draws=20):
        assert value and value == value.strip()


def test_repeating_a_sentence_does_not_shield_its_words_from_dropout(tmp_path):
    texts = ["play zebra now"] * 300 + [f"play item{n} now" for n in range(300)]
    data = write_seq(tmp_path / "train", texts, intents=["play"] * 600)
    loader = SluLoader(SluReader(), data, batch_size=600, shuffle=True, word_dropout=1.0)
    loader.index_with(SluVocabulary.from_utterances(loader.iter_instances()))
    torch.manual_seed(0)
    ((batch,),) = (step.values() for step in loader)
    repeated = torch.tensor([sentence.words[1] == "zebra" for sentence in batch.sentences])
    first, middle, _ = (batch.tokens["tokens"]["tokens"][repeated] == UNKNOWN).float().mean(0)
    assert first < 0.03 and 0.4 < middle < 0.6
