"""A small residual network over a crop."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...furniture.classes import CLASSES
from ..topdown.network import Residual, layer
from .crop import Layout

MASK_SIDE = 12


class CropNetwork(nn.Module):
    """Crops (B, length) to answers (B, classes + numbers), and logits (B, 12, 12) for the object's own cells."""

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.layout = layout
        channels = len(layout.cell_signs)
        halved_once = layout.side == 2 * MASK_SIDE
        self.stem = (
            layer(channels, 64, 4, 2) if halved_once else nn.Sequential(layer(channels, 32, 4, 2), layer(32, 64, 2, 2))
        )
        self.facts = nn.Sequential(nn.Linear(len(layout.fact_signs), 96), nn.SiLU(), nn.Linear(96, 96), nn.SiLU())
        self.fine_facts = nn.Linear(96, 64)
        self.fine = nn.Sequential(Residual(64), layer(64, 96, 2, 2), Residual(96))
        self.summary = nn.Linear(2 * 96, 96)
        self.middle = Residual(96)
        self.mask = nn.Conv2d(96, 4, 1)
        self.deep = nn.Sequential(layer(96, 96, 2, 2), layer(96, 160, 3, 3), nn.Flatten())
        self.head = nn.Sequential(
            nn.Linear(160 + 2 * 96, 160), nn.SiLU(), nn.Linear(160, len(CLASSES) + len(layout.number_signs))
        )

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        cells = crops[:, : self.layout.cell_count].unflatten(1, (self.layout.side, self.layout.side, -1))
        facts = self.facts(crops[:, self.layout.cell_count :])
        fine = self.fine(self.stem(cells.permute(0, 3, 1, 2)) + self.fine_facts(facts)[..., None, None])
        middle = self.middle(fine + self.summary(torch.cat([fine.mean((2, 3)), facts], 1))[..., None, None])
        answers = self.head(torch.cat([self.deep(middle), middle.mean((2, 3)), facts], 1))
        return answers, functional.pixel_shuffle(self.mask(middle), 2)[:, 0]
