"""Trains the variants of the paper's network that docs/paper.md compares, and prints their figures with true boxes.

The runs of a comparison take equal steps from one seed. Runs that OUT already holds are scored but not trained again.
The transfers start from the long run.
"""

import argparse
from pathlib import Path

from semantic_pose.cli.main import main as semantic_pose
from semantic_pose.net.detector import load_detector
from semantic_pose.net.evaluation.true_boxes import answer_true_boxes, true_box_figures
from semantic_pose.net.paper.architectures import ARCHITECTURES
from semantic_pose.net.paper.options import Options
from semantic_pose.net.paper.preprocessing import ENCODINGS
from semantic_pose.net.paper.transfer import STRATEGIES
from semantic_pose.net.training.settings import read_status
from semantic_pose.rgbd.dataset import Dataset

OTHER_ENCODINGS = tuple(name for name in ENCODINGS if name != Options.encoding)
RUNS = (*ARCHITECTURES, *OTHER_ENCODINGS, "long", *STRATEGIES)


def train_arguments(name: str, args: argparse.Namespace) -> list[str]:
    words = ["train", "--recipe", "paper", "--out", args.out / name, "--furniture", args.meshes, "--workers", 0]
    steps = args.long_steps if name == "long" else args.transfer_steps if name in STRATEGIES else args.steps
    words += ["--sensor", "kinect_v1", "--steps", steps]
    if name in ARCHITECTURES:
        words += ["--option", f"architecture={name}"]
    elif name in STRATEGIES:
        words += ["--option", f"transfer={name}", "--option", f"teacher={args.teacher}"]
        words += ["--start", args.out / "long", "--real", args.nyu / "train", "--seed", 1]
    elif name in ENCODINGS:
        words += ["--option", f"encoding={name}"]
    return [str(word) for word in words]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", type=Path, help="ModelNet10, in a folder a class")
    parser.add_argument("synthetic", type=Path, help="a data set generated from its test meshes")
    parser.add_argument("nyu", type=Path, help="holds the data sets train and dev")
    parser.add_argument("out", type=Path)
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=RUNS)
    parser.add_argument("--steps", type=int, default=500)
    parser.add_argument("--long-steps", type=int, default=8000)
    parser.add_argument("--transfer-steps", type=int, default=200)
    parser.add_argument("--teacher", default="default")
    args = parser.parse_args()
    print("| run | steps | synthetic: accuracy | mean F1 | pose AUC | NYU: accuracy | mean F1 | pose AUC |")
    for name in args.runs:
        if not (args.out / name / "model.json").exists() and semantic_pose(train_arguments(name, args)):
            raise SystemExit(1)
        detector, row = load_detector(args.out / name), [name, read_status(args.out / name).step]
        for dataset in (Dataset(args.synthetic), Dataset(args.nyu / "dev")):
            answers = [answer for one in dataset for answer in answer_true_boxes(detector, one.frame, one.truth)]
            row += true_box_figures(answers).values()
        print("|", " | ".join(map(str, row)), "|", flush=True)


if __name__ == "__main__":
    main()
