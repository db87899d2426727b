"""Scanned meshes and point clouds, as phone apps and reconstruction tools export them."""

import logging
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .limits import MAX_POINTS, MAX_SCAN_BYTES, RefusalError, blaming, check_bytes
from .mesh_source import mesh_source
from .options import SCAN_SUFFIXES, ReadOptions
from .pcd import is_organised, read_pcd
from .units import SETTLE

MAX_EXTENT = 60.0
_MIN_EXTENT = 0.8
_MAX_OFFSET = 30_000.0  # About where 32-bit floats come to lie 4 mm apart.
_AS_THE_FILE_SAYS = ReadOptions()


@dataclass(frozen=True)
class Scanned:
    """vertices: (N, 3) float32 metres in the file's axes. faces: (M, 3), or None for a cloud. colors: (N, 3) uint8."""

    vertices: np.ndarray
    faces: np.ndarray | None
    colors: np.ndarray | None
    facts: dict[str, Any]


def is_scan(path: Path) -> bool:
    suffix = path.suffix.lower()
    return not path.is_dir() and (suffix in SCAN_SUFFIXES or (suffix == ".pcd" and not is_organised(path)))


def read_scan(path: Path, options: ReadOptions = _AS_THE_FILE_SAYS) -> Scanned:
    mixed = ", or its faces differ in their number of corners" * (path.suffix.lower() == ".ply")
    with blaming(path, f"truncated or damaged{mixed}"):
        check_bytes(path.stat().st_size, MAX_SCAN_BYTES)
        vertices, faces, colors = _pcd(path) if path.suffix.lower() == ".pcd" else _meshes(path)
        if len(vertices) > MAX_POINTS:
            raise RefusalError(f"{len(vertices):,} points are over the limit of {MAX_POINTS:,}")
        finite = np.isfinite(vertices).all(axis=1)
        if faces is None:
            vertices, colors = vertices[finite], None if colors is None else colors[finite]
        elif not finite.all() or faces.min() < 0 or faces.max() >= len(vertices):
            raise RefusalError("truncated or damaged: some triangles have no vertices")
        vertices = (vertices / (options.depth_scale or 1)).astype(np.float32)
        extent = check_extent(vertices)
    facts = {
        "format": f"{path.suffix[1:].upper()} {'cloud' if faces is None else 'mesh'}",
        "points": len(vertices),
        "triangles": 0 if faces is None else len(faces),
        "unit": f"{options.depth_scale:g} a metre" if options.depth_scale else "metres",
        "unit_source": "--depth-scale" if options.depth_scale else "assumed: the convention for scans",
        "extent_m": np.round(extent, 3).tolist(),
        "gravity": "measured from the floor" if options.gravity is None else "given",
        "notes": [],
    }
    return Scanned(vertices, faces, colors, facts)


def check_extent(vertices: np.ndarray) -> np.ndarray:
    """The size along each axis without stray points, if it can be a room's."""
    if len(vertices) < 3:
        raise RefusalError("holds no geometry")
    sample = vertices[:: len(vertices) // 100_000 + 1].astype(float)
    extent = np.ptp(np.percentile(sample, [0.1, 99.9], axis=0), axis=0)
    if not _MIN_EXTENT < extent.max() < MAX_EXTENT:
        raise RefusalError(f"it would be {extent.max():.4g} m across, not {_MIN_EXTENT} to {MAX_EXTENT:g} m; {SETTLE}")
    if (offset := abs(np.median(sample, axis=0)).max()) > _MAX_OFFSET:
        raise RefusalError(f"it lies {offset / 1000:,.0f} km from its origin; export it in local coordinates")
    return extent


def _pcd(path: Path) -> tuple[np.ndarray, None, np.ndarray | None]:
    cloud = read_pcd(path)
    return cloud.points.reshape(-1, 3), None, None if cloud.colors is None else cloud.colors.reshape(-1, 3)


def _meshes(path: Path) -> tuple[np.ndarray, np.ndarray | None, np.ndarray | None]:
    import trimesh

    logging.getLogger("trimesh").setLevel(logging.CRITICAL)
    with path.open("rb") as stream:
        head = stream.read(4096)
    declared = {name: int(count) for name, count in re.findall(rb"element (vertex|face) (\d+)", head)}
    if declared.get(b"vertex", 0) > MAX_POINTS or declared.get(b"face", 0) > 2 * MAX_POINTS:
        raise RefusalError(f"is over the limit of {MAX_POINTS:,} points and {2 * MAX_POINTS:,} triangles")
    scene: Any = trimesh.load(mesh_source(path), path.suffix[1:].lower(), force="scene", process=False)
    placed = [(move, scene.geometry[name]) for move, name in map(scene.graph.get, scene.graph.nodes_geometry)]
    meshes = [(move, part) for move, part in placed if len(getattr(part, "faces", ()))]
    placed = meshes or [(move, part) for move, part in placed if len(part.vertices)]
    starts = np.cumsum([0] + [len(part.vertices) for _, part in placed])
    if not 0 < starts[-1] <= MAX_POINTS:
        raise RefusalError(f"has {starts[-1]:,} points, and between 1 and {MAX_POINTS:,} are read")
    faces = [np.asarray(part.faces) + start for (_, part), start in zip(meshes, starts, strict=False)]
    if (starts[-1] < declared.get(b"vertex", 0) and not faces) or sum(map(len, faces)) < declared.get(b"face", 0):
        raise RefusalError("truncated: it holds less than its header lists")
    vertices = np.concatenate([np.asarray(part.vertices) @ move[:3, :3].T + move[:3, 3] for move, part in placed])
    colors = [found for _, part in placed if (found := _vertex_colors(part)) is not None]
    return (
        vertices,
        np.concatenate(faces).astype(np.int32) if faces else None,
        np.concatenate(colors) if len(colors) == len(placed) else None,
    )


def _vertex_colors(part: Any) -> np.ndarray | None:
    visual = part.visual
    if visual.kind == "texture" and visual.uv is not None:
        visual = visual.to_color()
    colors = np.asarray(visual.vertex_colors) if visual.kind == "vertex" else np.empty(0)
    return colors[:, :3].astype(np.uint8) if colors.ndim == 2 and len(colors) == len(part.vertices) else None
