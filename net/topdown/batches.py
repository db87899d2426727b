"""Whole batches of windows. Each generator process makes its own, so that the training process only has to learn."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from ..training.export import as_function
from ..training.frames import Replay
from ..training.recipe import stacked
from ..training.settings import TrainSettings
from .examples import real_examples, simulated_examples
from .targets import Example, random_window

_REAL_REUSE, _REAL_KEPT = 6, 800


@dataclass(frozen=True)
class Mix:
    """size: windows in a batch. reuse: windows from a simulated example. variants: examples from a real frame."""

    size: int
    reuse: int
    real_share: float
    variants: int


class Teacher:
    """A copy of the network in training, in memory that all processes share. It labels the real frames."""

    def __init__(self, network: nn.Module) -> None:
        self.network = network.eval().requires_grad_(False).share_memory()
        self.ready = torch.tensor(False).share_memory_()

    def follow(self, average: nn.Module) -> None:
        self.network.load_state_dict(average.state_dict())
        self.ready.fill_(True)


def batches(
    settings: TrainSettings, mix: Mix, kept: int, teacher: Teacher | None, rng: np.random.Generator
) -> Iterator[dict[str, np.ndarray]]:
    """`kept` is how many simulated examples are drawn among. Real ones join them once the teacher is ready."""
    simulated = Replay(simulated_examples(settings, rng), mix.reuse, kept, rng)
    labelled = real_examples(settings, as_function(teacher.network), rng, mix.variants) if teacher else iter(())
    real = Replay(labelled, _REAL_REUSE, _REAL_KEPT, rng)
    frames_with = np.ones(len(settings.classes))
    while True:
        examples = _balanced(real, round(mix.real_share * mix.size), frames_with) if teacher and teacher.ready else []
        examples += _balanced(simulated, mix.size - len(examples), frames_with)
        yield stacked([random_window(example, rng) for example in examples])


def _balanced(replay: Replay[Example], count: int, frames_with: np.ndarray) -> list[Example]:
    """Frames with a rare class come up more often, as every class counts the same in the score.

    `frames_with` counts, for each class, the frames that have been offered so far, and is added to.
    """
    offered = replay.draw(count, spare=3 * count)
    kinds = [np.unique(example.boxes[example.boxes[:, 9] > 0, 7]).astype(int) for example in offered]
    frames_with += np.bincount(np.concatenate(kinds), minlength=len(frames_with))
    rarity = np.sqrt(frames_with.max() / frames_with)
    weights = np.array([rarity[own].max(initial=1) for own in kinds])
    return [offered[index] for index in replay.rng.choice(len(offered), count, False, weights / weights.sum())]
