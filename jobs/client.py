"""Blender's end of the worker process. It uses no threads, which Blender does not support."""

import atexit
import json
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..rgbd.errors import InputError
from . import process
from .parcel import pack, unpack


@dataclass
class Job:
    """What is known so far of the task that a worker is running. `compiling` counts first-use kernels."""

    progress: float = 0.0
    compiling: int = 0
    done: bool = False
    value: Any = None


class Worker:
    """Starts its process when first needed, and again after a crash or a cancelled job."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self.job = Job(done=True)
        self.unfinished_line = b""

    def submit(self, task: str, **arguments: Any) -> None:
        """Starts "module:function" of jobs/. A function with a `progress` parameter is given one."""
        if not self.job.done or (self.process and (self.process.poll() is not None or not self.folder.is_dir())):
            self.stop()
        if self.process is None:
            self._start()
        assert self.process and self.process.stdin
        pack(self.folder / "parcel.npz", arguments)
        self.process.stdin.write(json.dumps({"task": task}).encode() + b"\n")
        self.job = Job()

    def poll(self) -> Job:
        """Returns at once. Raises InputError if the task failed or the process died."""
        if self.process is None:
            raise InputError("The worker process was stopped")
        status = self.process.poll()
        *lines, self.unfinished_line = (self.unfinished_line + self.replies.read()).split(b"\n")
        for reply in map(json.loads, lines):
            self.job.progress = reply.get("progress", self.job.progress)
            self.job.compiling = reply.get("compiling", 0)
            self.job.done = "done" in reply or "error" in reply
            if "error" in reply:
                sys.stderr.write(reply.get("traceback", ""))
                raise InputError(reply["error"])
        if self.job.done:
            return Job(progress=1.0, done=True, value=unpack(self.folder / "parcel.npz"))
        if status is not None:
            last_words = process.last_words(self.folder / "log")
            self.stop()
            raise InputError(f"The worker process stopped (status {status}); try again. {last_words}".strip())
        return self.job

    def wait(self) -> Any:
        while not (job := self.poll()).done:
            time.sleep(0.002)
        return job.value

    def stop(self) -> None:
        """Ends the process, and with it any job."""
        if self.process is None:
            return
        assert self.process.stdin
        self.process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(0.25)
        self.process.kill()
        self.process.wait()
        self.replies.close()
        shutil.rmtree(self.folder, ignore_errors=True)
        atexit.unregister(self.stop)
        self.process = None
        self.job = Job(done=True)

    def _start(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="semantic_pose_"))
        # Replies go through a file, because before Python 3.12 Windows cannot read a pipe without blocking.
        with (self.folder / "replies").open("wb") as replies, (self.folder / "log").open("wb") as log:
            self.process = process.start(
                "jobs.worker:main", [str(self.folder)], stdin=subprocess.PIPE, stdout=replies, stderr=log, bufsize=0
            )
        self.replies = (self.folder / "replies").open("rb", buffering=0)
        self.unfinished_line = b""
        atexit.register(self.stop)
