"""Generate a labelled data set of simulated rooms. Run it again to resume, or with more frames to extend it.

examples:
  semantic-pose generate --frames 1000 --seed 1 --out rooms
  semantic-pose generate --frames 500 --out offices --room office --sensor azure_kinect --furniture ModelNet10
  semantic-pose generate --frames 100000 --out many --scheduler tcp://127.0.0.1:8786
"""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..rgbd.frame import Intrinsics
from ..sim.recipe import Recipe
from ..sim.rooms.settings import KINDS, RoomSettings
from ..sim.sensors import SENSORS, make_sensor

# Starting a worker takes about as long as making this many frames.
_FRAMES_PER_WORKER = 40
_DEFAULT = " (default %(default)s)"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--frames", type=int, required=True, metavar="N", help="how many the folder should hold")
    add("--seed", type=int, default=0, metavar="S", help="the same seed gives the same files" + _DEFAULT)
    add("--out", type=Path, required=True, metavar="DIR")
    add("--workers", type=int, metavar="N", help="local processes (default: up to one a core)")
    add("--scheduler", metavar="ADDRESS", help="use this Dask cluster instead")

    add = parser.add_argument_group("sensor").add_argument
    add("--sensor", choices=SENSORS, default="kinect_v1", metavar="NAME", help=", ".join(SENSORS) + _DEFAULT)
    add("--size", **_numbers("WIDTH,HEIGHT", int), help="of the images")
    add("--intrinsics", **_numbers("FX,FY,CX,CY"), help="in pixels")
    add("--baseline", type=float, metavar="M", help="from the camera to the projector")
    add("--range", **_numbers("NEAR,FAR"), help="in metres")
    add("--noise", type=float, default=1.0, metavar="X", help="times the preset's" + _DEFAULT)
    add("--raw", action="store_true", help="in the depth camera's view, not registered to the colour camera")
    add("--intensity", action="store_true", help="also store the infrared image")
    add("--camera-height", **_numbers("LOW,HIGH"), help="in metres (default: as people hold cameras)")

    add = parser.add_argument_group("rooms").add_argument
    add("--room", choices=KINDS, default="any", metavar="KIND", help=", ".join(KINDS) + _DEFAULT)
    add("--room-size", **_numbers("WIDTH,LENGTH"), help="in metres (default: to suit the kind)")
    add("--clutter", type=float, default=RoomSettings.clutter, metavar="X", help="0 is none" + _DEFAULT)
    add("--rules", type=Path, metavar="TOML", help="your own rules, instead of the kind's")
    add("--boxed", action="append", default=[], metavar="PROP", help="also give boxes to this, such as bookshelf")
    add("--views", type=int, default=Recipe.views_per_room, metavar="N", help="frames of each room" + _DEFAULT)
    add("--furniture", type=Path, action="append", default=[], metavar="DIR", help="meshes by class; may be repeated")
    add("--split", choices=("train", "test"), default=Recipe.split, help="of those folders" + _DEFAULT)
    add("--builtin-share", type=float, default=Recipe.builtin_share, metavar="S", help="beside them" + _DEFAULT)
    parser.add_argument("--json", action="store_true", help="print the summary as JSON")


def run(args: argparse.Namespace) -> int:
    from ..jobs.cluster import open_mapper, usable_cores
    from ..rgbd.dataset import frame_names
    from ..sim.generation import generate_dataset
    from .progress import progress_bar

    sensor = make_sensor(
        args.sensor,
        size=args.size,
        intrinsics=Intrinsics(*args.intrinsics) if args.intrinsics else None,
        baseline=args.baseline,
        depth_range=args.range,
        noise=args.noise,
        raw=args.raw,
    )
    recipe = Recipe(
        seed=args.seed,
        sensor=sensor,
        room=RoomSettings(args.room, args.room_size, args.clutter, args.rules, tuple(args.boxed)),
        views_per_room=args.views,
        camera_height=args.camera_height,
        furniture=tuple(args.furniture),
        split=args.split,
        builtin_share=args.builtin_share,
        intensity=args.intensity,
    )
    workers = args.workers
    if workers is None:
        workers = max(min(usable_cores(), args.frames // _FRAMES_PER_WORKER), 1)
    with open_mapper(workers, args.scheduler) as mapper, progress_bar("frame") as progress:
        made = generate_dataset(args.out, args.frames, recipe, mapper, progress)
    summary = {"out": str(args.out), "frames": len(frame_names(args.out)), "new": made}
    print(json.dumps(summary) if args.json else "{out}: {frames} frames, {new} of them new".format(**summary))
    return 0


def _numbers(names: str, kind: Callable[[str], float] = float) -> dict[str, Any]:
    """The `type` and `metavar` of an option that takes these numbers with commas between."""

    def numbers(text: str) -> tuple[float, ...]:
        if text.count(",") != names.count(","):
            raise argparse.ArgumentTypeError(f"expected {names}")
        return tuple(map(kind, text.split(",")))

    return {"type": numbers, "metavar": names}
