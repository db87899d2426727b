"""Section 4: training the paper's network, on rooms that are generated meanwhile and on real frames."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ...furniture.library import load_library
from ...furniture.sizes import mean_size, size_priors
from ...rgbd.labelled import LabelledFrame
from ..evaluation.true_boxes import answer_true_boxes, true_box_figures
from ..model import NETWORK_FILE, ModelInfo, model_folder, read_info, write_info
from ..training.export import as_function, export_network, read_weights
from ..training.frames import Replay, in_workers, simulated_frames
from ..training.recipe import Batch, Recipe, stacked
from ..training.settings import TrainSettings
from .architectures import PoseNetwork
from .detector import PaperDetector
from .loss import joint_loss
from .options import Options, read_options
from .preprocessing import CROP, ENCODINGS
from .sampling import Example, Sampler, channel_means, none_share, simulated_examples
from .transfer import real_examples, synthetic_share

OPTIONS = asdict(Options())
# High, because training ends on few "none" crops, while most proposals are on nothing.
_MIN_SCORE = 0.94
_ADAPTING_RATE = 1.5e-3
_FRAMES_KEPT = 2000
_FIRST_FRAMES, _VALIDATION_FRAMES = 12, 60
# A frame has many rectangles, so one draw from the store stands for this many crops.
_CROPS_A_DRAW, _REUSE = 21, 4


class PaperRecipe(Recipe):
    def __init__(self, settings: TrainSettings, seed: Sequence[int], workers: int, device: torch.device) -> None:
        super().__init__(settings)
        self.options = options = read_options(settings)
        self.start = None if settings.start is None else model_folder(settings.start)
        if self.start:
            self.info, self.learning_rate = read_info(self.start), _ADAPTING_RATE
        else:
            self.info = ModelInfo("paper", settings.classes, _MIN_SCORE, options.network | self._statistics())
        self.batch_size = 64 if device.type == "cpu" else 256
        self.rng = np.random.default_rng(seed)
        means = np.array(self.info.options["means"], np.float32)
        self.sampler = Sampler(settings.classes, options.encoding, means, self.rng)
        teacher = None if options.teacher == "none" else str(options.teacher)
        self.sources = {
            "simulated": partial(simulated_examples, settings, options.encoding),
            "real": partial(real_examples, settings, options.encoding, teacher),
        }
        self.seed, self.workers = seed, workers
        self.stores: dict[str, Replay[Example]] = {}

    @staticmethod
    def check(settings: TrainSettings) -> None:
        read_options(settings)

    def _statistics(self) -> dict[str, Any]:
        """From a stream of their own, so that every process and every resumed call finds the same."""
        rng, encoding = np.random.default_rng(self.settings.seed), self.options.encoding
        means = channel_means(list(islice(simulated_examples(self.settings, encoding, rng), _FIRST_FRAMES)), encoding)
        library, sizes = load_library(self.settings.furniture), {}
        for label in self.settings.classes:
            drawn = (
                [mean_size(label)] if label in size_priors() else [library.sample(label, rng).size for _ in range(30)]
            )
            sizes[label] = np.mean(drawn, 0).round(3).tolist()
        return {"means": means, "sizes": sizes}

    def build(self) -> nn.Module:
        options = self.options
        channels = len(ENCODINGS[options.encoding])
        network = PoseNetwork(options.architecture, channels, len(self.settings.classes), options.width)
        if self.start:
            network.load_state_dict(read_weights(self.start / NETWORK_FILE), strict=False)
        if options.transfer == "frozen":
            network.lowest.requires_grad_(False).eval()
        return network

    def batch(self, progress: float, average: nn.Module) -> Batch:
        real = self.settings.real and self.rng.random() >= synthetic_share(self.options.transfer, progress)
        source = "real" if real else "simulated"
        if source not in self.stores:
            stream = in_workers(self.sources[source], self.seed, self.workers)
            self.stores[source] = Replay(stream, _REUSE, _FRAMES_KEPT, self.rng)
            self.stores[source].draw(_FIRST_FRAMES)
        self.stores[source].draw(self.batch_size // _CROPS_A_DRAW)
        return stacked(self.sampler.draw(self.stores[source].items, self.batch_size, none_share(progress)))

    def losses(self, outputs: Any, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        return joint_loss(outputs, batch)

    @cached_property
    def validation_frames(self) -> list[LabelledFrame]:
        frames = simulated_frames(self.settings, np.random.default_rng(2**40), color=True)
        return list(islice(frames, _VALIDATION_FRAMES))

    def validate(self, average: nn.Module) -> float:
        """Class accuracy with true boxes."""
        detector = PaperDetector(self.info, as_function(average))
        answers = [
            answer for one in self.validation_frames for answer in answer_true_boxes(detector, one.frame, one.truth)
        ]
        return true_box_figures(answers).get("true_box_accuracy", 0.0)

    def export(self, average: nn.Module, folder: Path) -> None:
        example = torch.zeros(2, CROP, CROP, len(ENCODINGS[self.options.encoding]))
        export_network(average, example, folder / NETWORK_FILE)
        write_info(folder, self.info)


create = PaperRecipe
