import json
import shutil
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import semantic_pose
from semantic_pose.net.colour.evidence import label_probabilities
from semantic_pose.net.detector import load_detector
from semantic_pose.net.evaluation.true_boxes import answer_true_boxes
from semantic_pose.net.metrics import match_frame, score
from semantic_pose.net.model import SHIPPED, WEIGHTS
from semantic_pose.rgbd.box import upright_pose
from semantic_pose.rgbd.dataset import Dataset
from semantic_pose.rgbd.errors import InputError
from semantic_pose.rgbd.levelling import level
from semantic_pose.rgbd.overlap import box_ious
from semantic_pose.sim.rooms.cameras import sample_camera
from semantic_pose.sim.rooms.generate import generate_room
from semantic_pose.sim.scan import prepare, scan
from semantic_pose.sim.sensors import SENSORS

WALL = np.full((480, 640), 2.5, np.float32)
CAMERA = (525, 525, 319.5, 239.5)


@cache
def scans():
    frames = []
    for seed in range(12):
        rng = np.random.default_rng([77, seed])
        room = generate_room(rng)
        frames.append(scan(prepare(room.world), sample_camera(room, rng), SENSORS["kinect_v1"], rng))
    return frames


@pytest.mark.parametrize("model", SHIPPED)
def test_shipped_models_find_simulated_furniture(model):
    results = [load_detector(model).detect(one.frame, 0.05) for one in scans()]
    figures = score(results, [one.truth for one in scans()])
    assert figures["best_f1"] > 55
    assert figures["pose_median_deg"] < 12


def test_the_default_model_finds_real_furniture(sample_data):
    dataset = Dataset(sample_data / "nyu" / "dev")
    frames = [dataset[index] for index in range(0, len(dataset), 10)]
    figures = score([load_detector().detect(one.frame, 0.05) for one in frames], [one.truth for one in frames])
    assert figures["best_f1"] > 55
    assert figures["gravity_median_deg"] < 2


@pytest.mark.parametrize("yaw", [np.pi / 2, 2.5, -2.0])
def test_the_yaw_of_a_given_world_changes_nothing(yaw):
    one = max(scans(), key=lambda one: len(one.truth.objects))
    plain, turned = (
        load_detector().detect(one.frame, least, True, upright_pose(turn) @ one.truth.world_from_camera).objects
        for least, turn in ((0.5, 0), (0.45, yaw))
    )
    assert plain and box_ious(plain, [box.moved(upright_pose(-yaw)) for box in turned]).max(1).min() > 0.95


def test_an_overview_finds_the_same_objects_in_rooms_far_apart():
    one, overview = max(scans(), key=lambda one: len(one.truth.objects)), load_detector().overview(0)

    def boxes(min_score):
        best = [(box, *max(scores.items(), key=lambda item: item[1])) for box, scores in overview.opinions([])]
        return [replace(box, label=label, score=score) for box, label, score in best if score > min_score]

    assert boxes(0) == []
    for _ in range(2):
        overview.add(one.frame, one.truth.world_from_camera)
    # Doubtful candidates vary with where the tiles fall.
    alone = boxes(0.75)
    assert sum(match.true is not None for match in match_frame(alone, one.truth.objects, 0.25)) >= len(alone) / 2 > 0
    shifts = [upright_pose(0, (x, y, 0)) for x, y in ((0, 0), (10.5, 0), (2000, -3000))]
    for shift in shifts[1:]:
        overview.add(one.frame, shift @ one.truth.world_from_camera)
    found = boxes(0.3)
    copies = [box.moved(shift) for box in alone for shift in shifts]
    alike = np.equal.outer([box.label for box in copies], [box.label for box in found])
    assert ((box_ious(copies, found) > 0.6) & alike).any(1).all()
    assert len(boxes(0.75)) == pytest.approx(len(copies), rel=0.25)


def test_rectangles_get_the_same_answers_whatever_was_detected_before():
    first, second = sorted(scans(), key=lambda one: len(one.truth.objects))[-2:]
    detector, answers = load_detector(), []
    for frame, fast in ((first.frame, False), (second.frame, True), (second.frame, False)):
        detector.detect(frame, fast=fast)
        answers.append(answer_true_boxes(detector, second.frame, second.truth))
    assert answers[0] and answers[0] == answers[1] == answers[2]


def test_the_floor_of_simulated_frames_is_found():
    errors = [abs(level(one.frame).world_from_camera - one.truth.world_from_camera)[2, 3] for one in scans()]
    assert np.median(errors) < 0.03


def test_a_black_picture_leaves_depth_to_decide():
    for one in scans()[:4]:
        dark, plain = (
            [box.score for box in load_detector().detect(replace(one.frame, color=color), 0.6).objects]
            for color in (np.zeros((480, 640, 3), np.uint8), None)
        )
        assert dark == pytest.approx(plain, abs=0.03)


def test_a_picture_on_its_side_is_turned_upright_for_the_colour_network():
    color = scans()[0].frame.color
    upright = label_probabilities(color, np.array([0, -1, 0]))
    # Turning a picture counter-clockwise takes its top to the left.
    assert label_probabilities(np.rot90(color), np.array([-1, 0, 0])) == pytest.approx(np.rot90(upright), abs=1e-5)


def test_a_bare_wall_is_a_success_with_no_objects():
    result = semantic_pose.detect(WALL, CAMERA)
    assert result["format"] == 1
    assert result["objects"] == []


def test_the_api_treats_nan_as_no_reading_and_returns_json():
    frame = max(scans(), key=lambda one: len(one.truth.objects)).frame
    result = semantic_pose.detect(frame.depth, frame.intrinsics.matrix, frame.color)
    assert result["objects"]
    holed = np.where(frame.depth > 0, frame.depth, np.nan).astype(float)
    assert json.loads(json.dumps(semantic_pose.detect(holed, frame.intrinsics.matrix, frame.color))) == result


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((WALL * 1000, CAMERA), "depth: must be in metres"),
        ((WALL * 0, CAMERA), "depth: holds no readings"),
        ((WALL[..., None], CAMERA), "depth: must have the shape"),
        ((WALL[::2, ::2], CAMERA), "intrinsics: .*absurd"),
        ((WALL, np.ones((3, 3))), "intrinsics: not a camera matrix"),
        ((WALL, CAMERA, np.zeros((480, 640, 3))), "color: must be uint8"),
        ((WALL, CAMERA, np.zeros((640, 480, 3), np.uint8)), "color: must show the same view"),
        ((WALL, CAMERA, None, (0, 0, 0)), "gravity: must be finite"),
    ],
)
def test_arrays_that_would_mislead_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        semantic_pose.detect(*arguments)


def test_damaged_and_newer_models_are_named(tmp_path):
    with pytest.raises(InputError, match="not a model folder"):
        load_detector(tmp_path)
    shutil.copytree(SHIPPED["default"], tmp_path, dirs_exist_ok=True)
    (tmp_path / "network.onnx").write_bytes((tmp_path / "network.onnx").read_bytes()[:5000])
    with pytest.raises(InputError, match=r"network\.onnx: .*damaged"):
        load_detector(tmp_path)
    (tmp_path / "model.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="newer"):
        load_detector(tmp_path)


def test_the_weights_total_25_mb_at_most():
    assert sum(path.stat().st_size for path in WEIGHTS.rglob("*")) <= 25_000_000


def test_a_lower_threshold_adds_weak_boxes_and_leaves_the_others_as_they_were():
    frame = max(scans(), key=lambda one: len(one.truth.objects)).frame
    few, many = (semantic_pose.detect(frame.depth, frame.intrinsics, min_score=low)["objects"] for low in (0.2, 0.02))
    assert len(many) > len(few) > 0
    assert many[: len(few)] == few
    assert not any("model" in box for box in many[len(few) :])
