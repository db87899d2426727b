"""Starts child processes that see this package and its compiled libraries."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..rgbd.errors import InputError


def limit_blas_threads() -> None:
    """Call before NumPy is imported. Our matrices are small, and idle BLAS threads spin on cores that others need."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def start(
    function: str,
    arguments: Sequence[str] = (),
    python: Path | None = None,
    variables: Mapping[str, str] | None = None,
    **options: Any,
) -> subprocess.Popen[bytes]:
    """Runs "module:function" of this package, with `options` for Popen. Another `python` brings its own libraries."""
    environment = {**os.environ, **(variables or {}), "SEMANTIC_POSE_WHEELS": "" if python else _wheel_folder()}
    launcher = Path(__file__).with_name("launch.py")
    command = [str(python or sys.executable), "-I", "-X", "utf8", str(launcher), function, *arguments]
    return subprocess.Popen(command, env=environment, **options)


def last_words(log: Path) -> str:
    """The last line that a child wrote, which after a crash is usually the cause."""
    return log.read_text("utf-8", "replace").strip().rpartition("\n")[2]


def _wheel_folder() -> str:
    """Blender unpacks an extension's wheels into a folder that only its own process has on its path."""
    spec = find_spec("numba")
    if spec is None or spec.origin is None:
        version = f"{sys.version_info.major}.{sys.version_info.minor}"
        raise InputError(f"Semantic Pose's libraries are missing: install the zip for this system and Python {version}")
    return str(Path(spec.origin).parents[1])
