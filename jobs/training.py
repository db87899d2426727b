"""Training runs as background processes. All that is known of a run is in its folder, so it outlives Blender."""

import json
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..net.training.folder import DISK_FULL, OUTPUT_FILE, claim, is_claimed, last_status, write_status
from ..net.training.settings import LOG_FILE, STOP_FILE, Status, TrainSettings
from ..rgbd.errors import InputError
from . import process

# Without a session of its own, a trainer would end with the terminal or console that Blender was started from.
if sys.platform == "win32":
    _DETACHED: dict[str, Any] = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    _DETACHED: dict[str, Any] = {"start_new_session": True}

_UNDER_WAY = ("starting", "running")
_CLAIM_SECONDS = 10.0
_FULL_DISK_BYTES = 5_000_000
_children: dict[Path, subprocess.Popen[bytes]] = {}


@dataclass(frozen=True)
class Run:
    """`status.state` is "failed" too where the trainer died without saying so."""

    folder: Path
    status: Status
    stopping: bool = False

    @property
    def active(self) -> bool:
        return self.status.state in _UNDER_WAY

    @property
    def seconds_left(self) -> float:
        unreported = time.time() - self.status.updated if self.status.state == "running" and not self.stopping else 0
        return max(self.status.budget - self.status.seconds - max(unreported, 0), 0)


def launch(python: Path, folder: Path, settings: TrainSettings | None = None, minutes: float | None = None) -> None:
    """Begins a run with `settings`, or else resumes the folder's. Returns at once."""
    require_idle(folder)
    # A pid of 0 says that the trainer has yet to claim the folder.
    with claim(folder, settings, pid=0) as status:
        if minutes is not None:
            write_status(folder, replace(status, budget=status.seconds + 60 * minutes))
    arguments = ["train", f"--out={folder}", "--resume", *([] if minutes is None else [f"--minutes={minutes}"])]
    with (folder / OUTPUT_FILE).open("wb") as output:
        streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        _children[folder] = process.start("cli.main:run", arguments, python, **streams, **_DETACHED)


def require_idle(folder: Path) -> None:
    """Unlike the lock, this also knows of a trainer that is still on its way."""
    if (run := observe(folder)) and run.active:
        raise InputError(f"{folder}: another trainer is using this folder")


def observe(folder: Path) -> Run | None:
    """The run in `folder`, if it has one."""
    child = _children.get(folder)
    # The lock is tried first: a trainer that has let go of it has written its last status.
    alive = (child is not None and child.poll() is None) or is_claimed(folder)
    status = last_status(folder)
    if status is None:
        return None
    on_its_way = child is None and status.pid == 0 and time.time() - status.updated < _CLAIM_SECONDS
    if status.state in _UNDER_WAY and not (alive or on_its_way):
        return Run(folder, replace(status, state="failed", message=_cause_of_death(folder, status)))
    return Run(folder, status, status.state in _UNDER_WAY and (folder / STOP_FILE).exists())


def request_stop(folder: Path) -> None:
    """The trainer ends its step, and saves a checkpoint and the model."""
    # A trainer clears old requests as it claims the folder.
    while (run := observe(folder)) and run.active and run.status.pid == 0:
        if time.time() - run.status.updated > _CLAIM_SECONDS:
            break
        time.sleep(0.02)
    (folder / STOP_FILE).touch()


def read_losses(folder: Path) -> list[tuple[float, float]]:
    """Seconds and loss. Lines that a crash cut short, and steps that a resumed run took again, are left out."""
    points: list[tuple[float, float]] = []
    with suppress(OSError), (folder / LOG_FILE).open("rb") as log:
        for line in log:
            with suppress(ValueError, KeyError, TypeError):
                entry = json.loads(line)
                point = float(entry["seconds"]), float(entry["loss"])
                while points and points[-1][0] >= point[0]:
                    points.pop()
                points.append(point)
    return points


def _cause_of_death(folder: Path, status: Status) -> str:
    if shutil.disk_usage(folder).free < _FULL_DISK_BYTES:
        return DISK_FULL
    with suppress(OSError):
        last_words = process.last_words(folder / OUTPUT_FILE)
        if last_words and status.pid == 0:
            return last_words.removeprefix("semantic-pose: ")
    return "the trainer was killed, or the computer shut down; resume from the last checkpoint"
