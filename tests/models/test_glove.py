import gzip
import zipfile

import pytest
import torch
from allennlp.data import Vocabulary

import slu_allennlp
from slu_allennlp.core.errors import SluError
from slu_allennlp.core.tokenizer import Tokenizer
from slu_allennlp.core.utterance import Utterance
from slu_allennlp.data.indexers import WordIndexer
from slu_allennlp.modules.embedders.glove import GloveEmbedding
from tests.runs import train

VECTORS = "ab 2 0\nbbc 0 3\nzoo 7 8\n"


def embed(path, text="ab bbc cab", dim=2, **settings):
    vocab = Vocabulary(tokens_to_add={"tokens": ["ab", "bbc", "cab", "xyz"]})
    embedding = GloveEmbedding(vocab, dim, str(path), **settings)
    arrays = WordIndexer().feature(vocab)([Tokenizer()(Utterance(text))])
    return embedding, embedding(**{k: torch.from_numpy(v) for k, v in arrays.items()})[0]


@pytest.fixture
def path(tmp_path):
    (tmp_path / "vectors.txt").write_text(VECTORS)
    return tmp_path / "vectors.txt"


def test_the_worked_example(path):
    embedding, vectors = embed(path)
    torch.testing.assert_close(vectors, torch.tensor([[2, 0], [0, 3], [8 / 3, 5]]))
    assert embedding.counts == {"found": 2, "built": 1, "random": 1}


def test_the_mean_of_characters(path):
    expected = torch.tensor([[8 / 9, 5 / 3], [1, 1.5]])
    torch.testing.assert_close(embed(path, "cab ca", combine="mean")[1], expected)


def test_words_first_met_in_prediction(path):
    embedding, vectors = embed(path, "zoo ca q")
    assert vectors.tolist() == [[7, 8], [2, 3], embedding.weight[1].tolist()]


def test_other_forms_of_the_file(path, tmp_path):
    (tmp_path / "v.txt.gz").write_bytes(gzip.compress(VECTORS.encode()))
    (tmp_path / "v.vec").write_bytes(
        ("\ufeff3 2\n" + VECTORS + "\n").replace("\n", " \r\n").encode()
    )
    with zipfile.ZipFile(tmp_path / "v.zip", "w") as archive:
        archive.writestr("other.txt", "ab 9 9")
        archive.writestr("v.txt", VECTORS)
    for other in (tmp_path / "v.txt.gz", tmp_path / "v.vec", f"({tmp_path / 'v.zip'})#v.txt"):
        torch.testing.assert_close(embed(other)[1], embed(path)[1])


def test_a_wrong_width_names_both(path):
    with pytest.raises(SluError, match="embedding_dim is 5, but the file's vectors are 2 wide"):
        embed(path, dim=5)


@pytest.mark.parametrize("contents", ["", "ab two 0", "ab nan 0"])
def test_unusable_files(path, contents):
    path.write_text(contents)
    with pytest.raises(SluError, match="vectors.txt"):
        embed(path)


def test_skipped_lines_give_one_warning(path, caplog):
    path.write_text(VECTORS + "cab 1\n. . . 1 2\n")
    embed(path)
    (warning,) = [record for record in caplog.records if record.levelname == "WARNING"]
    assert "Skipped 2 lines" in warning.getMessage()


def test_the_archive_outlives_the_file(path, tmp_path):
    path.write_text(VECTORS + "play 1 1\n")
    key = "model.embedder.token_embedders.tokens"
    train(
        tmp_path,
        "slot_gated_glove",
        {f"{key}.pretrained_file": str(path), f"{key}.embedding_dim": 2},
    )
    path.unlink()
    parser = slu_allennlp.load(tmp_path / "run" / "model.tar.gz")
    pretrained, spelled, unknown, other = (
        parser.parse(word)["intent"]["confidence"] for word in ("zoo", "yap", "qq", "ww")
    )
    assert unknown == other
    assert len({pretrained, spelled, unknown}) == 3
