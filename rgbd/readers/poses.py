"""Camera poses from trajectory files, as (4, 4) `world_from_camera` with our camera axes."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .limits import RefusalError, blaming
from .text import number_rows, read_rows, read_text

Pose = np.ndarray | None

Y_UP = np.array([0.0, 1.0, 0.0])
Z_UP = np.array([0.0, 0.0, 1.0])
# ARKit's camera has y up and looks along -z.
ARKIT_FROM_CAMERA = np.diag([1.0, -1.0, -1.0, 1.0])
_COLUMNS = ("x", "y", "z", "qx", "qy", "qz", "qw")
_AXIS_NAME = re.compile(r"(?:.*[_.]|[a-z]|pos|quat|rot|trans)?[xyzw]")
_SPACED_NAME = re.compile(r"\b([pq]|(?:pos|quat|rot|ori|trans)[a-z]*)[ -](?=[xyzw]\b)")
_MAX_TIME_GAP = 0.1


class Trajectory(NamedTuple):
    """stamps: the time or number at the start of each line, where lines have one."""

    poses: list[Pose]
    stamps: np.ndarray | None = None


def pose_from_matrix(values: Any) -> Pose:
    """From 12 or 16 row-major numbers. None where tracking was lost, which exporters mark with infinities or zeros."""
    flat = np.array(values, float).ravel()
    if flat.size not in (12, 16):
        raise RefusalError(f"a pose has {flat.size} numbers, not a 3x4 or 4x4 matrix")
    if not np.isfinite(flat).all() or not flat[:12].any():
        return None
    pose = np.vstack([flat[:12].reshape(3, 4), [0, 0, 0, 1]])
    turn = pose[:3, :3]
    if abs(pose).max() > 1e8 or abs(turn @ turn.T - np.eye(3)).max() > 0.02 or np.linalg.det(turn) < 0:
        raise RefusalError("a pose is not a rotation and a shift")
    if flat[12:15].any():
        raise RefusalError("a pose's last row is not 0 0 0 1; write the matrix row by row")
    return pose


def pose_from_quaternion(position: Any, xyzw: Any) -> Pose:
    x, y, z, w = (float(value) for value in xyzw)
    if not np.isfinite([x, y, z, w]).all() or not any([x, y, z, w]):
        return None
    length = x * x + y * y + z * z + w * w
    if abs(length - 1) > 0.05:
        raise RefusalError("a pose's quaternion is not of unit length")
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return pose_from_matrix(np.c_[np.eye(3) + 2 / length * (w * cross + cross @ cross), np.array(position, float)])


def from_arkit(pose: Pose) -> Pose:
    return None if pose is None else pose @ ARKIT_FROM_CAMERA


def read_pose(path: Path) -> Pose:
    with blaming(path):
        return pose_from_matrix([value for row in read_rows(path) for value in row])


def read_trajectory(path: Path) -> Trajectory:
    """A pose a line (a matrix, or position and quaternion after an optional time), stacked matrices, or a .log."""
    with blaming(path):
        text = read_text(path)
        rows = number_rows(text)
        lengths = {len(row) for row in rows}
        if lengths <= {12, 16}:
            return Trajectory([pose_from_matrix(row) for row in rows])
        if lengths in ({7}, {8}):
            table = np.array(rows)
            poses = [pose_from_quaternion(row[:3], row[3:]) for row in table[:, -7:][:, _column_order(text[:1000])]]
            return Trajectory(poses, table[:, 0] if lengths == {8} else None)
        if lengths <= {3, 4}:
            rows = [row for row in rows if len(row) == 4]  # a .log has three frame numbers above each matrix
            step = 4 if rows[3:4] == [[0, 0, 0, 1]] else 3
            return Trajectory([pose_from_matrix(rows[start : start + step]) for start in range(0, len(rows), step)])
        raise RefusalError("its lines are neither pose matrices nor tx ty tz qx qy qz qw")


def _column_order(head: str) -> list[int]:
    """Where each of `_COLUMNS` is, by the line that names all seven."""
    head = head.lower()
    for line in [*head.splitlines(), head]:
        words = filter(_AXIS_NAME.fullmatch, re.findall(r"[\w.]+", _SPACED_NAME.sub(r"\1_", line)))
        names = ["q" * bool(re.search("^r.$|q|rot|ori", word)) + word[-1] for word in words]
        if sorted(names) == sorted(_COLUMNS):
            return [names.index(name) for name in _COLUMNS]
    if re.search(r"\bq?w\W*q?x\W*q?y\W*q?z|\bq_?0\b|\b(w|scalar)\W+first", head):
        raise RefusalError("its header suggests that w comes first; name the columns, as in tx ty tz qw qx qy qz")
    return list(range(7))


def read_table(path: Path, columns: int) -> np.ndarray:
    """The first columns of a file with one record a line. A recorder that is stopped may leave the last one short."""
    rows = read_rows(path)
    if rows and len(rows[-1]) < columns:
        rows.pop()
    with blaming(path):
        if not rows or min(map(len, rows)) < columns:
            raise RefusalError(f"each line needs {columns} numbers")
        return np.array([row[:columns] for row in rows])


def nearest(times: np.ndarray, time: float, gap: float = _MAX_TIME_GAP) -> int | None:
    """The index of the closest time, unless none is within `gap`."""
    apart = abs(times - time)
    return int(apart.argmin()) if len(times) and apart.min() <= gap else None
