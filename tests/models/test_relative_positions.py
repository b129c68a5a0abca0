import json

import numpy as np
import pytest
import torch
import transformers

from slu_allennlp.core.errors import SluError
from slu_allennlp.data import pretrained
from slu_allennlp.modules.embedders.relative_positions import restore_relative_positions
from tests.runs import STORED

RECORDED = json.loads((STORED / "relative_positions.json").read_text())


def encoder_of(family, positions):
    settings = transformers.AutoConfig.for_model(
        family, position_embedding_type=positions, **RECORDED["settings"]
    )
    return pretrained.encoder_class(settings).from_config(settings).eval()


@pytest.mark.parametrize("positions", ["relative_key", "relative_key_query"])
@pytest.mark.parametrize("family", RECORDED["states"])
def test_every_family_computes_what_transformers_4_did(family, positions):
    encoder = encoder_of(family, positions)
    restore_relative_positions(encoder)
    for name, weights in encoder.named_parameters():
        if weights.ndim == 2:  # Biases and norms start the same in every release.
            values = np.random.RandomState(list(name.encode())).normal(0, 0.3, weights.shape)
            weights.data = torch.from_numpy(values).float()
    pieces = torch.tensor(RECORDED["pieces"])
    states = encoder(pieces, attention_mask=(pieces != encoder.config.pad_token_id).long())[0]
    expected = RECORDED["states"][family][positions]
    assert states[0, :4, 0].tolist() == pytest.approx(expected, abs=1e-4)


def test_a_family_that_attends_in_another_way_is_refused():
    with pytest.raises(SluError, match="use its export"):
        restore_relative_positions(encoder_of("esm", "relative_key"))


def test_an_encoder_that_would_lose_its_relative_positions_is_refused(tmp_path):
    transformers.BertConfig(position_embedding_type="relative_key").save_pretrained(tmp_path)
    with pytest.raises(SluError, match="relative positions"):
        pretrained.encoder(str(tmp_path))
