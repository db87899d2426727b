"""Opens whatever a user points at."""

from pathlib import Path

from .capture import Capture, open_capture
from .names import find_captures
from .options import ReadOptions
from .scans import Scanned, is_scan, read_scan


def open_source(path: Path, options: ReadOptions) -> Capture | Scanned:
    first, *others = find_captures(path)
    return read_scan(first, options) if is_scan(first) and not others else open_capture(path, options)
