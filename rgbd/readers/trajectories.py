"""Finds a capture's trajectory file, and gives each frame its line of it."""

import re
from pathlib import Path

import numpy as np

from .limits import RefusalError
from .names import frame_key
from .poses import Pose, Trajectory, nearest

_USUAL = ("poses.txt", "pose.txt", "trajectory.log", "trajectory.txt", "traj.txt", "odometry.log", "poses.csv")
_LOG_START = re.compile(rb"\d+\s+\d+\s+\d+\s*\n")


def find_trajectory(root: Path, entries: list[Path]) -> Path | None:
    named = {path.name.lower(): path for path in entries}
    found = [named[name] for name in _USUAL if name in named]
    found += [path for name, path in named.items() if re.search(r"traj.*\.(log|txt|csv)$", name)]
    if root.name == "results" and (replica := root.parent / "traj.txt").is_file():
        found.append(replica)
    # Open3D's reconstruction writes the first, and Redwood names the others after their scene.
    logs = [root / "scene" / "trajectory.log", *(path for name, path in named.items() if name.endswith(".log"))]
    return next(iter(found), None) or next(filter(_is_pose_log, logs), None)


def _is_pose_log(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return bool(_LOG_START.match(stream.readline(100)))


def match_frames(trajectory: Trajectory, files: list[Path]) -> dict[str, Pose]:
    """By `frame_key`: in order where the counts agree, and otherwise by the frames' numbers or times."""
    poses, stamps = trajectory
    keys = [frame_key(file) for file in files]
    numbers = [int(key) if key.isdecimal() else -1 for key in keys]
    if len(poses) == len(keys):
        return dict(zip(keys, poses, strict=True))
    rows: list[int | None] = []
    if stamps is None:
        if len(poses) > len(keys) and numbers in (list(range(len(keys))), list(range(1, len(keys) + 1))):
            rows = list(range(len(keys)))
    elif all(re.fullmatch(r"\d+\.\d+", file.stem) for file in files):
        rows = [nearest(stamps, float(file.stem)) for file in files]
    elif (stamps == np.rint(stamps)).all():
        rows = [nearest(stamps, number) for number in numbers]
        # Numbers that are left over on both sides may count from different starts.
        if len(keys) - rows.count(None) < min(len(keys), len(poses)):
            rows = []
    if all(row is None for row in rows):
        raise RefusalError(f"it has {len(poses)} poses for {len(keys)} frames")
    return {key: poses[row] for key, row in zip(keys, rows, strict=True) if row is not None}
