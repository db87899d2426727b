"""Depth, colour and confidence images as stored, before any unit is applied."""

import re
import zipfile
from contextlib import nullcontext
from pathlib import Path
from typing import IO, Any
from warnings import catch_warnings

import numpy as np
from PIL import Image, ImageFile, UnidentifiedImageError

from .limits import (
    MAX_COLOR_PIXELS,
    MAX_DEPTH_PIXELS,
    MAX_UNPACKED_BYTES,
    RefusalError,
    blaming,
    check_bytes,
    check_size,
)
from .quiet import silenced

DAMAGED = "truncated or damaged"
_GAP = rb"(?:\s|#[^\n]*\n)+"
_PGM_HEADER = re.compile(rb"P([25])" + (_GAP + rb"(\d{1,9})") * 3 + rb"\s")
_EXR_CHANNELS = ("z", "depth", "v", "y", "r")
# Colour is decoded no larger than needed to reach this long side: a phone's 1920x1440 takes a quarter of the time.
_COLOR_SIDE = 640


def read_depth(path: Path) -> np.ndarray:
    """(H, W), in the file's own number type."""
    with blaming(path, DAMAGED), catch_warnings(action="ignore"):
        check_bytes(path.stat().st_size, MAX_UNPACKED_BYTES)
        decoder = {".pgm": _pgm, ".exr": _exr, ".npy": read_array, ".npz": _npz}.get(path.suffix.lower(), _picture)
        image = np.squeeze(decoder(path))
        if image.dtype.kind not in "uif" or image.dtype.itemsize == 1:
            raise RefusalError(_not_depth(path))
        if image.ndim == 3 and image.shape[2] in (3, 4):
            if not np.array_equal(image[..., 0], image[..., 1], equal_nan=True):
                raise RefusalError("its channels differ, so it is a picture and not depth")
            image = image[..., 0]
        if image.ndim != 2:
            raise RefusalError(f"an array of shape {image.shape} is not one depth image")
        check_size(image.shape[1], image.shape[0])
        return image


def read_color(source: Path | IO[bytes], name: Path | str) -> tuple[np.ndarray, tuple[int, int]]:
    """The pixels, perhaps reduced, and the stored size."""
    with blaming(name, DAMAGED), catch_warnings(action="ignore"), _open(source, MAX_COLOR_PIXELS) as image:
        if image.mode.startswith(("I", "F")):
            raise RefusalError("holds 16-bit or float values, so it is not a colour picture")
        size = image.size
        image.draft("RGB", (size[0] * _COLOR_SIDE // max(size), size[1] * _COLOR_SIDE // max(size)))
        return np.asarray(image.convert("RGB")), size


def read_confidence(path: Path) -> np.ndarray:
    with blaming(path, DAMAGED), catch_warnings(action="ignore"), _open(path, MAX_DEPTH_PIXELS) as image:
        return np.asarray(image.convert("L"))


def is_8_bit(path: Path) -> bool:
    try:
        with catch_warnings(action="ignore"), Image.open(path) as image:
            return not image.mode.startswith(("I", "F"))
    except (OSError, ValueError, Image.DecompressionBombError):
        return False


def in_smoother_byte_order(image: np.ndarray) -> np.ndarray:
    """Some writers ignore their format's byte order. Read wrongly, neighbouring pixels jump by multiples of 256."""
    rows = image[:: max(1, len(image) // 32)]
    as_given, swapped = (abs(np.diff(values.astype(np.int32))).mean() for values in (rows, rows.byteswap()))
    return (image.byteswap() if 2 * swapped < as_given else image).astype(np.uint16)


def _not_depth(path: Path) -> str:
    raw = path.with_suffix(".raw")
    advice = f"the depth is in {raw.name}" if raw.is_file() else "export 16-bit or float depth"
    return f"an 8-bit or colour-mapped picture, not depth; {advice}"


def _open(source: Path | IO[bytes], limit: int) -> ImageFile.ImageFile:
    try:
        image = Image.open(source, formats=("PNG", "JPEG", "PPM", "BMP", "TIFF", "WEBP"))
    except UnidentifiedImageError:
        raise RefusalError("not an image, or its header is damaged") from None
    except Image.DecompressionBombError:
        raise RefusalError(f"over the limit of {limit:,} pixels") from None
    try:
        check_size(*image.size, limit)
    except RefusalError:
        image.close()
        raise
    return image


def _picture(path: Path) -> np.ndarray:
    with _open(path, MAX_DEPTH_PIXELS) as image:
        if any(";16" in str(tile[3]) for tile in image.tile) and image.mode in ("RGB", "RGBA"):
            raise RefusalError("a 16-bit colour picture; save depth with one channel")
        if not image.mode.startswith(("I", "F")):
            raise RefusalError(_not_depth(path))
        with silenced() if image.format == "TIFF" else nullcontext():
            if getattr(image, "is_animated", False):
                raise RefusalError("holds several images; save each frame as its own file")
            return np.asarray(image)


def _pgm(path: Path) -> np.ndarray:
    # Pillow stretches samples by the header's maximum, which would change the unit.
    data = path.read_bytes()
    header = _PGM_HEADER.match(data[:4096])
    if not header:
        raise RefusalError("not a PGM file, or its header is damaged")
    kind, width, height, maximum = map(int, header.groups())
    check_size(width, height)
    if maximum < 256:
        raise RefusalError(_not_depth(path))
    if kind == 2:
        return np.array(data[header.end() :].split(), np.int64).reshape(height, width)
    return in_smoother_byte_order(np.frombuffer(data, ">u2", width * height, header.end()).reshape(height, width))


def _exr(path: Path) -> np.ndarray:
    import OpenEXR

    with silenced():
        parts = OpenEXR.File(str(path), header_only=True).parts
        values = 0
        for part in parts:
            low, high = part.header["dataWindow"]
            width, height = (int(b) - int(a) + 1 for a, b in zip(low, high, strict=True))
            check_size(width, height)
            values += width * height * len(part.header["channels"])
        check_bytes(4 * values, MAX_UNPACKED_BYTES)
        parts = OpenEXR.File(str(path), separate_channels=True).parts
    channels = {name.lower(): channel.pixels for part in parts for name, channel in part.channels.items()}
    if not channels:
        raise RefusalError(DAMAGED)
    # A render has the picture and a depth pass, such as "ViewLayer.Depth.Z".
    named = {name: pixels for name, pixels in channels.items() if "depth" in name} or channels
    by_ending = {name.rpartition(".")[2]: pixels for name, pixels in named.items()}
    best = next((name for name in _EXR_CHANNELS if name in by_ending), None)
    if best == "r" and "g" in by_ending and by_ending["g"].any():
        return np.dstack([by_ending["r"], by_ending["g"], by_ending["g"]])
    if best is None and len(named) > 1:
        raise RefusalError(f"none of its channels ({', '.join(map(repr, channels))[:80]}) is named as depth")
    return by_ending[best or next(iter(by_ending))]


def parse_array(stream: IO[bytes]) -> np.ndarray:
    npy: Any = np.lib.format
    version = npy.read_magic(stream)
    shape, _, dtype = (npy.read_array_header_1_0 if version == (1, 0) else npy.read_array_header_2_0)(stream)
    if dtype.hasobject:
        raise RefusalError("holds pickled objects, which are never loaded; save the depth array alone")
    check_bytes(int(np.prod(shape, dtype=object)) * dtype.itemsize, MAX_UNPACKED_BYTES)
    stream.seek(0)
    return npy.read_array(stream, allow_pickle=False)


def read_array(path: Path) -> np.ndarray:
    with path.open("rb") as stream:
        return parse_array(stream)


def _npz(path: Path) -> np.ndarray:
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        chosen = (
            [name for name in names if name.lower() == "depth.npy"]
            or [name for name in names if "depth" in name.lower() and "scale" not in name.lower()]
            or names
        )
        if len(chosen) != 1:
            raise RefusalError(f"cannot tell which of {len(names)} arrays is the depth; name it 'depth'")
        with archive.open(chosen[0]) as stream:
            return parse_array(stream)
