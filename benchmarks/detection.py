"""Time and peak memory of detection through Python and the command line, at the usual frame size and ten times it."""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from features.table import COMMAND

import semantic_pose
from semantic_pose.net.detector import load_detector
from semantic_pose.rgbd.dataset import Dataset
from semantic_pose.rgbd.frame import Frame
from semantic_pose.sim.generation import generate_dataset
from semantic_pose.sim.recipe import Recipe
from semantic_pose.sim.sensors import make_sensor


def measure(title: str, work: Callable[[Frame], object], frames: list[Frame]) -> None:
    for frame in frames[:4]:
        work(frame)
    times = []
    for frame in frames:
        start = time.perf_counter()
        work(frame)
        times.append(1000 * (time.perf_counter() - start))
    print(f"  {title:48}{statistics.median(times):8.0f}{statistics.quantiles(times, n=10)[-1]:8.0f}", flush=True)


def command_ms(path: Path, out: Path) -> float:
    start = time.perf_counter()
    command = [*COMMAND, "detect", str(path)]
    subprocess.run([*command, "--out", str(out), "--overwrite"], check=True, stdout=subprocess.DEVNULL)
    return 1000 * (time.perf_counter() - start)


def api(frame: Frame, fast: bool = False) -> object:
    return semantic_pose.detect(frame.depth, frame.intrinsics.matrix, frame.color, fast=fast)


def main() -> None:
    detector = load_detector()
    folders = [Path(folder) for folder in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as name:
        for size, count in (((640, 480), 40), ((2024, 1518), 8)):
            folders.append(Path(name, "simulated_{}x{}".format(*size)))
            generate_dataset(folders[-1], count, Recipe(917, make_sensor(size=size), views_per_room=1))
        for folder in folders:
            dataset = Dataset(folder)
            frames = [dataset[index].frame for index in range(0, len(dataset), max(len(dataset) // 40, 1))]
            print(f"{folder.name + ', ms':50}{'median':>8}{'90%':>8}")
            measure("boxes from depth", lambda frame: detector.detect(replace(frame, color=None)), frames)
            measure("boxes from depth and colour", detector.detect, frames)
            measure("semantic_pose.detect (with fitting)", api, frames)
            measure("semantic_pose.detect, fast", lambda frame: api(frame, fast=True), frames)
            one = folder / "depth" / f"{dataset.names[0]}.png"
            cold = statistics.median(command_ms(one, Path(name, "out")) for _ in range(3))
            print(f"  {'command, one frame':48}{cold:8.0f}")
            if folder.is_relative_to(name):
                further = (command_ms(folder / "depth", Path(name, "out")) - cold) / (len(dataset) - 1)
                print(f"  {'command, each further frame':48}{further:8.0f}")
            print(f"  {'command, peak MB':48}{resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:8.0f}")


if __name__ == "__main__":
    main()
