"""The result and truth files: a camera pose and the objects around it."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from .box import Box, vector
from .errors import InputError

FORMAT = 1
_BOX_KEYS = {"class", "center", "size", "yaw", "score", "front_known"}


@dataclass(frozen=True)
class Result:
    """`objects` is None in a truth file that has no boxes, which is not the same as an empty room."""

    world_from_camera: np.ndarray
    objects: tuple[Box, ...] | None = ()
    extra: dict[str, Any] = field(default_factory=dict)

    def above(self, min_score: float) -> Self:
        """With only the objects that score at least this."""
        return replace(self, objects=tuple(box for box in self.objects or () if (box.score or 0) >= min_score))

    def to_json(self) -> dict[str, Any]:
        data = {"format": FORMAT, "world_from_camera": np.round(self.world_from_camera, 6).tolist(), **self.extra}
        if self.objects is not None:
            data["objects"] = [_box_to_json(box) for box in self.objects]
        return data

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        if data.get("format", FORMAT) > FORMAT:
            raise ValueError(f"format {data['format']} needs a newer Semantic Pose")
        objects = tuple(_box_from_json(item) for item in data["objects"]) if "objects" in data else None
        extra = {key: value for key, value in data.items() if key not in ("format", "world_from_camera", "objects")}
        world_from_camera = np.array(data["world_from_camera"], float).reshape(4, 4)
        if not np.isfinite(world_from_camera).all():
            raise ValueError("world_from_camera has a value that is not a number")
        return cls(world_from_camera, objects, extra)


def read_result(path: Path) -> Result:
    try:
        return Result.from_json(json.loads(path.read_bytes()))
    except KeyError as error:
        raise InputError(f"{path}: the key {error} is missing") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: not a result file ({error})") from error


def _box_to_json(box: Box) -> dict[str, Any]:
    confidence = {"front_known": bool(box.front_known)} if box.score is None else {"score": round(float(box.score), 5)}
    return {
        "class": box.label,
        **confidence,
        "center": [round(float(value), 4) for value in box.center],
        "size": [round(float(value), 4) for value in box.size],
        "yaw": round(float(box.yaw), 4),
        **box.extra,
    }


def _box_from_json(item: dict[str, Any]) -> Box:
    box = Box(
        str(item["class"]),
        vector(item["center"]),
        vector(item["size"]),
        float(item["yaw"]),
        float(item["score"]) if "score" in item else None,
        item.get("front_known", True),
        {key: value for key, value in item.items() if key not in _BOX_KEYS},
    )
    if not np.isfinite([*box.center, *box.size, box.yaw, box.score or 0]).all() or min(box.size) < 0:
        raise ValueError(f"a box of class {box.label!r} has a negative size or a value that is not a number")
    return box
