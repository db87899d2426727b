"""The commands' .blend output.

Under `blender -c`, a command runs in a child process that has no bpy. There the file is ordered from the parent.
"""

import os
import uuid
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from ..furniture.library import Library
from ..jobs.parcel import pack
from ..jobs.sources import used_models
from ..jobs.survey import Survey, survey_frame
from ..rgbd.errors import InputError
from ..rgbd.frame import Frame
from ..rgbd.result import Result

ORDERS = "SEMANTIC_POSE_BLEND_ORDERS"


def can_write_blend() -> bool:
    return ORDERS in os.environ or find_spec("bpy") is not None


def require_blend(path: Path) -> None:
    if not can_write_blend():
        raise InputError(f"{path}: writing a .blend file needs bpy; install the `blender` extra, or use `blender -c`")


def write_blend(path: Path, views: Iterable[tuple[Frame, Result] | Survey], library: Library | None = None) -> None:
    """Saves each view with its cloud, camera and furniture. This replaces the file that bpy has open."""
    require_blend(path)
    surveys = [view if isinstance(view, Survey) else survey_frame(*view) for view in views]
    models = [used_models(survey.result.objects or (), library or Library()) for survey in surveys]
    if ORDERS in os.environ:
        pack(Path(os.environ[ORDERS], f"{uuid.uuid4()}.npz"), (path.resolve(), surveys, models))
    else:
        from .saving import save_surveys

        save_surveys(path, surveys, models)
