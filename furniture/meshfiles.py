"""Reading mesh files into Z-up meshes that face -Y."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ..rgbd.errors import InputError
from ..rgbd.readers.limits import blaming
from ..rgbd.readers.mesh_source import mesh_source
from .materials import linear
from .mesh import Material, Mesh, join
from .primitives import bounds, turned, with_vertices

AXES = {"x": (1, 0, 0), "y": (0, 1, 0), "z": (0, 0, 1), "-x": (-1, 0, 0), "-y": (0, -1, 0), "-z": (0, 0, -1)}

# The up and front axes of each format, as Blender exports it.
FORMAT_AXES = {".obj": ("y", "z"), ".glb": ("y", "z"), ".gltf": ("y", "z"), ".ply": ("z", "-y"), ".off": ("z", "-y")}

UNPAINTED = Material()
_MODELNET_TRIANGLES = 6000


@dataclass(frozen=True)
class MeshFile:
    """`front` is None where the file's front is not known, and is then guessed."""

    path: Path
    up: str
    front: str | None
    modelnet: bool = False


def read_mesh(file: MeshFile) -> Mesh:
    """Cached. ModelNet's meshes are simplified to some tens of kB each, so a whole training split can stay."""
    with blaming(file.path):
        status = file.path.stat()
    return (_read_small if file.modelnet else _read_any)(file, (status.st_mtime_ns, status.st_size))


def _read(file: MeshFile, version: tuple[int, int]) -> Mesh:
    """`version` only keys the cache, which in a warm worker outlives a user's edits."""
    with blaming(file.path, "not a readable mesh"):
        mesh = _read_off(file.path) if file.path.suffix.lower() == ".off" else _read_scene(file.path)
    check_mesh(mesh, str(file.path))
    if file.modelnet:
        mesh = _welded(mesh, 4096 if len(mesh.faces) <= _MODELNET_TRIANGLES else 64)
    up, back = np.array(AXES[file.up]), -np.array(AXES[file.front or "-y"])
    mesh = with_vertices(mesh, mesh.vertices @ np.array([np.cross(back, up), back, up], np.float32).T)
    return mesh if file.front else _tall_side_back(mesh)


_read_small, _read_any = lru_cache(4096)(_read), lru_cache(512)(_read)


def check_mesh(mesh: Mesh, name: str) -> None:
    if not len(mesh.faces):
        raise InputError(f"{name}: the mesh has no faces")
    if mesh.faces.min() < 0 or mesh.faces.max() >= len(mesh.vertices):
        raise InputError(f"{name}: a face names a vertex that does not exist")
    if not np.isfinite(mesh.vertices).all() or (mesh.vertices == mesh.vertices[0]).all():
        raise InputError(f"{name}: the mesh has no finite size")


def _read_off(path: Path) -> Mesh:
    """ModelNet's plain triangle files are parsed here, which takes a tenth of trimesh's time."""
    # Some ModelNet files glue the counts to the keyword.
    text = path.read_bytes().lstrip().removeprefix(b"OFF")
    if not text.translate(None, b"0123456789.eE+- \t\r\n"):
        numbers = np.fromstring(text, sep=" ")  # type: ignore[call-overload]
        vertex_count, face_count = int(numbers[0]), int(numbers[1])
        faces = numbers[3 + 3 * vertex_count :]
        if len(faces) == 4 * face_count and (faces[::4] == 3).all():
            return Mesh.of(numbers[3 : 3 + 3 * vertex_count].reshape(-1, 3), faces.reshape(-1, 4)[:, 1:], UNPAINTED)
        if len(faces) < 4 * face_count:
            raise ValueError("the file is cut short")
    return _read_scene(path)


def _read_scene(path: Path) -> Mesh:
    import trimesh

    scene: Any = trimesh.load(mesh_source(path), path.suffix[1:].lower(), force="scene")
    parts = [part for part in scene.dump() if isinstance(part, trimesh.Trimesh)]
    if not parts:
        raise ValueError("it has no faces")
    return join([Mesh.of(part.vertices, part.faces, _material_of(part.visual)) for part in parts])


def _material_of(visual: Any) -> Material:
    """One plain colour a part: the mean of its texture, or the commonest of its vertices' colours."""
    import trimesh

    if visual.kind is None:
        return UNPAINTED
    # Factors in glTF and MTL files are linear, and their images are sRGB.
    if visual.kind != "texture":
        color = linear(visual.main_color[:3])
    elif image := getattr(visual.material, "baseColorTexture", None):
        tint = visual.material.baseColorFactor
        color = _mean_color(image) * (1 if tint is None else tint[:3] / 255)
    elif image := getattr(visual.material, "image", None):
        # trimesh gives a dark stand-in texture to a mesh that has texture coordinates and no material.
        if image == trimesh.visual.material.empty_material().image:
            return UNPAINTED
        color = _mean_color(image)
    else:
        color = visual.material.main_color[:3] / 255
    return Material("file colour", tuple(color.tolist()))


def _mean_color(image: Any) -> np.ndarray:
    return linear(np.asarray(image.convert("RGB")).mean(axis=(0, 1)))


def _welded(mesh: Mesh, cells: int) -> Mesh:
    """Vertices that share a cell of a grid are merged, and doubled or collapsed faces are dropped."""
    low, high = bounds(mesh)
    cell = ((mesh.vertices - low) * (cells / (high - low).max()) + 0.5).astype(np.int64)
    _, kept, new_index = np.unique(
        cell @ (cells + 1) ** np.arange(3, dtype=np.int64), return_index=True, return_inverse=True
    )
    faces = new_index[mesh.faces]
    corners = np.sort(faces, axis=1).astype(np.int64)
    _, first = np.unique(corners @ len(kept) ** np.arange(3, dtype=np.int64), return_index=True)
    whole = (corners[first, 0] != corners[first, 1]) & (corners[first, 1] != corners[first, 2])
    return Mesh.of(mesh.vertices[kept], faces[first[whole]], UNPAINTED)


def _tall_side_back(mesh: Mesh) -> Mesh:
    """Backrests, headboards and cisterns are at the back: turn the side with the highest parts to +Y."""
    low, high = bounds(mesh)
    upper = mesh.vertices[mesh.vertices[:, 2] >= 0.1 * low[2] + 0.9 * high[2]]
    x, y, _ = (upper.min(axis=0) + upper.max(axis=0) - low - high) / np.maximum(high - low, 1e-9)
    if max(abs(x), abs(y)) < 0.2:
        return mesh if high[0] - low[0] >= high[1] - low[1] else turned(mesh, np.pi / 2)
    return turned(mesh, np.pi / 2 * round(np.arctan2(x, y) / (np.pi / 2)))
