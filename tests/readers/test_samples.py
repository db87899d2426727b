import json
from dataclasses import astuple

import numpy as np
import pytest
from scipy import ndimage

from semantic_pose.rgbd.errors import InputError
from semantic_pose.rgbd.readers.calibration_files import read_calibration
from semantic_pose.rgbd.readers.calibration_search import find_calibration
from semantic_pose.rgbd.readers.capture import open_capture
from semantic_pose.rgbd.readers.options import ReadOptions


@pytest.fixture
def captures(sample_data):
    return sample_data / "captures"


def test_every_sample_reads_as_expected(captures):
    for sample in json.loads((captures / "expected.json").read_text())["samples"]:
        path, options = captures / sample["depth_file"], ReadOptions()
        if sample["id"] == "kinect_v2_512x424":
            with pytest.raises(InputError, match="--depth-scale"):
                open_capture(path)[0]
            options = ReadOptions(depth_scale=sample["depth_units_per_metre"])
        capture = open_capture(path, options)
        facts = capture.facts
        assert facts["size"] == sample["size"], path
        assert facts["median_depth_m"] == pytest.approx(sample["median_valid_depth_m"], rel=0.001), path
        assert facts["valid_fraction"] == pytest.approx(sample["valid_fraction"], abs=0.001), path
        if sample["calibration_file"] or not facts["intrinsics_source"].startswith("assumed"):
            assert facts["intrinsics"] == pytest.approx(sample["intrinsics"], abs=0.5), path
        if sample["colour_file"] and sample["registered_to_colour"]:
            assert facts["color"].startswith("taken"), path
        assert (capture.poses[0] is not None) == ("pose_file" in sample), path


def test_pictures_are_refused(captures):
    for sample in json.loads((captures / "expected.json").read_text())["not_depth"]:
        with pytest.raises(InputError, match="colour-mapped"):
            open_capture(captures / sample["file"])[0]


@pytest.mark.parametrize(
    ("name", "size", "expected"),
    [
        ("azure_kinect/calibration.json", (640, 576), (504.61, 504.73, 332.78, 348.83)),
        ("azure_kinect/calibration.json", (1280, 720), (611.80, 611.93, 639.30, 365.85)),
        ("bop/scene_camera.json", (640, 480), (700, 700, 320, 240)),
        ("opencv_yaml/calib_ir.yaml", (512, 424), (366.95, 364.79, 242.99, 207.70)),
        ("ros_json/camera_info.json", (640, 480), (517.62, 517.78, 317.96, 242.82)),
        ("ros_yaml/depth_PS1080_PrimeSense.yaml", (640, 480), (575.28, 576.94, 317.66, 246.65)),
    ],
)
def test_calibration_files(captures, name, size, expected):
    camera = read_calibration(captures / "calibration_only" / name, size).fitted(size)
    assert astuple(camera.intrinsics) == pytest.approx(expected, abs=0.01)


def test_the_camera_is_chosen_by_the_depth_size(captures):
    folder = captures / "calibration_only" / "opencv_yaml"
    raw = find_calibration(folder, folder, (512, 424), (1920, 1080))
    assert (raw.source, raw.color.source) == ("calib_ir.yaml", "calib_color.yaml")
    assert raw.color_from_depth[3] == pytest.approx(-0.052, abs=0.001)
    assert find_calibration(folder, folder, (1920, 1080), (1920, 1080)).source == "calib_color.yaml"


def test_azure_colour_that_is_already_in_the_depth_camera(captures):
    path = captures / "calibration_only" / "azure_kinect" / "calibration.json"
    assert read_calibration(path, (640, 576), (640, 576)).color is None


@pytest.mark.parametrize("name", ["nyu_raw", "azure_kinect"])
def test_registered_colour_has_its_edges_where_the_depth_does(captures, name):
    frame = open_capture(captures / name)[0]
    grey, depth = frame.color.mean(axis=2), frame.depth
    edges = ndimage.maximum_filter(depth, 3) > 1.05 * ndimage.minimum_filter(np.where(depth > 0, depth, 99), 3)
    edges &= ndimage.minimum_filter(grey, 19) > 0
    contrast = ndimage.gaussian_gradient_magnitude(grey, 1.5)
    shifts = [(0, 0), (0, 8), (0, -8), (8, 0), (-8, 0)]
    unshifted, *shifted = (np.roll(contrast, shift, (0, 1))[edges].mean() for shift in shifts)
    assert unshifted > max(0.97 * max(shifted), 1.1 * np.mean(shifted))


def test_recorded_poses_agree_with_the_depth(captures):
    first, second = open_capture(captures / "stray_scanner")
    points = first.intrinsics.unproject(first.depth)[first.depth > 0]
    move = np.linalg.inv(second.world_from_camera) @ first.world_from_camera
    points = points @ move[:3, :3].T + move[:3, 3]
    columns, rows = np.rint(second.intrinsics.project(points)).astype(int).T
    inside = (columns >= 0) & (columns < 256) & (rows >= 0) & (rows < 192)
    assert np.median(abs(second.depth[rows[inside], columns[inside]] - points[inside, 2])) < 0.04
