"""Fitting a whole result: the shell, then each object on its support, then the room that they give each other."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...furniture.library import Library
from ...furniture.placed import posed_model
from ...furniture.shell import Wall, walls_of
from ...rgbd.box import Box, wrap
from ...rgbd.frame import Frame, inverse, transform
from ...rgbd.result import Result
from .align import align
from .collision import Body
from .contact import body_of, is_raised, separate, standing
from .descent import Candidate
from .evidence import certainty, color_of, gather
from .nearest import nearest_faces
from .room import find_shell

_LEAST_TURN = np.radians(15)
_CLAIMED_WEIGHT = 0.15
_LEAST_COLOR_POINTS = 8


def fit_scene(frame: Frame, result: Result, library: Library | None = None, apart: bool = True) -> Result:
    """The result with a "model" on each object (see `furniture.placed`) and a "shell" (see `furniture.shell`).

    Classes, scores, centres, sizes and order stay as they are. The floor must be at z = 0.
    With `apart`, models are moved out of each other and out of the walls.
    """
    boxes = result.objects or ()
    result = replace(result, extra={**result.extra, "shell": find_shell(frame, result.world_from_camera, boxes)})
    walls = walls_of(result)
    fits: dict[int, Candidate] = {}
    bodies: list[Body] = []
    for index in sorted(range(len(boxes)), key=lambda index: _precedence(boxes[index])):
        fits[index] = _fit(frame, result, boxes[index], walls, bodies, library)
        bodies.append(body_of(fits[index]))
    if apart:
        separate(list(fits.values()), walls)
    return replace(
        result,
        objects=result.objects
        and tuple(_stored(frame, _righted(box, fits[index]), fits[index]) for index, box in enumerate(boxes)),
    )


def refit(frame: Frame, result: Result, index: int, library: Library | None = None, style: str | None = None) -> Box:
    """`result.objects[index]` fitted anew among the others, which stay. It keeps its front, and `style` if given."""
    boxes, walls = result.objects or (), walls_of(result)
    meshes = [posed_model(other, library) for other in boxes if other is not boxes[index]]
    bodies = [Body.of(mesh.vertices, mesh.faces) for mesh in meshes]
    fit = _fit(frame, result, boxes[index], walls, bodies, library, style, turn=False)
    separate([fit], walls, bodies)
    return _stored(frame, boxes[index], fit)


def _precedence(box: Box) -> tuple[bool, float]:
    """Supports come before what stands on them, and a table before the chairs whose boxes hold part of its top."""
    return is_raised(box), -certainty(box) * np.sqrt(box.size[0] * box.size[1])


def _fit(
    frame: Frame,
    result: Result,
    box: Box,
    walls: tuple[Wall, ...],
    bodies: Sequence[Body],
    library: Library | None,
    style: str | None = None,
    turn: bool = True,
) -> Candidate:
    box = standing(box, bodies)
    evidence = gather(frame, result.world_from_camera, box, walls)
    for body in bodies:
        if ((evidence.points > body.low) & (evidence.points < body.high)).all(axis=1).any():
            evidence.weights[nearest_faces(evidence.points, body.triangles, evidence.noise)[0] >= 0] = _CLAIMED_WEIGHT
    return align(box, evidence, library, style, turn)


def _righted(box: Box, fit: Candidate) -> Box:
    """The detector judges small turns and the front side better, and the fit judges the turns between."""
    turn = float(wrap(fit.state[2] - box.yaw))
    return replace(box, yaw=float(wrap(box.yaw + turn))) if _LEAST_TURN < abs(turn) < np.pi / 4 else box


def _stored(frame: Frame, box: Box, fit: Candidate) -> Box:
    x, y, yaw, *size = fit.state[:6].tolist()
    offset = (np.array([x, y, fit.base + size[2] / 2]) - box.center) @ box.world_from_box[:3, :3]
    model = {
        "style": fit.template.style,
        "shape": dict(fit.template.switches),
        "size": np.round(size, 4).tolist(),
        "offset": offset.round(4).tolist(),
        "turn": round(float(wrap(yaw - box.yaw)), 4),
        "colors": _colors(frame, fit),
        "explained": round(1 - fit.unexplained, 3),
        "seen_through": round(fit.seen_through, 3),
    }
    return replace(box, extra={**box.extra, "model": model})


def _colors(frame: Frame, fit: Candidate) -> dict[str, list[float]]:
    """The colour of each of the model's materials that enough points lie on."""
    evidence, mesh = fit.evidence, fit.template.mesh
    if frame.color is None:
        return {}
    local = transform(inverse(fit.pose(fit.state)), evidence.points)
    faces, _ = nearest_faces(local, fit.vertices(fit.state)[mesh.faces], 2 * evidence.noise)
    slots = np.where((faces >= 0) & (evidence.weights == 1), mesh.face_materials[faces], -1)
    seen = transform(evidence.camera_from_world, evidence.points)
    return {
        material.name: color
        for slot, material in enumerate(mesh.materials)
        if (slots == slot).sum() >= _LEAST_COLOR_POINTS and (color := color_of(frame, seen[slots == slot]))
    }
