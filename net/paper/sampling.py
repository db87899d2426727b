"""Section 4.1: which rectangles of a frame are trained on, and what they are taught."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...furniture.classes import SYMMETRIC
from ...rgbd.box import Box
from ...rgbd.frame import inverse, resample, transform
from ...rgbd.labelled import LabelledFrame
from ..rectangles import projected_rectangles, rectangle_ious
from ..training.frames import simulated_frames
from ..training.settings import TrainSettings
from .bins import BINS, chances, depth_bin, mirrored_poses, pose_bin
from .preprocessing import View, channel_gains, crop, encode, make_view
from .proposals import propose

POSITIVE_OVERLAP, NONE_OVERLAP = 0.7, 0.3
_MIN_PIXELS = 20
_PROPOSALS = 100
_FIRST_NONE_SHARE, _LAST_NONE_SHARE = 0.5, 0.1
# Proposals cost more than the frame itself, so the other simulated frames give only their true rectangles.
_PROPOSED_FRAMES = 0.4
_PROPOSAL_SHARE = 0.7
_JITTER = 0.04
_COLORLESS_SHARE = 0.15
_EMPTY_FRAMES_KEPT = 0.2


@dataclass(frozen=True)
class Target:
    """An object to learn. `rectangles` are its true ones: around its box and around what is seen of it, if enough is.

    `yaw` is from the camera's heading, and holds for any of `fronts` equal turns. `depth` is that of its centre.
    """

    label: str
    rectangles: np.ndarray
    yaw: float | None = None
    fronts: int = 1
    depth: float | None = None


@dataclass(frozen=True)
class Example:
    """`positives[i]` are the proposals on `targets[i]`. `nones` are on nothing, and lie at `none_depths`."""

    image: np.ndarray
    has_color: bool
    targets: list[Target]
    positives: list[np.ndarray]
    nones: np.ndarray
    none_depths: list[float]


class Pixels:
    """Every second pixel of a labelled view: its place in the world, and its label where the frame has masks."""

    STEP = 2

    def __init__(self, view: View, labelled: LabelledFrame) -> None:
        depth = view.depth[:: self.STEP, :: self.STEP]
        self.points = transform(view.world_from_camera, view.intrinsics.strided(self.STEP).unproject(depth))
        self.above_floor = (depth > 0) & (self.points[..., 2] > 0.04)
        self.names = labelled.label_names
        self.labels = None if labelled.labels is None else resample(labelled.labels, depth.shape)

    def inside(self, box: Box) -> np.ndarray:
        return box.contains(self.points, 0.05) & self.above_floor

    def has_masks(self, label: str) -> bool:
        return self.labels is not None and label in self.names

    def of_class(self, label: str) -> np.ndarray:
        """Where the masks do not have the class, any pixel may be of it."""
        return np.asarray(self.labels == self.names.index(label)) if self.has_masks(label) else self.above_floor

    def rectangle(self, mask: np.ndarray) -> np.ndarray:
        rows, columns = np.nonzero(mask)
        return np.array([columns.min(), rows.min(), columns.max(), rows.max()], float) * self.STEP


def box_targets(view: View, pixels: Pixels, boxes: Sequence[Box], hidden: bool = False) -> list[Target]:
    """The boxes are in the view's world. Those that show few pixels are left out, unless `hidden`."""
    targets, camera_from_world = [], inverse(view.world_from_camera)
    for box, projected in zip(boxes, projected_rectangles(boxes, view.world_from_camera, view.frame), strict=True):
        seen = pixels.inside(box) & pixels.of_class(box.label)
        visible = [pixels.rectangle(seen)] if seen.sum() >= _MIN_PIXELS else []
        if visible or hidden:
            fronts = 1 if box.front_known else 2 if box.label in SYMMETRIC else 4
            depth = float(camera_from_world[2] @ [*box.center, 1])
            targets.append(Target(box.label, np.array([projected, *visible]), box.yaw - view.heading, fronts, depth))
    return targets


def make_example(view: View, targets: list[Target], encoding: str, proposed: bool = True) -> Example:
    proposals = propose(view, _PROPOSALS) if proposed else np.zeros((0, 4))
    overlaps = [rectangle_ious(target.rectangles, proposals).max(0) for target in targets]
    positives = [proposals[overlap >= POSITIVE_OVERLAP] for overlap in overlaps]
    nones = proposals[np.max([np.zeros(len(proposals)), *overlaps], 0) < NONE_OVERLAP]
    windows = (view.depth[top : bottom + 1 : 3, left : right + 1 : 3] for left, top, right, bottom in nones.astype(int))
    depths = [float(window.sum()) / max(int(np.count_nonzero(window)), 1) for window in windows]
    return Example(encode(view, encoding), view.luminance is not None, targets, positives, nones, depths)


def simulated_examples(settings: TrainSettings, encoding: str, rng: np.random.Generator) -> Iterator[Example]:
    for labelled in simulated_frames(settings, rng, color=True):
        if labelled.truth.objects or rng.random() < _EMPTY_FRAMES_KEPT:
            view = make_view(labelled.frame, labelled.truth.world_from_camera)
            targets = box_targets(view, Pixels(view, labelled), labelled.truth.objects or (), hidden=True)
            yield make_example(view, targets, encoding, not targets or rng.random() < _PROPOSED_FRAMES)


def none_share(progress: float) -> float:
    """As many as the positives at first, and then fewer, which leaves more of the network to pose and depth."""
    return _FIRST_NONE_SHARE + progress * (_LAST_NONE_SHARE - _FIRST_NONE_SHARE)


@dataclass(frozen=True)
class Sampler:
    classes: tuple[str, ...]
    encoding: str
    means: np.ndarray
    rng: np.random.Generator

    def draw(self, examples: Sequence[Example], count: int, share_of_none: float) -> list[dict[str, np.ndarray]]:
        """`count` samples, unless the examples have no rectangles. Each object is as likely as any other."""
        objects = np.array([len(example.targets) for example in examples])
        spare = np.array([len(example.nones) > 0 for example in examples])
        nones = (round(count * share_of_none) if objects.any() else count) * spare.any()
        samples = []
        for weights, number, make in ((objects, count - nones, self._positive), (spare, nones, self._none)):
            if weights.any():
                samples += [
                    make(examples[index]) for index in self.rng.choice(len(examples), number, p=weights / weights.sum())
                ]
        return samples

    def _positive(self, example: Example) -> dict[str, np.ndarray]:
        index = self.rng.integers(len(example.targets))
        target, proposals = example.targets[index], example.positives[index]
        if len(proposals) and self.rng.random() < _PROPOSAL_SHARE:
            rectangle = proposals[self.rng.integers(len(proposals))]
        else:
            rectangle = target.rectangles[0 if self.rng.random() < 0.8 else -1]
            rectangle = rectangle + self.rng.normal(0, _JITTER, 4) * np.tile(rectangle[2:] - rectangle[:2], 2)
            rectangle = rectangle.clip(0, np.tile(example.image.shape[1::-1], 2) - 1)
        turns = 2 * np.pi * np.arange(target.fronts) / target.fronts
        poses = [] if target.yaw is None else [pose_bin(target.yaw + turn) for turn in turns]
        return self._sample(example, rectangle, self.classes.index(target.label), poses, target.depth)

    def _none(self, example: Example) -> dict[str, np.ndarray]:
        index = self.rng.integers(len(example.nones))
        return self._sample(example, example.nones[index], len(self.classes), range(BINS), example.none_depths[index])

    def _sample(
        self, example: Example, rectangle: np.ndarray, kind: int, poses: Sequence[int], depth: float | None
    ) -> dict[str, np.ndarray]:
        mirrored = self.rng.random() < 0.5
        gains = channel_gains(self.encoding, example.has_color and self.rng.random() > _COLORLESS_SHARE, mirrored)
        inputs = crop(example.image, rectangle[None], self.means, gains, mirrored)[0]
        return {
            "inputs": inputs,
            "class": np.array(kind, np.int64),
            "pose": mirrored_poses(chances(poses)) if mirrored else chances(poses),
            "depth": chances([] if depth is None else [depth_bin(depth)]),
        }


def channel_means(examples: Sequence[Example], encoding: str) -> list[float]:
    """Over the pixels of proposals and true rectangles. A mirrored crop must have the same means."""
    means = [
        example.image[top : bottom + 1, left : right + 1].mean((0, 1))
        for example in examples
        for rectangles in (example.nones[:3], *(target.rectangles for target in example.targets))
        for left, top, right, bottom in rectangles.astype(int)
    ]
    return np.where(channel_gains(encoding, True, True) < 0, 127.5, np.mean(means, 0)).round(1).tolist()
