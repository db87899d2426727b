"""A furnished room from a seed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import numpy as np

from ...furniture.classes import CLASSES
from ...furniture.library import Library, builtin_library
from ...furniture.props.catalog import PROPS
from ...furniture.props.palette import draw_palette
from ...rgbd.box import vector
from ..world import Thing, World
from .floor_map import FloorMap, map_floor
from .keeping import kept_box
from .layout import Layout, Outcome
from .places import Placed
from .plan import Plan, Space, draw_plan
from .rules import BEDDING, RoomRules, Rule, builtin_rules, load_rules
from .settings import KIND_WEIGHTS, RoomSettings
from .shell import SHELL_LABELS, build_shell
from .stock import Stock, detected_classes

_PLANS = 10
_ANCHORS = 16
_UNNAMED_CLASSES = 3
_SURFACES = ("table", "desk", "dresser", "night_stand", "counter", "cabinet", "vanity", "tv_stand")
_LIGHT = Rule("light", ("ceiling_light",), {"ceiling": 1.0})


@dataclass(frozen=True, eq=False)
class Room:
    """`outcomes` records what each rule did, and `things` which thing each of their pieces became."""

    world: World
    kind: str
    plan: Plan
    floor_map: FloorMap
    outcomes: tuple[Outcome, ...]
    things: Mapping[Placed, Thing]


def generate_room(
    rng: np.random.Generator,
    settings: RoomSettings = RoomSettings(),  # noqa: B008
    library: Library | None = None,
    keep: Sequence[Thing] = (),
) -> Room:
    """The things in `keep` stay where they are and count towards the rules; walls, floor and ceiling are rebuilt."""
    library = library or builtin_library()
    rules = _choose_rules(settings, rng)
    classes = detected_classes(library, settings)
    rules.check_items({*PROPS, *classes, BEDDING})
    flooring = _draw(rules.floor, rng.random())
    stock = Stock(library, classes, draw_palette(rng, flooring), rng)
    steps, hall_steps = _steps(rules, stock), [] if rules.kind == "mix" else list(builtin_rules("hall").rules)
    if settings.kind == "empty":
        steps, hall_steps = (
            [rule for rule in own if set(rule.item).isdisjoint(classes)] for own in (steps, hall_steps)
        )
    # A pillar is labelled as a wall, but it is a prop and not rebuilt with the shell.
    loose = [thing for thing in keep if thing.label not in SHELL_LABELS or thing.name.partition(" ")[0] in PROPS]
    kept = [(thing, kept_box(thing)) for thing in loose]
    clutter = settings.clutter * min(rng.lognormal(-0.1, 0.45), 2.0)
    size = settings.size or (rng.uniform(*rules.width), rng.uniform(*rules.length))
    roominess = max(1.0, size[0] * size[1] / (rules.width[1] * rules.length[1])) ** 0.7
    # Every plan gets the same draws. Fresh ones would favour the rooms that ask for least.
    draws = rng.random((len(steps), _ANCHORS, 3))
    for attempt in range(_PLANS):
        plan = draw_plan(rules, size, [box for _, box in kept], rng)
        layout = Layout(plan, stock)
        for thing, box in kept:
            layout.keep(thing, box)
        if _furnish(layout, steps, draws, plan.room, clutter, roominess, strict=attempt < _PLANS - 1):
            break
        size = settings.size or (size[0] + 0.1, size[1] + 0.1)
    outcomes = tuple(layout.outcomes)
    _furnish(layout, hall_steps, rng.random((len(hall_steps), 1, 3)), plan.hall, clutter, 1.0, strict=False)
    lights = [piece for outcome in outcomes if outcome.rule is _LIGHT for piece in outcome.pieces]
    x0, y0, x1, y1 = plan.room.parts[0]
    x, y = lights[0].at(0, lights[0].size[1] / 2) if lights else ((x0 + x1) / 2, (y0 + y1) / 2)
    things = (*build_shell(plan, flooring, stock.palette, rng), *layout.things.values())
    world = World(things, vector((x, y, plan.height - 0.2)))
    kind = "empty" if settings.kind == "empty" else rules.kind
    return Room(world, kind, plan, map_floor(layout), outcomes, layout.things)


def room_labels(settings: RoomSettings = RoomSettings(), library: Library | None = None) -> tuple[str, ...]:  # noqa: B008
    """Every label that a thing in such a room can have."""
    classes = detected_classes(library or builtin_library(), settings)
    return tuple(dict.fromkeys((*classes, *SHELL_LABELS, *(prop.label for prop in PROPS.values()))))


def _draw(shares: Mapping[str, float], uniform: float) -> str:
    left = uniform * sum(shares.values())
    for name, share in shares.items():
        left -= share
        if left < 0:
            return name
    return name


def _choose_rules(settings: RoomSettings, rng: np.random.Generator) -> RoomRules:
    if settings.rules is not None:
        return load_rules(Path(settings.rules))
    return builtin_rules(_draw(KIND_WEIGHTS, rng.random()) if settings.kind in ("any", "empty") else settings.kind)


def _steps(rules: RoomRules, stock: Stock) -> list[Rule]:
    """The rules and the light. Ahead of the mess come a few of the library's classes that no rule names."""
    # A user's meshes of a prop, such as a stool, also need to appear outside the few rules that name it.
    named = {*CLASSES, *(item for rule in rules.rules for item in rule.item if item not in PROPS)}
    unnamed = [name for name in stock.classes if name not in named and name in stock.library.models]
    added = []
    for index in stock.rng.permutation(len(unnamed))[:_UNNAMED_CLASSES]:
        name = unnamed[index]
        width, depth, height = stock.library.sample(name, stock.rng).size
        if max(width, depth, height) < 0.4:
            added.append(Rule(name, (name,), {"on": 1}, _SURFACES, chance=0.5, askew=25, optional=True))
        else:
            places = {"wall": 0.75, "free": 0.25}
            added.append(Rule(name, (name,), places, chance=0.8, count=(1, 2), askew=4, clear=0.3, optional=True))
    first_mess = next((index for index, rule in enumerate(rules.rules) if rule.mess), len(rules.rules))
    return [*rules.rules[:first_mess], *added, *rules.rules[first_mess:], _LIGHT]


def _furnish(
    layout: Layout,
    rules: Sequence[Rule],
    draws: np.ndarray,
    space: Space,
    clutter: float,
    roominess: float,
    strict: bool,
) -> bool:
    """False, if `strict`, as soon as a required rule finds no place.

    draws: (rules, anchors, 3), uniform. roominess: scales the filling of a room that is large for its type.
    """
    for rule, own_draws in zip(rules, draws.tolist(), strict=True):
        anchors: Sequence[Placed | None] = layout.anchors(rule, space) if rule.of else [None]
        for anchor, (luck, where, amount) in zip(anchors, cycle(own_draws)):
            if luck >= rule.chance:
                layout.outcomes.append(Outcome(rule, anchor, None))
                continue
            count = int(rule.count[0] + amount * (rule.count[1] - rule.count[0] + 1))
            scale = (clutter if rule.mess else 1) * (1 if rule.required or rule.of else roominess)
            count = int(count * scale + layout.rng.random())
            already = 0 if rule.mess else layout.claim_kept(rule, count)
            outcome = layout.apply(rule, space, anchor, _draw(rule.place, where), count - already)
            layout.outcomes.append(outcome)
            if strict and rule.required and not outcome.pieces and not already:
                return False
    return True
