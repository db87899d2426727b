"""F1 against a whole simulated room: its best single frame, its fused walk-through, and its scanned mesh and cloud.

Each walk is saved as Kinect frames with poses in the first camera's axes, and read back as any capture is. The mesh is
fused from the walk's noisy depth images, so it has the holes of a real scan; it is Y-up, as phone apps export it.
The best frame is chosen with the truth in hand. F1 is at the model's own threshold and an overlap of 25%.
Furniture in the hall outside the door is neither demanded nor counted as false.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from meshing import fused_mesh

from semantic_pose.net.detector import Detector, load_detector
from semantic_pose.net.fusion.room import detect_room
from semantic_pose.net.fusion.scanned import detect_scanned
from semantic_pose.net.metrics import in_truth_world, match_frame
from semantic_pose.rgbd.dataset import write_frame
from semantic_pose.rgbd.frame import Frame
from semantic_pose.rgbd.readers.capture import open_capture
from semantic_pose.rgbd.result import Result
from semantic_pose.sim.rooms.generate import generate_room
from semantic_pose.sim.rooms.walk import walk_through
from semantic_pose.sim.scan import prepare, scan
from semantic_pose.sim.sensors import SENSORS

FRAMES = 40
Y_UP_FROM_WORLD = np.array([[1.0, 0, 0, 0], [0, 0, 1, -1.2], [0, -1, 0, 0], [0, 0, 0, 1]])


def record_walk(folder: Path, seed: int, frames: int = FRAMES) -> tuple[np.ndarray, tuple]:
    """Writes the capture, and returns the true poses and boxes. Each box says whether it is "inside" the room."""
    rng, boxes = np.random.default_rng([seed, 4]), ()
    while not any(box.extra["inside"] for box in boxes):  # F1 means nothing without furniture
        room = generate_room(rng)
        stage, parts = prepare(room.world), np.array(room.plan.room.parts)
        boxes = tuple(
            replace(box, extra={"inside": ((parts[:, :2] <= at) & (at <= parts[:, 2:])).all(1).any()})
            for box in stage.boxes
            for at in [box.center[:2]]
        )
    poses = walk_through(room, rng, frames)
    for index, pose in enumerate(poses):
        write_frame(folder, scan(stage, pose, SENSORS["kinect_v1"], rng, name=f"{index:04}"))
    np.savetxt(folder / "poses.txt", (np.linalg.inv(poses[0]) @ poses).reshape(-1, 16))
    return poses, boxes


def tally(result: Result, truth: Result) -> tuple[int, int]:
    """F1's numerator and denominator."""
    matches = match_frame(in_truth_world(result, truth)[0], truth.objects, 0.25)
    matches = [match for match in matches if match.true is None or match.true.extra["inside"]]
    hits = sum(match.true is not None for match in matches)
    return 200 * hits, len(matches) + sum(box.extra["inside"] for box in truth.objects)


class Remembering:
    """Keeps each key frame's own result, so that the single frames need no second pass."""

    def __init__(self, detector: Detector) -> None:
        self.detector, self.min_score, self.overview = detector, detector.min_score, detector.overview
        self.results: dict[str, Result] = {}

    def detect(self, frame: Frame, *how: Any) -> Result:
        result = self.detector.detect(frame, *how)
        self.results[frame.name] = result.above(self.min_score)
        return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rooms", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--model")
    args = parser.parse_args()
    detector, rows = load_detector(args.model), []
    print(f"{'room':<6}{'objects':>9}{'best frame':>12}{'walk':>8}{'mesh':>8}{'cloud':>8}")
    for seed in range(args.first_seed, args.first_seed + args.rooms):
        with tempfile.TemporaryDirectory() as folder:
            poses, boxes = record_walk(Path(folder), seed)
            capture = open_capture(Path(folder))
            remembering = Remembering(detector)
            frames, walked = list(capture), detect_room(capture, remembering).result
        singles = [
            tally(remembering.results.get(frame.name) or detector.detect(frame), Result(pose, boxes))
            for frame, pose in zip(frames, poses, strict=True)
        ]
        vertices, faces = fused_mesh(frames, Y_UP_FROM_WORLD @ poses)
        scan_truth = Result(np.linalg.inv(Y_UP_FROM_WORLD), boxes)
        scanned = [tally(detect_scanned(vertices, some, detector).result, scan_truth) for some in (faces, None)]
        best = max(singles, key=lambda single: single[0] / single[1])
        rows.append([best, tally(walked, Result(poses[0], boxes)), *scanned])
        show(seed, sum(box.extra["inside"] for box in boxes), np.divide(*np.transpose(rows[-1])))
    hits, counts = np.transpose(rows, (2, 0, 1))
    show("mean", "", (hits / counts).mean(0))
    show("pooled", "", hits.sum(0) / counts.sum(0))


def show(room: int | str, objects: int | str, figures: np.ndarray) -> None:
    print("{:<6}{:>9}{:>12.1f}{:>8.1f}{:>8.1f}{:>8.1f}".format(room, objects, *figures), flush=True)


if __name__ == "__main__":
    main()
