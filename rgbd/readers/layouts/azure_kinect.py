"""Azure Kinect recordings: big-endian depth and MJPEG colour in Matroska, with calibration.json attached."""

import io
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..calibration import Calibration
from ..calibration_files import calibration_from
from ..devices import Size
from ..documents import parse_document
from ..images import read_color
from ..limits import MAX_UNPACKED_BYTES, RefusalError, check_bytes, check_size
from ..matroska import Block, index_matroska
from ..poses import Pose, nearest
from ..text import decode
from ..units import Unit
from .plain import Layout, Picture


class AzureRecording(Layout):
    title = "Azure Kinect recording"
    unit = Unit(1000, "the format's own")

    def __init__(self, path: Path) -> None:
        with path.open("rb") as stream:
            index = index_matroska(stream)
        tracks = {track.get("name"): track for track in index.tracks}
        blocks = {name: index.blocks.get(int.from_bytes(track["number"]), []) for name, track in tracks.items()}
        self._depths, self._colors = blocks.get(b"DEPTH", []), blocks.get(b"COLOR", [])
        if not self._depths:
            raise RefusalError("truncated before its first depth frame" if index.truncated else "has no DEPTH track")
        # The frame that was cut off is kept as one to refuse, so that a batch reports it.
        super().__init__([path] * (len(self._depths) + index.truncated))
        self._width, self._height = (int.from_bytes(tracks[b"DEPTH"][side]) for side in ("width", "height"))
        check_size(self._width, self._height)
        self._color_times = np.array([block.seconds for block in self._colors])
        if self._colors and not self._read(self._colors[0]).startswith(b"\xff\xd8"):
            self.notes.append("colour is not used: only MJPG recordings' is read")
            self._color_times = np.empty(0)
        attached = [file["data"] for file in index.attachments if file.get("name") == b"calibration.json"]
        self._document = parse_document(decode(attached[0]).rstrip("\0"), ".json") if attached else None

    def name(self, index: int) -> str:
        return f"{self.files[0].stem}_{index}"

    def depth(self, index: int) -> np.ndarray:
        if index == len(self._depths):
            raise RefusalError(f"the recording is truncated after frame {index - 1}")
        return np.frombuffer(self._read(self._depths[index]), ">u2").reshape(self._height, self._width)

    def color(self, index: int) -> Picture | None:
        match = nearest(self._color_times, self._depths[index].seconds, 0.02)
        return None if match is None else read_color(io.BytesIO(self._read(self._colors[match])), self.files[0])

    def confidence(self, index: int) -> None:
        return None

    def calibration(self, index: int, size: Size, color_size: Size | None) -> Calibration | None:
        if self._document is None:
            return None
        return replace(calibration_from(self._document, size, color_size), source="the attached calibration.json")

    def pose(self, index: int) -> Pose:
        return None

    def _read(self, block: Block) -> bytes:
        check_bytes(block.length, MAX_UNPACKED_BYTES)
        with self.files[0].open("rb") as stream:
            stream.seek(block.offset)
            return stream.read(block.length)
