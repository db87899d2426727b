"""A scanned mesh or cloud becomes one room: ideal views are rendered inside it, and their detections fused."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.spatial import KDTree

from ...furniture.library import Library
from ...rgbd.box import Vector
from ...rgbd.frame import Frame, Intrinsics, inverse, transform
from ...rgbd.readers.limits import RefusalError, blaming
from ...rgbd.readers.scans import check_extent
from ...rgbd.result import Result
from ...sim.raster import rasterise
from ..detector import Detector
from .cloud import ThinCloud, one_in_each_voxel
from .objects import View, fuse_objects
from .room import Progress, Room
from .splats import splat
from .upright import level_scan
from .viewpoints import CAMERA, SHAPE, shows_room, viewpoints

_MESH_SAMPLES = 500_000
_FINEST_CLOUD = 0.012

Renderer = Callable[[np.ndarray, Intrinsics, tuple[int, int]], np.ndarray]


def detect_scanned(
    vertices: np.ndarray,
    faces: np.ndarray | None,
    detector: Detector | None,
    progress: Progress | None = None,
    *,
    colors: np.ndarray | None = None,
    gravity: Vector | None = None,
    min_score: float | None = None,
    fast: bool = False,
    align_walls: bool = False,
    library: Library | None = None,
    name: str = "the scan",
) -> Room:
    """Vertices are in metres, with any axis up unless `gravity` gives down. `colors` is (N, 3) uint8, by vertex.

    The result's `world_from_camera` moves the scan's own axes into the levelled world.
    """
    vertices = np.ascontiguousarray(vertices, np.float32)
    with blaming(name):
        check_extent(vertices)
        sampled = _sample_cloud(vertices) if faces is None or not len(faces) else _sample_mesh(vertices, faces)
    points, sources, render = sampled
    world_from_scan, wall_yaw = level_scan(points, None if gravity is None else np.array(gravity), align_walls)
    points = transform(world_from_scan, points)
    cloud, poses = ThinCloud(), viewpoints(points)
    cloud.add(points, None if colors is None else colors[sources])

    def view(index: int) -> View:
        return Frame(render(inverse(poses[index]) @ world_from_scan, CAMERA, SHAPE), CAMERA), poses[index]

    def views() -> Iterator[tuple[int, View]]:
        for index in range(len(poses)):
            if progress:
                progress(index, len(poses))
            frame, pose = view(index)
            if shows_room(frame):
                yield index, (frame, pose)

    objects = fuse_objects(views(), view, wall_yaw, detector, min_score, fast, library) if detector else ()
    shown, shown_colors = cloud.thinned()
    return Room(Result(world_from_scan, objects), shown, shown_colors, cloud.spacing)


def _sample_mesh(vertices: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray, Renderer]:
    """Points spread evenly over the triangles, a vertex near each, and a way to draw the mesh."""
    faces = np.ascontiguousarray(faces, np.int32)
    first, second, third = (vertices[faces[:, corner]] for corner in range(3))
    totals = np.linalg.norm(np.cross(second - first, third - first), axis=1).cumsum(dtype=float)
    if not 0 < totals[-1] < np.inf:
        raise RefusalError("its triangles have no area")
    rng = np.random.default_rng(0)
    chosen = np.searchsorted(totals, (np.arange(_MESH_SAMPLES) + 0.5) * totals[-1] / _MESH_SAMPLES)
    shares = rng.dirichlet(np.ones(3), _MESH_SAMPLES).astype(np.float32)
    points = first[chosen] * shares[:, :1] + second[chosen] * shares[:, 1:2] + third[chosen] * shares[:, 2:]
    return points, faces[chosen, shares.argmax(axis=1)], lambda *view: rasterise(vertices, faces, *view)[0]


def _sample_cloud(vertices: np.ndarray) -> tuple[np.ndarray, np.ndarray, Renderer]:
    kept = one_in_each_voxel(vertices, _FINEST_CLOUD)
    if len(kept) < 1000:
        raise RefusalError(f"{len(kept):,} points are too few to show a room")
    points = vertices[kept]
    few = points[:: len(points) // 2000 + 1]
    distances, _ = KDTree(points, balanced_tree=False, compact_nodes=False).query(few, 24)
    spacing = float(np.median(distances[:, -1]) * np.sqrt(np.pi / 24))
    return points, kept, partial(splat, points, min(spacing, 0.1))
