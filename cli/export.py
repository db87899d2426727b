"""Write a data set folder in another tool's layout.

examples:
  semantic-pose export rooms --format coco --out rooms_coco
  semantic-pose export rooms --format sunrgbd --out mmdetection3d/data/sunrgbd_simulated
"""

import argparse
import json
from pathlib import Path

from ..furniture.classes import CLASSES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", type=Path, help="a data set folder")
    parser.add_argument("--format", required=True, choices=("coco", "bop", "sunrgbd"))
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="a new or empty folder")
    parser.add_argument("--json", action="store_true", help="print the summary as JSON")
    sun = parser.add_argument_group("sunrgbd")
    sun.add_argument("--val-share", type=float, default=0.1, metavar="S", help="of the rooms (default %(default)s)")
    sun.add_argument("--points", type=int, default=50_000, metavar="N", help="most in a cloud (default %(default)s)")


def run(args: argparse.Namespace) -> int:
    from ..rgbd.dataset import Dataset
    from .progress import progress_bar

    dataset = Dataset(args.dataset)
    with progress_bar("frame") as progress:
        if args.format == "coco":
            from ..rgbd.exports.coco import export_coco

            export_coco(dataset, args.out, CLASSES, progress)
        elif args.format == "bop":
            from ..rgbd.exports.bop import export_bop
            from ..sim.raster import rasterise

            export_bop(dataset, args.out, rasterise, progress)
        else:
            from ..rgbd.exports.sunrgbd import export_sunrgbd

            export_sunrgbd(dataset, args.out, args.val_share, args.points, progress)
    summary = {"out": str(args.out), "frames": len(dataset), "layout": args.format}
    print(json.dumps(summary) if args.json else "{out}: {frames} frames as {layout}".format(**summary))
    return 0
