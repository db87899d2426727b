"""Show how a capture is read: its format, unit and intrinsics, and where each came from.

examples:
  semantic-pose inspect my_scan/
  semantic-pose inspect depth.png --intrinsics 525,525,319.5,239.5 --depth-scale 5000 --json
"""

import argparse
import json
from pathlib import Path

from ..rgbd.readers.options import describe
from .reading import PATH_HELP, add_reading_arguments, read_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH", help=PATH_HELP)
    parser.add_argument("--json", action="store_true", help="print the facts as JSON")
    add_reading_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from ..rgbd.readers.source import open_source

    facts = open_source(args.path, read_options(args)).facts
    print(json.dumps(facts) if args.json else "\n".join(f"{name:<11} {text}" for name, text in describe(facts)))
    return 0
