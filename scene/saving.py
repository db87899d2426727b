"""Makes a new .blend file of captures and their furniture."""

import io
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

import bpy
import numpy as np

from ..furniture.mesh import Mesh
from ..jobs.survey import Findings, Survey
from ..rgbd.box import upright_pose
from ..rgbd.errors import InputError
from ..rgbd.files import replacing
from .captures import add_capture, present
from .detections import show_findings

_GAP = 12.0


def save_surveys(path: Path, surveys: Sequence[Survey], models: Sequence[dict[tuple[str, str], Mesh]]) -> None:
    """Separate captures have no world in common, so they stand side by side on a grid.

    `models` has, for each survey, the meshes that were fitted from the user's library.
    """
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    columns = int(np.ceil(np.sqrt(len(surveys))))
    for number, survey in enumerate(surveys):
        row, column = divmod(number, columns)
        capture = add_capture(scene, survey, upright_pose(0, (column * _GAP, row * _GAP, 0)))
        findings = Findings(survey.result.objects or (), models=models[number], extra=survey.result.extra)
        show_findings(capture, findings, shell=False)
        if number == 0:
            present(scene, bpy.data.screens, capture, survey)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        # Blender reports the save on stdout, where `detect --json` prints its results.
        with replacing(path.resolve()) as partial, redirect_stdout(io.StringIO()):
            bpy.ops.wm.save_as_mainfile(filepath=str(partial), copy=True, compress=True)
    except RuntimeError as error:
        raise InputError(f"{path}: {str(error).strip()}") from error
