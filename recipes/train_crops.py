"""Trains one of the default model's two crop networks. Run it again with the same folder to resume."""

import argparse
import os
from pathlib import Path

from semantic_pose.net.crops.recipe import KINDS
from semantic_pose.net.training.folder import claim, has_checkpoint
from semantic_pose.net.training.loop import choose_device, train
from semantic_pose.net.training.settings import TrainSettings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("dataset", help="real frames with class masks")
    parser.add_argument("furniture")
    parser.add_argument("out", type=Path)
    parser.add_argument("--minutes", type=float)
    parser.add_argument("--steps", type=int)
    parser.add_argument("--workers", type=int, default=0)
    parser.add_argument("--further", action="store_true", help="start from the default model's network")
    args = parser.parse_args()
    sources = {"furniture": (args.furniture,), "real": (args.dataset,), "start": "default"}
    settings = TrainSettings("crops", **sources, options={"kind": args.kind, "further": args.further})
    with claim(args.out, None if has_checkpoint(args.out) else settings, os.getpid()):
        print(train(args.out, settings, choose_device(None), args.workers, args.minutes, args.steps))


if __name__ == "__main__":
    main()
