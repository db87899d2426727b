"""Equation 1: the soft-binning loss, and its sum with the class loss."""

import torch
from torch import Tensor
from torch.nn import functional

_GAMMA = (0.25, 0.5, 0.25)


def soft_bin_loss(logits: Tensor, chances: Tensor, circular: bool) -> Tensor:
    """-log of a weighted mean of the probabilities of the true bin and its neighbours.

    `chances` (B, bins) is how likely each bin is to be the true one, and all zero where that is unknown. The paper
    draws a random pose for a "none" crop; this is the mean over all draws, which has the same optimum and no noise.
    """
    count = logits.shape[1]
    near = torch.arange(count, device=logits.device)[:, None] + torch.arange(-1, 2, device=logits.device)
    near = near % count if circular else near.clamp(0, count - 1)
    chosen = logits.float().log_softmax(1)[:, near]
    return -((chosen + chosen.new_tensor(_GAMMA).log()).logsumexp(2) * chances).sum(1).mean()


def joint_loss(outputs: tuple[Tensor, Tensor, Tensor], batch: dict[str, Tensor]) -> dict[str, Tensor]:
    classes, poses, depths = outputs
    return {
        "class": functional.cross_entropy(classes.float(), batch["class"]),
        "pose": soft_bin_loss(poses, batch["pose"], circular=True),
        "depth": soft_bin_loss(depths, batch["depth"], circular=False),
    }
