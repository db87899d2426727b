"""OBJ files as trimesh can read them."""

from io import BytesIO
from pathlib import Path


def mesh_source(path: Path) -> Path | BytesIO:
    """What to hand to `trimesh.load`, with the file's type. Only an OBJ differs from the file itself.

    trimesh loses the vertex after a byte-order mark and every line with a tab, and needs one more library for a
    comment that is not UTF-8.
    """
    if path.suffix.lower() != ".obj":
        return path
    stream = BytesIO(path.read_text("utf-8-sig", "replace").replace("\t", " ").encode())
    stream.name = str(path)  # Materials and textures are looked for beside it.
    return stream
