"""The interpreter that trains: an environment of our own, or one that the user names.

PyTorch never goes into Blender's Python, where it would clash with Blender's libraries and with other add-ons.
"""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from ..rgbd.errors import InputError

# The newest that has been tried, or the last that a build's index has.
TORCH = "torch>=2.13,<2.17"
# What training imports besides, and pip's name for each.
LIBRARIES = {
    "numpy": "numpy>=1.26",
    "numba": "numba>=0.60",
    "onnxruntime": "onnxruntime>=1.20",
    "scipy": "scipy>=1.13",
    "PIL": "pillow>=10.3",
    "tqdm": "tqdm>=4.66",
    "trimesh": "trimesh>=4.4",
    "onnx": "onnx>=1.17",
    "onnxscript": "onnxscript>=0.3",
}
_INDEX = "https://download.pytorch.org/whl/"
_PROBE = """import sys, importlib.util as util
if sys.version_info >= (3, 11):
    print("missing:", *[name for name in sys.argv[1:] if not util.find_spec(name)])"""


@dataclass(frozen=True)
class Build:
    """A build of PyTorch. The sizes include the other libraries, and are rounded up. No index means pip's own."""

    title: str
    index: str | None
    download_gb: float
    disk_gb: float


BUILDS = {
    "cuda": Build("NVIDIA GPU (CUDA 13.0)", _INDEX + "cu130", 3.0, 10),
    "cuda_legacy": Build("Older NVIDIA GPU or Driver (CUDA 12.6)", _INDEX + "cu126", 4.0, 12),
    "apple": Build("Apple GPU", None, 0.3, 2),
    "cpu": Build("CPU", _INDEX + "cpu", 0.4, 2),
}


def best_build() -> str:
    if sys.platform == "darwin":
        return "apple"
    query = ["nvidia-smi", "--query-gpu=compute_cap,driver_version", "--format=csv,noheader"]
    try:
        capability, driver = subprocess.check_output(query, text=True, timeout=5).splitlines()[0].split(",")
        return build_for(float(capability), int(driver.partition(".")[0]))
    except (OSError, subprocess.SubprocessError, ValueError, IndexError):
        return "cpu"


def build_for(compute_capability: float, driver: int) -> str:
    """CUDA 13 dropped the cards before Turing, and CUDA 12.6 came before Blackwell."""
    if compute_capability >= 7.5 and driver >= 580:
        return "cuda"
    return "cuda_legacy" if 5 <= compute_capability < 10 and driver >= 528 else "cpu"


def check_interpreter(python: Path) -> None:
    """Raises InputError unless `python` has all that training needs. It installs nothing."""
    wanted = {"torch": "torch"} | LIBRARIES
    try:
        command = [str(python), "-I", "-c", _PROBE, *wanted]
        answer = subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True, errors="replace", timeout=30)
    except (OSError, subprocess.SubprocessError) as error:
        raise InputError(f"{python}: cannot be run as Python") from error
    _, answered, listed = answer.rpartition("missing:")
    if not answered:
        raise InputError(f"{python}: is not Python 3.11 or later")
    if names := [wanted[name].partition(">")[0] for name in listed.split()]:
        raise InputError(f"{python}: lacks libraries; in that environment, run pip install {' '.join(names)}")


def _commands(folder: Path, python: Path, build: Build) -> list[list[str]]:
    pip = [str(python), "-I", "-m", "pip", "install", "--no-input", "--no-cache-dir", "--only-binary=:all:"]
    return [
        [sys.executable, "-I", "-m", "venv", "--clear", str(folder)],
        [*pip, "pip>=24.1"],  # The first that reports its progress to a file.
        [*pip, "--progress-bar=raw", *LIBRARIES.values()],
        [*pip, "--progress-bar=raw", TORCH, *([f"--index-url={build.index}"] if build.index else [])],
    ]


class Installation:
    """Makes `folder` an environment, one child process after another, while the caller polls."""

    def __init__(self, folder: Path, build: Build) -> None:
        self.folder, self.build, self.log = folder, build, folder.with_suffix(".log")
        self.python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
        folder.parent.mkdir(parents=True, exist_ok=True)
        free_gb = shutil.disk_usage(folder.parent).free / 1e9
        if free_gb < build.disk_gb:
            raise InputError(f"{folder.parent}: setting up needs {build.disk_gb:g} GB, and {free_gb:.1f} GB is free")
        self.commands = _commands(folder, self.python, build)
        self.progress, self.text = 0.0, "Preparing"
        self.log.write_bytes(b"")
        self._start_next()

    def poll(self) -> bool:
        """Whether it has finished. Raises InputError if it failed."""
        status = self.process.poll()
        output = self.log.read_text("utf-8", "replace")
        if status:
            self.cancel()
            errors = re.findall(r"^(?:ERROR|Error): (.+)", output, re.MULTILINE) or output.strip().splitlines()[-1:]
            raise InputError(f"Setting up failed: {''.join(errors[:1])}. Check the connection, and see {self.log}")
        if status == 0 and not self.commands:
            return True
        if status == 0:
            self._start_next()
        # A file is known by its size, and its last line says how much of it has come.
        arrived = {total: int(done) for done, total in re.findall(r"^Progress (\d+) of (\d+)", output, re.MULTILINE)}
        gigabytes = sum(arrived.values()) / 1e9
        self.progress = min(gigabytes / self.build.download_gb, 1) * 0.9
        if output.rfind("Installing collected") > output.rfind("Successfully installed"):
            self.text = "Installing"
        elif arrived:
            self.text = f"Downloading {gigabytes:.2f} of {self.build.download_gb:g} GB"
        return False

    def cancel(self) -> None:
        """Ends the work, and frees the disk space."""
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _start_next(self) -> None:
        # pip's temporary files stay on the disk whose space was checked: /tmp is often a few gigabytes of memory.
        scratch = {"TMPDIR": str(self.folder)} if self.python.exists() else {}
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.commands.pop(0), stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=os.environ | scratch
            )
