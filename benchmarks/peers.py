"""The systems that we compare against. Each trains into a folder and loads as a `Peer`.

All of them go from text to an intent and slots, and choose what they choose on validation data.
"""

import pickle
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from slu_allennlp.core.tags import slots_from_tags, tags_from_slots
from slu_allennlp.core.tokenizer import token_spans
from slu_allennlp.core.utterance import Slot, Utterance

type Answer = tuple[str, Sequence[Slot]]
type Peer = Callable[[list[str]], list[Answer]]
BERT = "google-bert/bert-base-uncased"


def _words(utterance: Utterance) -> tuple[list[str], list]:
    spans = token_spans(utterance)
    return [utterance.text[start:end] for start, end in spans], spans


def _crf_features(words: list[str], intent: str) -> list[list[str]]:
    """The usual set: nearby words, word pairs, prefixes, suffixes, shape and the intent."""
    edged = ["<s>", "<s>", *(word.lower() for word in words), "</s>", "</s>"]
    rows = []
    for position, word in enumerate(words):
        window = edged[position : position + 5]
        low = window[2]
        row = [f"{offset}={other}" for offset, other in enumerate(window)]
        row += [f"left={window[1]}|{low}", f"right={low}|{window[3]}"]
        row += [f"p2={low[:2]}", f"p3={low[:3]}", f"s2={low[-2:]}", f"s3={low[-3:]}"]
        rows.append([*row, f"shape={word.isdigit()}{word.istitle()}", f"intent={intent}"])
    return rows


def train_crfsuite(train: list[Utterance], validation: list[Utterance], folder: Path) -> None:
    import pycrfsuite
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    settings = {"c1": 0.05, "c2": 0.05, "max_iterations": 100}
    trainer = pycrfsuite.Trainer("lbfgs", settings, verbose=False)
    for row in train:
        words, spans = _words(row)
        trainer.append(_crf_features(words, row.intent), tags_from_slots(spans, row.slots or ()))
    trainer.train(str(folder / "crf"))
    svm = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC())
    svm.fit([row.text for row in train], [row.intent for row in train])
    (folder / "svm").write_bytes(pickle.dumps(svm))


def load_crfsuite(folder: Path) -> Peer:
    import pycrfsuite

    tagger = pycrfsuite.Tagger()
    tagger.open(str(folder / "crf"))
    svm = pickle.loads((folder / "svm").read_bytes())  # Written a moment ago, by this benchmark.

    def answer(text: str, intent: str) -> Answer:
        words, spans = _words(Utterance(text))
        return intent, slots_from_tags(spans, tagger.tag(_crf_features(words, intent)))

    return lambda texts: list(map(answer, texts, svm.predict(texts).tolist(), strict=True))


def _spacy_peer(nlp: Any) -> Peer:
    return lambda texts: [
        (
            max(doc.cats, key=doc.cats.get),
            [Slot(e.label_, e.start_char, e.end_char) for e in doc.ents],
        )
        for doc in nlp.pipe(texts, batch_size=256)
    ]


def train_spacy(train: list[Utterance], validation: list[Utterance], folder: Path) -> None:
    """spaCy's default `ner` and `textcat` for 10 epochs, keeping the best."""
    import spacy
    from spacy.training import Example

    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("ner")
    nlp.add_pipe("textcat")
    intents = sorted({row.intent for row in train})
    examples = []
    for row in train:
        gold = nlp.make_doc(row.text)
        marked = (
            gold.char_span(s.start, s.end, s.name, alignment_mode="expand") for s in row.slots or ()
        )
        gold.ents = spacy.util.filter_spans(marked)
        gold.cats = {intent: float(intent == row.intent) for intent in intents}
        examples.append(Example(nlp.make_doc(row.text), gold))
    optimizer, best = nlp.initialize(lambda: examples), -1
    for _ in range(10):
        random.shuffle(examples)
        for batch in spacy.util.minibatch(examples, 64):
            nlp.update(batch, sgd=optimizer, drop=0.1)
        answers = _spacy_peer(nlp)([row.text for row in validation])
        right = sum(
            answer == (row.intent, list(row.slots or ()))
            for answer, row in zip(answers, validation, strict=True)
        )
        if right > best:
            best = right
            nlp.to_disk(folder / "nlp")


def load_spacy(folder: Path) -> Peer:
    import spacy

    return _spacy_peer(spacy.load(folder / "nlp"))


def train_bert(train: list[Utterance], validation: list[Utterance], folder: Path) -> float | None:
    """BERT-base with linear heads. Times a sample of steps and returns the estimate for 3 epochs.

    The weights are then exported to int8 ONNX as they stand: good for timing, not for accuracy.
    """
    import torch
    import transformers
    from onnxruntime.quantization import quantize_dynamic

    tokenizer = transformers.AutoTokenizer.from_pretrained(BERT)
    intents = sorted({row.intent for row in train})
    slots = sorted({slot.name for row in train for slot in row.slots or ()})
    tags = ["O", *(f"{prefix}-{slot}" for slot in slots for prefix in "BI")]

    class Joint(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.bert = transformers.AutoModel.from_pretrained(BERT)
            self.intents = torch.nn.Linear(768, len(intents))
            self.tags = torch.nn.Linear(768, len(tags))

        def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> tuple:
            states, pooled = self.bert(ids, mask)[:2]
            return self.intents(pooled), self.tags(states)

    model = Joint().train()
    optimizer = torch.optim.AdamW(model.parameters(), 5e-5, fused=True)
    ordered = sorted(train, key=lambda row: len(row.text))  # Batches by length, as ours are.
    batches = [ordered[start : start + 32] for start in range(0, len(ordered), 32)]
    sample = [batches[len(batches) * (2 * i + 1) // 16] for i in range(8)]
    seconds = []
    for batch in [sample[0], *sample]:  # The first step is a warm-up.
        started = time.perf_counter()
        texts = [row.text for row in batch]
        inputs = tokenizer(texts, padding=True, return_offsets_mapping=True, return_tensors="pt")
        gold = [
            [
                tags.index(tag)
                for tag in tags_from_slots(
                    spans, [s._replace(role=None, group=None) for s in row.slots or ()]
                )
            ]
            for row, spans in zip(
                batch, inputs["offset_mapping"].cummax(1).values.tolist(), strict=True
            )
        ]
        intent_scores, tag_scores = model(inputs["input_ids"], inputs["attention_mask"])
        loss = torch.nn.functional.cross_entropy
        gold_intents = torch.tensor([intents.index(row.intent) for row in batch])
        optimizer.zero_grad()
        (loss(intent_scores, gold_intents) + loss(tag_scores.mT, torch.tensor(gold))).backward()
        optimizer.step()
        seconds.append(time.perf_counter() - started)

    graph, names = folder / "bert.onnx", ["ids", "mask"]
    axes = {name: {0: "batch", 1: "pieces"} for name in names}
    example = inputs["input_ids"][:2], inputs["attention_mask"][:2]
    torch.onnx.export(
        model.eval(), example, graph, input_names=names, dynamic_axes=axes, dynamo=False
    )
    quantize_dynamic(graph, graph)
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "labels").write_bytes(pickle.dumps((intents, tags)))
    return 3 * len(batches) * sum(seconds[1:]) / len(sample)


def load_bert(folder: Path) -> Peer:
    import numpy as np
    import onnxruntime
    from tokenizers import Tokenizer

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder / "bert.onnx", options)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.enable_padding()
    intents, tags = pickle.loads((folder / "labels").read_bytes())

    def parse(texts: list[str]) -> list[Answer]:
        answers = {}
        ordered = sorted(texts, key=len)
        for start in range(0, len(ordered), 32):
            batch = ordered[start : start + 32]
            encoded = tokenizer.encode_batch(batch)
            ids = np.array([row.ids for row in encoded])
            scores = session.run(None, {"ids": ids, "mask": (ids > 0).astype(np.int64)})
            best = zip(batch, encoded, *(part.argmax(-1).tolist() for part in scores), strict=True)
            for text, row, intent, path in best:
                answers[text] = (
                    intents[intent],
                    slots_from_tags(row.offsets, [tags[i] for i in path]),
                )
        return [answers[text] for text in texts]

    return parse


TRAINERS = {"crfsuite": train_crfsuite, "spacy": train_spacy, "bert": train_bert}
LOADERS = {"crfsuite": load_crfsuite, "spacy": load_spacy, "bert": load_bert}
