"""Training either crop network.

`settings.start` is the top-down model that it will work with. The option `further` goes on from that model's own.
"""

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...furniture.classes import CLASSES
from ..model import model_folder
from ..training.export import as_function, export_network, read_weights
from ..training.frames import Replay, in_workers
from ..training.recipe import Batch, Recipe, stacked
from ..training.settings import TrainSettings
from .examples import Example, real_frustums, real_volumes, simulated_frustums, simulated_volumes, varied_volume
from .frustum import FRUSTUM
from .network import CropNetwork
from .volume import VOLUME, forget_scores

# The layout, the two sources, how often each simulated example is used, and the share of real ones.
KINDS = {
    "frustum": (FRUSTUM, simulated_frustums, real_frustums, 5, 0.06),
    "volume": (VOLUME, simulated_volumes, real_volumes, 3, 0.14),
}


class CropRecipe(Recipe):
    batch_size = 128
    averaged_steps = 2000

    def __init__(self, settings: TrainSettings, seed: Sequence[int], workers: int, device: torch.device) -> None:
        super().__init__(settings)
        self.layout, self.source, real, reuse, self.real_share = KINDS[settings.options["kind"]]
        self.rng = np.random.default_rng(seed)
        stream = in_workers(partial(self.source, settings), seed, workers, ahead=400)
        self.simulated = Replay(stream, reuse, 60_000, self.rng)
        self.real = list(real(settings, self.rng))
        self.trained = model_folder(settings.start) / self.layout.file if settings.options.get("further") else None
        if self.trained:
            self.learning_rate *= 0.6

    def build(self) -> nn.Module:
        network = CropNetwork(self.layout)
        if self.trained:
            network.load_state_dict(read_weights(self.trained), strict=False)
        return network

    def batch(self, progress: float, average: nn.Module) -> Batch:
        count = round(self.real_share * self.batch_size) if self.real else 0
        examples = [self.real[self.rng.integers(len(self.real))] for _ in range(count)]
        examples += self.simulated.draw(self.batch_size - count)
        return stacked([self.sample(one, index < count, index % 2 == 1) for index, one in enumerate(examples)])

    def sample(self, example: Example, real: bool, mirror: bool) -> dict[str, np.ndarray]:
        # NumPy converts from 16 bits several times slower.
        crop, numbers, mask = torch.from_numpy(example.crop).float().numpy(), example.numbers, example.mask
        if self.layout is VOLUME:
            numbers = varied_volume(crop, numbers, real, self.rng)
        if mirror:
            crop, numbers, mask = self.layout.mirrored(crop), numbers * self.layout.number_signs, mask[:, ::-1]
        answers = {"classes": example.classes, "numbers": numbers, "mask": mask}
        return {"inputs": crop} | {name: np.array(values, np.float32) for name, values in answers.items()}

    def losses(self, outputs: Any, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        answers, masks = (output.float() for output in outputs)
        logits, numbers = answers[:, : len(CLASSES)], answers[:, len(CLASSES) :]
        if self.layout is FRUSTUM:
            classes = functional.cross_entropy(logits, batch["classes"], label_smoothing=0.01)
        else:
            known = ~batch["classes"].isnan()
            entropy = functional.binary_cross_entropy_with_logits(
                logits[known], batch["classes"][known], reduction="sum"
            )
            classes = entropy / len(logits)
        known = ~batch["numbers"].isnan()
        misses = functional.smooth_l1_loss(numbers[known], batch["numbers"][known], reduction="sum", beta=0.1)
        mask = functional.binary_cross_entropy_with_logits(masks, batch["mask"])
        return {"classes": classes, "numbers": 0.15 * misses / len(numbers), "mask": mask}

    @cached_property
    def validation_examples(self) -> list[Example]:
        examples = islice(self.source(self.settings, np.random.default_rng(2**40)), 1000)
        return [example for example in examples if example.classes.max() == 1]

    def validate(self, average: nn.Module) -> float:
        """How often the class is right, with no help from first scores."""
        crops = np.array([one.crop for one in self.validation_examples], np.float32)
        if self.layout is VOLUME:
            forget_scores(crops)
        answers, _ = as_function(average)(crops)
        classes = [one.classes.argmax() for one in self.validation_examples]
        return round(100 * float(np.mean(answers[:, : len(CLASSES)].argmax(1) == classes)), 1)

    def export(self, average: nn.Module, folder: Path) -> None:
        export_network(average, torch.from_numpy(self.layout.blank(2)), folder / self.layout.file)


create = CropRecipe
