"""Token indexers that fit a torch-free feature to the training data.

They index a whole batch at once, and an export can store what they fit. AllenNLP's own indexers
work beside them, more slowly, and cannot be exported.
"""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Any

from allennlp.data import TokenIndexer, Vocabulary

from slu_allennlp.core.features import Feature, feature_from_spec, spec_of
from slu_allennlp.core.features.ngrams import Ngrams
from slu_allennlp.core.features.phrases import Gazetteer, Keywords, PhraseFinder, phrase_of
from slu_allennlp.core.features.pieces import PiecesInContext, WordPieces
from slu_allennlp.core.features.words import Characters, Words, merge_digits
from slu_allennlp.core.utterance import intent_label, intent_set
from slu_allennlp.data import pretrained
from slu_allennlp.data.assets import entries, read_asset, store_asset
from slu_allennlp.data.corpus import Corpus, name_words

logger = logging.getLogger(__name__)


def stored_feature(vocab: Vocabulary, namespace: str) -> Any:
    return feature_from_spec(*read_asset(vocab, namespace))


class FeatureIndexer(TokenIndexer):
    """Subclasses implement `fitted`, or both `fit` and `feature`."""

    def __init__(self, namespace: str) -> None:
        super().__init__()
        self.namespace = namespace

    def fitted(self, corpus: Corpus) -> Feature:
        raise NotImplementedError

    def fit(self, corpus: Corpus, vocab: Vocabulary) -> None:
        feature = self.fitted(corpus)
        store_asset(vocab, self.namespace, [type(feature).__name__, spec_of(feature)])

    def feature(self, vocab: Vocabulary) -> Feature:
        return stored_feature(vocab, self.namespace)

    def _add_by_frequency(self, vocab: Vocabulary, items: Iterable[str], min_count: int) -> None:
        common = [item for item, count in Counter(items).most_common() if count >= min_count]
        vocab.add_tokens_to_namespace(common, self.namespace)


@TokenIndexer.register("words")
class WordIndexer(FeatureIndexer):
    """For `embedding` and `glove_embedding`. With `merge_digits`, all numbers are one word."""

    def __init__(
        self, namespace: str = "tokens", merge_digits: bool = False, min_count: int = 1
    ) -> None:
        super().__init__(namespace)
        self._merge_digits = merge_digits
        self._min_count = min_count

    def fit(self, corpus: Corpus, vocab: Vocabulary) -> None:
        words = [word for sentence in corpus.sentences for word in sentence.words]
        words = merge_digits(words) if self._merge_digits else words
        self._add_by_frequency(vocab, words, self._min_count)

    def feature(self, vocab: Vocabulary) -> Feature:
        extra_words, alphabet = (entries(vocab, n) for n in extension_namespaces(self.namespace))
        return Words(entries(vocab, self.namespace) + extra_words, self._merge_digits, alphabet)


def extension_namespaces(namespace: str) -> tuple[str, str]:
    """Where an embedder lists the further words, and the characters, that it has vectors for.

    AllenNLP adds no padding or unknown entry to a namespace whose name ends in "labels".
    """
    return f"{namespace}_pretrained_labels", f"{namespace}_alphabet_labels"


@TokenIndexer.register("spelling")
class CharacterIndexer(FeatureIndexer):
    """For `character_cnn`."""

    def __init__(self, namespace: str = "characters", min_count: int = 2) -> None:
        super().__init__(namespace)
        self._min_count = min_count

    def fit(self, corpus: Corpus, vocab: Vocabulary) -> None:
        text = "".join(word for sentence in corpus.sentences for word in sentence.words)
        self._add_by_frequency(vocab, text, self._min_count)

    def feature(self, vocab: Vocabulary) -> Feature:
        return Characters(entries(vocab, self.namespace))


@TokenIndexer.register("word_pieces")
class WordPieceIndexer(FeatureIndexer):
    """For `piece_table`."""

    def __init__(self, pretrained_model: str, namespace: str = "pieces") -> None:
        super().__init__(namespace)
        self.pretrained_model = pretrained_model

    def fitted(self, corpus: Corpus) -> Feature:
        return WordPieces(pretrained.tokenizer(self.pretrained_model).backend_tokenizer.to_str())


@TokenIndexer.register("pieces_in_context")
class ContextIndexer(FeatureIndexer):
    """For `transformer`. A window holds `max_pieces`, or as many as the encoder takes."""

    def __init__(
        self, pretrained_model: str, namespace: str = "context", max_pieces: int = 512
    ) -> None:
        super().__init__(namespace)
        self._name = pretrained_model
        self._max_pieces = max_pieces

    def fitted(self, corpus: Corpus) -> Feature:
        tokenizer = pretrained.tokenizer(self._name)
        return PiecesInContext(
            tokenizer.backend_tokenizer.to_str(),
            *pretrained.special_pieces(tokenizer),
            unknown=tokenizer.unk_token_id or 0,
            padding=tokenizer.pad_token_id or 0,
            max_pieces=min(self._max_pieces, tokenizer.model_max_length),
        )


@TokenIndexer.register("ngrams")
class NgramIndexer(FeatureIndexer):
    """For `starspace` and the `bag` sentence vector. See `core.features.ngrams`."""

    def __init__(
        self,
        namespace: str = "ngrams",
        max_words: int = 1,
        max_characters: int = 4,
        buckets: int = 0,
        min_count: int = 1,
        tf_idf: bool = False,
    ) -> None:
        super().__init__(namespace)
        self._ngrams = Ngrams(max_words, max_characters, buckets)
        self._min_count = min_count
        self._tf_idf = tf_idf

    def fitted(self, corpus: Corpus) -> Feature:
        # With the intents' names included, one StarSpace tower can read texts and labels alike.
        texts = [s.words for s in corpus.sentences] + [name_words(i) for i in corpus.intents]
        return self._ngrams.fit(texts, self._min_count, self._tf_idf)


@TokenIndexer.register("gazetteer")
class GazetteerIndexer(FeatureIndexer):
    """For the `gazetteer` embedder: the data's lookup tables and regexes.

    With `min_slot_count`, each slot also gets a table of the values that it has that often. A
    training sentence must not vouch for its own value, or the model would expect every value to be
    listed; so values that reach the count with none to spare are held back in training.
    """

    def __init__(self, namespace: str = "gazetteer", min_slot_count: int | None = None) -> None:
        super().__init__(namespace)
        self._min_slot_count = min_slot_count

    def fitted(self, corpus: Corpus) -> Feature:
        lookups = corpus.resources.lookups.values()
        tables = [sorted({phrase_of(corpus.tokenizer.words(v)) for v in t}) for t in lookups]
        held_back: list[list[str]] = [[] for _ in tables]
        if least := self._min_slot_count:
            for counts in _value_counts(corpus).values():
                tables.append([value for value, count in counts.items() if count > least])
                held_back.append([value for value, count in counts.items() if count == least])
        return Gazetteer(tables, list(corpus.resources.regexes.values()), held_back)


def _value_counts(corpus: Corpus) -> dict[str, Counter[str]]:
    """For each slot, its values as phrases. Repeated rows and a teacher's copies do not count."""
    words = cache(corpus.tokenizer.words)
    rows = {row.text: row for row, _, _ in corpus.sentences if not row.from_teacher}
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for text, row in rows.items():
        for slot in row.slots or ():
            counts[slot.name][phrase_of(words(text[slot.start : slot.end]))] += 1
    return counts


@TokenIndexer.register("keywords")
class KeywordIndexer(FeatureIndexer):
    """For the `keyword` model. A keyword found in an example of another intent is dropped."""

    def __init__(self, namespace: str = "keywords") -> None:
        super().__init__(namespace)

    def fitted(self, corpus: Corpus) -> Feature:
        ids = {intent: index for index, intent in enumerate(corpus.intents)}
        examples = [
            (ids[intent_label(intent_set(utterance.intent))], words)
            for utterance, _, words in corpus.sentences
            if utterance.intent and words
        ]
        keywords: list[set[str]] = [set() for _ in ids]
        for intent, words in examples:
            keywords[intent].add(phrase_of(words))
        find = PhraseFinder(keywords)
        ambiguous = {
            phrase_of(words[first:last])
            for intent, words in examples
            for other, first, last in find(words)
            if other != intent
        }
        if ambiguous:
            logger.warning(
                "Dropped %d keywords that would point to two intents, such as %r.",
                len(ambiguous),
                " ".join(min(ambiguous).split()),
            )
        return Keywords([sorted(phrases - ambiguous) for phrases in keywords])
