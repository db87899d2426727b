import math
from dataclasses import replace

import numpy as np
import pytest

from semantic_pose.furniture.classes import CLASSES
from semantic_pose.furniture.folders import Model
from semantic_pose.furniture.library import Library, load_library
from semantic_pose.furniture.mesh import Material
from semantic_pose.furniture.primitives import bounds, box
from semantic_pose.furniture.props.catalog import _unit_mesh
from semantic_pose.rgbd.box import upright_pose
from semantic_pose.rgbd.errors import InputError
from semantic_pose.sim.rooms.audit import Tally, mesh_faults, rule_faults
from semantic_pose.sim.rooms.generate import generate_room, room_labels
from semantic_pose.sim.rooms.settings import KINDS, RoomSettings
from semantic_pose.sim.world import Thing


def make(seed, library=None, keep=(), **settings):
    return generate_room(np.random.default_rng(seed), RoomSettings(**settings), library, keep)


def boxed(room, label=None):
    return [thing for thing in room.world.things if thing.box and label in (None, thing.label)]


def block(size):
    return box(size, (0, 0, size[2] / 2), Material())


@pytest.fixture(scope="module")
def rooms():
    return [make(seed, kind=kind) for kind in KINDS[1:] for seed in range(5)]


def test_nothing_intersects_floats_or_breaks_its_rule(rooms):
    assert [fault for room in rooms for fault in mesh_faults(room) + rule_faults(room)] == []


@pytest.mark.parametrize(
    ("size", "offset", "fault"),
    [
        ((0.2, 0.2, 3), (0, 0, 0), "is outside the room"),
        ((0.2, 0.2, 0.2), (0.5, 0, 0.3), "intersects crate"),
        ((0.2, 0.2, 0.2), (0, 0, 0.3), "is inside crate"),
        ((0.2, 0.2, 0.2), (0, 0, 1.03), "floats"),
        ((0.2, 0.2, 0.2), (0, 0, 1.0), None),
    ],
)
def test_the_audit_finds_planted_faults(size, offset, fault):
    room = make(0, kind="mix")
    shell = [thing for thing in room.world.things if thing.label in ("wall", "floor", "ceiling")]
    planted = (
        Thing("crate", "box", block((1, 1, 1)), np.eye(4)),
        Thing("it", "box", block(size), upright_pose(0.3, offset)),
    )
    faults = mesh_faults(replace(room, world=replace(room.world, things=(*shell, *planted))))
    assert f"it {fault}" in faults if fault else faults == []


def test_rules_hold_at_their_stated_rates():
    tally = Tally()
    for seed in range(80):
        tally.add(make(seed, kind="bedroom", clutter=0))
    rates = tally.rates()
    assert sum(rate.rule.required for rate in rates) >= 8
    assert [(rate.rule.key, rate.measured) for rate in rates if not rate.holds] == []


@pytest.mark.parametrize(
    ("kind", "label"),
    [("bedroom", "bed"), ("living_room", "sofa"), ("office", "desk"), ("dining_room", "table"), ("bathroom", "toilet")],
)
def test_each_type_has_its_main_piece(rooms, kind, label):
    assert all(boxed(room, label) for room in rooms if room.kind == kind)


def test_boxes_are_tight_and_only_on_the_detected_classes(rooms):
    for room in rooms:
        assert len({thing.name for thing in room.world.things}) == len(room.world.things)
        assert {thing.label for thing in room.world.things} <= set(room_labels())
        assert bool(boxed(room)) == (room.kind != "empty") or room.kind == "kitchen"
        for thing in boxed(room):
            low, high = bounds(thing.mesh.moved(np.linalg.inv(thing.box.world_from_box) @ thing.world_from_mesh))
            assert thing.label in CLASSES
            np.testing.assert_allclose([-2 * low, 2 * high], [thing.box.size] * 2, atol=1e-4)


def test_monitors_stand_on_desks_and_chairs_go_under_tables(rooms):
    monitors, tucked = 0, 0
    for room in rooms:
        for monitor in boxed(room, "monitor"):
            foot = np.array(monitor.box.center) - (0, 0, monitor.box.size[2] / 2)
            assert any(desk.box.contains(foot, 0.02) for desk in boxed(room, "desk"))
            monitors += 1
        for chair in boxed(room, "chair"):
            middle = np.array([*chair.box.center[:2], 0.3])
            tucked += any(table.box.contains(middle) for table in boxed(room, "table"))
    assert monitors >= 5
    assert tucked >= 10


def test_many_chairs_stand_at_an_angle_to_the_walls(rooms):
    yaws = np.degrees([chair.box.yaw for room in rooms for chair in boxed(room, "chair")]) % 90
    assert 0.15 < np.mean((yaws > 25) & (yaws < 65)) < 0.5


def test_a_seed_gives_the_same_room_whatever_came_before():
    def contents(room):
        return [
            (thing.name, thing.mesh.vertices.tobytes(), thing.mesh.materials, thing.world_from_mesh.tobytes())
            for thing in room.world.things
        ]

    _unit_mesh.cache_clear()
    first = contents(make(7))
    _unit_mesh.cache_clear()
    others = [contents(make(seed)) for seed in range(3)]
    assert contents(make(7)) == first
    assert first not in others


@pytest.mark.parametrize("size", [(1.5, 1.5), (3.0, 5.0), (20.0, 12.0)])
def test_the_size_is_as_asked(size):
    room = make(1, kind="living_room", size=size)
    x0, y0, x1, y1 = room.plan.room.bounds
    assert (x1 - x0, y1 - y0) == pytest.approx(size, abs=0.021)
    assert mesh_faults(room) == []


def test_clutter_scales_the_mess():
    def mess(clutter):
        outcomes = [own for seed in range(3) for own in make(seed, kind="office", clutter=clutter).outcomes]
        return sum(len(own.pieces) for own in outcomes if own.rule.mess)

    assert 0 == mess(0) < mess(0.5) < mess(3)


@pytest.mark.parametrize("seed", range(4))
def test_kept_things_stay_and_the_rest_is_reshuffled(seed):
    before = make(seed, kind="bedroom")
    kept = [boxed(before, "bed")[0], *boxed(before, "dresser")[:1]]
    after = make(seed + 100, keep=kept, kind="bedroom", clutter=0.5)
    assert set(kept) == set(before.world.things) & set(after.world.things)
    assert all(bed is kept[0] or bed.box.size[0] <= 1.2 for bed in boxed(after, "bed"))
    assert mesh_faults(after) == []
    head = kept[0].box.world_from_box @ (0, kept[0].box.size[1] / 2, 0, 1)
    behind = [wall.local(head[:2])[1] for wall in after.plan.room.walls if math.cos(wall.yaw - kept[0].box.yaw) > 0.9]
    assert len(before.plan.room.walls) > 4 or min(map(abs, behind)) < 0.3


def test_kept_things_too_far_apart_are_refused():
    things = [Thing(f"crate {x}", "box", block((1, 1, 1)), upright_pose(0, (x, 0, 0))) for x in (0, 500)]
    with pytest.raises(InputError, match="apart"):
        make(0, keep=things)


def test_a_new_class_needs_no_rule():
    library = load_library(meshes={"safe": {"a": block((0.6, 0.5, 0.9))}, "kettle": {"a": block((0.2, 0.15, 0.25))}})
    found = [make(seed, library) for seed in range(6)]
    for label, on_floor in (("safe", True), ("kettle", False)):
        heights = [thing.world_from_mesh[2, 3] for room in found for thing in boxed(room, label)]
        assert len(heights) >= 3
        assert all((height == 0) == on_floor for height in heights)
    assert [fault for room in found for fault in mesh_faults(room)] == []


def test_library_meshes_stand_in_for_props_and_get_boxes_on_request():
    library = Library({"bookshelf": [Model("a", block((0.9, 0.3, 1.8)), clutter=True)]})
    shelves = [
        thing
        for seed in range(4)
        for thing in make(seed, library, kind="lounge").world.things
        if thing.label == "bookshelf"
    ]
    assert {len(thing.mesh.faces) == 12 for thing in shelves} == {True, False}
    assert not any(thing.box for thing in shelves)
    assert boxed(make(0, library, kind="lounge", boxed=("bookshelf",)), "bookshelf")


@pytest.mark.parametrize("bad", [{"kind": "garage"}, {"size": (1, 4)}, {"size": (4, math.nan)}, {"clutter": -1}])
def test_bad_settings_are_refused(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        RoomSettings(**bad)


@pytest.mark.parametrize(("label", "symmetric"), [("bench", True), ("stool", False)])
def test_a_users_mesh_in_a_props_place_says_itself_whether_it_has_a_front(label, symmetric):
    library = Library({label: [Model("a", block((0.5, 0.4, 0.5)), symmetric=symmetric)]}, builtin_share=0)
    fronts = {thing.box.front_known for seed in range(3) for thing in boxed(make(seed, library), label)}
    assert fronts == {not symmetric}


def test_a_pillar_can_be_kept_though_walls_are_rebuilt():
    pillar, wall = (Thing(name, "wall", block((0.4, 0.4, 2.3)), np.eye(4)) for name in ("pillar 1", "wall 1"))
    assert {pillar, wall} & set(make(0, keep=[pillar, wall]).world.things) == {pillar}
