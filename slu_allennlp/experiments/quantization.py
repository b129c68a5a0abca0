"""Making an ONNX graph's weights and matrix products 8-bit."""

import logging
from pathlib import Path

import onnx
from onnxruntime.quantization import quantize_dynamic

_BLOCK = 256
_INT8_ARITHMETIC = 4  # ONNX Runtime's `accuracy_level` for it.


def quantize(path: Path) -> None:
    """Replace the graph at `path`.

    An encoder's states have a few huge values, which would leave the others few levels under one
    scale. Wide products therefore get a scale for each block of each word's inputs.
    """
    wide, half_precision = _special_nodes(onnx.load(path).graph)
    skipped = wide + half_precision
    logging.disable(logging.WARNING)  # The quantizers offer advice on the root logger.
    try:
        # Without reduce_range, sums overflow on processors that lack VNNI instructions.
        quantize_dynamic(path, path, per_channel=True, reduce_range=True, nodes_to_exclude=skipped)
        if wide:
            _quantize_by_blocks(path)
    finally:
        logging.disable(logging.NOTSET)


def _special_nodes(graph: onnx.GraphProto) -> tuple[list[str], list[str]]:
    """The wide products, and the readers of float16 tables, which would give an invalid graph."""
    wide = {m.name for m in graph.initializer if len(m.dims) == 2 and m.dims[0] >= _BLOCK}
    halves = {m.name for m in graph.initializer if m.data_type == onnx.TensorProto.FLOAT16}
    return (
        [node.name for node in graph.node if node.op_type == "MatMul" and node.input[1] in wide],
        [node.name for node in graph.node if halves.intersection(node.input)],
    )


def _quantize_by_blocks(path: Path) -> None:
    from onnxruntime.quantization import matmul_nbits_quantizer as blocks  # Slow to import.

    settings = blocks.DefaultWeightOnlyQuantConfig(
        block_size=_BLOCK, is_symmetric=True, accuracy_level=_INT8_ARITHMETIC, bits=8
    )
    quantizer = blocks.MatMulNBitsQuantizer(onnx.load(path), algo_config=settings)
    quantizer.process()
    onnx.save(quantizer.model.model, path)
