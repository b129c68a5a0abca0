"""Swapped parts, and data of unusual shapes."""

import pytest

import slu_allennlp
from slu_allennlp.core.errors import SluError
from tests.runs import SMALL_ENCODER, TINY, assert_same_replies, load_trained, train, write_seq

STOCK_CHARACTERS = {
    "dataset_reader.token_indexers.letters": {"type": "characters", "min_padding_length": 1},
    "model.embedder.token_embedders.letters": {
        "type": "character_encoding",
        "embedding": {"embedding_dim": 4, "vocab_namespace": "token_characters"},
        "encoder": {"type": "boe", "embedding_dim": 4},
    },
}
PIECES = {"type": "pretrained_transformer_mismatched", "model_name": SMALL_ENCODER, "max_length": 8}
STOCK_TRANSFORMER = {
    "dataset_reader.token_indexers.pieces": PIECES,
    "model.embedder.token_embedders.pieces": PIECES | {"train_parameters": False},
    "data_loader.epoch_size.factor": 3,
}
VARIANTS = [
    ("slot_gated", {"model.encoder": {"type": "gru", "hidden_size": 24, "bidirectional": True}}),
    ("slot_gated", {"model.encoder": {"type": "pytorch_transformer", "num_layers": 1}}),
    ("slot_gated", {"model.intent_head": {"type": "starspace"}, "model.gate": None}),
    ("slot_gated", STOCK_CHARACTERS),
    ("slot_gated", STOCK_TRANSFORMER),
    ("slot_gated", {"data_loader": {"type": "multiprocess", "batch_size": 2, "shuffle": True}}),
    ("fast_offline", {"trainer.moving_average": {"decay": 0.9}}),
    ("starspace", {"model.head.loss": "margin", "model.head.split_names": False}),
    ("starspace", {"model.head.share_towers": True}),
    ("intent_list", {"model.intent_list.descriptions": {"PlayMusic": "start a song"}}),
]


def only_training(data):
    return {"train_data_path": str(data), "validation_data_path": None}


@pytest.mark.parametrize(("preset", "overrides"), VARIANTS)
def test_a_part_is_swapped_without_giving_dimensions(preset, overrides, tmp_path):
    parser = load_trained(tmp_path, preset, overrides)
    texts = ["play adele on spotify", "hi", "what is the weather in paris tomorrow"]
    replies = parser.parse_batch(texts)
    assert replies[0]["intent"]["name"] == "PlayMusic"
    assert_same_replies(replies, map(parser.parse, texts))


@pytest.mark.parametrize("preset", ["slot_gated_dense", "svc", "word_vector_svm", "keyword"])
@pytest.mark.parametrize("intents", ["aaaa", "aaab", "abcd"])
def test_few_intents_few_examples_and_no_validation(preset, intents, tmp_path):
    texts = ["good day", "hello there", "hi you", "see ya"]
    parser = load_trained(
        tmp_path, preset, only_training(write_seq(tmp_path / "d", texts, None, intents))
    )
    assert [reply["intent"]["name"] for reply in parser.parse_batch(texts)] == list(intents)


def test_starspace_says_that_it_needs_two_intents(tmp_path):
    with pytest.raises(SluError, match="at least two intents"):
        train(tmp_path, "starspace", only_training(write_seq(tmp_path / "d", ["hi"], None, "a")))


def test_slots_only(tmp_path):
    data = write_seq(tmp_path / "d", ["to rome", "to oslo now"] * 5, ["O B-c", "O B-c O"] * 5)
    reply = load_trained(tmp_path, "fast_offline", only_training(data)).parse("To Rome")
    assert (reply["intent"]["name"], reply["tags"]) == (None, ["O", "B-c"])


def test_unlabelled_data_is_refused(tmp_path):
    with pytest.raises(SluError, match="no intents and no slots"):
        train(tmp_path, "slot_gated", only_training(write_seq(tmp_path / "d", ["hi"])))


def test_ambiguous_keywords_are_dropped_with_a_warning(tmp_path):
    data = write_seq(tmp_path / "d", ["Hi", "hi", "stop", "do not stop", "c++"], None, "ababa")
    parser = load_trained(tmp_path, "keyword", only_training(data))
    replies = parser.parse_batch(["hi", "stop", "DO NOT STOP now", "I like C++", "c"])
    assert [reply["intent"]["name"] for reply in replies] == [None, None, "b", "a", None]
    assert "Dropped 2 keywords" in (tmp_path / "run" / "out.log").read_text()


def test_a_pair_of_intents_never_seen_together(tmp_path):
    phrases = {"a": "play music", "b": "dim lights", "c": "call mum", "d": "set timer"}
    labels = [*"abcd", "a#b", "b#c", "c#d", "d#a", "b#d", "b#a", "c#b"]
    texts = [" and ".join(phrases[i] for i in label.split("#")) for label in labels]
    data = write_seq(tmp_path / "d", texts * 6, None, labels * 6)
    parser = load_trained(tmp_path, "fast_offline", only_training(data))
    assert parser.parse("call mum and play music")["intent"]["name"] == "a#c"


RASA = """nlu:
- intent: order
  examples: |
    - get me [tea](drink)
    - get me [cola](drink)
    - get me [joe]{"entity": "drink", "value": "coffee"}
    - get me [AB12](code)
    - get me [XY77](code)
    - get me help
    - get me something
    - get me anything
    - two [pizza](food)s
- synonym: cola
  examples: |
    - Coke
- lookup: drink
  examples: |
    - tea
    - cola
    - joe
    - coke
    - kvass
- regex: code
  examples: |
    - [a-z]{2}\\d{2}
"""


def test_synonyms_lookups_regexes_and_slots_inside_words(tmp_path):
    (tmp_path / "nlu.yml").write_text(RASA)
    settings = only_training(tmp_path / "nlu.yml") | {"data_loader.epoch_size.factor": 40}
    parser = load_trained(tmp_path, "fast_offline", settings)
    texts = ["get me Joe", "get me coke", "get me kvass", "get me QQ90", "two Pizzas"]
    found = [(e["entity"], e["value"]) for r in parser.parse_batch(texts) for e in r["entities"]]
    drinks = [("drink", value) for value in ("coffee", "cola", "kvass")]
    assert found == [*drinks, ("code", "QQ90"), ("food", "Pizza")]


def test_a_student_learns_what_only_its_teacher_knew(tmp_path):
    train(tmp_path / "teacher", "fast_offline")
    known = write_seq(tmp_path / "known", ["play adele"], ["O B-artist"], ["PlayMusic"])
    unlabelled = write_seq(tmp_path / "text", (TINY / "train" / "seq.in").read_text().splitlines())
    teacher = tmp_path / "teacher" / "run" / "model.tar.gz"
    settings = only_training(known) | {
        "dataset_reader.type": "slu_distilling",
        "dataset_reader.teacher": str(teacher),
        "dataset_reader.unlabelled": unlabelled,
    }
    train(tmp_path, "fast_offline", settings | {"validation_data_path": str(TINY / "valid")})
    teacher.unlink()
    student = slu_allennlp.load(tmp_path / "run" / "model.tar.gz")
    assert student.parse("what is the weather in paris")["intent"]["name"] == "GetWeather"


def test_phrasing_comes_from_the_vocabulary_and_a_weight_of_0_turns_it_off(tmp_path):
    model = train(tmp_path, "fast_offline")
    assert set(model.decoder().phrasing["repeats"]) == {tag[2:] for tag in model.decoder().tags[1:]}
    off = train(tmp_path / "off", "fast_offline", {"model.phrasing_weight": 0})
    assert off.decoder().phrasing is None
