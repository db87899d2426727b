"""`generation.json`: the settings of a generated data set, which keep frames made with others out of it."""

import json
import tomllib
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from typing import Any

from ..furniture.library import Library
from ..furniture.mesh import Mesh
from ..rgbd.dataset import MANIFEST
from ..rgbd.errors import InputError
from .recipe import Recipe

FORMAT = 1
# With its length this tells a mesh file from an edited one, without reading the gigabytes of a whole library.
_HEAD_BYTES = 1 << 16


def describe(recipe: Recipe, library: Library) -> dict[str, Any]:
    """Files count by their content and not their place, so a set can be resumed on another machine."""
    rules = recipe.room.rules and sha256(Path(recipe.room.rules).read_bytes()).hexdigest()
    extension = tomllib.loads((Path(__file__).parents[1] / "blender_manifest.toml").read_text(encoding="utf-8"))
    sensor = {key: value for key, value in asdict(recipe.sensor).items() if key != "title"}
    manifest = {
        "format": FORMAT,
        "version": extension["version"],
        "seed": recipe.seed,
        "sensor": sensor,
        "room": asdict(recipe.room) | {"rules": rules},
        "views_per_room": recipe.views_per_room,
        "camera_height": recipe.camera_height,
        "furniture": _fingerprint(library) if library.models else None,
        "intensity": recipe.intensity,
    }
    # Blender's sliders hold 32-bit floats, and a set begun there must be one that the command line can finish.
    return json.loads(json.dumps(manifest), parse_float=lambda text: round(float(text), 6))


def check_folder(folder: Path, manifest: dict[str, Any]) -> None:
    """Accepts a folder that is new, empty, or holds a set with the same settings."""
    path = folder / MANIFEST
    if not path.exists():
        if folder.exists() and any(not entry.name.startswith(".") for entry in folder.iterdir()):
            raise InputError(f"{folder}: it holds other files; choose a new folder")
        return
    try:
        stored = dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise InputError(f"{path}: not readable ({error})") from error
    if difference := _difference(stored, manifest):
        raise InputError(f"{folder}: its frames were made with other settings ({difference}); choose a new folder")


def _difference(stored: dict[str, Any], wanted: dict[str, Any]) -> str | None:
    for key, value in wanted.items():
        before = stored.get(key)
        if isinstance(before, dict) and isinstance(value, dict):
            if inner := _difference(before, value):
                return f"{key} {inner}"
        elif before != value:
            return f"{key} {json.dumps(before)}, not {json.dumps(value)}"
    return None


def _fingerprint(library: Library) -> dict[str, Any]:
    digest = sha256()
    for label, models in sorted(library.models.items()):
        for model in models:
            source = model.source
            digest.update(repr((label, model.name, model.size, model.symmetric, model.clutter)).encode())
            if isinstance(source, Mesh):
                digest.update(source.vertices.tobytes() + source.faces.tobytes() + source.face_materials.tobytes())
                digest.update(repr(source.materials).encode())
            else:
                digest.update(repr((source.up, source.front, source.path.stat().st_size)).encode())
                with source.path.open("rb") as file:
                    digest.update(file.read(_HEAD_BYTES))
    models_count = sum(map(len, library.models.values()))
    return {"models": models_count, "builtin_share": library.builtin_share, "content": digest.hexdigest()[:16]}
