"""Cabinets, shelves and appliances: the boxy things that pass for dressers, desks and night stands.

Every builder in this package takes a width, depth, height and generator, and returns parts that span about
(0, 0, 0) to (width, depth, height), with the front at y = 0. The catalogue stretches them to the exact size.
"""

from itertools import pairwise

import numpy as np
from numpy.random import Generator

from ..materials import CHROME, pick
from ..mesh import Material, Mesh
from ..primitives import Span, cylinder, lathe, loft, ring, slab, tube
from .palette import ACCENTS, APPLIANCE, CERAMIC, DARK, JOINERY, METAL, PAPER, WHITE, WOOD, WORKTOP


def _bays(span: Span, usual: float) -> list[Span]:
    edges = np.linspace(*span, max(1, round((span[1] - span[0]) / usual)) + 1).tolist()
    return list(pairwise(edges))


def _doors(x: Span, z: Span, usual_width: float, handle_z: float, material: Material) -> list[Mesh]:
    parts = []
    for number, (left, right) in enumerate(_bays(x, usual_width)):
        handle = left + 0.04 if number % 2 else right - 0.055
        parts.append(slab((left + 0.006, right - 0.006), (0.02, 0.04), (z[0] + 0.006, z[1] - 0.006), material))
        parts.append(slab((handle, handle + 0.015), (0, 0.02), (handle_z - 0.04, handle_z + 0.04), METAL))
    return parts


def _contents(x: Span, depth: float, z: Span, rng: Generator) -> list[Mesh]:
    """Runs of books, flat piles, boxes and jars along one shelf."""
    parts, left, room = [], x[0] + rng.uniform(0, 0.1), z[1] - z[0]
    books = rng.random() < 0.65
    while left < x[1] - 0.06:
        draw, front, tall, gap, wide = rng.random(5).tolist()
        right = min(x[1], left + (0.04 + 0.1 * wide if books else 0.1 + 0.2 * wide))
        height = min(room, 0.4) * (0.55 + 0.35 * tall if books else 0.15 + 0.7 * tall)
        material = pick((*ACCENTS, PAPER), rng)
        if draw < 0.3 and not books:
            radius = min(right - left, depth * 0.8) / 2.4
            parts.append(cylinder(radius, height, ((left + right) / 2, depth / 2, z[0]), material, 7, radius * 0.7))
        else:
            parts.append(
                slab((left, right), (0.01 + 0.25 * depth * front, depth - 0.02), (z[0], z[0] + height), material)
            )
        left = right + (0.002 if books and gap < 0.85 else 0.15 * gap)
    return parts


def bookshelf(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    body = pick((WOOD, JOINERY), rng)
    base = 0.75 if h > 1.5 and rng.random() < 0.3 else 0.07
    parts = [slab((0, w), (0.04, d), (0, base), body)]
    if base > 0.5:
        parts += _doors((0, w), (0.06, base), 0.42, 0.6, body)
    if rng.random() < 0.8:
        parts.append(slab((0.01, w - 0.01), (d - 0.012, d - 0.002), (base, h - 0.01), body))
    bays = _bays((0, w - 0.02), 0.8)
    parts += [slab((x, x + 0.02), (0, d), (base, h - 0.02), body) for x in (0, *(right for _, right in bays))]
    for low, high in _bays((base, h), rng.uniform(0.28, 0.42)):
        parts.append(slab((0.001, w - 0.001), (0.001, d - 0.001), (high - 0.02, high), body))
        for left, right in bays:
            parts += _contents((left + 0.02, right), d, (low, high - 0.02), rng)
    return parts


def wall_shelves(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    parts = [slab((x, x + 0.02), (d - 0.015, d), (0, h), METAL) for x in (0.1 * w, 0.9 * w)]
    for low, high in _bays((0, h), 0.35):
        parts += [slab((0, w), (0, d), (low, low + 0.025), WOOD), *_contents((0, w), d, (low + 0.025, high), rng)]
    return parts


def cabinet(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    """A sideboard, cupboard or wardrobe. It has doors, where a dresser has drawers."""
    body, foot, lip = pick((WOOD, JOINERY), rng), rng.uniform(0.04, 0.14), rng.uniform(0, 0.025)
    parts = [slab((lip, w - lip), (0.04, d), (foot, h - 0.03), body), slab((0, w), (0.01, d), (h - 0.03, h), body)]
    if h < 1.2 and rng.random() < 0.4:
        parts += [
            slab((x, x + 0.05), (y, y + 0.05), (0, foot), body) for x in (0.03, w - 0.08) for y in (0.05, d - 0.06)
        ]
    else:
        parts.append(slab((lip + 0.01, w - lip - 0.01), (0.07, d), (0, foot), body))
    return parts + _doors((lip, w - lip), (foot, h - 0.03), rng.uniform(0.38, 0.55), min(1.05, 0.7 * h), body)


def hutch(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    """A cupboard under shallower open shelves."""
    parts = [slab((0, w), (0.04, d), (0, 0.85), WOOD), *_doors((0, w), (0.08, 0.82), 0.45, 0.65, WOOD)]
    parts += [slab((x, x + 0.025), (0.3 * d, d), (0.85, h - 0.02), WOOD) for x in (0, w - 0.025)]
    parts.append(slab((0.025, w - 0.025), (d - 0.02, d), (0.85, h - 0.02), WOOD))
    for low, high in _bays((0.85, h), 0.36):
        parts.append(slab((0.001, w - 0.001), (0.28 * d, d - 0.001), (high - 0.02, high), WOOD))
        for x in np.arange(0.12, w - 0.1, 0.2):
            parts.append(cylinder(rng.uniform(0.03, 0.08), rng.uniform(0.06, 0.25), (x, 0.65 * d, low), CERAMIC, 7))
    return parts


def wall_cabinet(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    return [slab((0, w), (0.04, d), (0, h), JOINERY), *_doors((0, w), (0, h), rng.uniform(0.35, 0.5), 0.1, JOINERY)]


def counter(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    """Base units under a worktop. A deep one is an island, whose top overhangs at the back."""
    back = d - 0.25 if d > 0.8 else d
    parts = [
        slab((0, w), (0, d), (h - 0.04, h), WORKTOP),
        slab((0.01, w - 0.01), (0.04, back), (0.1, h - 0.04), JOINERY),
        slab((0.02, w - 0.02), (0.1, back - 0.01), (0, 0.1), DARK),
    ]
    for bay in _bays((0.01, w - 0.01), rng.uniform(0.42, 0.6)):
        draw = rng.random()
        if draw < 0.12:
            parts += _doors(bay, (0.1, h - 0.04), 1, h - 0.15, APPLIANCE)
            continue
        for z in _bays((0.1, h - 0.04), 0.2) if draw < 0.35 else ((0.1, h - 0.2), (h - 0.2, h - 0.04)):
            parts += _doors(bay, z, 1, z[1] - 0.08, JOINERY)
    return parts


def filing_cabinet(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    parts = [slab((0, w), (0.03, d), (0, h), APPLIANCE)]
    for low, high in _bays((0.04, h), 0.32):
        parts.append(slab((0.012, w - 0.012), (0.02, 0.03), (low, high - 0.012), APPLIANCE))
        parts.append(slab((w / 2 - 0.06, w / 2 + 0.06), (0, 0.02), (high - 0.1, high - 0.08), METAL))
    return parts


def tv_stand(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    parts = [slab((0, w), (0, d), z, WOOD) for z in ((0, 0.07), (h / 2, h / 2 + 0.02), (h - 0.03, h))]
    side = float(rng.choice([0.03, 0.28 * w]))
    parts += [slab(x, (0.005, d - 0.005), (0.07, h - 0.03), WOOD) for x in ((0.005, side), (w - side, w - 0.005))]
    for z in (0.07, h / 2 + 0.02):
        parts.append(slab((0.33 * w, 0.66 * w), (0.04, 0.8 * d), (z, z + rng.uniform(0.04, 0.12)), DARK))
    return parts


def refrigerator(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    split = h * rng.choice([0.35, 0.68])
    parts = [slab((0, w), (0.1, d), (0, h), APPLIANCE)]
    for low, high in ((0.06, split - 0.006), (split + 0.006, h)):
        parts.append(slab((0, w), (0.04, 0.095), (low, high), APPLIANCE, 0.015))
        parts.append(slab((0.05, 0.075), (0, 0.04), (0.7 * low + 0.3 * high, high - 0.08), METAL))
    return parts


def stove(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    top = h - rng.uniform(0.04, 0.2)
    return [
        slab((0, w), (0.04, d), (0, top), APPLIANCE),
        slab((0, w), (d - 0.08, d), (top, h), APPLIANCE),
        slab((0.08, w - 0.08), (0.03, 0.04), (0.3, top - 0.25), DARK),
        slab((0.05, w - 0.05), (0, 0.04), (top - 0.19, top - 0.165), METAL),
        *(cylinder(0.1, 0.01, (x * w, y * d, top), DARK, 10) for x in (0.27, 0.73) for y in (0.28, 0.65)),
    ]


def machine(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    """A washer, copier, printer, microwave or computer, by its size."""
    body, waist = pick((APPLIANCE, DARK, WHITE), rng), h * rng.uniform(0.7, 0.95)
    return [
        slab((0, w), (0.015, d), (0, waist), body, 0.012),
        slab((0.01, w - 0.01), (d * rng.uniform(0.03, 0.3), d - 0.01), (waist, h), body),
        slab((0.1 * w, 0.72 * w), (0, 0.015), (0.2 * waist, 0.85 * waist), DARK),
    ]


def range_hood(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    wide, flue = ((0, w), (0, d)), ((0.33 * w, 0.67 * w), (0.45 * d, d))
    levels = (wide, 0), (wide, 0.06), (flue, rng.uniform(0.15, 0.4) * h), (flue, h)
    return [loft([ring(x, y, z, segments=4) for (x, y), z in levels], APPLIANCE)]


def tap(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    """The rim and tap of a basin, which stand on a counter."""
    levels = (0, 0), (0.01, 0.03), (0.04, 0.03), (0.09, 0.004)
    rings = [ring((inset, w - inset), (inset, d - inset), z, 4, 16) for inset, z in levels]
    spout = [(w / 2, d * y, h * z) for y, z in ((0.95, 0.1), (0.95, 0.8), (0.8, 1), (0.6, 0.9), (0.58, 0.7))]
    return [loft(rings, pick((CERAMIC, METAL), rng)), tube(spout, 0.012, CHROME)]


def pedestal_sink(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    rim, squareness = h - 0.1, rng.uniform(2.2, 5)
    levels = (0.2, rim - 0.2), (0.03, rim - 0.06), (0, rim), (0.05, rim), (0.16, rim - 0.13)
    return [
        loft([ring((inset, w - inset), (inset, d - inset / 2), z, squareness, 16) for inset, z in levels], CERAMIC),
        lathe([(0.13, 0), (0.08, 0.15), (0.09, rim - 0.18)], (w / 2, 0.6 * d, 0), CERAMIC, 10),
        tube([(w / 2, d - 0.02, rim), (w / 2, d - 0.03, h), (w / 2, d - 0.16, h - 0.02)], 0.013, CHROME),
    ]


def piano(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    return [
        slab((0, w), (0.45 * d, d), (0, h), WOOD, 0.01),
        slab((0, w), (0, 0.45 * d), (0.6, 0.72), WOOD),
        slab((0.06, w - 0.06), (0.02, 0.28 * d), (0.72, 0.73), PAPER),
        *(slab((x, x + 0.06), (0.02, 0.08), (0, 0.6), WOOD) for x in (0.01, w - 0.07)),
    ]


def fireplace(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    return [
        slab((0, w), (0, d), (h - 0.06, h), JOINERY),
        slab((0.05, w - 0.05), (0.05, d), (0.68 * h, h - 0.06), JOINERY),
        slab((0.25 * w, 0.75 * w), (d - 0.03, d), (0, 0.68 * h), DARK),
        *(slab(x, (0.05, d), (0, 0.68 * h), JOINERY) for x in ((0.05, 0.25 * w), (0.75 * w, w - 0.05))),
    ]
