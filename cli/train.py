"""Train a detector on rooms that are generated while it trains.

examples:
  semantic-pose train --out run --minutes 60
  semantic-pose train --out run --resume
  semantic-pose train --out trial --recipe paper --steps 1000
  semantic-pose train --out stools --minutes 10 --start default --furniture meshes
  torchrun --nproc-per-node 2 --no-python semantic-pose train --out run
"""

import argparse
import json
import os
import sys
from contextlib import nullcontext
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

from ..furniture.classes import CLASSES
from ..furniture.library import load_library
from ..jobs.cluster import usable_cores
from ..net.model import PIPELINES, model_folder, read_info
from ..net.training.folder import claim, why_taken
from ..net.training.options import parse_options
from ..net.training.settings import SETTINGS_FILE, Status, TrainSettings, read_settings
from ..rgbd.errors import InputError
from ..sim.sensors import SENSORS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="the run's folder, which becomes a --model")
    limit = parser.add_mutually_exclusive_group().add_argument
    limit("--minutes", type=float, metavar="M", help="time for this call (default: 30, or what a resumed run has left)")
    limit("--steps", type=int, metavar="N", help="steps for this call, however long they take")
    add("--resume", action="store_true", help="continue the run in DIR, with the settings that it began with")
    add("--recipe", choices=PIPELINES, help="default: the starting model's, or topdown")
    add("--start", metavar="MODEL", help="begin from a model folder, or from the shipped 'default' or 'synthetic'")
    add("--classes", nargs="+", metavar="NAME", help="default: the starting model's or built-in ones, and yours")
    add(
        "--add-class",
        action="append",
        default=[],
        metavar="NAME",
        help="a further class, such as one marked as clutter",
    )
    add("--furniture", type=Path, action="append", default=[], metavar="DIR", help="meshes in a folder a class")
    add("--sensor", choices=SENSORS, action="append", default=[], help="default: a mix of all")
    add("--real", type=Path, action="append", default=[], metavar="DIR", help="real frames, as a data set folder")
    add("--rooms", metavar="TYPE", help="one room type (default: all)")
    add("--option", action="append", default=[], metavar="KEY=VALUE", help="a setting of the recipe")
    add("--seed", type=int, default=0)
    add("--device", help="cpu, cuda or mps (default: the best there is)")
    add("--workers", type=int, metavar="N", help="processes that generate frames")
    add("--json", action="store_true", help="print the final status as JSON")


def run(args: argparse.Namespace) -> int:
    if find_spec("torch") is None:
        raise InputError("train: needs PyTorch; install it with pip install 'semantic-pose[train]'")
    if args.minutes is not None and not 0 < args.minutes < 1e6:
        raise InputError(f"--minutes {args.minutes:g}: must be above 0")
    if args.steps is not None and args.steps < 1:
        raise InputError(f"--steps {args.steps}: must be 1 or more")
    if args.workers is not None and args.workers < 0:
        raise InputError(f"--workers {args.workers}: must be 0 or more")
    settings, leader = _settings(args), os.environ.get("RANK", "0") == "0"
    if not args.resume:
        if leader and (reason := why_taken(args.out)):
            raise InputError(f"{args.out}: {reason}")
        _check(settings, args.device)
    elif (args.out / SETTINGS_FILE).exists() or not leader:
        settings = _resumed(args.out, settings)
    # PyTorch takes seconds to load. A resumed run claims its folder first, so that a panel sees it at once.
    with claim(args.out, None if args.resume else settings, os.getpid()) if leader else nullcontext():
        if args.resume:
            _check(settings, args.device)
        status = _train(args, settings, leader)
    if leader:
        if status.message:
            print(f"semantic-pose: {status.message}", file=sys.stderr)
        summary = f"{args.out}: {status.state} after {status.step} steps"
        summary += "" if status.validation is None else f", with validation score {status.validation}"
        print(json.dumps(asdict(status)) if args.json else summary)
    return 0


def _train(args: argparse.Namespace, settings: TrainSettings, leader: bool) -> Status:
    from tqdm import tqdm

    from ..net.training.loop import choose_device, train

    device, workers = choose_device(args.device), args.workers
    if workers is None:
        cores = usable_cores() // int(os.environ.get("LOCAL_WORLD_SIZE", 1))
        workers = cores // 3 if device.type == "cpu" else max(cores - 1, 0)
    with tqdm(total=1, disable=None if leader else True, bar_format="{l_bar}{bar}| {postfix[0]}", postfix=[""]) as bar:

        def show(status: Status) -> None:
            left = tqdm.format_interval(max(status.budget - status.seconds, 0))
            figures = [f"{name} {value}" for name in ("loss", "validation") if (value := getattr(status, name))]
            doing = "starting" if status.state == "starting" else f"{left} left"
            bar.postfix = [", ".join([f"{doing} on {status.device}", *figures])]
            bar.n = status.progress
            bar.refresh()

        return train(args.out, settings, device, workers, args.minutes, args.steps, show)


def _check(settings: TrainSettings, device: str | None) -> None:
    from ..net.training.checks import check_settings
    from ..net.training.loop import choose_device

    choose_device(device)
    check_settings(settings)


def _resumed(folder: Path, given: TrainSettings) -> TrainSettings:
    """The run's own settings. The command that began it may be repeated, but not changed."""
    settings = read_settings(folder)
    for name, default in asdict(TrainSettings()).items():
        if getattr(given, name) not in (default, getattr(settings, name)):
            raise InputError(f"{folder}: a resumed run keeps its {name}; give --start {folder} and a new --out instead")
    return settings


def _settings(args: argparse.Namespace) -> TrainSettings:
    start = None if args.start is None else model_folder(args.start).resolve()
    recipe, classes = args.recipe or TrainSettings.recipe, args.classes or CLASSES
    if start is not None:
        info = read_info(start)
        recipe, classes = info.pipeline, args.classes or info.classes
        if recipe not in PIPELINES or args.recipe not in (None, recipe):
            raise InputError(f"{args.start}: a model of the {recipe} recipe cannot start another")
    if not args.classes:
        classes = [*classes, *load_library(args.furniture).furniture_labels[len(CLASSES) :]]
    return TrainSettings(
        recipe,
        tuple(dict.fromkeys([*classes, *args.add_class])),
        tuple(str(folder.resolve()) for folder in args.furniture),
        tuple(args.sensor),
        tuple(str(folder.resolve()) for folder in args.real),
        None if start is None else str(start),
        args.rooms,
        args.seed,
        parse_options(args.option),
    )
