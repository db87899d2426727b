"""The rate and memory of `semantic-pose generate`, start-up included.

python benchmarks/generate.py --frames 1000 --workers 1 2
python benchmarks/generate.py --frames 5000 --workers 1
"""

import argparse
import time
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from features.table import COMMAND

GENERATE = (*COMMAND, "generate", "--seed", "1")


def run(frames: int, workers: int) -> str:
    memory, cpu_seconds = [], {}
    with TemporaryDirectory() as folder:
        start = time.perf_counter()
        options = ("--frames", str(frames), "--workers", str(workers), "--out", folder)
        process = psutil.Popen([*GENERATE, *options], stdout=DEVNULL, stderr=DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children()]
                memory.append(sum(member.memory_info().rss for member in family) / 1e6)
                cpu_seconds |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
            time.sleep(0.05)
        seconds = time.perf_counter() - start
        if process.returncode:
            raise SystemExit(f"generate failed with status {process.returncode}")
        size = sum(path.stat().st_size for path in Path(folder).rglob("*.*"))
    peaks = " ".join(f"{part.max():5.0f}" for part in np.array_split(np.array(memory), 5))
    rates = f"{frames / seconds:10.1f} {frames / sum(cpu_seconds.values()):14.1f}"
    return f"{workers:7} {rates} {size / frames / 1e3:12.0f}   {peaks}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=400)
    parser.add_argument("--workers", type=int, nargs="+", default=[1])
    args = parser.parse_args()
    run(4, 1)  # Compiles the kernels, if this is their first use.
    print("workers   frames/s   frames/CPU s   kB a frame   peak MB in each fifth of the run")
    for workers in args.workers:
        print(run(args.frames, workers), flush=True)


if __name__ == "__main__":
    main()
