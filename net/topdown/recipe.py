"""Training the top-down network."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ...rgbd.errors import InputError
from ...rgbd.labelled import LabelledFrame
from ..metrics import score
from ..model import NETWORK_FILE, ModelInfo, model_folder, read_info, write_info
from ..training.export import as_function, export_network, read_weights
from ..training.frames import Replay, in_workers, simulated_frames
from ..training.recipe import Recipe
from ..training.settings import TrainSettings
from .detector import TopDownDetector
from .examples import is_clear, real_examples, simulated_examples
from .grid import CHANNELS
from .loss import detection_loss
from .network import TopDownNetwork
from .targets import Example, random_window

# `colour` makes the model rescore its boxes with the shipped colour network.
OPTIONS = {"width": 64, "colour": False, "learning_rate": 4e-3}
_FINE_TUNING_RATE = 1e-3
_MIN_SCORE = 0.42
# A network that starts from nothing labels real frames only once it has this share of its training behind it.
_REAL_FROM = 0.15
_REAL_SHARE = 0.3
_CLASS_HEADS = ("centres.weight", "centres.bias", "columns.weight", "columns.bias")


class TopDownRecipe(Recipe):
    def __init__(self, settings: TrainSettings, seed: Sequence[int], workers: int, device: torch.device) -> None:
        super().__init__(settings)
        self.start = None if settings.start is None else model_folder(settings.start)
        options, min_score = OPTIONS | settings.options, _MIN_SCORE
        if self.start:
            started = read_info(self.start)
            options |= {"learning_rate": _FINE_TUNING_RATE} | started.options | settings.options
            min_score = started.min_score
        self.learning_rate = options.pop("learning_rate")
        self.info = ModelInfo("topdown", settings.classes, min_score, options)
        self.batch_size = 16 if device.type == "cpu" else 64
        self.rng = np.random.default_rng(seed)
        stream = in_workers(partial(simulated_examples, settings), seed, workers)
        self.simulated = Replay(stream, 4 if device.type == "cpu" else 8, 4000, self.rng)
        self.frames_with = np.ones(len(settings.classes))
        self.real: Replay[Example] | None = None

    @staticmethod
    def check(settings: TrainSettings) -> None:
        options = OPTIONS | settings.options
        if not 16 <= options["width"] <= 256:
            raise InputError(f"--option width={options['width']}: must be from 16 to 256")
        if not 0 < options["learning_rate"] < 1:
            raise InputError(f"--option learning_rate={options['learning_rate']}: must be between 0 and 1")
        if settings.start is None:
            return
        started = read_info(model_folder(settings.start))
        if started.pipeline != "topdown":
            raise InputError(f"{settings.start}: a model of the {started.pipeline} pipeline cannot start this recipe")
        if settings.options.get("width", width := started.options["width"]) != width:
            raise InputError(f"{settings.start}: has width={width}, which a run that starts from it cannot change")

    def build(self) -> nn.Module:
        network = TopDownNetwork(len(self.settings.classes), self.info.options["width"])
        if self.start:
            state, weights = network.state_dict(), read_weights(self.start / NETWORK_FILE)
            known = read_info(self.start).classes
            for name in state.keys() & weights.keys() - set(_CLASS_HEADS):
                state[name].copy_(weights[name])
            for name in _CLASS_HEADS:
                for row, label in enumerate(self.settings.classes):
                    # A new class starts as "some piece of furniture".
                    state[name][row] = weights[name][known.index(label)] if label in known else weights[name].mean(0)
        return network

    def batch(self, progress: float, average: nn.Module) -> list[dict[str, np.ndarray]]:
        examples = []
        if self.settings.real and (self.start or progress > _REAL_FROM):
            self.real = self.real or Replay(
                real_examples(self.settings, as_function(average), self.rng), 6, 800, self.rng
            )
            examples = self.balanced(self.real, round(_REAL_SHARE * self.batch_size))
        examples += self.balanced(self.simulated, self.batch_size - len(examples))
        return [random_window(example, self.rng) for example in examples]

    def balanced(self, replay: Replay[Example], count: int) -> list[Example]:
        """Frames with a rare class come up more often, as every class counts the same in the score."""
        offered = replay.draw(count, spare=3 * count)
        kinds = [np.unique(example.boxes[example.boxes[:, 9] > 0, 7]).astype(int) for example in offered]
        self.frames_with += np.bincount(np.concatenate(kinds), minlength=len(self.frames_with))
        rarity = np.sqrt(self.frames_with.max() / self.frames_with)
        weights = np.array([rarity[own].max(initial=1) for own in kinds])
        return [offered[index] for index in self.rng.choice(len(offered), count, False, weights / weights.sum())]

    def losses(self, outputs: Any, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        return detection_loss(outputs, batch)

    @cached_property
    def validation_frames(self) -> list[LabelledFrame]:
        return list(islice(simulated_frames(self.settings, np.random.default_rng(2**40)), 60))

    def validate(self, average: nn.Module) -> float:
        detector = TopDownDetector(self.info, as_function(average))
        results, truths = [], []
        for labelled in self.validation_frames:
            clear = tuple(box for box in labelled.truth.objects or () if is_clear(box, labelled.frame.depth.size))
            truths.append(replace(labelled.truth, objects=clear))
            results.append(detector.detect(labelled.frame, 0.05, fast=True))
        return score(results, truths).get("map25", 0.0)

    def export(self, average: nn.Module, folder: Path) -> None:
        example = torch.zeros(2, 48, 64, CHANNELS, dtype=torch.int8)
        export_network(average, example, folder / NETWORK_FILE, free_axes=(0, 1, 2))
        write_info(folder, self.info)


create = TopDownRecipe
