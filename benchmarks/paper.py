"""Geodesic proposals' recall and time on a data set folder, and the time of the paper's whole pipeline.

python benchmarks/paper.py DATASET [--model DIR]
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from semantic_pose.net.detector import load_detector
from semantic_pose.net.paper.preprocessing import make_view
from semantic_pose.net.paper.proposals import PROPOSALS, propose
from semantic_pose.net.paper.sampling import Pixels, box_targets
from semantic_pose.net.rectangles import rectangle_ious
from semantic_pose.rgbd.dataset import Dataset
from semantic_pose.rgbd.levelling import level


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--model", help="a model of the paper recipe")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use every Nth frame")
    args = parser.parse_args()
    dataset, overlaps, seconds = Dataset(args.dataset), [], defaultdict(list)
    for index in range(0, len(dataset), args.every):
        labelled, began = dataset[index], time.process_time()
        view = make_view(labelled.frame, level(labelled.frame).world_from_camera)
        proposals = propose(view)
        seconds["levelling, normals and proposals"].append(time.process_time() - began)
        if args.model:
            began = time.process_time()
            load_detector(args.model).detect(labelled.frame)
            seconds["whole pipeline"].append(time.process_time() - began)
        move = view.world_from_camera @ np.linalg.inv(labelled.truth.world_from_camera)
        boxes = [box.moved(move) for box in labelled.truth.objects or ()]
        for target in box_targets(view, Pixels(view, labelled), boxes):
            found = rectangle_ious(target.rectangles, proposals)
            overlaps.append(np.pad(found, ((0, 0), (0, PROPOSALS - len(proposals)))))
    print(f"Recall of {len(overlaps)} objects, in percent, at 0.5 and 0.7 IoU")
    print(f"{'proposals':>9}{'visible part':>16}{'projected box':>16}")
    for count in (10, 40, 100, PROPOSALS):
        projected, visible = np.array(overlaps)[..., :count].max(2).T
        print(
            f"{count:9}"
            + "".join(f"{100 * np.mean(best >= least):8.1f}" for best in (visible, projected) for least in (0.5, 0.7))
        )
    for name, times in seconds.items():
        print(f"{name}: median {1000 * np.median(times):.0f} ms of CPU, slowest warm {1000 * max(times[1:]):.0f} ms")


if __name__ == "__main__":
    main()
