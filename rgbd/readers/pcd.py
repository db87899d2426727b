"""The Point Cloud Library's .pcd files: ascii, binary and binary_compressed."""

import struct
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np

from .limits import MAX_POINTS, MAX_SCAN_BYTES, RefusalError, blaming, check_bytes

_MAX_HEADER_LINES = 64
_MAX_LZF_RATIO = 100  # three bytes unpack to 264 at most


@dataclass(frozen=True)
class Cloud:
    """points: (height, width, 3) float32, perhaps NaN. colors: the same in uint8. A height of 1 means unorganised."""

    points: np.ndarray
    colors: np.ndarray | None


def is_organised(path: Path) -> bool:
    with blaming(path, "truncated or damaged"), path.open("rb") as stream:
        return min(_shape(_header(stream))) > 1


def read_pcd(path: Path) -> Cloud:
    with blaming(path, "truncated or damaged"), path.open("rb") as stream:
        check_bytes(path.stat().st_size, MAX_SCAN_BYTES)
        return parse_pcd(stream)


def parse_pcd(stream: IO[bytes]) -> Cloud:
    header = _header(stream)
    height, width = _shape(header)
    if not (min(height, width) > 0 and height * width <= MAX_POINTS):
        raise RefusalError(f"has {height * width:,} points, and between 1 and {MAX_POINTS:,} are read")
    names = header["FIELDS"]
    counts = header.get("COUNT", ["1"] * len(names))
    if not {kind.upper() for kind in header["TYPE"]} <= {"F", "I", "U"}:
        raise RefusalError("its header has a TYPE other than F, I or U")
    # Padding fields are all named "_", so fields go by position.
    kinds = zip(header["TYPE"], header["SIZE"], counts, strict=True)
    record = np.dtype([("", f"<{kind.lower()}{int(size)}", (int(count),)) for kind, size, count in kinds])
    check_bytes(record.itemsize * height * width, MAX_SCAN_BYTES)
    fields = dict(zip(names, _columns(stream.read(), header["DATA"][0], record, height * width), strict=True))
    with np.errstate(all="ignore"):
        points = np.stack([fields[axis][:, 0] for axis in "xyz"], axis=1).astype(np.float32)
    packed = fields.get("rgb", fields.get("rgba"))
    colors = None
    if packed is not None and packed.itemsize == 4:
        colors = np.ascontiguousarray(packed[:, :1]).view(np.uint8)[:, 2::-1].reshape(height, width, 3).copy()
    return Cloud(points.reshape(height, width, 3), colors)


def _header(stream: IO[bytes]) -> dict[str, list[str]]:
    header = {}
    for _ in range(_MAX_HEADER_LINES):
        name, *values = stream.readline(4096).decode("ascii", "replace").split() or [""]
        header[name.upper()] = values
        if name.upper() == "DATA":
            return header
    raise RefusalError("not a PCD file, or its header is damaged")


def _shape(header: dict[str, list[str]]) -> tuple[int, int]:
    return int(header.get("HEIGHT", ["1"])[0]), int((header.get("WIDTH") or header["POINTS"])[0])


def _columns(data: bytes, coding: str, record: np.dtype, count: int) -> list[np.ndarray]:
    """Each field as (count, its own count)."""
    kinds = [record[name] for name in record.names or ()]
    if coding == "binary":
        table = np.frombuffer(data, record, count)
        return [table[name] for name in record.names or ()]
    if coding == "ascii":
        ends = np.cumsum([kind.shape[0] for kind in kinds])
        rows = np.array(data.split(), float).reshape(count, ends[-1])
        return [_typed(values, kind.base) for values, kind in zip(np.split(rows, ends[:-1], 1), kinds, strict=True)]
    if coding != "binary_compressed":
        raise RefusalError(f"its DATA is {coding!r}, which is no PCD coding")
    import lzf

    packed, unpacked = struct.unpack_from("<II", data)
    if unpacked != count * record.itemsize or not unpacked / _MAX_LZF_RATIO <= packed <= len(data) - 8:
        raise RefusalError("truncated or damaged: its compressed data is not the size that the header gives")
    # Compressed files hold one field after another, not one point after another.
    raw = lzf.decompress(data[8 : 8 + packed], unpacked)
    starts = np.cumsum([0] + [kind.itemsize * count for kind in kinds])
    return [np.frombuffer(raw, kind, count, start) for kind, start in zip(kinds, starts, strict=False)]


def _typed(values: np.ndarray, kind: np.dtype) -> np.ndarray:
    with np.errstate(all="ignore"):
        return values.astype(kind)
