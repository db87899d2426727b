"""PyTorch to ONNX, and back to weights, so that a model folder is both run and trained further from one file."""

import logging
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from ...rgbd.files import replacing

_BYTES, _SCALE = ".bytes", ".scale"


def to_onnx(
    network: nn.Module, example: Tensor, free_axes: tuple[int, ...] = (), optimise: bool = False
) -> onnx.ModelProto:
    """Unless optimised, the graph keeps each weight under its own name; ONNX Runtime folds them when it loads."""
    shapes = (dict.fromkeys(free_axes, torch.export.Dim.AUTO),) if free_axes else None
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network.eval(),
            (example,),
            dynamic_shapes=shapes,
            dynamo=True,
            optimize=optimise,
            opset_version=20,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    # The exporter's notes hold stack traces, with the paths of the machine that trained.
    graph = model.graph
    parts: list[Any] = [model, graph, *graph.node, *graph.initializer, *graph.input, *graph.output]
    for part in parts:
        part.ClearField("metadata_props")
    model.graph.ClearField("value_info")
    return model


def export_network(network: nn.Module, example: Tensor, path: Path, free_axes: tuple[int, ...] = (0,)) -> None:
    save_compact(to_onnx(network, example, free_axes), path)


def save_compact(model: onnx.ModelProto, path: Path) -> None:
    """Large weights are stored as bytes with a scale for each row, and become float32 again when they load."""
    for weight in list(model.graph.initializer):
        if weight.data_type == onnx.TensorProto.FLOAT and len(weight.dims) > 1 and np.prod(weight.dims) > 5_000:
            name, values = weight.name, numpy_helper.to_array(weight)
            scale = np.abs(values).max(tuple(range(1, values.ndim)), keepdims=True).clip(1e-12) / 127
            weight.CopyFrom(numpy_helper.from_array(np.rint(values / scale).astype(np.int8), name + _BYTES))
            model.graph.initializer.append(numpy_helper.from_array(scale.astype(np.float32), name + _SCALE))
            cast = helper.make_node("Cast", [name + _BYTES], [name + ".cast"], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, helper.make_node("Mul", [name + ".cast", name + _SCALE], [name]))
            model.graph.node.insert(0, cast)
    with replacing(path) as partial:
        partial.write_bytes(model.SerializeToString())


def read_weights(path: Path) -> dict[str, Tensor]:
    """The state of a network saved by `export_network`."""
    stored = onnx.load_from_string(path.read_bytes()).graph.initializer
    weights = {item.name: torch.tensor(numpy_helper.to_array(item)) for item in stored}
    for name in [name.removesuffix(_BYTES) for name in weights if name.endswith(_BYTES)]:
        weights[name] = weights.pop(name + _BYTES) * weights.pop(name + _SCALE)
    return weights


def as_function(network: nn.Module) -> Callable[[np.ndarray], list[np.ndarray]]:
    """A PyTorch network that is called like an exported one."""

    def run(values: np.ndarray) -> list[np.ndarray]:
        with torch.inference_mode():
            outputs = network(torch.from_numpy(values).to(next(network.parameters()).device))
        return [output.float().cpu().numpy() for output in outputs]

    return run
