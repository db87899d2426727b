from dataclasses import replace

import numpy as np
import pytest
import trimesh

from semantic_pose.furniture.classes import CLASSES
from semantic_pose.net.fusion.agreement import pose_mistake
from semantic_pose.net.fusion.cloud import MAX_POINTS, ThinCloud
from semantic_pose.net.fusion.scanned import detect_scanned
from semantic_pose.net.fusion.splats import splat
from semantic_pose.net.fusion.tubes import Tubes
from semantic_pose.net.fusion.twins import with_twins
from semantic_pose.net.fusion.walk import MAX_KEY_FRAMES, key_frames
from semantic_pose.net.model import SHIPPED, read_info
from semantic_pose.rgbd.box import Box, upright_pose
from semantic_pose.rgbd.frame import Frame, Intrinsics, transform
from semantic_pose.rgbd.result import Result
from semantic_pose.sim.raster import rasterise
from semantic_pose.sim.rooms.cameras import camera_pose

CAMERA = Intrinsics(60, 60, 39.5, 29.5)
TABLE = Box("table", (0, 1, 0.375), (1.4, 0.8, 0.75), 0, 0.8)


@pytest.fixture(scope="module")
def room():
    parts = [((5, 4, 2.5), (0, 0, 1.25)), (TABLE.size, TABLE.center), ((1.6, 1, 0.5), (-1.7, -1.5, 0.25))]
    return trimesh.util.concatenate([trimesh.creation.box(size, upright_pose(0, at)) for size, at in parts])


def view(room, yaw=0.0, x=0.0):
    pose = camera_pose(np.array([x, -1.5, 1.4]), np.pi / 2 + yaw, -0.35, 0)
    return Frame(rasterise(room.vertices, room.faces, np.linalg.inv(pose), CAMERA, (60, 80))[0], CAMERA), pose


class Seer:
    """An overview that knows these boxes, and gives any other hint no score."""

    def __init__(self, *boxes):
        self.boxes = boxes

    def opinions(self, hints):
        blank = dict.fromkeys(CLASSES, 0.0)
        return [(box, blank | {box.label: box.score}) for box in self.boxes] + [(box, blank) for box in hints]


def fused(room, sightings, overview=None):
    tubes = Tubes()
    for yaw, boxes in sightings:
        tubes.add(*view(room, yaw), boxes)
    return [box for box, _ in tubes.objects(min(read_info(folder).min_score for folder in SHIPPED.values()), overview)]


def test_a_tube_goes_on_after_looking_away_and_votes_on_class_and_front(room):
    turned = replace(TABLE, label="desk", center=(0.1, 1, 0.375), size=(0.8, 1.4, 0.75), yaw=np.pi / 2, score=0.5)
    [box] = fused(room, [(0, (TABLE,)), (3, ()), (3, ()), (0.1, (turned,)), (0, (TABLE,))])
    assert (box.label, box.extra["views"]) == ("table", 3) and box.score > 0.65
    assert (*box.size, box.yaw) == pytest.approx((*TABLE.size, 0)) and 0 < box.center[0] < 0.05


def test_views_that_show_the_place_empty_outvote_one_sighting(room):
    assert len(fused(room, [(0, (TABLE,))] + [(3, ())] * 6)) == 1
    assert fused(room, [(0, (TABLE,))] + [(0, ())] * 6) == []


def test_the_overview_settles_a_doubtful_class_and_a_doubtful_object(room):
    table, desk = replace(TABLE, score=0.45), replace(TABLE, label="desk", score=0.5)
    sightings = [(0, (desk, table))] * 3
    assert [box.label for box in fused(room, sightings)] == ["desk"]
    assert [box.label for box in fused(room, sightings, Seer(TABLE))] == ["table"]
    assert fused(room, sightings, Seer()) == []


def test_a_model_with_a_high_threshold_keeps_an_object_that_one_view_missed(room):
    tubes = Tubes(0.94)
    for boxes in [(replace(TABLE, score=0.99),)] * 3 + [()]:
        tubes.add(*view(room), boxes)
    [(box, _)] = tubes.objects(0.94)
    assert 0.94 < box.score < 0.99


def test_the_overview_gives_the_whole_of_a_table_that_views_show_in_halves(room):
    whole = replace(TABLE, center=(0.5, 1, 0.375), size=(2.4, 0.8, 0.75))
    [box] = fused(room, [(0, (TABLE,)), (0, (replace(TABLE, center=(1, 1, 0.375)),))], Seer(whole))
    assert (box.center, box.size) == (whole.center, whole.size)


def test_the_overview_adds_nothing_that_no_view_detected(room):
    assert [box.center for box in fused(room, [(0, (TABLE,))], Seer(TABLE, replace(TABLE, center=(9, 9, 0.4))))] == [
        TABLE.center
    ]


def test_a_sure_chair_speaks_for_a_doubtful_one_of_its_size_only(room):
    sure = Box("chair", (-1, 1, 0.45), (0.45, 0.55, 0.9), 0, 0.95)
    twin = Box("chair", (1, 1, 0.45), (0.55, 0.45, 0.9), 1, 0.4)
    other = replace(twin, size=(0.55, 0.45, 1.1))

    def score(*boxes):
        tubes = Tubes()
        tubes.add(*view(room), boxes)
        return tubes.objects(0, Seer(*boxes))[-1][0].score

    assert score(sure, twin) > score(twin) + 0.05
    assert score(sure, other) == pytest.approx(score(other))


def test_a_weak_guess_gains_nothing_from_a_sure_one_that_it_touches():
    scores = np.array([[0.9, 0], [0.3, 0.4]])
    assert with_twins([TABLE, replace(TABLE, center=(1.35, 1, 0.375))], scores) == pytest.approx(scores)


def test_a_chair_under_a_table_stays_apart(room):
    chair = Box("chair", (0, 0.65, 0.45), (0.5, 0.5, 0.9), 0, 0.7)
    assert [box.label for box in fused(room, [(0, (TABLE, chair))] * 3)] == ["table", "chair"]


def test_key_frames_skip_lost_and_repeated_views_and_are_limited():
    assert key_frames([None] + [upright_pose(0, (x, 0, 0)) for x in [0] * 30 + [1] * 30 + [0] * 30]) == [1, 31]
    keys = key_frames([upright_pose(0, (x / 10, 0, 0)) for x in range(3000)])
    assert MAX_KEY_FRAMES / 2 < len(keys) <= MAX_KEY_FRAMES and keys[-1] > 2900


def test_poses_in_another_convention_are_named(room):
    frames, poses = zip(*(view(room, 0.3 * step, 0.3 * step) for step in range(5)), strict=True)
    assert pose_mistake(frames, poses) is None
    assert pose_mistake(frames, np.linalg.inv(poses)) == "world to camera"
    assert "y up" in pose_mistake(frames, poses @ np.diag([1, -1, -1, 1]))


def test_the_cloud_stays_bounded():
    cloud, rng = ThinCloud(), np.random.default_rng(0)
    for _ in range(3):
        cloud.add(rng.random((200_000, 3), np.float32) * (30, 30, 0), None)
    points, colors = cloud.thinned()
    assert MAX_POINTS / 2 < len(points) <= MAX_POINTS and colors is None


def test_a_cloud_renders_like_its_mesh(room):
    frame, pose = view(room)
    depth = splat(trimesh.sample.sample_surface(room, 200_000, seed=0)[0], 0.02, np.linalg.inv(pose), CAMERA, (60, 80))
    assert np.percentile(abs(depth - frame.depth), 85) < 0.03


class TableFinder:
    """Sees the table only in a levelled view that shows its top."""

    min_score = 0.3

    def overview(self, wall_yaw):
        return None

    def detect(self, frame, min_score, fast, world_from_camera):
        points = transform(world_from_camera, frame.intrinsics.unproject(frame.depth)[frame.depth > 0])
        top = points[TABLE.contains(points) & (abs(points[:, 2] - 0.74) < 0.02)]
        return Result(world_from_camera, (TABLE,) if len(top) > 200 else ())


@pytest.mark.parametrize(("tilt", "as_cloud"), [(0, False), (-90, True), (90, False), (-84, False)])
def test_a_scan_is_stood_upright_with_y_or_z_up_or_by_the_given_gravity(room, tilt, as_cloud):
    scan_from_world = trimesh.transformations.rotation_matrix(np.radians(tilt), (1, 0, 0)) @ upright_pose(0, (0, 0, -1))
    points = trimesh.sample.sample_surface(room, 60_000, seed=0)[0] if as_cloud else room.vertices
    detector = TableFinder() if tilt == 0 else None
    faces, gravity = None if as_cloud else room.faces, (0, 1, 0) if tilt == 90 else None
    found = detect_scanned(transform(scan_from_world, points), faces, detector, gravity=gravity, fast=True)
    assert found.result.world_from_camera @ scan_from_world == pytest.approx(np.eye(4), abs=0.02)
    assert [box.label for box in found.result.objects] == (["table"] if detector else [])
