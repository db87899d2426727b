"""Pieces to place: furniture from a library and props, at the sizes that a rule asks for."""

from dataclasses import dataclass

import numpy as np

from ...furniture.classes import CLASSES
from ...furniture.library import Library
from ...furniture.mesh import Mesh
from ...furniture.props.catalog import PROPS, VARIANTS, build_prop
from ...furniture.props.palette import Palette, dressed, harmonised
from ...furniture.sizes import sample_size
from ...rgbd.box import Vector, vector
from ...rgbd.errors import InputError
from .rules import Rule
from .settings import RoomSettings

# How often a prop is taken from a library that has meshes of its group. Those have ten times the triangles.
_LIBRARY_SHARE, _SMALL_LIBRARY_SHARE = 0.35, 0.12
_MATCHING_SHARE = 0.75


@dataclass(frozen=True, eq=False)
class Item:
    """`front_known` is None for a prop, which gets no box."""

    name: str
    label: str
    mesh: Mesh
    size: Vector
    front_known: bool | None


def detected_classes(library: Library, settings: RoomSettings) -> tuple[str, ...]:
    """The classes whose pieces get a box: the library's, less its clutter, and the props that are asked for."""
    for name in settings.boxed:
        if name not in PROPS and name not in library.labels:
            raise InputError(f"boxed classes: {name!r} is neither a prop nor a class of the library")
    return tuple(dict.fromkeys((*library.furniture_labels, *settings.boxed)))


@dataclass(frozen=True)
class Stock:
    library: Library
    classes: tuple[str, ...]
    palette: Palette
    rng: np.random.Generator

    def size(self, name: str, rule: Rule) -> Vector:
        """A usual size for the item, with any side outside the rule's range drawn again inside it."""
        if name in CLASSES:
            usual = vector(sample_size(name, self.rng))
        elif name in PROPS:
            usual = PROPS[name].sample_size(self.rng)
        else:
            usual = vector(self.library.sample(name, self.rng).size)
        spans = rule.width, rule.depth, rule.height
        return vector([
            side if span is None or span[0] <= side <= span[1] else self.rng.uniform(*span)
            for side, span in zip(usual, spans, strict=True)
        ])  # fmt: skip

    def item(self, name: str, size: Vector) -> Item:
        if name not in PROPS:
            piece = self.library.sample(name, self.rng, size)
            mesh = harmonised(piece.mesh, self.palette, self.rng) if self.rng.random() < _MATCHING_SHARE else piece.mesh
            return Item(name, name, mesh, vector(piece.size), piece.front_known)
        prop = PROPS[name]
        if name in self.classes and name in self.library.models:
            group, share = name, 1 - self.library.builtin_share
        else:
            group, share = prop.group or "", _LIBRARY_SHARE if max(size) > 0.4 else _SMALL_LIBRARY_SHARE
        if group in self.library.models and self.rng.random() < share:
            piece = self.library.sample(group, self.rng, size)
            mesh, front_known = piece.mesh, piece.front_known
        else:
            mesh = dressed(build_prop(name, size, int(self.rng.integers(VARIANTS))), self.palette, self.rng)
            front_known = prop.depth is not None
        if name in self.classes:
            return Item(name, name, mesh, size, front_known)
        return Item(name, prop.label, mesh, size, None)
