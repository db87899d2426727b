"""The small and shapeless things that lie about."""

import numpy as np
from numpy.random import Generator

from ..materials import GLASS, SCREEN, pick
from ..mesh import Mesh, join
from ..primitives import box, cushion, ellipsoid, lathe, loft, ring, rod, sheet, slab, tube, turned
from .palette import ACCENT, ACCENTS, CARDBOARD, CERAMIC, DARK, FABRIC, LEAF, LINEN, METAL, PAPER, PLASTIC, WOOD


def carton(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    body = pick((CARDBOARD, CARDBOARD, PLASTIC, ACCENT), rng)
    if rng.random() < 0.6:
        return [slab((0, w), (0, d), (0, h), body)]
    return [slab((0.01, w - 0.01), (0.01, d - 0.01), (0, 0.85 * h), body), slab((0, w), (0, d), (0.85 * h, h), ACCENT)]


def books(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    count = int(rng.integers(2, 6))
    sizes = np.array([w, d, h / count]) * rng.uniform((0.75, 0.75, 1), 1, (count, 3))
    return [
        turned(box(size, (0, 0, (level + 0.5) * h / count), pick((*ACCENTS, PAPER), rng)), rng.normal(0, 0.15))
        for level, size in enumerate(sizes)
    ]


def papers(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    return [turned(box((w, d, h / 3), (0, 0, level * h / 3), PAPER), rng.normal(0, 0.2)) for level in range(3)]


def keyboard(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    return [slab((0, w), (0, d), (0, h), DARK, 0.005)]


def laptop(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    hinge = 0.78 * d
    lid = join(
        [
            slab((0, w), (hinge - 0.008, hinge), (0.01, h), PLASTIC),
            slab((0.01, w - 0.01), (hinge - 0.01, hinge - 0.004), (0.03, h - 0.01), SCREEN),
        ]
    )
    return [slab((0, w), (0, hinge), (0, 0.018), PLASTIC), turned(lid, -0.28, 0, (0, hinge, 0.01))]


def bottle(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    shoulder = h * rng.uniform(0.55, 0.85)
    profile = [(w / 2, 0), (w / 2, shoulder), (w / 5, shoulder + 0.1 * h), (w / 5, h)]
    return [lathe(profile, (0, 0, 0), pick((PLASTIC, ACCENT, ACCENT, GLASS), rng), 8)]


def vessel(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    """A cup, bowl or pot, open at the top."""
    foot = w * rng.uniform(0.28, 0.48)
    profile = [(foot, 0), (0.48 * w, 0.55 * h), (w / 2, h), (0.46 * w, h), (0.9 * foot, 0.15 * h)]
    return [lathe(profile, (0, 0, 0), pick((CERAMIC, ACCENT, METAL), rng), 10)]


def vase(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    radii = w * rng.uniform((0.2, 0.4, 0.3, 0.1, 0.15), (0.35, 0.5, 0.5, 0.25, 0.3))
    return [lathe(np.stack([radii, np.linspace(0, h, 5)], axis=1), (0, 0, 0), pick((CERAMIC, ACCENT), rng), 10)]


def basket(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    """A bin or laundry basket, filled to any level."""
    taper, squareness = rng.uniform(0.03, 0.13), int(rng.choice([2, 6]))
    levels = (taper, 0), (0, h), (0.03, h), (0.14, h * rng.uniform(0.2, 1))
    rings = [ring((inset * w, w - inset * w), (inset * d, d - inset * d), z, squareness, 16) for inset, z in levels]
    return [loft(rings, pick((PLASTIC, CARDBOARD, METAL), rng))]


def heap(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    """Crumpled clothes."""
    parts = []
    for scale, material in ((1.0, FABRIC), (0.7, ACCENT), (0.55, LINEN))[: rng.integers(1, 4)]:
        rings = np.array([ring((-w / 2, w / 2), (-d / 2, d / 2), 0, 2.5, 14)] * 5)
        rings *= scale * np.array([1, 0.95, 0.72, 0.45, 0.12])[:, None, None] * rng.uniform(0.75, 1.1, (1, 14, 1))
        rings[..., 2] = h * np.array([0, 0.3, 0.65, 0.85, 0.9])[:, None] * rng.uniform(0.6, 1.25, (5, 14))
        rings[..., :2] += (1 - scale) * rng.uniform(-0.5, 0.5, 2) * (w, d)
        parts.append(loft(rings, material))
    return parts


def coat(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    """Clothes on a hook."""
    rings = np.array(
        [
            ring((-w * share, w * share), (-d * 2 * share, 0), h * z, 2.5, 12)
            for share, z in ((0.48, 0), (0.5, 0.4), (0.45, 0.82), (0.08, 1))
        ]
    )
    rings[..., :2] *= rng.uniform(0.75, 1.1, (4, 12, 1))
    return [loft(rings, pick((FABRIC, ACCENT), rng))]


def bag(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    top = 0.85 * h
    levels = (0.08, 0), (0, 0.25), (0.03, 0.7), (rng.uniform(0.05, 0.3), 1)
    rings = np.array(
        [ring((inset * w, w - inset * w), (inset * d, d - inset * d), z * top, 3.5, 12) for inset, z in levels]
    )
    rings[1:] += rng.normal(0, 0.012, (3, 12, 3))
    strap = [(x * w, d / 2, z) for x, z in ((0.35, 0.95 * top), (0.4, h), (0.6, h), (0.65, 0.95 * top))]
    return [loft(rings, pick((FABRIC, ACCENT, DARK), rng)), tube(strap, 0.01, DARK, 4)]


def suitcase(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    return [cushion((0, w), (0, d), (0, h), pick((FABRIC, PLASTIC), rng), rng.uniform(0.02, 0.06))]


def shoes(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    levels = (0, 0), (0, 0.4), (0.5, 0.7), (0.6, 1)
    return [
        loft([ring((x, x + 0.4 * w), (toe * d, d), z * h, 2.6, 8) for toe, z in levels], PLASTIC) for x in (0, 0.6 * w)
    ]


def toy(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    """A few blocks and balls stuck together, to stand for anything."""
    parts = [
        ellipsoid((w, d, 0.7 * h), (0, 0, 0.35 * h), ACCENT, 8)
        if rng.random() < 0.5
        else box((w, d, h / 2), (0, 0, h / 4), ACCENT)
    ]
    for accent in ACCENTS[1 : rng.integers(2, 5)]:
        size, center = (
            rng.uniform(0.25, 0.6, 3) * (w, d, h),
            rng.uniform((-0.3, -0.3, 0.5), (0.3, 0.3, 0.62)) * (w, d, h),
        )
        parts.append(ellipsoid(size, center, accent, 8) if rng.random() < 0.6 else box(size, center, accent))
    return parts


def _stuffed(w: float, d: float, h: float, rng: Generator) -> np.ndarray:
    """Rings from seam to seam of a pillow that lies flat."""
    along = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 8))
    rings = np.array([ring((-w / 2, w / 2), (-h / 2, h / 2), y * d / 2, 2.3, 14) for y in along])[..., [0, 2, 1]]
    rings[..., 2] *= (1.01 - along[:, None] ** 2) ** 0.4 * rng.uniform(0.9, 1.1, (8, 14))
    return rings[::-1]


def pillow(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    return [loft(_stuffed(w, d, h, rng), LINEN)]


def propped_cushion(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    return [turned(loft(_stuffed(w, 1.1 * h, 0.16, rng), pick((FABRIC, LINEN), rng)), np.arctan2(h, d - 0.06), 0)]


def plant(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    pot = min(0.35 * h, 0.38)
    parts = [
        lathe([(0.18 * w, 0), (0.25 * w, pot)], (0, 0, 0), pick((CERAMIC, CARDBOARD, ACCENT), rng), 10),
        rod((0, 0, pot), (0, 0, 0.8 * h), 0.01, WOOD, 4),
    ]
    for turn, start, reach, rise in rng.uniform(
        (0, pot, 0.25 * w, 0.05 * h), (2 * np.pi, 0.8 * h, w / 2, 0.25 * h), (26, 4)
    ):
        spine = (0, 0.003, 0), (0.45, 0.07 * w, 0.8), (0.8, 0.09 * w, 1), (1, 0.003, 0.75)
        blade = np.array(
            [[(out * reach, side * half, start + up * rise) for side in (-1, 1)] for out, half, up in spine]
        )
        parts.append(turned(sheet(blade, LEAF), turn))
    return parts
