"""A small residual U-Net over the top-down grid."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .coding import CODES, SPAN, TOP
from .grid import CHANNELS


def layer(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    # Even kernels for the strided layers keep the cells centred, so a mirrored input gives a mirrored layout.
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - stride) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(layer(width, width), layer(width, width)[:2])

    def forward(self, features: Tensor) -> Tensor:
        return functional.relu(features + self.body(features))


class TopDownNetwork(nn.Module):
    """Cells (B, rows, columns, CHANNELS) to three maps (B, *, rows / 2, columns / 2).

    They are class logits for box centres, box codes, and class logits for the points in each column. The last is
    there to learn from real frames, which have masks but no boxes.
    """

    def __init__(self, classes: int, width: int = 64) -> None:
        super().__init__()
        middle, deep = width * 3 // 2, width * 2
        self.fine = nn.Sequential(layer(CHANNELS, width, 4, 2), Residual(width))
        self.middle = nn.Sequential(layer(width, middle, 2, 2), Residual(middle), Residual(middle))
        self.deep = nn.Sequential(layer(middle, deep, 2, 2), Residual(deep), Residual(deep))
        self.from_deep = layer(deep, middle, 1)
        self.from_middle = nn.Sequential(layer(middle, middle), layer(middle, width, 1))
        self.mix = layer(width, width)
        self.class_features = layer(width, width, 1)
        self.box_features = layer(width, width)
        self.centres = nn.Conv2d(width, classes, 1)
        self.columns = nn.Conv2d(width, classes, 1)
        self.codes = nn.Conv2d(width, CODES, 1)
        with torch.no_grad():
            for head, bias in ((self.centres, -5.0), (self.columns, -4.0), (self.codes, 0.0)):
                assert head.bias is not None
                head.weight.mul_(0.1)
                head.bias.fill_(bias)
            assert self.codes.bias is not None
            self.codes.bias[TOP], self.codes.bias[SPAN] = 0.8, -0.3

    def forward(self, cells: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        fine = self.fine(cells.permute(0, 3, 1, 2).float() / 127)
        middle = self.middle(fine)
        middle = middle + functional.interpolate(self.from_deep(self.deep(middle)), scale_factor=2.0)
        mixed = self.mix(fine + functional.interpolate(self.from_middle(middle), scale_factor=2.0))
        class_features = self.class_features(mixed)
        return self.centres(class_features), self.codes(self.box_features(mixed)), self.columns(class_features)
