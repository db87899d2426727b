from dataclasses import replace
from io import BytesIO
from itertools import cycle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from semantic_pose.net.model import ModelInfo
from semantic_pose.net.paper.bins import BINS, decode_depths, decode_poses, depth_bin, pose_bin
from semantic_pose.net.paper.detector import PaperDetector
from semantic_pose.net.paper.heat_maps import pool
from semantic_pose.net.paper.preprocessing import channel_gains, crop, encode, make_view, rescaled
from semantic_pose.net.paper.proposals import propose
from semantic_pose.net.paper.suppression import suppress
from semantic_pose.net.rectangles import projected_rectangles, rectangle_ious
from semantic_pose.rgbd.box import wrap


@pytest.fixture
def view(room):
    return make_view(room.frame, room.truth.world_from_camera)


@pytest.fixture
def detector():
    """Calls everything a chair, 3 m away and turned by 24 degrees, or the other way when mirrored."""
    rows = cycle((np.array([5, 0, 0]), 20 * np.eye(BINS)[pose], 20 * np.eye(BINS)[depth_bin(3)]) for pose in (2, -2))
    options = {"encoding": "normals", "means": [128] * 5, "sizes": {"chair": [0.5, 0.6, 0.9]}}
    info = ModelInfo("paper", ("chair", "dresser"), 0.5, options)
    return PaperDetector(info, lambda crops: [np.tile(row, (len(crops), 1)) for row in next(rows)])


def test_each_encoding_of_the_floor(view):
    depth = view.depth[230, 160]
    luminance, stored, *normal = encode(view, "normals")[230, 160] / 255
    assert (luminance, 8 * stored) == pytest.approx((60 / 255, depth), abs=0.02)
    assert 2 * np.array(normal) - 1 == pytest.approx([0, -np.cos(0.25), -np.sin(0.25)], abs=0.03)
    _, disparity, height, angle = encode(view, "hha")[230, 160] / 255
    assert (2 * disparity, 3 * height - 0.3, angle) == pytest.approx((1 / depth, 0, 0), abs=0.02)
    joined = np.dstack([encode(view, "normals"), encode(view, "hha")[..., 2]])
    assert np.array_equal(encode(view, "normals_height"), joined)


def test_crops_are_centred_padded_and_mirrored():
    image = np.random.default_rng(0).integers(256, size=(100, 120, 5), dtype=np.uint8)
    rectangle, means = np.array([[10.0, 20, 105, 67]]), np.full(5, 127.5, np.float32)
    [plain] = crop(image, rectangle, means, channel_gains("normals", True), False)
    assert np.array_equal(plain[24:72], (image[20:68, 10:106] - 127.5) / 64)
    assert not plain[:24].any()
    assert not plain[72:].any()
    [mirrored] = crop(image, rectangle, means, channel_gains("normals", False, True), True)
    assert np.array_equal(mirrored, plain[:, ::-1] * [0, 1, -1, 1, 1])


def test_decoding_is_local_and_wraps_around():
    histogram = np.zeros((1, BINS))
    histogram[0, [0, 29, 15]] = 0.45, 0.15, 0.4
    assert np.degrees(decode_poses(histogram)) == pytest.approx([-3])
    assert decode_depths(histogram) == pytest.approx([0.5])


@given(st.floats(-7, 7), st.floats(0.5, 8))
def test_bins_hold_their_values(yaw, depth):
    assert abs(wrap(decode_poses(np.eye(BINS)[[pose_bin(yaw)]]) - yaw)) <= np.radians(6.001)
    assert decode_depths(np.eye(BINS)[[depth_bin(depth)]]) == pytest.approx([depth], rel=0.05)


@pytest.mark.parametrize("overlap", [0.2, 0.6])
def test_suppression_is_greedy(overlap):
    rng = np.random.default_rng(0)
    rectangles, scores = np.sort(rng.uniform(0, 99, (300, 2, 2)), 1).reshape(-1, 4), rng.random(300)
    overlaps, kept = rectangle_ious(rectangles, rectangles), []
    for index in np.argsort(-scores):
        if (overlaps[index, kept] <= overlap).all():
            kept.append(index)
    assert suppress(rectangles, scores, overlap).tolist() == kept
    assert suppress(rectangles, scores, overlap, 5).tolist() == kept[:5]


def test_the_first_proposals_find_the_furniture(room, view):
    true = projected_rectangles(room.truth.objects, view.world_from_camera, view.frame)
    assert rectangle_ious(true, propose(view, 20)).max(1).min() > 0.7


def test_a_model_of_mean_size_stands_on_the_floor(room, detector):
    chair = room.truth.objects[0]
    rectangles = projected_rectangles([chair], room.truth.world_from_camera, room.frame)
    pose, [box] = detector.answer_rectangles(room.frame, rectangles)
    box = box.moved(room.truth.world_from_camera @ np.linalg.inv(pose))
    assert (box.label, box.size) == ("chair", (0.5, 0.6, 0.9))
    assert box.center == pytest.approx(chair.center, abs=0.15)
    assert box.yaw == pytest.approx(1 + np.radians(24), abs=0.02)


def test_detections_and_heat_maps_share_a_world(room, detector):
    pose = room.truth.world_from_camera
    boxes = detector.detect(room.frame, world_from_camera=pose).objects
    maps = detector.heat_maps(room.frame, pose)
    assert maps.scores.shape == (2, 300, 400)
    assert (maps.scores.max(), np.nanmax(maps.yaws)) == pytest.approx((boxes[0].score, 1 + np.radians(24)))
    assert detector.detect(room.frame, 0.999).objects == ()
    files = maps.files(room.frame)
    assert Image.open(BytesIO(files["class.png"])).size == Image.open(BytesIO(files["pose.png"])).size == (400, 300)
    assert np.load(BytesIO(files["heat.npz"]))["classes"].tolist() == ["chair", "dresser"]


def test_heat_maps_reuse_only_the_answers_of_their_own_frame(room, detector):
    pose = detector.detect(room.frame, fast=True).world_from_camera
    detector.network = None
    assert detector.heat_maps(room.frame, pose).scores.any()
    assert not detector.heat_maps(replace(room.frame, depth=0 * room.frame.depth), pose).scores.any()


def test_heat_maps_take_the_best_rectangle():
    rectangles, scores = np.array([[0, 0, 1, 0], [1, 0, 2, 0]]), np.array([[0.75, 0.125], [0.25, 0.5]])
    maps = pool(("a", "b"), (1, 4), rectangles, scores, np.array([1.0, 2.0]))
    assert maps.scores[:, 0].tolist() == [[0.75, 0.75, 0.25, 0], [0.125, 0.5, 0.5, 0]]
    np.testing.assert_array_equal(maps.yaws[0], [1, 1, 2, np.nan])


@pytest.mark.parametrize(("shape", "depth"), [((48, 64), 0), ((1, 1), 2), ((3, 3), 2), ((4, 300), 2), ((60, 9), 2)])
def test_empty_and_tiny_frames_give_finite_answers(room, detector, shape, depth):
    frame = replace(room.frame, depth=np.full(shape, depth, np.float32), color=None)
    assert np.isfinite([box.center for box in detector.detect(frame).objects]).all()
    assert detector.heat_maps(frame).pictures(frame)["pose"].shape == (*shape, 3)


def test_rectangles_keep_the_images_edges_when_rescaled():
    assert rescaled(np.array([[-0.5, -0.5, 7.5, 3.5]]), (4, 8), (8, 24)).tolist() == [[-0.5, -0.5, 23.5, 7.5]]
