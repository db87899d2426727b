"""Record3D: its own .r3d archive, packed or not, and its "EXR + JPG" export. Both have the same metadata."""

import io
import zipfile
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..calibration import Calibration, intrinsics_from
from ..devices import Size
from ..images import read_color
from ..limits import MAX_TABLE_BYTES, MAX_UNPACKED_BYTES, RefusalError, blaming, check_bytes, check_size
from ..lzfse_blocks import unpack_lzfse
from ..poses import Y_UP, Pose, from_arkit, pose_from_quaternion
from ..text import decode, parse_json, read_json
from ..units import Unit
from .plain import Layout, Picture


class Record3dExr(Layout):
    title = "Record3D EXR export"
    unit = Unit(1, "the format's own")
    up = Y_UP

    def matches(self) -> bool:
        first = self.files[0]
        named = first.suffix.lower() == ".exr" and first.stem.isdecimal() and self.find("metadata.json")
        return bool(named) and {"K", "w", "h"} <= set(self._metadata)

    def calibration(self, index: int, size: Size, color_size: Size | None) -> Calibration | None:
        metadata, number = self._metadata, self._number(index)
        own = metadata.get("perFrameIntrinsicCoeffs", [])
        intrinsics = intrinsics_from(own[number] if number < len(own) else metadata["K"])
        return Calibration(intrinsics, "Record3D's metadata", (int(metadata["w"]), int(metadata["h"])))

    def pose(self, index: int) -> Pose:
        poses, number = self._metadata.get("poses", []), self._number(index)
        if number >= len(poses) or not self._tracked:
            return None
        return from_arkit(pose_from_quaternion(poses[number][4:], poses[number][:4]))

    def _number(self, index: int) -> int:
        return int(self.files[index].stem)

    @cached_property
    def _metadata(self) -> dict[str, Any]:
        return read_json(self.root / "metadata.json")

    @cached_property
    def _tracked(self) -> bool:
        poses = np.array(self._metadata["poses"], float)
        # Older versions give poses relative to the first frame, so their world knows nothing of gravity.
        if abs(poses[0, :3]).max() < 1e-4:
            self.up = None  # type: ignore[assignment]
        # The front camera has no tracking, and repeats the identity.
        return bool(abs(poses[:, [0, 1, 2, 4, 5, 6]]).max() > 1e-6)


class Record3dArchive(Record3dExr):
    """Members are read into memory, never written out."""

    title = "Record3D recording"

    def __init__(self, path: Path) -> None:
        self._path = path
        self._archive = None if path.is_dir() else zipfile.ZipFile(path)
        inside = self._archive.namelist() if self._archive else [f"rgbd/{file.name}" for file in path.glob("rgbd/*")]
        self._members = set(inside)
        numbers = [name.removeprefix("rgbd/").removesuffix(".depth") for name in inside if name.endswith(".depth")]
        self._numbers = sorted(int(number) for number in numbers if number.isdecimal())
        if not self._numbers:
            raise RefusalError("the recording holds no depth frames")
        super().__init__([path] * len(self._numbers))

    def name(self, index: int) -> str:
        return f"{self._path.stem}_{self._number(index)}"

    def depth(self, index: int) -> np.ndarray:
        with blaming(f"{self._path}: frame {self._number(index)}", "truncated or damaged"):
            return self._image(np.frombuffer(unpack_lzfse(self._read(f"rgbd/{self._number(index)}.depth")), "<f4"))

    def confidence(self, index: int) -> np.ndarray | None:
        name = f"rgbd/{self._number(index)}.conf"
        return self._image(np.frombuffer(unpack_lzfse(self._read(name)), np.uint8)) if name in self._members else None

    def color(self, index: int) -> Picture | None:
        name = f"rgbd/{self._number(index)}.jpg"
        return read_color(io.BytesIO(self._read(name)), f"{self._path}: {name}") if name in self._members else None

    def _number(self, index: int) -> int:
        return self._numbers[index]

    def _image(self, values: np.ndarray) -> np.ndarray:
        # Older metadata has no depth size, but the depth always has the picture's shape.
        width = self._metadata.get("dw") or round((values.size * self._metadata["w"] / self._metadata["h"]) ** 0.5)
        check_size(width, values.size // width)
        return values.reshape(-1, width)

    def _read(self, name: str, limit: int = MAX_UNPACKED_BYTES) -> bytes:
        if self._archive is None:
            check_bytes((self._path / name).stat().st_size, limit)
            return (self._path / name).read_bytes()
        check_bytes(size := self._archive.getinfo(name).file_size, limit)
        with self._archive.open(name) as member:
            return member.read(size)

    @cached_property
    def _metadata(self) -> dict[str, Any]:
        return parse_json(decode(self._read("metadata", MAX_TABLE_BYTES)))
