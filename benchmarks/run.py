"""Times every feature through Python, Blender's operator and the command, at its usual size and at ten times it.

    python benchmarks/run.py [FEATURE...] [--usual-only]        (needs bpy, psutil and, to train, PyTorch)

Each row has a process of its own. A command is timed once, from its start. A call is timed warm, as the median of up to
five. Memory is the peak sum over the process and its children, such as Blender's worker. Inputs are simulated.
The panel's Start Training only launches `train`, so it has no row.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import psutil
from features.table import COMMAND, FEATURES, Case

_CALLERS = {"python": "features.in_python", "operator": "features.in_blender"}
_MOST_REPEATS, _ENOUGH_SECONDS = 5, 1.0


def time_calls(interface: str, name: str, cases: Sequence[Case]) -> None:
    """In the row's own process. Leaves each case's time, and when it ended, in the case's folder."""
    prepare = getattr(import_module(_CALLERS[interface]), name)
    prepare(cases[0])()
    for case in cases:
        times: list[float] = []
        while len(times) < _MOST_REPEATS and sum(times) < _ENOUGH_SECONDS:
            call, start = prepare(case), time.perf_counter()
            call()
            times.append(time.perf_counter() - start)
        (case.folder / "timing.json").write_text(json.dumps([statistics.median(times), time.time()]))


def watch(command: Sequence[object]) -> list[tuple[float, float]]:
    """Runs a command, and returns Unix times with the megabytes that it and its children then held."""
    process, samples = psutil.Popen([str(word) for word in command], stdout=subprocess.DEVNULL), []
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            samples.append((time.time(), sum(member.memory_info().rss for member in family) / 1e6))
        time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return [*samples, (time.time(), 0)]


def measure(interface: str, name: str, cases: Sequence[Case]) -> list[tuple[float, float]]:
    """Seconds and peak megabytes for each case."""
    if interface == "command":
        runs = [watch([*COMMAND, *FEATURES[name].command(case)]) for case in cases]
        return [(samples[-1][0] - samples[0][0], max(size for _, size in samples)) for samples in runs]
    samples = watch([sys.executable, __file__, "--row", interface, name, *(case.folder for case in cases)])
    timings = [json.loads((case.folder / "timing.json").read_text()) for case in cases]
    return [(seconds, max(size for when, size in samples if when <= end)) for seconds, end in timings]


def report(names: Sequence[str], cases: Sequence[Case]) -> bool:
    """Whether every row ran."""
    from features import inputs  # Its libraries must stay out of the rows' processes.

    sound = True
    print(f"{'feature':17}{'usual size':24}{'through':10}{'usual s':>9}{'MB':>7}{'10x s':>9}{'MB':>7}")
    for name in names:
        feature = FEATURES[name]
        own = cases if feature.scales else cases[:1]
        for need, case in product(feature.needs, own):
            getattr(inputs, need)(case)
        for interface in feature.interfaces:
            try:
                figures = "".join(f"{seconds:9.3f}{size:7.0f}" for seconds, size in measure(interface, name, own))
            except subprocess.CalledProcessError:
                figures, sound = f"{'failed':>9}", False
            print(f"{name:17}{feature.usual:24}{interface:10}{figures}", flush=True)
    return sound


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("features", nargs="*", metavar="FEATURE", help=", ".join(FEATURES))
    parser.add_argument("--usual-only", action="store_true", help="leave out the tenfold inputs")
    parser.add_argument("--row", nargs="+", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.row:
        interface, name, *folders = args.row
        time_calls(
            interface, name, [Case(Path(folder), scale) for folder, scale in zip(folders, (1, 10), strict=False)]
        )
        return 0
    if unknown := set(args.features) - FEATURES.keys():
        parser.error(f"{min(unknown)}: no such feature")
    with TemporaryDirectory() as root:
        cases = [Case(Path(mkdtemp(dir=root)), scale) for scale in ((1,) if args.usual_only else (1, 10))]
        return int(not report(args.features or list(FEATURES), cases))


if __name__ == "__main__":
    sys.exit(main())
