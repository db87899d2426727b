"""How this computer is set up to train: its environment, its interpreter and its last run.

The interpreter is not a scene setting, because a .blend file must not be able to name a program to run.
"""

import json
import os
from pathlib import Path

import bpy

_FORMAT = 1
_PACKAGE = __name__.rsplit(".", 2)[0]


def _user_folder() -> Path:
    """An extension's own folder goes when it is uninstalled, and the environment with it."""
    if _PACKAGE.startswith("bl_ext."):
        return Path(bpy.utils.extension_path_user(_PACKAGE))
    return Path(bpy.utils.user_resource("DATAFILES", path=_PACKAGE))


def _file(name: str) -> Path:
    return _user_folder() / f"training_{name}.json"


def environment_folder() -> Path:
    return _user_folder() / "environment"


def recall(name: str) -> Path | None:
    """The "python" that trains, or the last "run"."""
    try:
        return Path(json.loads(_file(name).read_bytes())["path"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def note(name: str, path: Path) -> None:
    """Written at once: Blender saves its preferences only when it quits in good order."""
    from ..rgbd.files import replacing

    _user_folder().mkdir(parents=True, exist_ok=True)
    with replacing(_file(name)) as partial:
        partial.write_text(json.dumps({"format": _FORMAT, "path": str(path)}), encoding="utf-8")


def forget(name: str) -> None:
    _file(name).unlink()


def interpreter() -> Path | None:
    python = recall("python")
    return python if python and os.access(python, os.X_OK) else None
