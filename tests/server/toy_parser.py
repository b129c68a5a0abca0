"""A real Parser whose network is a word list. As a script, it is `slu` with that model."""

import sys
import time

import numpy as np

import slu_allennlp
from slu_allennlp.cli import main
from slu_allennlp.core.decoder import Decoder
from slu_allennlp.core.errors import SluError
from slu_allennlp.core.parser import Parser
from slu_allennlp.core.tokenizer import Tokenizer

INTENTS = ["PlayMusic", "GetWeather"]
TAGS = ["O", "B-artist", "I-artist", "B-city"]
_TAG_OF = {"adele": 1, "nina": 1, "simone": 2, "paris": 3}


def network(sentences):
    """It fails on `boom`, refuses `unfit`, and takes a second over `slowly`."""
    tags = np.zeros((len(sentences), max(len(s.words) for s in sentences), len(TAGS))) - 9
    for row, sentence in enumerate(sentences):
        if "boom" in sentence.words:
            raise RuntimeError(sentence.utterance.text)
        if "unfit" in sentence.words:
            raise SluError("the sentence does not fit the model")
        if "slowly" in sentence.words:
            time.sleep(1)
        for position, word in enumerate(sentence.words):
            tags[row, position, _TAG_OF.get(word, 0)] = -0.01
    intents = [[0.1, 0.9] if "weather" in s.words else [0.8, 0.2] for s in sentences]
    return {"intent_probabilities": np.array(intents), "tag_scores": tags}


def load(path=None, threshold=None, threads=1):
    card = {"model": "toy", "intents": list(INTENTS), "slots": ["artist", "city"]}
    return Parser(Tokenizer(), network, Decoder(INTENTS, TAGS, threshold=threshold or 0), card)


if __name__ == "__main__":
    slu_allennlp.load = load
    sys.exit(main())
