"""Where furniture comes from: the built-in models, folders of mesh files, and meshes handed in as arrays."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..rgbd.box import Vector, vector
from ..rgbd.errors import InputError
from .catalog import sample_model, style_table
from .classes import CLASSES, SYMMETRIC
from .folders import SETTINGS_FILE, Model, find_models
from .mesh import Mesh
from .meshfiles import UNPAINTED, check_mesh
from .primitives import bounds, filling
from .sizes import sample_size, size_priors

_CANDIDATES = 8
_PLAUSIBLE_METRES = 0.02, 6.0
_SOFT_SHARES = {"bed": 1.0, "sofa": 1.0, "chair": 0.5}


@dataclass(frozen=True, eq=False)
class Piece:
    """`mesh` exactly fills `size`. `style` is a built-in style or the name of a library's model."""

    mesh: Mesh
    size: Vector
    style: str
    front_known: bool


@dataclass(frozen=True, eq=False)
class Library:
    """`builtin_share` is how often a class that has both is drawn from the built-in models."""

    models: Mapping[str, Sequence[Model]] = field(default_factory=dict)
    builtin_share: float = 0.3
    _extents: dict[Model, np.ndarray] = field(default_factory=dict, repr=False)

    @property
    def labels(self) -> tuple[str, ...]:
        return (*CLASSES, *sorted(self.models.keys() - set(CLASSES)))

    @property
    def furniture_labels(self) -> tuple[str, ...]:
        """The labels that are not marked as clutter."""
        return tuple(
            label for label in self.labels if label in CLASSES or not all(model.clutter for model in self.models[label])
        )

    def sample(self, label: str, rng: np.random.Generator, size: Vector | None = None) -> Piece:
        """A random piece: of `size` if given, from a model whose proportions are near it, or else of a real size."""
        models = self.models.get(label)
        if not models and label not in CLASSES and size is None:
            raise InputError(f"{label}: the library has no such class")
        if not models or (label in CLASSES and rng.random() < self.builtin_share):
            size = sample_size(label, rng) if size is None else vector(size)
            style, mesh = sample_model(label, size, rng)
            return Piece(mesh, size, style, label in CLASSES and label not in SYMMETRIC)
        if size is None:
            model = models[int(rng.integers(len(models)))]
            size = self._real_size(label, model, rng)
        else:
            model = self.nearest([models[index] for index in rng.integers(len(models), size=_CANDIDATES)], size)[0]
        mesh = filling(model.mesh, size)
        return Piece(_painted(mesh, label, rng), vector(size), model.name, _front_known(label, model))

    def nearest(self, models: Sequence[Model], size: Vector) -> list[Model]:
        """The models in order of how little they are distorted by filling `size`."""
        distortion = _distortion(np.array([self._extent(model) for model in models]), np.array(size))
        return [models[index] for index in np.argsort(distortion, kind="stable")]

    def find(self, label: str, name: str) -> Model | None:
        return next((model for model in self.models.get(label, ()) if model.name == name), None)

    def _extent(self, model: Model) -> np.ndarray:
        if model not in self._extents:
            low, high = bounds(model.mesh)
            self._extents[model] = np.maximum(high - low, 1e-3 * (high - low).max()).astype(float)
        return self._extents[model]

    def _real_size(self, label: str, model: Model, rng: np.random.Generator) -> Vector:
        extent, prior = self._extent(model), size_priors().get(label)
        variation = np.exp(rng.normal(0, 0.04) + rng.normal(0, 0.02, 3))
        if model.size is not None:
            return vector(extent * np.exp(np.log(model.size / extent).mean()) * variation)
        if prior is None:
            if not (model.in_metres and _PLAUSIBLE_METRES[0] <= extent.max() <= _PLAUSIBLE_METRES[1]):
                raise InputError(
                    f"{label}/{model.name}: {extent.max():.3g} units long, which is not a size in metres;"
                    f" rescale it, or give {label}.size in {SETTINGS_FILE}"
                )
            return vector(extent * variation)
        if model.in_metres and prior.allows(extent, slack=1.15):
            return vector(extent * variation)
        sizes = prior.sample(rng, 2 * _CANDIDATES)
        return vector(sizes[_distortion(extent, sizes).argmin()])


def builtin_library() -> Library:
    return Library()


def load_library(
    folders: Iterable[Path | str] = (),
    split: str = "train",
    builtin_share: float = 0.3,
    meshes: Mapping[str, Mapping[str, Mesh]] | None = None,
) -> Library:
    """The built-in models, the `split` ("train" or "test") of each folder, and `meshes[class][name]` in metres.

    Files are only listed here, and are read when drawn.
    """
    models: dict[str, list[Model]] = {}
    for folder in folders:
        for label, found in find_models(Path(folder), split).items():
            models.setdefault(label, []).extend(found)
    for label, named in (meshes or {}).items():
        for name, mesh in named.items():
            check_mesh(mesh, name)
            models.setdefault(label, []).append(Model(name, mesh))
    return Library(models, builtin_share)


def _distortion(extents: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(sizes, 1e-3) / extents).std(axis=-1)


def _painted(mesh: Mesh, label: str, rng: np.random.Generator) -> Mesh:
    """A mesh that came without materials takes one that suits its class."""
    if mesh.materials != (UNPAINTED,):
        return mesh
    styles = list(style_table(label).values())
    finish = styles[rng.integers(len(styles))].palette.sample(rng)
    soft = rng.random() < _SOFT_SHARES.get(label, 0.0 if label in CLASSES else 0.5)
    return replace(mesh, materials=(finish.soft if soft else finish.body,))


def _front_known(label: str, model: Model) -> bool:
    if model.symmetric is not None:
        return not model.symmetric
    if label in CLASSES:
        return label not in SYMMETRIC
    # An odd number of cells keeps the vertices on the middle planes away from cell borders.
    cells = np.rint(filling(model.mesh, (10, 10, 10)).vertices + np.array((5, 5, 0), np.float32)).astype(int)
    occupied = np.zeros((11, 11, 11), bool)
    occupied[tuple(cells.T)] = True
    return bool((occupied & occupied[::-1, ::-1]).sum() < 0.9 * occupied.sum())
