"""A recipe that fits a line in milliseconds, for testing the loop. As a script, it is the command with that recipe."""

import os
import sys
import time

import numpy as np
import torch
from torch import nn

from semantic_pose.cli.main import run
from semantic_pose.net.model import ModelInfo, write_info
from semantic_pose.net.training.recipe import Recipe

MODULE = "semantic_pose.net.toy.recipe"
OPTIONS = {"slope": 2.0}


class Toy(Recipe):
    learning_rate = 0.05

    def __init__(self, settings, seed, workers, device):
        super().__init__(settings)
        self.rng, self.steps, self.progresses = np.random.default_rng(seed), 0, []
        Toy.last = self

    def build(self):
        self.network = nn.Sequential(nn.Linear(1, 32), nn.Linear(32, 1))
        return self.network

    def on_step(self):
        time.sleep(0.002)

    def batch(self, progress, average):
        self.steps += 1
        self.progresses.append(progress)
        self.on_step()
        self.inputs = self.rng.normal(size=(8, 1)).astype(np.float32)
        return {"inputs": self.inputs}

    def losses(self, outputs, batch):
        return {"fit": (outputs - OPTIONS["slope"] * batch["inputs"]).square().mean()}

    def validate(self, average):
        return 50.0

    def export(self, average, folder):
        write_info(folder, ModelInfo("toy", self.settings.classes, 0.5))


create = Toy


if __name__ == "__main__":
    sys.modules[MODULE] = sys.modules[__name__]
    try:
        run()
    finally:
        if "RANK" in os.environ:
            state = {"inputs": torch.tensor(create.last.inputs), **create.last.network.state_dict()}
            torch.save(state, f"rank{os.environ['RANK']}.pt")
