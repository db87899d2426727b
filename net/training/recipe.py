"""What the training loop needs from a pipeline."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from torch import Tensor, nn

from .settings import TrainSettings

Batch = Mapping[str, np.ndarray | Tensor]


def stacked(samples: Sequence[Mapping[str, np.ndarray]]) -> dict[str, np.ndarray]:
    return {name: np.array([sample[name] for sample in samples]) for name in samples[0]}


def recipe_module(settings: TrainSettings) -> ModuleType:
    """It has `OPTIONS`, the defaults of its options, and `create(settings, seed, workers, device)`, a Recipe class."""
    return import_module(f"..{settings.recipe}.recipe", __package__)


class Recipe(ABC):
    """`average` is the running mean of the weights: it is what is validated and exported."""

    batch_size = 16
    learning_rate = 4e-3
    averaged_steps = 200

    def __init__(self, settings: TrainSettings) -> None:
        self.settings = settings

    @staticmethod  # noqa: B027
    def check(settings: TrainSettings) -> None:
        """Raises InputError for settings that only this recipe knows to be wrong."""

    @abstractmethod
    def build(self) -> nn.Module:
        """The network with its starting weights. It is called on the batch's "inputs"."""

    @abstractmethod
    def batch(self, progress: float, average: nn.Module) -> Batch:
        """`batch_size` samples, stacked, for a run that is `progress` (0 to 1) of the way through."""

    @abstractmethod
    def losses(self, outputs: Any, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        """Named terms, to be summed."""

    @abstractmethod
    def validate(self, average: nn.Module) -> float:
        """A score in percent on fixed simulated frames."""

    @abstractmethod
    def export(self, average: nn.Module, folder: Path) -> None:
        """Makes `folder` a model."""
