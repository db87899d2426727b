"""Model alignment (Malik et al. 2016, section 8): the style, pose, size and shape that best explain an object's depth.

Every plausible style takes a few steps, the best go on, and the winner is built exactly and settled once more.
"""

from dataclasses import replace

import numpy as np

from ...furniture.catalog import build, style_odds, style_table, styles
from ...furniture.classes import CLASSES, SYMMETRIC
from ...furniture.library import Library
from ...rgbd.box import Box, vector
from .descent import Candidate
from .evidence import Evidence
from .templates import Template, rigid, variants

_LEAST_ODDS = -14.0
_MOST_STYLES = 6
_MOST_MODELS, _MODELS_OPENED = 6, 48
_POOR_FIT = 0.4
_TURN_ODDS = -12.0


def align(
    box: Box, evidence: Evidence, library: Library | None, style: str | None = None, turn: bool = True
) -> Candidate:
    """`box` stands on its support. `style` fixes the style, and with `turn` the front may move to another side."""
    (first, odds), *others = _templates(box, library, style)
    scout = Candidate(first, box, evidence, odds)
    scout.descend((4, 3))
    rivals = [scout, *(Candidate(template, box, evidence, own, scout.state) for template, own in others)]
    best = _race(rivals, ((3, 2), 30.0), ((1.5,), 8.0))
    if turn and box.label not in SYMMETRIC and best.unexplained + best.seen_through > _POOR_FIT:
        best = _best_turned(best)
    return _exact(best)


def _best_turned(found: Candidate) -> Candidate:
    """The same template with its front on whichever side of the box suits it best."""
    boxes = [_quarter_turned(found.box, quarters) for quarters in (1, 2, 3)]
    rivals = [Candidate(found.template, box, found.evidence, found.odds + _TURN_ODDS) for box in boxes]
    return _race([found, *rivals], ((4, 3), 30.0), ((2,), 15.0), settled=found)


def _race(
    rivals: list[Candidate], *rounds: tuple[tuple[float, ...], float], settled: Candidate | None = None
) -> Candidate:
    """Each round is the reaches of its steps, and how far a rival may then trail the best and stay in."""
    for reaches, lag in (*rounds, ((2, 1.3, 1), 0.0)):
        for candidate in rivals:
            if candidate is not settled:
                candidate.descend(reaches)
        rivals = sorted(rivals, key=lambda candidate: candidate.energy)
        rivals = [candidate for candidate in rivals if candidate.energy <= rivals[0].energy + lag][:4]
    return rivals[0]


def _quarter_turned(box: Box, quarters: int) -> Box:
    width, depth, height = box.size
    return replace(box, yaw=box.yaw + quarters * np.pi / 2, size=(depth, width, height) if quarters % 2 else box.size)


def _templates(box: Box, library: Library | None, style: str | None) -> list[tuple[Template, float]]:
    """With their log odds, the likeliest first."""
    label, names = box.label, styles(box.label)
    if library and style and (model := library.find(label, style)):
        return [(rigid(style, model.mesh), 0.0)]
    if style in names:
        return [(template, 0.0) for template in variants(label, style)]
    own: list[tuple[Template, float]] = []
    if library and (models := library.models.get(label)):
        suited = library.nearest(models[:: len(models) // _MODELS_OPENED + 1], box.size)[:_MOST_MODELS]
        own = [(rigid(model.name, model.mesh), 0.0) for model in suited]
        if label not in CLASSES or library.builtin_share == 0:
            return own
    odds = style_odds(label, box.size)
    likely = [index for index in np.argsort(-odds, kind="stable")[:_MOST_STYLES] if odds[index] > _LEAST_ODDS]
    # The detected size is itself unsure, so it counts half. How common a style is counts extra, or the flimsiest
    # would win wherever the depth says little, by having the least surface to be wrong about.
    odds = odds / 2 + 2 * np.log([chosen.share for chosen in style_table(label).values()])
    odds -= odds.max()
    return [(template, odds[index]) for index in likely for template in variants(label, names[index])] + own


def _exact(found: Candidate) -> Candidate:
    """The builder's own mesh in place of its linear stand-in."""
    template = found.template
    if not template.basis.any():
        return found
    shape = {**template.switches, **dict(zip(template.names, found.state[6:].round(3).tolist(), strict=True))}
    mesh = build(found.box.label, vector(found.state[3:6]), template.style, shape)
    exact = Candidate(rigid(template.style, mesh, shape), found.box, found.evidence, found.odds, found.state)
    exact.descend((1.5, 1, 1))
    return exact
