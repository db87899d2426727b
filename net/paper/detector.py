"""Figure 1: proposals, the crop network, suppression, and a model of its class's mean size for each survivor."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import softmax

from ...furniture.classes import SUPPORTED
from ...rgbd.box import Box, vector, wrap
from ...rgbd.frame import Frame
from ...rgbd.levelling import level
from ...rgbd.result import Result
from ..detector import Detector
from ..model import NETWORK_FILE, ModelInfo
from ..runtime import Network, open_network
from .bins import BINS, decode_depths, decode_poses, mirrored_poses
from .heat_maps import HeatMaps, pool
from .preprocessing import View, channel_gains, crop, encode, make_view, rescaled
from .proposals import PROPOSALS, propose
from .suppression import suppress

_FAST_PROPOSALS = 40
_BATCH = 25


@dataclass(frozen=True)
class Answers:
    """For N rectangles of a view: class `scores` (N, classes), without "none", world `yaws` and centre `depths`."""

    view: View
    rectangles: np.ndarray
    scores: np.ndarray
    yaws: np.ndarray
    depths: np.ndarray

    def survivors(self) -> np.ndarray:
        return suppress(self.rectangles, self.scores.max(1))


class PaperDetector(Detector):
    def __init__(self, info: ModelInfo, network: Network) -> None:
        super().__init__(info)
        self.network, self.encoding = network, info.options["encoding"]
        self.means, self.sizes = np.array(info.options["means"], np.float32), info.options["sizes"]
        self._last: tuple[Frame, Answers] | None = None

    def detect(
        self,
        frame: Frame,
        min_score: float | None = None,
        fast: bool = False,
        world_from_camera: np.ndarray | None = None,
    ) -> Result:
        view = _view(frame, world_from_camera)
        answers = self._answer(view, propose(view, _FAST_PROPOSALS if fast else PROPOSALS))
        self._last = frame, answers
        threshold = self.min_score if min_score is None else min_score
        kept = [index for index in answers.survivors() if answers.scores[index].max() >= threshold]
        return Result(view.world_from_camera, tuple(self._place(answers, index) for index in kept))

    def answer_rectangles(self, frame: Frame, rectangles: np.ndarray) -> tuple[np.ndarray, Sequence[Box | None]]:
        view = _view(frame, None)
        answers = self._answer(view, rescaled(rectangles, frame.depth.shape, view.depth.shape))
        return view.world_from_camera, [self._place(answers, index) for index in range(len(rectangles))]

    def heat_maps(self, frame: Frame, world_from_camera: np.ndarray | None = None) -> HeatMaps:
        """At the size of the depth image. Straight after `detect`, they are made from the same answers."""
        last = self._last
        if last and last[0] is frame and last[1].view.world_from_camera is world_from_camera:
            answers = last[1]
        else:
            view = _view(frame, world_from_camera)
            answers = self._answer(view, propose(view))
        kept = answers.survivors()
        rectangles = rescaled(answers.rectangles[kept], answers.view.depth.shape, frame.depth.shape)
        return pool(self.classes, frame.depth.shape, rectangles, answers.scores[kept], answers.yaws[kept])

    def _answer(self, view: View, rectangles: np.ndarray) -> Answers:
        image = encode(view, self.encoding)
        outputs = [[np.zeros((0, size), np.float32) for size in (len(self.classes) + 1, BINS, BINS)]]
        for first in range(0, len(rectangles), _BATCH):
            outputs.append(self._logits(view, image, rectangles[first : first + _BATCH]))
        classes, poses, depths = (softmax(np.vstack(logits), axis=1) for logits in zip(*outputs, strict=True))
        yaws = wrap(decode_poses(poses) + view.heading)
        return Answers(view, rectangles, classes[:, :-1], yaws, decode_depths(depths))

    def _logits(self, view: View, image: np.ndarray, rectangles: np.ndarray) -> list[np.ndarray]:
        """The mean over each crop and its mirror image."""

        def run(mirrored: bool) -> list[np.ndarray]:
            gains = channel_gains(self.encoding, view.luminance is not None, mirrored)
            classes, poses, depths = self.network(crop(image, rectangles, self.means, gains, mirrored))
            return [classes, mirrored_poses(poses) if mirrored else poses, depths]

        return [(plain + mirrored) / 2 for plain, mirrored in zip(run(False), run(True), strict=True)]

    def _place(self, answers: Answers, index: int) -> Box:
        """On the ray through the middle of the rectangle, and then down on the floor."""
        scores, camera = answers.scores[index], answers.view.intrinsics
        label = self.classes[scores.argmax()]
        column, row = answers.rectangles[index].reshape(2, 2).mean(0)
        ray = np.array([(column - camera.cx) / camera.fx, (row - camera.cy) / camera.fy, 1])
        x, y, z = answers.view.world_from_camera[:3] @ [*ray * answers.depths[index], 1]
        size = vector(self.sizes[label])
        center = x, y, max(z, size[2] / 2) if label in SUPPORTED else size[2] / 2
        return Box(label, vector(center), size, float(answers.yaws[index]), float(scores.max()))


def _view(frame: Frame, world_from_camera: np.ndarray | None) -> View:
    return make_view(frame, level(frame).world_from_camera if world_from_camera is None else world_from_camera)


def load(folder: Path, info: ModelInfo) -> Detector:
    return PaperDetector(info, open_network(folder / NETWORK_FILE))
