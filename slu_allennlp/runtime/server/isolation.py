"""Parsing unrelated sentences together, without letting a bad one fail the rest."""

from collections.abc import Sequence

from slu_allennlp.core.decoder import Reply
from slu_allennlp.core.parser import Parser
from slu_allennlp.core.utterance import Utterance

type Result = Reply | Exception


def parse_each(parser: Parser, utterances: Sequence[Utterance]) -> list[Result]:
    """For each utterance, its reply or the error that it alone caused."""
    try:
        return [*parser.parse_utterances(utterances)]
    except Exception as error:
        if len(utterances) <= 1:
            return [error] * len(utterances)
    # Halving keeps most of the good sentences in batches.
    middle = len(utterances) // 2
    return parse_each(parser, utterances[:middle]) + parse_each(parser, utterances[middle:])
