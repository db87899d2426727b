"""The grids of several views of one room, joined into one that the network reads like any other."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

from .grid import CELL, CHANNELS, NORMALS, SIZE_STEP, SLICES, Grid

# Depth noise grows with distance. Beyond this, a view gives way to any that saw the place from a good deal nearer.
_SHARP_RANGE = 3.2 / CELL
_NEARER = 0.75


@dataclass(frozen=True)
class Patch:
    """A grid's cells. `corner` is the row and column of the first, and `eye` of the camera, from the world's origin."""

    cells: np.ndarray
    corner: np.ndarray
    eye: np.ndarray


def as_patch(grid: Grid, world_from_camera: np.ndarray) -> Patch:
    """Patches can be joined if their grids come from one world and one wall yaw."""
    corner = np.rint(-grid.grid_from_world[1::-1, 3] / CELL).astype(int)
    return Patch(grid.cells, corner, corner + (grid.grid_from_world @ world_from_camera)[1::-1, 3] / CELL)


def extent(patches: Sequence[Patch]) -> tuple[np.ndarray, np.ndarray]:
    """The first row and column, and how many of each, of a grid that holds all the patches."""
    start = np.min([patch.corner for patch in patches], 0)
    end = np.max([patch.corner + patch.cells.shape[:2] for patch in patches], 0)
    return start, -((start - end) // SIZE_STEP) * SIZE_STEP


def joined(patches: Sequence[Patch], start: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Each cell has the most that any view saw there, so the result does not depend on how often it was seen."""
    cells, nearest = np.zeros((*size, CHANNELS), np.int8), np.full(size, np.inf)
    for joining in (False, True):
        for patch in patches:
            _join(cells, nearest, patch.cells, patch.corner - start, patch.eye - start, joining)
    return cells


@njit(cache=True)
def _join(
    cells: np.ndarray, nearest: np.ndarray, patch: np.ndarray, corner: np.ndarray, eye: np.ndarray, joining: bool
) -> None:
    """Before `joining`, only notes in `nearest` from how far the patch saw a surface in each column."""
    top, left = corner
    for row in range(max(top, 0), min(top + patch.shape[0], cells.shape[0])):
        for column in range(max(left, 0), min(left + patch.shape[1], cells.shape[1])):
            cell, new = cells[row, column], patch[row - top, column - left]
            distance = np.hypot(row - eye[0], column - eye[1])
            if not joining:
                if new[:SLICES].max() > 30:
                    nearest[row, column] = min(nearest[row, column], distance)
                continue
            if distance > _SHARP_RANGE and nearest[row, column] < _NEARER * distance:
                continue
            for channel in range(CHANNELS):
                if SLICES <= channel < NORMALS:
                    # Seen through beats hidden, and hidden beats out of view.
                    better = new[channel] != 0 and (cell[channel] == 0 or new[channel] > cell[channel])
                else:
                    better = abs(new[channel]) > abs(cell[channel])
                if better:
                    cell[channel] = new[channel]
