"""Views of a simulated room as Detect in Selected gets them: drawn from a surface that is fused from depth images.

A scan has lost thin legs, has holes, and does not say from how far each part was seen.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...rgbd.frame import Frame, inverse, transform
from ...rgbd.labelled import LabelledFrame
from ...rgbd.result import Result
from ...sim.reconstruction import VOXEL, reconstruct
from ..fusion.objects import View
from ..fusion.splats import splat
from ..fusion.viewpoints import CAMERA, SHAPE, shows_room, viewpoints

_FLOOR = 0.05


def views_of_scan(views: Sequence[View], most: int, rng: np.random.Generator) -> list[View]:
    points = reconstruct(*zip(*views, strict=True)).surface()
    camera, shape = CAMERA.strided(2), (SHAPE[0] // 2, SHAPE[1] // 2)
    points, radius = points[points[:, 2] < 2], VOXEL * rng.uniform(0.5, 0.8)
    poses = rng.permutation(viewpoints(points))[:most]
    drawn = [(Frame(splat(points, radius, inverse(pose), camera, shape), camera), pose) for pose in poses]
    return [(frame, pose) for frame, pose in drawn if shows_room(frame)]


def labelled_views_of_scan(frames: Sequence[LabelledFrame], most: int, rng: np.random.Generator) -> list[LabelledFrame]:
    """Each has the boxes that it shows. A box's `visible_fraction` is the best that it has in any of `frames`."""
    seen = sorted((box for one in frames for box in one.truth.objects or ()), key=lambda b: b.extra["visible_fraction"])
    boxes, labelled = {box.extra["id"]: box for box in seen}.values(), []
    for frame, pose in views_of_scan([(one.frame, one.truth.world_from_camera) for one in frames], most, rng):
        points = transform(pose, frame.intrinsics.unproject(frame.depth)[frame.depth > 0])
        points = points[points[:, 2] > _FLOOR]
        shown = [
            replace(box, extra={**box.extra, "visible_pixels": pixels})
            for box in boxes
            if (pixels := int(box.contains(points).sum()))
        ]
        labelled.append(LabelledFrame(frame, Result(pose, tuple(shown))))
    return labelled
