"""Finishes. Each family is a tuple whose first member is the default."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .mesh import Material


def linear(srgb: np.ndarray) -> np.ndarray:
    """Linear RGB in 0..1 of sRGB in 0..255."""
    share = np.asarray(srgb) / 255
    return np.where(share <= 0.04045, share / 12.92, ((share + 0.055) / 1.055) ** 2.4)


def _family(kind: str, roughness: float, metallic: float = 0.0, **colors: str) -> tuple[Material, ...]:
    return tuple(
        Material(f"{name} {kind}", tuple(linear(np.array([*bytes.fromhex(color)])).tolist()), roughness, metallic)
        for name, color in colors.items()
    )


WOODS = _family(
    "wood", 0.45, oak="b48a5a", beech="d0a878", birch="dfc8a0", pine="d2a263", teak="9a6238", cherry="84452a",
    walnut="5c3d2a", mahogany="4f261d", espresso="32241e",
)  # fmt: skip
PAINTS = _family("paint", 0.5, white="e9e7e1", cream="e0d6bd", grey="a3a5a6", black="2a2a2c", sage="93a08a")
FABRICS = _family(
    "fabric", 0.9, slate="5f7186", grey="85868a", charcoal="3e4044", beige="c2b29a", ivory="ddd6c6", brown="6b503d",
    navy="2e3c5e", red="8f3030", olive="69704b", teal="356c70", mustard="b8923c", black="27272a",
)  # fmt: skip
LEATHERS = _family("leather", 0.4, tan="94603a", brown="48302a", black="222124", cream="d6cab2")
LINENS = _family(
    "linen", 0.9, white="eeece8", ivory="e6dcc6", sky="aec4da", grey="b5b7bb", rose="d9b0ae", mint="b4cdb9"
)
PLASTICS = _family(
    "plastic", 0.4, black="252527", grey="77797d", white="e4e4e2", blue="2f579c", red="ad3229", green="3d7d55",
    orange="d67a2c",
)  # fmt: skip
METALS = (
    *_family("metal", 0.4, 1.0, brushed="b4b6b9", brass="b99b5a"),
    *_family("enamel", 0.45, black="29292b", grey="85888c", white="dededc"),
)
CERAMICS = _family("ceramic", 0.15, white="f2f2ef", bone="e8dfcc")
(CHROME,) = _family("metal", 0.1, 1.0, chrome="dcdee0")
(SCREEN,) = _family("screen", 0.15, dark="14171d")
GLASS = Material("glass", (0.8, 0.9, 0.88), 0.03, transmission=0.95)


def pick(family: Sequence[Material], rng: np.random.Generator) -> Material:
    return family[int(rng.integers(len(family)))]


def varied(material: Material, rng: np.random.Generator, spread: float = 0.15) -> Material:
    """A slightly different shade, so that a network cannot learn the tables above by heart."""
    shade = np.exp(rng.normal(0, spread) + rng.normal(0, spread / 3, 3) * (1 - min(material.color)))
    return replace(material, color=tuple(np.minimum(shade * material.color, 0.92).tolist()))


@dataclass(frozen=True)
class Finish:
    """The materials of one piece: its frame or carcass, what is soft, its fittings, and a second soft or hard one."""

    body: Material = WOODS[0]
    soft: Material = FABRICS[0]
    metal: Material = METALS[0]
    accent: Material = LINENS[0]
