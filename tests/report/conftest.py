import json

import numpy as np
import pytest

import slu_allennlp
from slu_allennlp.cli import main
from slu_allennlp.core.decoder import Decoder
from slu_allennlp.core.parser import Parser
from slu_allennlp.core.tokenizer import Tokenizer
from slu_allennlp.formats.marks import parse_marks

TAGS = ["O", "B-artist", "I-artist", "B-city"]
TRAINING = [
    ("play [Adele](artist) now", "music"),
    ("hear [adele](artist)", "music"),
    ("is [Rome](city) warm", "weather"),
]
ROWS = [
    ("play [Adele](artist)", "music"),
    ("weather in [Paris](city)", "weather"),
    ("play [Prince](artist)", "music"),  # Missed.
    ("weather of the plaster of Paris", "weather"),  # Spurious.
    ("🎵 play [Nina Simone Trio](artist)", "music"),  # Wrong boundary.
    ("play more [Adele](city)", "music"),  # Wrong type, and training agrees with the model.
    ("will it rain", "weather"),  # Wrong intent, by a small margin.
    ("weather tomorrow", "music"),  # Wrong intent, by a large one.
]


@pytest.fixture
def rows():
    return list(ROWS)


@pytest.fixture
def write_data(tmp_path):
    def write(name, rows):
        lines = []
        for marked, intent in rows:
            text, slots = parse_marks(marked)
            entities = [{"entity": s.name, "start": s.start, "end": s.end} for s in slots]
            lines.append(json.dumps({"text": text, "intent": intent, "entities": entities}))
        (tmp_path / name).write_text("\n".join(lines))
        return str(tmp_path / name)

    return write


@pytest.fixture
def word_model(write_data):
    """Makes a real Parser whose network tags listed words, and answers an intent that is named."""

    def make(intents=("music", "weather"), tags=TAGS, explains=False, **more_words):
        tag_of = {"adele": 1, "nina": 1, "simone": 2, "paris": 3} | more_words
        intent_of = {intent: n for n, intent in enumerate(intents)}

        def network(sentences):
            size, width = len(sentences), max(len(s.words) for s in sentences)
            scores = np.full((size, width, len(TAGS)), -9.0)
            probabilities = np.zeros((size, len(intents)))
            for row, (_, _, words) in enumerate(sentences):
                scores[row, range(len(words)), [tag_of.get(word, 0) for word in words]] = -0.01
                if named := [intent_of[word] for word in words if word in intent_of]:
                    probabilities[row, named[0]] = 0.99
                else:
                    probabilities[row, :2] = 0.6, 0.4
            outputs = {"intent_probabilities": probabilities}
            if tags:
                outputs["tag_scores"] = scores
            if explains:
                outputs["gate"] = np.tile(np.arange(width) - 0.5, (size, 1))
                outputs["intent_attention"] = np.tile(np.eye(width)[1], (size, 1))
                outputs["slot_attention"] = np.tile(np.eye(width, k=1) * 0.75, (size, 1, 1))
            return outputs

        losses = [2.0, 1.0, float("nan"), 0.5]
        card = {
            "data": {"train": write_data("seen.jsonl", TRAINING), "training_sentences": 3},
            "history": [
                {"training_loss": loss, "validation_intent_accuracy": 0.2 * epoch}
                for epoch, loss in enumerate(losses, 1)
            ],
        }
        return Parser(Tokenizer(), network, Decoder(list(intents), list(tags)), card)

    return make


@pytest.fixture
def report(tmp_path, monkeypatch, write_data, word_model):
    """Runs `slu report`, and returns the page's path, or None if the command failed."""

    def run(*options, rows=ROWS, model=None, baseline=None, output="report.html"):
        models = {"new": model or word_model(), "old": baseline}
        monkeypatch.setattr(
            slu_allennlp, "load", lambda path, threshold, threads: models[path.name]
        )
        command = ["report", "new", write_data("data.jsonl", rows), "-o", str(tmp_path / output)]
        failed = main([*command, *options, *(["--compare", "old"] if baseline else [])])
        return None if failed else tmp_path / output

    return run
