"""The vocabulary, and all else that is fitted to the training data before the model is built."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from allennlp.data import Instance, Token, Vocabulary

from slu_allennlp.core.decoder import synonym_key
from slu_allennlp.core.errors import SluError
from slu_allennlp.core.features import spec_of
from slu_allennlp.core.phrasing import Phrasing
from slu_allennlp.core.tags import OUTSIDE
from slu_allennlp.core.tokenizer import Tokenizer
from slu_allennlp.core.utterance import Resources, intent_label, intent_set, marked_synonyms
from slu_allennlp.data.assets import store_asset
from slu_allennlp.data.corpus import Corpus
from slu_allennlp.data.indexers import FeatureIndexer

INTENTS, TAGS = "intent_labels", "slot_tags"
ARCHIVE_FORMAT = 2


@Vocabulary.register("slu", constructor="from_utterances")
class SluVocabulary(Vocabulary):
    @classmethod
    def from_utterances(cls, instances: Iterable[Instance], phrasing: bool = False) -> Vocabulary:
        """With `phrasing`, it holds the model of `core.phrasing`, which decoding then uses."""
        fields = [instance["batch"] for instance in instances]
        utterances = [field.utterance for field in fields]
        intents = sorted({intent_label(intent_set(u.intent)) for u in utterances} - {""})
        slots = sorted({slot.label for u in utterances for slot in u.slots or ()})
        if not intents and not slots:
            raise SluError("the training data has no intents and no slots: label some sentences")

        resources = Resources()
        for field in fields:
            if field.resources:
                resources.update(field.resources)
        reader = fields[0].reader
        tokenizer = Tokenizer.fit(utterances, reader.lowercase)
        sentences = [tokenizer(utterance, training=True) for utterance in utterances]
        corpus = Corpus(sentences, tokenizer, resources, intents)

        vocab = cls()
        vocab.add_tokens_to_namespace(intents, INTENTS)
        if slots:
            tags = [f"{prefix}-{slot}" for slot in slots for prefix in "BI"]
            vocab.add_tokens_to_namespace([OUTSIDE, *tags], TAGS)
            if phrasing:
                store_asset(vocab, "phrasing", spec_of(Phrasing.fit(sentences)))
        store_asset(vocab, "format", ARCHIVE_FORMAT)
        store_asset(vocab, "tokenizer", spec_of(tokenizer))
        synonyms = marked_synonyms(utterances) | resources.synonyms
        store_asset(vocab, "synonyms", {synonym_key(k): value for k, value in synonyms.items()})
        store_asset(vocab, "data", {"training_sentences": len(utterances)})

        counter: dict[str, Counter[str]] = defaultdict(Counter)
        for indexer in reader.token_indexers.values():
            if isinstance(indexer, FeatureIndexer):
                indexer.fit(corpus, vocab)
            else:
                for word in (word for sentence in sentences for word in sentence.words):
                    indexer.count_vocab_items(Token(word), counter)
        vocab.extend_from_vocab(cls(counter))
        return vocab
