"""Instance masks: each pixel goes to the nearest model whose box holds it."""

import numpy as np

from ...furniture.library import Library
from ...furniture.placed import model_box, model_of, world_from_model
from ...furniture.shell import walls_of
from ...rgbd.frame import Frame, inverse, transform
from ...rgbd.result import Result
from .evidence import certainty, clear_of_shell, crop_around
from .nearest import mesh_distances

_SIDE_MARGIN, _TOP_MARGIN, _SHELL_MARGIN = 0.07, 0.03, 0.025
_REACH = 0.12


def instance_masks(frame: Frame, result: Result, library: Library | None = None) -> np.ndarray:
    """(H, W) uint16, where n is `result.objects[n - 1]` and 0 is anything else. Sharpest on a fitted result."""
    masks = np.zeros(frame.depth.shape, np.uint16)
    nearest = np.full(frame.depth.shape, np.inf, np.float32)
    camera_from_world, walls = inverse(result.world_from_camera), walls_of(result)
    for number, box in enumerate(result.objects or (), 1):
        own = model_box(box)
        depth, intrinsics, window = crop_around(frame, camera_from_world, own, _SIDE_MARGIN)
        points = transform(result.world_from_camera, intrinsics.unproject(depth))
        below_top = points[..., 2] < own.center[2] + own.size[2] / 2 + _TOP_MARGIN
        inside = (depth > 0) & below_top & own.contains(points, _SIDE_MARGIN)
        inside[inside] = clear_of_shell(points[inside], walls, _SHELL_MARGIN)
        distances = np.full(depth.shape, np.inf, np.float32)
        local = transform(inverse(world_from_model(box)), points[inside])
        distances[inside] = mesh_distances(local, model_of(box, library), 1.01 * _REACH)
        # Of two detections of one thing, the surer takes the pixels.
        handicap = 0.05 * (1 - certainty(box))
        won = (distances < _REACH) & (distances + handicap < nearest[window])
        masks[window][won], nearest[window][won] = number, distances[won] + handicap
    return masks
