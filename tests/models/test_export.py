import json
import shutil
import sys

import pytest
import transformers

import slu_allennlp
from slu_allennlp.core.errors import SluError
from slu_allennlp.experiments import export as exporting
from slu_allennlp.runtime import layout
from tests.runs import SMALL_ENCODER, STORED, assert_same_replies, load_trained, run, train


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    train(folder, "fast_offline")
    exporting.export(folder / "run" / "model.tar.gz", folder / "export")
    return folder / "run" / "model.tar.gz"


@pytest.fixture
def folder(archive, tmp_path):
    return shutil.copytree(archive.parent.parent / "export", tmp_path / "export")


def test_the_runtime_imports_neither_torch_nor_allennlp(folder):
    script = (
        "import sys, slu_allennlp, slu_allennlp.cli.serve, slu_allennlp.cli.parse\n"
        "print(slu_allennlp.load(sys.argv[1]).parse('play adele')['intent']['name'],"
        " {'torch', 'allennlp', 'transformers'} & set(sys.modules))"
    )
    assert (
        run(sys.executable.rpartition("/")[2], "-c", script, folder).stdout == "PlayMusic set()\n"
    )


def test_the_card(folder):
    card = slu_allennlp.load(folder).card
    assert card["data"]["training_sentences"] == 36
    assert card["scores"]["frame_accuracy"] == card["export"]["scores"]["frame_accuracy"]
    assert card["config"]["model"]["type"] == "slot_gated"


def test_int8_is_smaller_and_reports_its_scores(archive, folder, tmp_path):
    summary = exporting.export(archive, tmp_path / "int8", int8=True)
    assert summary["int8_scores"]["intent_accuracy"] > 0.8
    sizes = [(path / "model.onnx").stat().st_size for path in (tmp_path / "int8", folder)]
    assert sizes[0] < sizes[1] / 2


@pytest.mark.parametrize("name", ["model.onnx", "words.onnx", "card.json", "manifest.json"])
def test_damage_is_reported(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-9])
    with pytest.raises(SluError, match="damaged"):
        slu_allennlp.load(folder)


def test_answers_survive_the_word_cache_filling_up(folder, monkeypatch):
    texts = [f"play zq{number}x on spotify" for number in range(30)]
    expected = slu_allennlp.load(folder).parse_batch(texts)
    monkeypatch.setattr("slu_allennlp.runtime.word_cache.CACHED_WORDS", 5)
    assert_same_replies(map(slu_allennlp.load(folder).parse, texts), expected)


def test_a_newer_format_is_refused(folder):
    (folder / "manifest.json").write_text('{"format_version": 99}')
    with pytest.raises(SluError, match="upgrade"):
        slu_allennlp.load(folder)


def test_nothing_is_overwritten_unasked(archive, folder):
    with pytest.raises(SluError, match="--force"):
        exporting.export(archive, folder)


def test_a_graph_that_answers_differently_leaves_nothing(archive, tmp_path, monkeypatch):
    write_graphs = exporting.write_graphs

    def write_wrong_graph(model, *arguments):
        model.temperature.mul_(9)
        write_graphs(model, *arguments)

    monkeypatch.setattr(exporting, "write_graphs", write_wrong_graph)
    with pytest.raises(SluError, match="differently"):
        exporting.export(archive, tmp_path / "export")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("version", [*range(1, layout.FORMAT + 1), "2_encoder", "2_relative"])
@pytest.mark.parametrize("name", ["model.tar.gz", "export"])
def test_stored_models_of_every_format_still_answer_the_same(name, version):
    stored = STORED / f"format_{version}"
    expected = json.loads((stored / "replies.json").read_text(encoding="utf-8"))
    found = slu_allennlp.load(stored / name).parse_batch([reply["text"] for reply in expected])
    assert_same_replies(found, expected)


@pytest.mark.parametrize(
    "encoder",
    [
        {"type": "gru", "hidden_size": 24, "bidirectional": True},
        {"type": "lstm", "hidden_size": 24},
        {"type": "pytorch_transformer", "num_layers": 1, "positional_encoding": "embedding"},
    ],
)
def test_a_stock_encoder_exports_for_every_length(encoder, tmp_path):
    trained = load_trained(tmp_path, "slot_gated", {"model.encoder": encoder})
    exporting.export(tmp_path / "run", tmp_path / "export")
    texts = ["hi", "play adele", "what is the weather in paris tomorrow"]
    found = slu_allennlp.load(tmp_path / "export").parse_batch(texts)
    assert_same_replies(found, trained.parse_batch(texts))


def test_an_encoder_that_cannot_be_traced_is_refused(tmp_path):
    encoder = {"type": "alternating_lstm", "hidden_size": 8, "num_layers": 1}
    train(tmp_path, "slot_gated", {"model.encoder": encoder, "trainer.num_epochs": 1})
    with pytest.raises(SluError, match="does not trace to ONNX"):
        exporting.export(tmp_path / "run", tmp_path / "export")
    assert not (tmp_path / "export").exists()


def test_the_encoder_of_a_t5_trains_and_is_stored_without_its_source(tmp_path):
    source, tokenizer = tmp_path / "t5", transformers.AutoTokenizer.from_pretrained(SMALL_ENCODER)
    settings = transformers.T5Config(
        vocab_size=len(tokenizer), d_model=32, d_kv=4, d_ff=32, num_layers=1
    )
    transformers.T5Model(settings).save_pretrained(source)
    tokenizer.save_pretrained(source)
    parts = ["dataset_reader.token_indexers", "model.embedder.token_embedders"]
    overrides = {f"{part}.context.pretrained_model": str(source) for part in parts}
    train(tmp_path, "accurate", overrides | {"data_loader.epoch_size.factor": 20})
    shutil.rmtree(source)
    exporting.export(tmp_path / "run" / "model.tar.gz", tmp_path / "export")
    reply = slu_allennlp.load(tmp_path / "export").parse("play adele on spotify")
    assert reply["intent"]["name"] == "PlayMusic"
