"""Training the top-down network."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import count, islice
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
from ..training.frames import in_workers, simulated_frames
from ..training.recipe import Batch, Recipe
from ..training.settings import TrainSettings
from .batches import Mix, Teacher, batches
from .detector import TopDownDetector
from .examples import is_clear
from .grid import CHANNELS
from .loss import detection_loss
from .network import TopDownNetwork

# `colour` makes the model rescore its boxes with the shipped colour network.
OPTIONS = {"width": 64, "colour": False, "learning_rate": 4e-3}
_FINE_TUNING_RATE = 1e-3
_MIN_SCORE = 0.42
# A network that starts from nothing labels real frames only once it has this share of its training behind it.
_REAL_FROM = 0.15
_STEPS_A_TEACHER = 20
# A GPU's run is so long that it would learn the real frames by heart at the CPU's share.
_ON_CPU, _ON_GPU = Mix(16, reuse=4, real_share=0.3, variants=1), Mix(128, reuse=8, real_share=0.2, variants=4)
_KEPT_IN_ALL, _KEPT_BY_EACH = 4000, 1200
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
        mix = _ON_CPU if device.type == "cpu" else _ON_GPU
        self.batch_size, self.steps = mix.size, count()
        self.teacher = Teacher(self.build()) if settings.real else None
        kept = max(_KEPT_IN_ALL // max(workers, 1), _KEPT_BY_EACH)
        source = partial(batches, settings, mix, kept, self.teacher)
        self.batches = in_workers(source, seed, workers, ahead=4, pinned=device.type == "cuda")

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

    def batch(self, progress: float, average: nn.Module) -> Batch:
        if self.teacher and (self.start or progress > _REAL_FROM) and next(self.steps) % _STEPS_A_TEACHER == 0:
            self.teacher.follow(average)
        return next(self.batches)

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
