"""Semantic Pose: turns an RGB-D capture into a furnished 3D scene.

Everything is imported late: bpy may be absent, and Blender's start should not wait for NumPy.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pathlib import Path

    from numpy.typing import ArrayLike


def detect(
    depth: ArrayLike,
    intrinsics: ArrayLike,
    color: ArrayLike | None = None,
    gravity: ArrayLike | None = None,
    *,
    model: Path | str | None = None,
    min_score: float | None = None,
    fast: bool = False,
) -> dict[str, Any]:
    """Finds the furniture in one frame, and returns what a result file holds.

    depth: (H, W) metres. intrinsics: a 3x3 matrix, or fx, fy, cx, cy. color: (h, w, 3) uint8 sRGB of the same view.
    gravity: the direction of down in camera axes (x right, y down, z forward); it is estimated if left out.
    model: a folder made by training. min_score replaces its threshold, and `fast` skips the slower stages.
    """
    from .net import api

    return api.detect(depth, intrinsics, color, gravity, model=model, min_score=min_score, fast=fast)


def identify(
    depth: ArrayLike,
    intrinsics: ArrayLike,
    rectangles: ArrayLike,
    color: ArrayLike | None = None,
    gravity: ArrayLike | None = None,
    *,
    model: Path | str | None = None,
) -> dict[str, Any]:
    """Gives the piece of furniture in each of the (N, 4) rectangles, with its index as "rectangle".

    A rectangle is left, top, right and bottom in the depth image's pixels, around the whole piece, hidden parts too.
    The other arguments are as for `detect`.
    """
    from .net import api

    return api.identify(depth, intrinsics, rectangles, color, gravity, model=model)


def register() -> None:
    from .panels import registration

    registration.register()


def unregister() -> None:
    from .panels import registration

    registration.unregister()
