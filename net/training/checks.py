"""Finds mistakes in a run's settings before anything is written or a generator process starts."""

from pathlib import Path

from ...furniture.library import load_library
from ...rgbd.dataset import Dataset
from ...rgbd.errors import InputError
from .frames import room_settings
from .options import check_options
from .recipe import recipe_module
from .settings import TrainSettings


def check_settings(settings: TrainSettings) -> None:
    recipe = recipe_module(settings)
    check_options(settings.options, recipe.OPTIONS)
    library = load_library(settings.furniture)
    for label in settings.classes:
        if label not in library.labels:
            raise InputError(
                f"{label}: no meshes of this class; give --furniture a folder with a subfolder of that name"
            )
    for folder in settings.real:
        if next(iter(Dataset(Path(folder))), None) is None:
            raise InputError(f"{folder}: the data set has no frames")
    if settings.seed < 0:
        raise InputError(f"--seed {settings.seed}: must be 0 or more")
    room_settings(settings)
    recipe.create.check(settings)
