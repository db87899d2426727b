"""Detected furniture: one mesh object each, a child of its capture, with its origin under its middle.

Detections under the capture's score threshold are no objects. They wait in the capture's record.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import bpy
import numpy as np
from mathutils import Matrix

from ..furniture.catalog import default_style
from ..furniture.mesh import Mesh
from ..furniture.placed import model_box, model_of, world_from_model
from ..furniture.shell import shell_meshes
from ..jobs.sources import Sources
from ..jobs.survey import Findings
from ..rgbd.box import Box
from ..rgbd.result import Result
from . import records
from .finding import detections_of
from .images import set_heat_maps
from .meshes import make_mesh, read_mesh, read_vertices
from .objects import add_child, as_array, remove
from .reading import upright_box
from .records import KEY, with_role

_LOOKS = ("style", "shape", "colors")


def show_findings(capture: bpy.types.Object, findings: Findings, shell: bool) -> None:
    keep_models(capture, findings.models)
    set_detections(capture, findings.boxes, findings.min_score)
    set_shell(capture, shell_meshes(Result(np.eye(4), extra=findings.extra)) if shell else {})
    set_heat_maps(capture, findings.heat_maps)
    records.write(capture, "extra", findings.extra)
    records.write(capture, "classes", findings.classes)


def set_detections(capture: bpy.types.Object, boxes: Iterable[Box], min_score: float) -> None:
    """Replaces what was detected before. Corrected objects stay, in place of any detection at the same spot."""
    remove(obj for obj in detections_of(capture) if not is_corrected(obj))
    taken = [box_of(obj) for obj in detections_of(capture)]
    _write_boxes(capture, "waiting", [box for box in boxes if not any(_same_spot(box, other) for other in taken)])
    set_min_score(capture, min_score)


def set_min_score(capture: bpy.types.Object, min_score: float) -> None:
    waiting = _read_boxes(capture, "waiting")
    leaving = [obj for obj in detections_of(capture) if obj.get("score", 1) < min_score and not is_corrected(obj)]
    _write_boxes(capture, "waiting", [*(box for box in waiting if _score(box) < min_score), *map(box_of, leaving)])
    remove(leaving)
    for box in waiting:
        if _score(box) >= min_score:
            add_detection(capture, box)
    capture[KEY]["min_score"] = min_score


def add_detection(capture: bpy.types.Object, box: Box, corrected: bool = False) -> bpy.types.Object:
    mesh = make_mesh(box.label, model_of(box, kept_sources(capture).open()))
    obj = add_child(capture, box.label, mesh, world_from_model(box))
    obj["class"], obj["score"] = box.label, round(_score(box), 5)
    obj["style"] = style_of(box)
    records.mark(obj, "detection", corrected=corrected)
    _write_boxes(obj, "box", [box])
    return obj


def correct(obj: bpy.types.Object, box: Box) -> bpy.types.Object:
    """Replaces a detection by one that the score threshold and later detections leave alone."""
    capture = obj.parent
    remove([obj])
    return add_detection(capture, box, corrected=True)


def turn(obj: bpy.types.Object, angle: float) -> None:
    obj.matrix_basis @= Matrix.Rotation(angle, 4, "Z")
    obj[KEY]["corrected"] = True


def is_corrected(obj: bpy.types.Object) -> bool:
    """By an operator, or by moving, turning or scaling it."""
    (placed,) = _read_boxes(obj, "box")
    return bool(obj[KEY]["corrected"]) or box_of(obj) != placed


def box_of(obj: bpy.types.Object) -> Box:
    """The detection as it stands now, after any moving, turning and scaling, in its capture's axes."""
    pose = as_array(obj.matrix_parent_inverse @ obj.matrix_basis)
    box = upright_box(str(obj.get("class", obj.name)), read_vertices(obj.data), pose)
    (placed,) = _read_boxes(obj, "box")
    if np.allclose(box.corners(), model_box(placed).corners(), atol=2e-3):
        box = replace(placed, label=box.label)
    else:
        looks = {key: value for key, value in placed.extra.get("model", {}).items() if key in _LOOKS}
        box = replace(box, extra={"model": looks})
    return replace(box, score=obj.get("score", 1.0))


def style_of(box: Box) -> str:
    return box.extra.get("model", {}).get("style") or default_style(box.label, model_box(box).size)


def keep_models(capture: bpy.types.Object, models: Mapping[tuple[str, str], Mesh]) -> None:
    """Copies fitted models from the user's library, by class and style, so that the file does not need the library."""
    kept = capture[KEY]["models"]
    for label, style in models.keys() - {(data["class"], data["style"]) for data in kept.values() if data}:
        data = kept[str(len(kept))] = make_mesh(style, models[label, style])
        data["class"], data["style"] = label, style


def kept_sources(capture: bpy.types.Object) -> Sources:
    meshes: dict[str, dict[str, Mesh]] = {}
    for data in filter(None, capture[KEY]["models"].values()):
        meshes.setdefault(data["class"], {})[data["style"]] = read_mesh(data, data.materials)
    return Sources(meshes=meshes)


def set_shell(capture: bpy.types.Object, shell: Mapping[str, Mesh]) -> None:
    """Replaces the capture's floor and walls."""
    remove(with_role(capture.children, "shell"))
    for name, mesh in shell.items():
        records.mark(add_child(capture, name, make_mesh(name, mesh), np.eye(4)), "shell")


def _score(box: Box) -> float:
    return 1.0 if box.score is None else box.score


def _same_spot(box: Box, other: Box) -> bool:
    return bool(box.contains(np.array(other.center)) and other.contains(np.array(box.center)))


def _write_boxes(obj: bpy.types.Object, name: str, boxes: Iterable[Box]) -> None:
    records.write(obj, name, Result(np.eye(4), tuple(boxes)).to_json())


def _read_boxes(obj: bpy.types.Object, name: str) -> tuple[Box, ...]:
    return Result.from_json(records.read(obj, name)).objects or ()
