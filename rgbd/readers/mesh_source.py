"""Mesh files as trimesh can read them."""

import re
from io import BytesIO
from pathlib import Path

from .limits import RefusalError

_HEAD_BYTES = 2**16
# A comment that is not ASCII, or an element with no properties, as PCL writes its faces.
_PLY_TRAPS = re.compile(rb"(?m)^(?:comment|obj_info) .*[\x80-\xff].*\n|^element \w+ 0\r?\n(?!property)")
_PACKED_GLB = re.compile(rb'"extensionsRequired"\s*:\s*\[[^]]*_(draco|meshopt)_')


def mesh_source(path: Path) -> Path | BytesIO:
    """What to hand to `trimesh.load`, with the file's type: the file itself, unless trimesh would stumble on it."""
    suffix = path.suffix.lower()
    if suffix == ".glb":
        _refuse_packed(path)
    mended = _mended_obj(path) if suffix == ".obj" else _mended_ply(path) if suffix == ".ply" else None
    if mended is None:
        return path
    stream = BytesIO(mended)
    stream.name = str(path)  # Materials and textures are looked for beside it.
    return stream


def _mended_obj(path: Path) -> bytes:
    """trimesh loses the vertex after a byte-order mark and every line with a tab, and reads only UTF-8 by itself."""
    return path.read_text("utf-8-sig", "replace").replace("\t", " ").encode()


def _mended_ply(path: Path) -> bytes | None:
    with path.open("rb") as stream:
        header = stream.read(_HEAD_BYTES).partition(b"end_header")[0]
        stream.seek(len(header))
        return _PLY_TRAPS.sub(b"", header) + stream.read() if _PLY_TRAPS.search(header) else None


def _refuse_packed(path: Path) -> None:
    with path.open("rb") as stream:
        length = int.from_bytes(stream.read(20)[12:16], "little")
        packed = _PACKED_GLB.search(stream.read(min(length, path.stat().st_size)))
    if packed:
        raise RefusalError(f"its geometry is compressed with {packed[1].decode().title()}; export it uncompressed")
