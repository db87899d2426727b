"""Runs exported networks with ONNX Runtime."""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime

from ..rgbd.errors import InputError

Network = Callable[[np.ndarray], list[np.ndarray]]


def open_network(path: Path) -> Network:
    """A function from the network's one input to its outputs. OMP_NUM_THREADS limits its threads."""
    options = onnxruntime.SessionOptions()
    # OpenMP allows a list, with a count for each level of nesting.
    options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS", "").partition(",")[0] or 0)
    options.log_severity_level = 4
    # Spinning threads would take the cores from the NumPy work between two runs.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    try:
        session = onnxruntime.InferenceSession(path.read_bytes(), options, providers=["CPUExecutionProvider"])
    except OSError:
        raise
    except Exception as error:  # ONNX Runtime's errors share no narrower base class.
        raise InputError(f"{path}: the model file is damaged; copy or train it again") from error
    name = session.get_inputs()[0].name
    return lambda values: session.run(None, {name: values})
