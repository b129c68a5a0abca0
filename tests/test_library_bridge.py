"""AllenNLP on today's Hugging Face libraries."""

import subprocess
import sys

import pytest
import torch
from allennlp.common import Params
from allennlp.common.push_to_hf import push_to_hf
from allennlp.training.optimizers import Optimizer


def test_allennlp_imports_without_the_plugin_and_nothing_loads_before_it(tmp_path):
    program = (
        "import sys; assert not {'torch', 'slu_allennlp'} & set(sys.modules);"
        "import allennlp.commands"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


# Under a gradient of 1, Adam's first step is the rate, or uncorrected 0.1 / sqrt(0.001) times it.
@pytest.mark.parametrize(("correct_bias", "step"), [(True, 1.0), (False, 10**0.5)])
def test_huggingface_adamw(correct_bias, step):
    weight = torch.nn.Parameter(torch.zeros(1))
    settings = Params({"type": "huggingface_adamw", "lr": 1.0, "correct_bias": correct_bias})
    optimizer = Optimizer.from_params(settings, model_parameters=[("weight", weight)])
    weight.sum().backward()
    optimizer.step()
    assert weight.item() == pytest.approx(-step, rel=1e-4)


def test_pushing_to_the_hub_says_what_to_use(tmp_path):
    with pytest.raises(SystemExit, match="hf upload"):
        push_to_hf("model", serialization_dir=tmp_path)
