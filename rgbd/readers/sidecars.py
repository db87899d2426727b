"""What comes with depth outside a calibration file: in its own .npz, a config file, or depth_scale.txt."""

import re
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from .calibration_files import stated_scale
from .documents import plain_key, read_document
from .images import DAMAGED, parse_array
from .limits import MAX_CALIBRATION_BYTES, RefusalError, blaming
from .units import SETTLE, Unit

_MAX_MEMBER_BYTES = 1024
_MAX_CONFIGS = 8
_PICTURE_MEMBER = re.compile(r"(rgb|bgr|colou?r|image|img)(_?(image|img))?\.npy", re.IGNORECASE)


def npz_values(path: Path) -> dict[str, Any]:
    """The small numeric arrays beside the depth in an .npz, as a calibration document. Empty for any other file."""
    if path.suffix.lower() != ".npz":
        return {}
    values = {}
    with blaming(path, DAMAGED), zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if member.file_size <= _MAX_MEMBER_BYTES:
                with archive.open(member) as stream, suppress(RefusalError):
                    values[plain_key(member.filename.removesuffix(".npy"))] = parse_array(stream).squeeze().tolist()
    return values


def npz_picture(path: Path) -> np.ndarray | None:
    """The (H, W, 3) uint8 picture beside the depth in an .npz, if it has one."""
    if path.suffix.lower() != ".npz":
        return None
    with blaming(path, DAMAGED), zipfile.ZipFile(path) as archive:
        for name in filter(_PICTURE_MEMBER.fullmatch, archive.namelist()):
            with archive.open(name) as stream:
                pixels = parse_array(stream).squeeze()
            if pixels.dtype == np.uint8 and pixels.ndim == 3 and pixels.shape[2] in (3, 4):
                return np.ascontiguousarray(pixels[..., 2::-1] if "bgr" in name.lower() else pixels[..., :3])
    return None


def unit_beside(entries: list[Path]) -> Unit | None:
    """The one depth scale that these files state."""
    scales = {}
    configs = [path for path in entries if path.suffix.lower() in (".json", ".yaml", ".yml")]
    if len(configs) > _MAX_CONFIGS:
        configs = [path for path in configs if re.search("config|meta|info", path.stem, re.IGNORECASE)][:_MAX_CONFIGS]
    for path in configs:
        with suppress(InputError), blaming(path):
            if path.stat().st_size < MAX_CALIBRATION_BYTES and (scale := stated_scale(read_document(path))):
                scales[path] = scale
    for path in entries:
        if re.fullmatch(r"depth[_ -]?(scale|units?)\.txt", path.name, re.IGNORECASE):
            with blaming(path, "not one number"):
                [number] = read_document(path)
                scales[path] = stated_scale({"depthscale": number}) or 0
    if len({round(scale, 1) for scale in scales.values()}) > 1:
        raise RefusalError(f"{' and '.join(path.name for path in scales)} state different depth scales; {SETTLE}")
    return next((Unit(scale, f"stated in {path.name}") for path, scale in scales.items()), None)
