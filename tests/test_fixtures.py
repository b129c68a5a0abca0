"""The embedded data has the properties that fixtures/README.md states."""

from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import pytest

from slu_allennlp.core.tags import OUTSIDE, chunks, is_tag, may_follow
from slu_allennlp.core.tokenizer import Tokenizer

FIXTURES = Path(__file__).parents[1] / "fixtures"
SPLITS = ("train", "valid", "test")
HELD_OUT = SPLITS[1:]
SIZES = {"assistant": [1100, 200, 200], "tiny": [36, 9, 9]}

each_set = pytest.mark.parametrize("name", SIZES)


class Row(NamedTuple):
    text: str
    tags: list[str]
    intent: str

    @property
    def values(self):
        words = self.text.split()
        return [(slot, " ".join(words[first:last])) for slot, first, last in chunks(self.tags)]

    @property
    def phrasing(self):
        """The sentence with each slot's value replaced by its first tag."""
        pairs = zip(self.text.split(), self.tags, strict=True)
        return tuple(word if tag == OUTSIDE else tag for word, tag in pairs if tag[0] != "I")


def read(name, *splits):
    rows = []
    for split in splits:
        columns = [
            (FIXTURES / name / split / file).read_text(encoding="utf-8").splitlines()
            for file in ("seq.in", "seq.out", "label")
        ]
        rows += [Row(text, tags.split(), i) for text, tags, i in zip(*columns, strict=True)]
    return rows


def labels(rows):
    return {row.intent for row in rows} | {tag for row in rows for tag in row.tags}


def unseen_shares(split):
    """The shares of the split's sentences and slot values that are new, given train."""
    train, rows = read("assistant", "train"), read("assistant", split)
    known_phrasings = {row.phrasing for row in train}
    known_values = {value for row in train for value in row.values}
    values = [value for row in rows for value in row.values]
    return (
        sum(row.phrasing not in known_phrasings for row in rows) / len(rows),
        sum(value not in known_values for value in values) / len(values),
    )


@each_set
def test_splits_have_the_stated_sizes_and_balanced_intents(name):
    for split, size in zip(SPLITS, SIZES[name], strict=True):
        counts = Counter(row.intent for row in read(name, split))
        assert counts.total() == size
        assert len(set(counts.values())) == 1


@each_set
def test_every_word_has_a_valid_bio_tag(name):
    for row in read(name, *SPLITS):
        assert len(row.tags) == len(row.text.split()) > 0, row
        for previous, tag in pairwise([OUTSIDE, *row.tags]):
            assert is_tag(tag) and tag[0] in "BIO" and may_follow(previous, tag), row


@each_set
def test_words_are_the_tokenizers_own_with_contractions_kept_whole(name):
    for row in read(name, *SPLITS):
        first, *rest = Tokenizer().words(row.text)
        joined = first + "".join(w if w[0] == "'" and w != "'" else " " + w for w in rest)
        assert joined == row.text


@each_set
def test_no_sentence_occurs_twice(name):
    counts = Counter(row.text for row in read(name, *SPLITS))
    assert [text for text, count in counts.items() if count > 1] == []


@each_set
def test_train_has_every_intent_and_tag(name):
    assert labels(read(name, *HELD_OUT)) <= labels(read(name, "train"))


@pytest.mark.parametrize("split", HELD_OUT)
def test_held_out_splits_are_as_new_as_the_readme_says(split):
    phrasings, values = unseen_shares(split)
    assert phrasings >= 0.4
    assert values >= 0.3
    readme = (FIXTURES / "README.md").read_text(encoding="utf-8")
    assert f"| `{split}` | {phrasings:.0%} | {values:.0%} |" in readme


def test_each_intent_has_many_phrasings_and_none_dominates():
    uses = Counter((row.intent, row.phrasing) for row in read("assistant", *SPLITS))
    assert max(uses.values()) <= 4
    assert min(Counter(intent for intent, _ in uses).values()) >= 50


def test_the_example_sentence_can_be_learned_but_not_memorised():
    train = read("assistant", "train")
    assert "play adele on spotify" not in {row.text for row in train}
    assert {("artist", "adele"), ("service", "spotify")} <= {v for r in train for v in r.values}
