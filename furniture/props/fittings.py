"""What is fixed to walls and ceilings, and the larger loose things of a home."""

import numpy as np
from numpy.random import Generator

from ..materials import SCREEN, pick
from ..mesh import Material, Mesh
from ..primitives import cushion, cylinder, ellipsoid, lathe, rod, sheet, slab, tube, turned
from .palette import ACCENT, ACCENTS, DARK, FABRIC, JOINERY, LINEN, METAL, MIRROR, PAPER, SKIN, WHITE, WOOD


def pillar(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    return [slab((0, w), (0, d), (0, h), Material("wall"))]


def screen(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    """An office partition."""
    return [slab((0, w), (0, d), (0, h), FABRIC, 0.01)]


def door(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    leaf = pick((WHITE, JOINERY), rng)
    parts = [slab((0, w), (0.5 * d, d), (0, h), leaf), slab((w - 0.16, w - 0.05), (0, 0.5 * d), (0.98, 1.01), METAL)]
    for x in ((0.12 * w, 0.45 * w), (0.55 * w, 0.88 * w)) if rng.random() < 0.6 else ():
        parts += [slab(x, (0.4 * d, 0.5 * d), (low * h, high * h), leaf) for low, high in ((0.1, 0.42), (0.54, 0.93))]
    return parts


def _framed(w: float, d: float, h: float, border: float, frame: Material, face: Material) -> list[Mesh]:
    return [
        slab((0, w), (0.1 * d, d), (0, h), frame),
        slab((border, w - border), (0, d / 2), (border, h - border), face),
    ]


def picture(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    parts = _framed(w, d, h, 0.06 * min(w, h), pick((WOOD, DARK, WHITE), rng), pick((PAPER, ACCENT), rng))
    for layer, accent in enumerate(ACCENTS[1:], 1):
        (left, low), (right, high) = rng.uniform(0.14, 0.5, 2), rng.uniform(0.55, 0.86, 2)
        parts.append(slab((left * w, right * w), (-0.001 * layer, 0), (low * h, high * h), accent))
    return parts


def mirror(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    return _framed(w, d, h, rng.uniform(0.01, 0.07), WOOD, MIRROR)


def whiteboard(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    return _framed(w, d, h, 0.02, METAL, pick((WHITE, WHITE, FABRIC), rng))


def television(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    if d < 0.1:
        return _framed(w, d, h, 0.02, DARK, SCREEN)
    if rng.random() < 0.25:
        return [
            *_framed(w, 0.5 * d, h, 0.05, DARK, SCREEN),
            slab((0.15 * w, 0.85 * w), (0.5 * d, d), (0, 0.8 * h), DARK),
        ]
    return [
        slab((0, w), (0.4 * d, 0.6 * d), (0.1 * h, h), DARK),
        slab((0.02, w - 0.02), (0.39 * d, 0.5 * d), (0.1 * h + 0.02, h - 0.02), SCREEN),
        slab((0.45 * w, 0.55 * w), (0.45 * d, 0.65 * d), (0, 0.2 * h), DARK),
        slab((0.28 * w, 0.72 * w), (0, d), (0, 0.02), DARK),
    ]


def _folds(left: float, right: float, d: float, h: float, material: Material, rng: Generator) -> Mesh:
    """Hanging cloth, four columns to a fold."""
    columns = max(6, int((right - left) / rng.uniform(0.03, 0.05)))
    phase = np.cumsum(rng.uniform(1.0, 2.1, columns))
    grid = np.empty((3, columns, 3))
    grid[..., 0] = np.linspace(left, right, columns)
    grid[..., 1] = d / 2 * (1 + np.sin(phase + rng.normal(0, 0.3, (3, columns))) * [[1], [0.85], [0.5]])
    grid[..., 2] = [[0.0], [h / 2], [h]]
    return sheet(grid, material)


def curtain(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    drawn, cloth = w * rng.choice([0.2, 0.3, 0.5]), pick((FABRIC, LINEN), rng)
    return [
        _folds(0.02, drawn, 0.85 * d, h - 0.02, cloth, rng),
        _folds(w - drawn, w - 0.02, 0.85 * d, h - 0.02, cloth, rng),
        tube(
            [(0, d, h), (0, d / 2, h), (0.03, d / 2, h), (w - 0.03, d / 2, h), (w, d / 2, h), (w, d, h)], 0.012, METAL
        ),
    ]


def shower_curtain(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    """Partly drawn, on a rail that hangs from the ceiling."""
    rail, drawn = 0.82 * h, w * rng.choice([0.2, 0.3, 0.45, 0.6, 0.95])
    left = float(rng.choice([0, w - drawn]))
    return [
        _folds(left, left + drawn, d, rail, LINEN, rng),
        rod((0, d / 2, rail), (w, d / 2, rail), 0.012, METAL),
        *(rod((x, d / 2, rail), (x, d / 2, h), 0.006, METAL, 4) for x in (0.01, w - 0.01)),
    ]


def blinds(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    parts = [slab((0, w), (0, d), (h - 0.05, h), WHITE)]
    if rng.random() < 0.35:
        return [*parts, _folds(0, w, d, h - 0.05, WHITE, rng)]
    heights = np.arange(h - 0.05, h * rng.choice([0, 0, 0.4]), -0.035)
    slats = [[(x, d * (0.2 + 0.5 * (row % 2)), z) for x in (0, w)] for row, z in enumerate(heights)]
    return [*parts, sheet(np.array(slats), WHITE), slab((0, w), (0.8 * d, d), (0, 0.02), WHITE)]


def towel(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    rail = [(0, d, h), (0, d / 2, h), (0.03, d / 2, h), (w - 0.03, d / 2, h), (w, d / 2, h), (w, d, h)]
    return [tube(rail, 0.008, METAL), _folds(0.06 * w, 0.94 * w, 0.7 * d, h, LINEN, rng)]


def radiator(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    if rng.random() < 0.4:
        return [slab((0, w), (0, d), (0, h), WHITE, 0.015)]
    fins = [slab((x, x + 0.04), (0, d), (0, h), WHITE) for x in np.arange(0, w, 0.075)]
    return fins + [rod((0, d / 2, z), (w, d / 2, z), 0.02, WHITE, 6) for z in (0.08, h - 0.08)]


def ceiling_light(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    if h < 0.25:
        return [lathe([(0.15 * w, 0), (0.4 * w, 0.35 * h), (w / 2, h)], (0, 0, 0), WHITE)]
    shade = [(w / 2, 0), (w * rng.uniform(0.25, 0.5), 0.15), (0.04, 0.22), (0.008, 0.23), (0.008, h - 0.03), (0.06, h)]
    return [lathe(shade, (0, 0, 0), pick((LINEN, METAL), rng))]


def lamp(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    shade, belly = min(0.42 * h, 0.3), 0.012 if h > 1 else w * rng.uniform(0.04, 0.3)
    stem = [(0.3 * w, 0), (0.3 * w, 0.02), (0.015, 0.04), (belly, 0.25 * h), (0.012, h - shade + 0.01)]
    return [
        lathe(stem, (0, 0, 0), pick((METAL, ACCENT, WOOD), rng), 10),
        cylinder(w / 2, shade, (0, 0, h - shade), LINEN, 14, w * rng.uniform(0.22, 0.5)),
    ]


def _legs(w: float, d: float, h: float, material: Material) -> list[Mesh]:
    return [
        rod(
            (w / 2 + x * 0.45 * w, d / 2 + y * 0.45 * d, 0),
            (w / 2 + x * 0.36 * w, d / 2 + y * 0.3 * d, h),
            0.018,
            material,
            4,
        )
        for x in (-1, 1)
        for y in (-1, 1)
    ]


def bench(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    return [
        slab((0, w), (0, d), (h - rng.uniform(0.04, 0.12), h), pick((WOOD, FABRIC), rng), 0.015),
        *_legs(w, d, h - 0.03, WOOD),
    ]


def stool(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    seat = cylinder(0.48 * w, 0.05, (w / 2, d / 2, h - 0.05), pick((WOOD, FABRIC), rng), 14)
    return [seat, *_legs(w, d, h - 0.04, pick((WOOD, METAL), rng))]


def ottoman(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    return [cushion((0, w), (0, d), (0.06, h), FABRIC, rng.uniform(0.03, 0.1)), *_legs(w, d, 0.1, WOOD)]


def rug(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    """Bands of colour, side by side in one plane."""
    border = min(w, d) * rng.uniform(0.05, 0.15)
    edges = [
        ((0, w), (0, border)),
        ((0, w), (d - border, d)),
        ((0, border), (border, d - border)),
        ((w - border, w), (border, d - border)),
    ]
    return [
        slab((border, w - border), (border, d - border), (0, h), FABRIC),
        *(slab(x, y, (0, h), ACCENT) for x, y in edges),
    ]


def person(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    parts = [
        ellipsoid((0.16, 0.19, 0.24), (0, 0, 1.6), SKIN),
        cushion((-0.19, 0.19), (-0.11, 0.12), (0.85, 1.47), ACCENT, 0.09),
    ]
    for side in (-1, 1):
        step, reach = rng.uniform(-0.1, 0.1), rng.uniform(0, 0.22)
        parts.append(rod((0.12 * side, step, 0.04), (0.09 * side, 0, 0.92), 0.05, FABRIC, 8, 0.09))
        parts.append(slab((0.07 * side, 0.17 * side), (step - 0.17, step + 0.07), (0, 0.07), DARK, 0.02))
        parts.append(
            tube([(0.2 * side, 0, 1.4), (0.26 * side, 0.02, 1.12), (0.23 * side, -reach, 0.85 + reach)], 0.043, ACCENT)
        )
    return parts


def ironing_board(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    legs = [rod((x * w, y * d, 0), ((1 - x) * w, d / 2, h - 0.02), 0.012, METAL, 6) for x in (0.2, 0.8) for y in (0, 1)]
    return [slab((0, w), (0, d), (h - 0.03, h), LINEN, 0.012), *legs]


def leaning_board(w: float, d: float, h: float, rng: Generator) -> list[Mesh]:
    """A framed photograph on its strut, or a large one as an easel."""
    tilt = -np.arctan2(0.6 * d, h)
    front = [turned(part, tilt, 0) for part in _framed(w, 0.015, h, 0.1 * w, WOOD, ACCENT)]
    return [*front, rod((w / 2, d, 0), (w / 2, 0.45 * d, 0.7 * h), 0.008, DARK, 4)]
