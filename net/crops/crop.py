"""What a crop network reads."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Layout:
    """A crop is one row of numbers: `side` by `side` cells, and then facts.

    The network answers with a logit for each class, and then numbers. Signs say what a mirror does to each.
    """

    name: str
    side: int
    cell_signs: tuple[int, ...]
    fact_signs: tuple[int, ...]
    number_signs: tuple[int, ...]

    @property
    def file(self) -> str:
        """The network's name in a model folder."""
        return f"{self.name}.onnx"

    @property
    def cell_count(self) -> int:
        return self.side**2 * len(self.cell_signs)

    @property
    def length(self) -> int:
        return self.cell_count + len(self.fact_signs)

    def blank(self, count: int) -> np.ndarray:
        return np.zeros((count, self.length), np.float32)

    def cells(self, crops: np.ndarray) -> np.ndarray:
        """A view (..., side, side, channels)."""
        return crops[..., : self.cell_count].reshape(*crops.shape[:-1], self.side, self.side, len(self.cell_signs))

    def facts(self, crops: np.ndarray) -> np.ndarray:
        return crops[..., self.cell_count :]

    def mirrored(self, crops: np.ndarray) -> np.ndarray:
        mirrored = np.empty_like(crops)
        self.cells(mirrored)[:] = self.cells(crops)[..., ::-1, :] * np.array(self.cell_signs, crops.dtype)
        self.facts(mirrored)[:] = self.facts(crops) * self.fact_signs
        return mirrored
