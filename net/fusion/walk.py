"""A sequence with poses: its key frames, and one levelled world for all of it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...rgbd.box import nearest_square, upright_pose
from ...rgbd.errors import InputError
from ...rgbd.frame import Frame, inverse, transform
from ...rgbd.levelling import Surface, find_floor, find_up, level_surface, rotation_from_up, sample_surface
from ...rgbd.readers.capture import Capture
from ...rgbd.readers.poses import Pose
from .agreement import pose_mistake, thumbnail

MAX_KEY_FRAMES = 120
_KEY_SHIFT = 0.25
_KEY_TURN = np.radians(12)
_LEVELLING_FRAMES, _TRIES = 20, 30
_SAME_FLOOR = 0.08
_POSE_CONVENTION = "write them camera to world, in metres, with x right, y down and z forward"


@dataclass(frozen=True)
class Walk:
    """poses: each frame's `world_from_camera`, or None, in a world with Z up and the floor at 0."""

    poses: list[Pose]
    keys: list[int]
    world_from_capture: np.ndarray
    wall_yaw: float


@dataclass(frozen=True)
class _Glance:
    """What levelling needs of a frame."""

    pose: np.ndarray
    gravity: np.ndarray | None
    thumbnail: Frame
    surface: Surface

    @classmethod
    def of(cls, frame: Frame) -> Self:
        assert frame.world_from_camera is not None
        return cls(frame.world_from_camera, frame.gravity, thumbnail(frame), sample_surface(frame))


def key_frames(poses: list[Pose]) -> list[int]:
    """Frames that differ from every earlier key frame. A long walk takes them further apart."""
    posed = {index: pose for index, pose in enumerate(poses) if pose is not None}
    if len(posed) <= _LEVELLING_FRAMES:
        return list(posed)
    indices, stack = np.array(list(posed)), np.array(list(posed.values()))
    # A turn counts as the shift that changes the view as much.
    places = np.c_[stack[:, :3, 3] / _KEY_SHIFT, stack[:, :3, 2] / _KEY_TURN]
    gap = 1.0
    while True:
        keys: list[int] = []
        left = np.arange(len(places))
        while len(left) and len(keys) <= MAX_KEY_FRAMES:
            keys.append(int(indices[left[0]]))
            left = left[np.linalg.norm(places[left] - places[left[0]], axis=1) > gap]
        if len(keys) <= MAX_KEY_FRAMES:
            return keys
        gap *= 1.2


def level_walk(capture: Capture, align_walls: bool = False) -> Walk:
    """The first camera ends above the origin, looking towards +Y, or as near that as square walls allow."""
    keys, glances = _glance(capture)
    poses = [one.pose for one in glances]
    if mistake := pose_mistake([one.thumbnail for one in glances], poses):
        raise InputError(f"{capture.path}: the poses seem to be {mistake}; {_POSE_CONVENTION}")
    ups = np.array(
        [one.pose[:3, :3] @ (find_up(one.surface) if one.gravity is None else -one.gravity) for one in glances]
    )
    agreeing = ups @ ups.T > np.cos(np.radians(10))
    up = ups[agreeing[agreeing.sum(axis=1).argmax()]].mean(axis=0)
    # All the surfaces are levelled as if one upright camera, in the middle of the walk, had seen them.
    middle_from_capture = level_camera(up / np.linalg.norm(up), np.median([pose[:3, 3] for pose in poses], axis=0))
    pooled = _pooled([one.surface for one in glances], [middle_from_capture @ pose for pose in poses])
    world_from_capture, wall_yaw = level_pooled(pooled, middle_from_capture, refine=glances[-1].gravity is None)
    world_from_capture[2, 3] -= _floor_error(glances, world_from_capture)
    first = next(world_from_capture @ pose for pose in capture.poses if pose is not None)
    yaw = np.arctan2(first[1, 2], first[0, 2]) - np.pi / 2
    if align_walls:
        yaw = nearest_square(wall_yaw, yaw)
    world_from_capture = inverse(upright_pose(yaw, (*first[:2, 3], 0))) @ world_from_capture
    moved = [None if pose is None else world_from_capture @ pose for pose in capture.poses]
    return Walk(moved, keys, world_from_capture, float(wall_yaw - yaw))


def _glance(capture: Capture) -> tuple[list[int], list[_Glance]]:
    """The key frames, and a few of them read. One that cannot be read stays listed, and another stands in for it."""
    usable = list(capture.poses)
    glances: dict[int, _Glance] = {}
    failures: dict[int, str] = {}
    for _ in range(_TRIES):
        keys = key_frames(usable)
        some = keys[:: len(keys[1:]) // _LEVELLING_FRAMES + 1]
        glances = {index: glances[index] for index in some if index in glances}
        for index in sorted(set(some) - set(glances)):
            try:
                glances[index] = _Glance.of(capture.read(index, color=False))
            except InputError as error:
                failures[index], usable[index] = str(error), None
        if len(glances) == len(some):
            break
    if not glances:
        no_poses = f"{capture.path}: records no camera poses, so its frames cannot be fused"
        raise InputError(next(iter(failures.values()), no_poses))
    return sorted({*keys, *failures}), [glances[index] for index in sorted(glances)]


def _floor_error(glances: list[_Glance], world_from_capture: np.ndarray) -> float:
    """The height of the lowest floor that many frames agree on. Pooled, one stray pose or a step down would set it."""
    poses = [world_from_capture @ one.pose for one in glances]
    found = [find_floor(one.surface, pose[2, :3]) for one, pose in zip(glances, poses, strict=True)]
    floors = np.sort([pose[2, 3] - height for pose, (height, seen) in zip(poses, found, strict=True) if seen])
    agreeing = abs(floors - floors[:, None]) < _SAME_FLOOR
    votes = agreeing.sum(1)
    shared = np.flatnonzero(votes >= max(2, votes.max(initial=0) / 2))
    error = float(np.median(floors[agreeing[shared[0]]])) if len(shared) else 0
    # Where the two agree, the pooled floor is the finer measure.
    return error if abs(error) > _SAME_FLOOR / 2 else 0


def level_camera(up: np.ndarray, position: np.ndarray) -> np.ndarray:
    """`camera_from_world` of a camera there that looks along the horizon."""
    right, forward, _ = rotation_from_up(up)
    camera_from_world = np.eye(4)
    camera_from_world[:3, :3] = right, -up, forward
    camera_from_world[:3, 3] = -camera_from_world[:3, :3] @ position
    return camera_from_world


def level_pooled(surface: Surface, camera_from_source: np.ndarray, refine: bool) -> tuple[np.ndarray, float]:
    """`world_from_source` and the walls' yaw, for a surface in the axes of a `level_camera`."""
    down = np.array([0, 1.0, 0])
    # With several walls in the pool, another of the room's axes may fit the normals as well.
    if refine and (measured := -find_up(surface))[1] > np.cos(np.radians(30)):
        down = measured
    found = level_surface(surface, down)
    return found.world_from_camera @ camera_from_source, found.wall_yaw


def _pooled(surfaces: list[Surface], moves: list[np.ndarray]) -> Surface:
    step = max(1, len(surfaces) // 4)
    pairs = list(zip(surfaces, moves, strict=True))
    return Surface(
        np.concatenate([transform(move, surface.points[::step]) for surface, move in pairs]),
        np.concatenate([surface.normals[::step] @ move[:3, :3].T.astype(np.float32) for surface, move in pairs]),
        np.concatenate([surface.areas[::step] for surface in surfaces]),
    )
