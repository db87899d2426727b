"""Checkpoints, which are written whole or not at all, and load without executing code."""

import io
import os
import zipfile
from pathlib import Path
from typing import Any

import torch

from ...rgbd.errors import InputError
from ...rgbd.files import replacing
from .folder import CHECKPOINT_FILES
from .settings import FORMAT


def write_checkpoint(folder: Path, saved: dict[str, Any]) -> None:
    newest, previous = (folder / name for name in CHECKPOINT_FILES)
    # PyTorch's own writer would hide a full disk behind a RuntimeError.
    torch.save({"format": FORMAT, **saved}, buffer := io.BytesIO())
    with replacing(newest) as partial:
        with partial.open("wb") as file:
            file.write(buffer.getbuffer())
            file.flush()
            os.fsync(file.fileno())
        if newest.exists():
            newest.replace(previous)


def read_checkpoint(folder: Path) -> tuple[dict[str, Any] | None, str]:
    """The newest sound checkpoint, or None if the run has saved none, and a note if a damaged one was passed over."""
    paths = [path for name in CHECKPOINT_FILES if (path := folder / name).exists()]
    for path in paths:
        if saved := _load(path.read_bytes()):
            if saved["format"] > FORMAT:
                raise InputError(f"{path}: needs a newer Semantic Pose")
            note = f"{paths[0].name} was damaged, so this goes on from the one before"
            return saved, "" if path == paths[0] else note
    if paths:
        raise InputError(f"{paths[0]}: the checkpoint is damaged; restore it, or start a new run in another folder")
    return None, ""


def _load(data: bytes) -> dict[str, Any] | None:
    try:
        # PyTorch writes checksums, but does not check them.
        if zipfile.ZipFile(io.BytesIO(data)).testzip():
            return None
        saved = torch.load(io.BytesIO(data), "cpu", weights_only=True)
        needed = {key: saved[key] for key in ("format", "step", "seconds", "budget", "states")}
        return needed | {"last_step": saved.get("last_step")}
    except Exception:  # Each of the readers raises whatever it happens to meet.
        return None
