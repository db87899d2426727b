"""What reading and fusing captures costs: one frame, a cold `detect`, a long sequence and a large scan.

The inputs are simulated and written to a temporary folder. CPU time is summed over threads and child processes.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import trimesh
from features.table import COMMAND
from meshing import joined_mesh
from walkthroughs import record_walk

from semantic_pose.net.detector import load_detector
from semantic_pose.net.fusion.room import detect_room
from semantic_pose.rgbd.readers.capture import open_capture

SCANNED_FRAMES = 125
REPEATS = 8


def measure(title: str, work: Callable[[], object], runs: int = 1) -> None:
    cpu, wall = sum(os.times()[:4]), time.perf_counter()
    for _ in range(runs):
        work()
    print(
        f"{title:<52}{(sum(os.times()[:4]) - cpu) / runs:>8.3f}{(time.perf_counter() - wall) / runs:>8.3f}", flush=True
    )


def long_sequence(source: Path, folder: Path, poses: np.ndarray) -> None:
    """Holds each scanned view for several frames, as a slow walk at 30 frames a second nearly does."""
    for kind in ("depth", "color"):
        (folder / kind).mkdir(parents=True)
        for index, path in enumerate(np.repeat(sorted((source / kind).iterdir()), REPEATS)):
            shutil.copy(path, folder / kind / f"{index:04}{path.suffix}")
    shutil.copy(source / "intrinsics.txt", folder)
    np.savetxt(folder / "poses.txt", poses.repeat(REPEATS, axis=0).reshape(-1, 16))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    model = parser.parse_args().model
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)

        def detect(path: Path, *options: str) -> None:
            start = [*COMMAND, "detect", str(path)]
            rest = ["--out", str(root / "out"), "--overwrite", "--model", model, *options]
            subprocess.run(start + rest, check=True, stdout=subprocess.DEVNULL)

        poses, _ = record_walk(root / "walk", 0, SCANNED_FRAMES)
        long_sequence(root / "walk", root / "long", poses)
        vertices, faces = joined_mesh(list(open_capture(root / "walk")), poses)
        trimesh.Trimesh(vertices, faces, process=False).export(root / "scan.ply")
        frame, detector = root / "walk/depth/0010.png", load_detector(model)
        detect(root / "scan.ply")  # fills numba's cache
        detect(frame)
        open_capture(frame)[0]
        print(f"{'':<52}{'CPU s':>8}{'wall s':>8}")
        measure("open and read a 640x480 frame with colour", lambda: open_capture(frame)[0], 30)
        measure("detect, one frame, new process", lambda: detect(frame), 3)
        measure("detect --fast, one frame, new process", lambda: detect(frame, "--fast"), 3)
        count = f"{SCANNED_FRAMES * REPEATS:,} frames"
        measure(f"{count}: cloud and camera path", lambda: detect_room(open_capture(root / "long"), None))
        measure(f"{count}: with fused furniture", lambda: detect_room(open_capture(root / "long"), detector))
        measure(f"detect, {len(faces):,} triangles, new process", lambda: detect(root / "scan.ply"))


if __name__ == "__main__":
    main()
