"""Gravity, wall direction and floor height from one frame.

Most indoor surfaces are either level or upright (Gupta et al. 2013), so up is the direction that the most normals
are parallel or perpendicular to. A search over plausible camera tilts finds it, and reweighted fits refine it.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from .frame import Frame
from .normals import surface_normals

USUAL_CAMERA_HEIGHT = 1.35
_WORKING_WIDTH = 160
_HEIGHT_STEP = 0.02
_MAX_CAMERA_HEIGHT = 4.0
_QUARTER_TURN = np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]], np.float32)
_STEEP_ROLL = np.radians(22)
_SMALLER_ROLL_FAVOUR = 1.5


@dataclass(frozen=True)
class Level:
    """world_from_camera puts the floor at z = 0 and the camera above the origin, looking towards +Y.

    wall_yaw, within 45 degrees of 0, is the yaw of furniture that stands square to the walls.
    """

    world_from_camera: np.ndarray
    floor_seen: bool
    wall_yaw: float


@dataclass(frozen=True)
class Surface:
    """A frame's pixels that have a normal: points (N, 3) and normals (N, 3) in camera axes, and areas (N,) in m²."""

    points: np.ndarray
    normals: np.ndarray
    areas: np.ndarray


def level(frame: Frame) -> Level:
    """Uses `frame.gravity` where it is given."""
    return level_surface(sample_surface(frame), frame.gravity)


def level_surface(surface: Surface, gravity: np.ndarray | None = None) -> Level:
    up = find_up(surface) if gravity is None else -np.asarray(gravity) / np.linalg.norm(gravity)
    world_from_camera = np.eye(4)
    world_from_camera[:3, :3] = rotation_from_up(up)
    world_from_camera[2, 3], floor_seen = find_floor(surface, up)
    return Level(world_from_camera, floor_seen, find_wall_yaw(surface, world_from_camera))


def sample_surface(frame: Frame) -> Surface:
    step = max(1, round(max(frame.depth.shape) / _WORKING_WIDTH))
    depth, intrinsics = frame.strided(step)
    normals = surface_normals(depth, intrinsics).reshape(-1, 3)
    valid = np.flatnonzero(normals[:, 2])
    points, normals = intrinsics.unproject(depth).reshape(-1, 3)[valid], normals[valid]
    facing = np.maximum(np.abs(np.einsum("ij,ij->i", points, normals)) / points[:, 2], 0.2)
    return Surface(points, normals, points[:, 2] ** 2 / (intrinsics.fx * intrinsics.fy) / facing)


def rotation_from_up(up: np.ndarray) -> np.ndarray:
    """The (3, 3) world_from_camera rotation for a unit up vector in camera axes."""
    # A camera that looks straight down has no heading, so the top of its image gives one.
    heading = np.array([0, 0, 1.0]) if abs(up[2]) < 0.99 else np.array([0, -1.0, 0])
    right = np.cross(heading, up)
    right /= np.linalg.norm(right)
    return np.array([right, np.cross(up, right), up])


def find_up(surface: Surface) -> np.ndarray:
    up = _search_up(surface)
    if abs(np.arctan2(up[0], -up[1])) < _STEEP_ROLL or abs(up[2]) > 0.8:
        return up
    # Rolled 55 degrees one way, a camera sees a room's axes as if it were rolled 35 degrees the other.
    rival = find_turned_up(surface, 1 if up[0] > 0 else 3)
    return rival if up_likeness(surface, rival) > up_likeness(surface, up) + _SMALLER_ROLL_FAVOUR else up


def find_turned_up(surface: Surface, quarters: int) -> np.ndarray:
    """Up, if the image has to be turned clockwise by about so many quarter turns to stand upright."""
    turn = np.linalg.matrix_power(_QUARTER_TURN, quarters)
    return turn.T @ _search_up(Surface(surface.points @ turn.T, surface.normals @ turn.T, surface.areas))


def up_likeness(surface: Surface, up: np.ndarray) -> float:
    """Log odds that this is up. The weights are a logistic fit to NYUv2's training frames, turned each way."""
    heights, facing = surface.points @ up, surface.normals @ up
    low, high = np.percentile(heights, [1, 99])
    distances = np.linalg.norm(surface.points - heights[:, None] * up, axis=1)
    higher_is_farther = np.cov(heights, distances)[0, 1] / (heights.std() * distances.std() + 1e-9)
    return float(
        3.9 * (abs(facing) < 0.25).mean()
        - 2.1 * np.sqrt((facing < -0.9).mean())
        + 0.6 * np.sqrt((facing > 0.9).mean())
        - 3.1 * min(abs(low + 1.3), 1.5)
        - 1.3 * np.clip(high - low - 2.7, 0, 2)
        - 1.9 * np.clip(high, 0, 2)
        + 2.2 * up[2]
        - 3.1 * up[2] ** 2
        + 2.7 * higher_is_farther
    )


def _search_up(surface: Surface) -> np.ndarray:
    ups, likelihood = _candidate_ups()
    if len(surface.normals) < 50:
        return ups[likelihood.argmax()].astype(float)
    weights = np.sqrt(surface.areas)
    few = slice(None, None, len(weights) // 700 + 1)
    cosines = ups @ surface.normals[few].T
    squares = cosines * cosines
    agreement = np.maximum(1 - squares / 0.04, 0) + np.maximum(1 - (1 - squares) / 0.06, 0)
    support = agreement @ weights[few] / weights[few].sum() + likelihood
    # The three axes of a room fit the normals equally well, so each is refined and then judged by the heights.
    rivals: list[tuple[float, np.ndarray]] = []
    while len(rivals) < 3 and support.max() > (rivals[0][0] - 0.25 if rivals else -np.inf):
        best = support.argmax()
        rivals.append((support[best], ups[best].astype(float)))
        support[ups @ ups[best] > 0.7] = -np.inf
    up = max(rivals, key=lambda rival: rival[0] + _plausibility(surface, rival[1]))[1]
    return _refine_up(surface.normals[::2], weights[::2], up)


@cache
def _candidate_ups() -> tuple[np.ndarray, np.ndarray]:
    pitch, roll = (np.radians(grid).ravel() for grid in np.meshgrid(np.arange(-84, 37, 4.0), np.arange(-40, 41, 4.0)))
    ups = np.stack([np.cos(pitch) * np.sin(roll), -np.cos(pitch) * np.cos(roll), np.sin(pitch)], 1)
    likelihood = -0.1 * ((pitch + 0.3) / 0.8) ** 2 - np.minimum(0.1 * (roll / 0.4) ** 2, 0.15)
    return ups.astype(np.float32), likelihood.astype(np.float32)


def _plausibility(surface: Surface, up: np.ndarray) -> float:
    """Cameras look down on level surfaces, from about a person's height above the lowest of them."""
    heights = surface.points[::8] @ up
    facing_up = surface.normals[::8] @ up > 0.9
    drop = -np.percentile(heights, 2)
    return 0.2 * min(float(facing_up.mean()), 0.3) - 0.15 * max(drop - 2.2, 0)


def _refine_up(normals: np.ndarray, weights: np.ndarray, up: np.ndarray) -> np.ndarray:
    start = up
    for spread in (0.16, 0.13, 0.1, 0.08, 0.07, 0.06, 0.06):
        squares = (normals @ up.astype(np.float32)) ** 2
        upright = 1 / (1 + squares / spread**2) ** 2
        flat = 1 / (1 + (1 - squares) / spread**2) ** 2
        scatter = (normals.T * (weights * (upright - 2 * flat))) @ normals / weights.sum()
        # One bare wall leaves the roll about its normal free, and the starting guess then settles it.
        up = np.linalg.eigh(scatter - 0.002 * np.outer(start, start))[1][:, 0]
        up *= np.sign(up @ start)
    return up


def find_floor(surface: Surface, up: np.ndarray) -> tuple[float, bool]:
    """The camera's height, and whether a floor was seen or the height is only a usual one that fits the view."""
    if not len(surface.points):
        return USUAL_CAMERA_HEIGHT, False
    drops = -(surface.points @ up.astype(np.float32))
    flat = surface.normals @ up.astype(np.float32) > 0.93
    bins = np.clip(drops / _HEIGHT_STEP, 0, _MAX_CAMERA_HEIGHT / _HEIGHT_STEP).astype(int)
    count = int(_MAX_CAMERA_HEIGHT / _HEIGHT_STEP) + 1
    flat_area = np.convolve(np.bincount(bins[flat], surface.areas[flat], count), [1, 2, 3, 2, 1], "same") / 3
    beyond = 1 - np.bincount(bins, minlength=count).cumsum() / len(bins)
    under = np.concatenate([beyond[6:], np.zeros(6)])
    # A floor has next to nothing below it, though a mirror or a shiny tile can put a few points there.
    evidence = np.sqrt(flat_area) * np.exp(-under / 0.012) * (flat_area > 0.02)
    evidence[:8] = evidence[-3:] = 0
    lowest = float(np.percentile(drops, 99.7))
    if evidence.max() > 0.05:
        near = flat & (np.abs(drops - (evidence.argmax() + 0.5) * _HEIGHT_STEP) < 0.05)
        height = float(np.median(drops[near]))
        if height > 1.05:
            return height, True
        # From this close, a floor and a table top look alike, until something is seen to stand lower.
        if flat_area[evidence.argmax()] > 0.5 and lowest < height + 0.08:
            return height, False
    return float(np.clip(lowest, USUAL_CAMERA_HEIGHT, _MAX_CAMERA_HEIGHT)), False


def find_wall_yaw(surface: Surface, world_from_camera: np.ndarray) -> float:
    normals = surface.normals @ world_from_camera[:3, :3].T.astype(np.float32)
    upright = np.abs(normals[:, 2]) < 0.3
    # Four times the angle is the same for all four walls.
    turns = 4 * np.arctan2(normals[upright, 1], normals[upright, 0])
    weights = np.sqrt(surface.areas[upright])
    cosines, sines = np.cos(turns), np.sin(turns)
    counts = np.bincount((turns % (2 * np.pi) * 12 / np.pi).astype(int) % 24, weights, 24)
    turn = ((2 * counts + np.roll(counts, 1) + np.roll(counts, -1)).argmax() + 0.5) * np.pi / 12
    for _ in range(4):
        pull = weights * np.exp(5 * (cosines * float(np.cos(turn)) + sines * float(np.sin(turn))))
        turn = np.arctan2(pull @ sines, pull @ cosines)
    return float(turn / 4)
