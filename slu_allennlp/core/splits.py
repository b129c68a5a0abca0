"""Seeded, stratified folds, for data that comes without a validation or test split."""

import random
from collections import defaultdict
from collections.abc import Collection, Sequence

from slu_allennlp.core.utterance import Utterance, intent_set


def take_folds(
    utterances: Sequence[Utterance], folds: int, take: Collection[int], seed: int = 0
) -> list[Utterance]:
    """The utterances in the folds numbered in `take`, out of `folds`.

    Repeats of a sentence share a fold. Each intent is dealt out evenly, and an intent with one
    sentence is put in the last fold, which a held-out first fold therefore never takes away.
    """
    keys = [" ".join(utterance.text.lower().split()) for utterance in utterances]
    intent_of = {key: intent_set(u.intent) for key, u in zip(keys, utterances, strict=True)}
    by_intent = defaultdict(list)
    for key, intent in intent_of.items():
        by_intent[intent].append(key)

    generator = random.Random(seed)
    fold_of: dict[str, int] = {}
    dealt = 0
    for group in by_intent.values():
        if len(group) == 1:
            fold_of[group[0]] = folds - 1
            continue
        generator.shuffle(group)
        for key in group:
            fold_of[key] = dealt % folds
            dealt += 1
    return [u for key, u in zip(keys, utterances, strict=True) if fold_of[key] in take]
