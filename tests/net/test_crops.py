from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import semantic_pose
from semantic_pose.furniture.classes import CLASSES
from semantic_pose.net.crops.frustum import FRUSTUM, Frustums, box_from_numbers, box_numbers
from semantic_pose.net.crops.opinions import read_rectangles, review_boxes
from semantic_pose.net.crops.volume import VOLUME, cut_volumes, moved, moves_between, view_points
from semantic_pose.net.detector import load_detector
from semantic_pose.net.rectangles import projected_rectangles
from semantic_pose.rgbd.box import Box, upright_pose
from semantic_pose.rgbd.errors import InputError
from semantic_pose.rgbd.frame import Frame, Intrinsics, transform
from semantic_pose.rgbd.overlap import array_ious, box_array, box_ious
from semantic_pose.sim.reconstruction import reconstruct
from semantic_pose.sim.rooms.cameras import camera_pose, sample_camera
from semantic_pose.sim.rooms.generate import generate_room
from semantic_pose.sim.scan import prepare, scan
from semantic_pose.sim.sensors import SENSORS

MIRROR = np.diag([-1.0, 1, 1, 1])
WALL = np.full((480, 640), 2.5, np.float32)
CAMERA = (525, 525, 319.5, 239.5)


@cache
def rooms():
    """Five views of each of some rooms."""
    views, sensor = [], SENSORS["kinect_v1"].resized(0.5)
    for seed in range(8):
        rng = np.random.default_rng([78, seed])
        room = generate_room(rng)
        stage = prepare(room.world)
        views.append([scan(stage, sample_camera(room, rng), sensor, rng, color=False) for _ in range(5)])
    return views


def furnished():
    return [views[0] for views in rooms() if views[0].truth.objects]


def rectangles_of(one):
    return projected_rectangles(one.truth.objects, one.truth.world_from_camera, one.frame)


def test_a_mirrored_frustum_is_the_frustum_of_the_mirrored_frame():
    one = furnished()[0]
    pose, last = one.truth.world_from_camera, one.frame.depth.shape[1] - 1
    crop, _, world_from_crop = Frustums(one.frame, pose).cut(np.array([0, 60.2, 140.3, 200.4]))
    other = Frustums(replace(one.frame, depth=one.frame.depth[:, ::-1]), MIRROR @ pose @ MIRROR)
    mirrored, _, world_from_mirrored = other.cut(np.array([last - 140.3, 60.2, last, 200.4]))
    assert FRUSTUM.mirrored(crop) == pytest.approx(mirrored, abs=1e-3)
    assert world_from_mirrored == pytest.approx(MIRROR @ world_from_crop @ MIRROR)


def test_a_box_comes_back_from_its_numbers_and_from_their_mirror_image():
    box = Box("", (0.2, -0.3, 0.4), (1.4, 0.6, 0.8), 2.1)
    assert box_array([box_from_numbers(box_numbers(box))]) == pytest.approx(box_array([box]))
    mirrored = box_from_numbers(box_numbers(box) * FRUSTUM.number_signs)
    assert box_array([mirrored])[0] == pytest.approx([-0.2, -0.3, 0.4, 1.4, 0.6, 0.8, -2.1])


def test_a_volume_follows_its_box_and_ignores_repeated_views():
    one = furnished()[0]
    points, box = view_points(one.frame, one.truth.world_from_camera), one.truth.objects[0]
    scores, move = np.full((1, len(CLASSES)), 0.2), upright_pose(0.7, (3, -2, 0))
    crop = cut_volumes(points, box_array([box]), scores)
    elsewhere = np.column_stack([transform(move, points[:, :3]), points[:, 3]])
    assert VOLUME.cells(crop).any()
    assert cut_volumes(np.tile(elsewhere, (2, 1)), box_array([box.moved(move)]), scores) == pytest.approx(
        crop, abs=1e-3
    )
    mirrored = cut_volumes(points * np.float32([-1, 1, 1, 1]), box_array([box]) * [-1, 1, 1, 1, 1, 1, -1], scores)
    assert VOLUME.mirrored(crop) == pytest.approx(mirrored, abs=1e-3)


def test_a_volume_does_not_depend_on_the_other_boxes_or_on_where_the_room_lies():
    points = np.random.default_rng(0).uniform(0, [6, 6, 2, 1], (200_000, 4)).astype(np.float32)
    boxes = np.array([[1, 2, 0.5, 1, 0.8, 0.9, 0.4], [4, 3, 0.4, 2, 1.5, 0.8, 0.65], [-9000, 0, 0.4, 1, 1, 1, 0]])
    crops = cut_volumes(points, boxes)
    assert VOLUME.cells(crops).any((1, 2, 3)).tolist() == [True, True, False]
    assert cut_volumes(points, boxes[1:2]) == pytest.approx(crops[1:2])
    assert cut_volumes(points, boxes[:0]).shape == (0, VOLUME.length)


@pytest.mark.parametrize("quarters", range(4))
def test_moves_take_a_box_to_the_wanted_one_whichever_way_that_faces(quarters):
    boxes = np.array([[1, 2, 0.5, 1, 0.8, 0.9, 0.4]])
    wanted = np.array([[1.2, 1.9, 0.4, 1.3, 0.7, 0.8, 0.4 + quarters * np.pi / 2]])
    assert array_ious(moved(boxes, moves_between(boxes, wanted)), wanted) == pytest.approx(1)


def test_the_frustum_network_alone_names_and_places_most_objects():
    network, right, overlaps = load_detector().crop_network(FRUSTUM), [], []
    for one in furnished():
        beliefs, boxes = read_rectangles(network, one.frame, one.truth.world_from_camera, rectangles_of(one))
        right += [CLASSES[kind] == box.label for kind, box in zip(beliefs.argmax(1), one.truth.objects, strict=True)]
        overlaps += list(box_ious(boxes, one.truth.objects).diagonal())
    assert np.mean(right) > 0.7 and np.median(overlaps) > 0.4


def test_a_review_mends_rough_boxes_and_rejects_empty_ones():
    network, right, gains = load_detector().crop_network(VOLUME), [], []
    for views in rooms():
        points = np.concatenate([view_points(one.frame, one.truth.world_from_camera) for one in views])
        clear = [box for box in views[0].truth.objects if box.extra["visible_fraction"] > 0.5]
        true = box_array(clear)
        rough = np.vstack([true * [1, 1, 1, 0.85, 0.85, 1, 1] + [0.07, 0, 0, 0, 0, 0, 0], [99, 99, 0.4, 1, 1, 0.8, 0]])
        boxes, scores = review_boxes(network, points, rough)
        assert scores[-1].max() < 0.2
        right += [CLASSES[own.argmax()] == box.label for own, box in zip(scores, clear, strict=False)]
        gains += list((array_ious(boxes, true) - array_ious(rough, true)).diagonal())
    assert np.mean(right) > 0.6 and np.mean(gains) > 0.02


@pytest.mark.parametrize("model", ["default", "synthetic"])
def test_identify_gives_each_rectangle_its_object(model):
    right = []
    for one in furnished():
        large = np.flatnonzero((rectangles_of(one)[:, 2:] - rectangles_of(one)[:, :2] > 20).all(1))
        found = semantic_pose.identify(one.frame.depth, one.frame.intrinsics, rectangles_of(one)[large], model=model)
        right += [box["class"] == one.truth.objects[large[box["rectangle"]]].label for box in found["objects"]]
    assert len(right) > 10 and np.mean(right) > (0.8 if model == "default" else 0.5)
    assert semantic_pose.identify(WALL, CAMERA, [], model=model)["objects"] == []


@pytest.mark.parametrize(
    "rectangles",
    [
        [10, 10, 50, 50],
        [[100, 100, 50, 50]],
        [[0.1, 0.2, 0.5, 0.6]],
        [[200, 150, 1200, 900]],
        [[700, 10, 800, 50]],
        [[np.nan, 10, 50, 50]],
        [["left", 10, 50, 50]],
        [[10, 10, 50, 50]] * 101,
    ],
)
def test_rectangles_that_would_mislead_are_refused(rectangles):
    with pytest.raises(InputError, match="rectangles: "):
        semantic_pose.identify(WALL, CAMERA, rectangles)


def test_identify_is_not_sure_of_a_bare_wall_and_leaves_out_a_hole():
    depth = WALL.copy()
    depth[:, :250] = 0
    [box] = semantic_pose.identify(depth, CAMERA, [[20, 200, 150, 400], [350, 200, 550, 400]])["objects"]
    assert box["rectangle"] == 1 and box["score"] < 0.2


def test_a_wide_lens_leaves_no_more_points_than_the_limit():
    assert (
        len(view_points(Frame(np.ones((1024, 1024), np.float32), Intrinsics(190, 190, 512, 512)), np.eye(4))) <= 80_000
    )


def test_a_reconstruction_lies_on_the_surface_and_covers_what_was_seen():
    intrinsics = SENSORS["ideal"].resized(0.25).intrinsics
    frame, pose = Frame(WALL[::4, ::4], intrinsics), camera_pose(np.array([0, 0, 1.0]), np.pi / 2, 0)
    points = reconstruct([frame], [pose]).surface()
    seen = transform(pose, intrinsics.unproject(frame.depth)).reshape(-1, 3)
    assert points.min(0) == pytest.approx(seen.min(0), abs=0.05) and points.max(0) == pytest.approx(
        seen.max(0), abs=0.05
    )
    assert points[:, 1] == pytest.approx(2.5, abs=0.002)
