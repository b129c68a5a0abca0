"""A GPU that is listed and cannot compute, as with an old driver."""

import pytest
import torch

from tests.runs import load_trained, train

pytestmark = pytest.mark.skipif(
    torch.version.cuda is None or torch.cuda.is_available(),
    reason="needs torch's CUDA build without a working GPU",
)


@pytest.fixture(autouse=True)
def listed_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)


@pytest.mark.parametrize("preset", ["fast_offline", "svc"])
def test_by_default_the_cpu_takes_over_and_says_why(preset, tmp_path):
    parser = load_trained(tmp_path, preset)
    assert parser.parse("play some jazz")["intent"]["name"] in parser.card["intents"]
    assert "Using the CPU, as the GPU failed" in (tmp_path / "run" / "out.log").read_text()
    assert "cuda_device" not in parser.card["config"]["trainer"]


@pytest.mark.parametrize("preset", ["fast_offline", "svc"])
def test_a_gpu_that_was_asked_for_is_not_replaced(preset, tmp_path):
    with pytest.raises(RuntimeError, match="(?i)nvidia|cuda"):
        train(tmp_path, preset, {"trainer.cuda_device": 0})
