"""The furniture sources that the panel names."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ..furniture.library import Library, load_library
from ..furniture.mesh import Mesh
from ..rgbd.box import Box


@dataclass(frozen=True)
class Sources:
    """meshes: a Blender collection's pieces, by class and name."""

    folder: Path | None = None
    builtin_share: float = 0.0
    meshes: dict[str, dict[str, Mesh]] = field(default_factory=dict)

    def open(self) -> Library:
        return load_library(filter(None, [self.folder]), builtin_share=self.builtin_share, meshes=self.meshes)


def used_models(boxes: Iterable[Box], library: Library) -> dict[tuple[str, str], Mesh]:
    """Those of the library's meshes that were fitted to these boxes, by class and style."""
    found = ((box.label, library.find(box.label, box.extra.get("model", {}).get("style", ""))) for box in boxes)
    return {(label, model.name): model.mesh for label, model in found if model}
