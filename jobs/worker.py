"""The worker process. It keeps the compiled libraries and the model warm, and runs one task at a time.

A request is a JSON line on stdin that names a function; its arguments are the parcel in the exchange folder. Replies
are JSON lines on stdout: any number of `progress` and `compiling`, then `done` (the parcel is the value) or `error`.
"""

import json
import multiprocessing
import os
import pkgutil
import queue
import shutil
import sys
import threading
import traceback
from pathlib import Path
from typing import Any, TextIO

from ..rgbd.errors import InputError
from .compiling import counting_kernels
from .parcel import pack, unpack


class Replies:
    """The way back to Blender."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream

    def send(self, **reply: Any) -> None:
        print(json.dumps(reply), file=self.stream, flush=True)

    def progress(self, done: int, total: int) -> None:
        self.send(progress=done / max(total, 1))


def main() -> None:
    folder = Path(sys.argv[1])
    # The pipes move off the standard descriptors: libraries print, and on Windows a DLL cannot load while
    # another thread is reading stdin.
    incoming = os.fdopen(os.dup(0))
    replies = Replies(os.fdopen(os.dup(1), "w"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    requests: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests, folder), daemon=True).start()
    with counting_kernels(lambda number: replies.send(compiling=number)):
        while True:
            replies.send(**_answer(json.loads(requests.get())["task"], folder / "parcel.npz", replies))


def _answer(task: str, parcel: Path, replies: Replies) -> dict[str, Any]:
    try:
        function = pkgutil.resolve_name(f"{__package__}.{task}")
        arguments = unpack(parcel)
        if "progress" in function.__annotations__:
            arguments["progress"] = replies.progress
        pack(parcel, function(**arguments))
    except (InputError, OSError) as error:
        return {"error": str(error)}
    except Exception as error:
        return {"error": f"{task} failed: {error!r}", "traceback": traceback.format_exc()}
    return {"done": True}


def _listen(incoming: TextIO, requests: queue.SimpleQueue[str], folder: Path) -> None:
    """Stdin closes when the user cancels, and when Blender quits or crashes. Nothing may outlive that."""
    for line in incoming:
        requests.put(line)
    for child in multiprocessing.active_children():
        child.kill()
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)
