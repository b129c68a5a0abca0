"""A trigram language model for several groups of sequences, as plain data that JSON can hold."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import exp, log
from typing import Any

# A context: the log-weight of backing off from it, the log-probabilities of the tokens seen after
# it, and its longer contexts. From the root, those add the group, then one earlier token each.
type Context = list[Any]

_DISCOUNT = 0.8
_EMPTY: Context = [0.0, {}, {}]
_EDGE = ""  # Before and after a sequence. No token is empty.


def fit_trigrams(sequences: Iterable[tuple[str, Sequence[str]]], vocabulary_size: int) -> Context:
    """Interpolated Kneser-Ney estimates, from pairs of a group and a sequence."""
    counts: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    key: tuple[str, ...]
    for group, tokens in sequences:
        edged = [_EDGE, _EDGE, *tokens, _EDGE]
        for before, last, token in zip(edged, edged[1:], edged[2:], strict=False):
            for key in (group, last, before), (group, last), (group,), ():
                counts[key][token] += 1
                if counts[key][token] > 1:  # A shorter context counts the longer ones, not uses.
                    break

    contexts: dict[tuple[str, ...], Context] = {}
    for key in sorted(counts, key=len):
        # Generated data repeats its templates, which is weak evidence that there are no others.
        power = 0.5 if len(key) == 3 else 1
        followers = {token: count**power for token, count in counts[key].items()}
        total = sum(followers.values())
        spare = _DISCOUNT * len(followers) / total
        scores = {}
        for token, count in followers.items():
            shorter = exp(contexts[key[:-1]][1][token]) if key else 1 / vocabulary_size
            scores[token] = round(log((count - _DISCOUNT) / total + spare * shorter), 3)
        contexts[key] = [round(log(spare if key else spare / vocabulary_size), 3), scores, {}]
        if key:
            contexts[key[:-1]][2][key[-1]] = contexts[key]
    return contexts.get((), _EMPTY)


def log_probability(model: Context, group: str, tokens: Sequence[str]) -> float:
    """Of the tokens, and of the sequence ending after them."""
    unknown, common, groups = model
    backoff, grouped, bigrams = groups.get(group, _EMPTY)
    total, last, before = 0.0, _EDGE, _EDGE
    for token in *tokens, _EDGE:
        for context in (bigram := bigrams.get(last)) and bigram[2].get(before), bigram:
            if context:
                if token in context[1]:
                    total += context[1][token]
                    break
                total += context[0]
        else:
            total += grouped.get(token) or backoff + common.get(token, unknown)
        last, before = token, last
    return total
