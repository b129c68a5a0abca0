import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from slu_allennlp.experiments.quantization import quantize


def int8_product(weights, path):
    inputs, outputs = (
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["words", width])]
        for name, width in zip("xy", weights.shape, strict=True)
    )
    node = helper.make_node("MatMul", ["x", "weights"], ["y"], name="product")
    stored = [numpy_helper.from_array(weights, "weights")]
    graph = helper.make_graph([node], "product", inputs, outputs, stored)
    onnx.save(
        helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)]), path
    )
    quantize(path)
    return lambda x: onnxruntime.InferenceSession(path).run(None, {"x": x})[0]


def test_a_huge_value_in_one_word_does_not_blur_the_others(tmp_path):
    generator = np.random.default_rng(0)
    weights = generator.standard_normal((384, 200), np.float32)
    words = generator.standard_normal((8, 384), np.float32)
    words[0, 0] = 500
    found = int8_product(weights, tmp_path / "model.onnx")(words)[1:]
    expected = words[1:] @ weights
    assert np.linalg.norm(found - expected) < 0.02 * np.linalg.norm(expected)
    assert (tmp_path / "model.onnx").stat().st_size < weights.nbytes / 2
