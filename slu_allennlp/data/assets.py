"""JSON values kept in the vocabulary.

The vocabulary is the one thing that AllenNLP hands to the reader's indexers, to the model and to
every distributed worker, and that it always archives. What is fitted to the training data, or
fetched from a model hub, therefore lives there: each value is the only entry of a namespace.
"""

import json
from typing import Any

from allennlp.data import Vocabulary

from slu_allennlp.core.errors import SluError


def _namespace(name: str) -> str:
    return f"{name}.json"


def has_asset(vocab: Vocabulary, name: str) -> bool:
    return _namespace(name) in vocab.get_namespaces()


def store_asset(vocab: Vocabulary, name: str, value: Any) -> None:
    """The first value stored stays: a vocabulary read from files is not fitted again."""
    if not has_asset(vocab, name):
        # Escaping "@" keeps AllenNLP from reading "@@NEWLINE@@" in the data as a line break.
        vocab.add_token_to_namespace(json.dumps(value).replace("@", "\\u0040"), _namespace(name))


def read_asset(vocab: Vocabulary, name: str) -> Any:
    if not has_asset(vocab, name):
        raise SluError(
            f"the vocabulary has no '{name}': the model needs the vocabulary type 'slu' and, "
            "among the reader's token_indexers, the indexer that goes with each embedder"
        )
    return json.loads(entries(vocab, _namespace(name))[-1])


def entries(vocab: Vocabulary, namespace: str) -> list[str]:
    """A namespace in the order of its ids. Unlike AllenNLP's getters, this never creates one."""
    if namespace not in vocab.get_namespaces():
        return []
    return list(vocab.get_index_to_token_vocabulary(namespace).values())
