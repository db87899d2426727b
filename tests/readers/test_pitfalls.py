"""The usual ways of getting RGB-D files wrong. Each gives the right reading, or a refusal that names the cause."""

import json
from dataclasses import astuple

import numpy as np
import pytest

from semantic_pose.rgbd.errors import InputError
from semantic_pose.rgbd.frame import Intrinsics
from semantic_pose.rgbd.levelling import level
from semantic_pose.rgbd.readers.capture import open_capture
from semantic_pose.rgbd.readers.lens import ray_lengths
from semantic_pose.rgbd.readers.options import ReadOptions


def read(path, **options):
    return open_capture(path, ReadOptions(**options))[0]


def snapshot(save, folder, values, focal=131, model="Brown Conrady"):
    rows = f"Resolution x,160\nResolution y,120\nFx,{focal}\nFy,{focal}\nPPx,80.5\nPPy,58.5\nDistorsion,{model}\n"
    save(folder / "a_Depth_metadata.csv", "Frame Info: \nType,Depth\n" + rows)
    return save(folder / "a_Depth.raw", values.tobytes())


def kinect(depth):
    return 348 / np.rint(348 / depth)


def test_a_colour_map_points_to_the_raw_file(tmp_path, view, save):
    snapshot(save, tmp_path, view.mm)
    with pytest.raises(InputError, match=r"colour-mapped.*a_Depth\.raw"):
        read(save(tmp_path / "a_Depth.png", view.color))
    assert open_capture(tmp_path).layout.files == [tmp_path / "a_Depth.raw"]


def test_quarter_millimetres(tmp_path, view, save):
    path = snapshot(save, tmp_path, view.mm * 4)
    with pytest.raises(InputError, match="--depth-scale"):
        read(path)
    assert read(path, sensor="realsense_l515").depth == pytest.approx(view.depth, abs=1e-3)
    assert read(snapshot(save, tmp_path, view.mm * 4, 115, "None")).depth == pytest.approx(view.depth, abs=1e-3)


@pytest.mark.parametrize("order", "<>")
def test_raw_byte_order(tmp_path, view, save, order):
    assert read(snapshot(save, tmp_path, view.mm.astype(f"{order}u2"))).depth == pytest.approx(view.depth, abs=1e-3)


def test_tum_units_outside_the_tum_layout(folder, view, save):
    depth = kinect(view.depth)
    path = save(folder / "depth.png", 5 * np.rint(depth * 1000).astype(np.uint16))
    assert read(path).depth == pytest.approx(depth, abs=1e-3)
    for values in (view.mm * 5, np.rint(view.depth * 5000).astype(np.uint16)):
        with pytest.raises(InputError, match="--depth-scale"):
            read(save(path, values))
        assert read(path, depth_scale=5000).depth == pytest.approx(view.depth, abs=1e-3)


@pytest.mark.parametrize("sensor", [kinect, np.asarray, lambda depth: depth / 9 + 1.7])
def test_millimetres_in_the_tum_layout(folder, view, save, sensor):
    save(folder / "depth.txt", "1.5 depth/1.5.png")
    with pytest.raises(InputError, match="--depth-scale"):
        read(save(folder / "depth" / "1.5.png", np.rint(sensor(view.depth) * 1000).astype(np.uint16)))


def test_metres_times_256(folder, view, save):
    path = save(folder / "depth.png", np.rint(view.depth * 256).astype(np.uint16))
    with pytest.raises(InputError, match="--depth-scale"):
        read(path)
    assert read(path, depth_scale=256).depth == pytest.approx(view.depth, abs=0.003)


@pytest.mark.parametrize("scale", [None, 1000])
def test_rotated_bits_also_beyond_8_metres(folder, view, save, scale):
    mm = view.mm.copy()
    mm[0, :9] = 9000
    frame = read(save(folder / "depth.png", (mm << 3) | (mm >> 13)), depth_scale=scale)
    assert frame.depth == pytest.approx(mm / 1000)


def test_column_major_intrinsics(tmp_path, view, save):
    document = {"width": 160, "height": 120, "intrinsic_matrix": view.matrix.T.ravel().tolist()}
    save(tmp_path / "camera_intrinsic.json", json.dumps(document))
    assert read(save(tmp_path / "depth" / "0.png", view.mm)).intrinsics == view.intrinsics


def test_intrinsics_for_the_colour_size(tmp_path, view, save):
    path = save(tmp_path / "depth.png", view.mm)
    assert astuple(read(path, intrinsics=view.large).intrinsics) == pytest.approx(astuple(view.intrinsics))
    small, large = astuple(view.intrinsics), astuple(view.large)
    for partly in (small[:2] + large[2:], large[:2] + small[2:], (small[0], large[1], small[2], large[3])):
        with pytest.raises(InputError, match="partly rescaled"):
            read(path, intrinsics=Intrinsics(*partly))


@pytest.mark.parametrize("quarters", range(4))
def test_sideways_and_upside_down_phone_frames(tmp_path, view, save, quarters):
    cos, sin = np.cos(quarters * np.pi / 2), np.sin(quarters * np.pi / 2)
    pose = view.pose @ [[cos, -sin, 0, 0], [sin, cos, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
    arkit = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]]) @ pose @ np.diag([1, -1, -1, 1])
    document = {"intrinsics": view.matrix.ravel().tolist(), "cameraPoseARFrame": arkit.ravel().tolist()}
    save(tmp_path / "frame_00000.json", json.dumps(document))
    mm = np.rint(view.draw(view.intrinsics, (120, 160), pose) * 1000).astype(np.uint16)
    levelled = level(read(save(tmp_path / "depth_00000.png", mm))).world_from_camera
    assert levelled[2] == pytest.approx(pose[2], abs=0.02)


@pytest.mark.parametrize(("quarters", "down"), [(0, None), (1, (1, 0)), (2, (0, -1)), (3, (-1, 0))])
def test_turned_phone_frames_without_poses(tmp_path, view, save, quarters, down):
    depth = view.draw(Intrinsics(200, 200, 127.5, 95.5), (192, 256), view.pose)
    capture = open_capture(save(tmp_path / "depth.npy", np.rot90(depth, quarters)))
    assert ("sideways" in str(capture.facts["warnings"])) == bool(quarters)
    if down:
        assert capture[0].gravity == pytest.approx([*np.cos(0.35) * np.array(down), np.sin(0.35)], abs=0.02)


def test_colour_from_another_camera(tmp_path, view, save):
    save(tmp_path / "color.png", np.dstack([np.tile(np.arange(160, dtype=np.uint8), (120, 1))] * 3))
    save(tmp_path / "depth.png", np.full((120, 160), 2000, np.uint16))
    for name, focal in (("ir", 130), ("color", 100)):
        save(tmp_path / f"calib_{name}.yaml", f"%YAML:1.0\ncameraMatrix: [{focal}, 0, 80, 0, {focal}, 60, 0, 0, 1]")
    assert read(tmp_path).color is None
    assert "depth alone" in str(open_capture(tmp_path).facts["warnings"])
    save(tmp_path / "calib_pose.yaml", "rotation: [1, 0, 0, 0, 1, 0, 0, 0, 1]\ntranslation: [0.06, 0, 0]")
    assert read(tmp_path).color[60, [80, 145], 0].tolist() == [83, 133]


def test_the_colour_camera_is_fitted_to_its_picture(tmp_path, view, save):
    save(tmp_path / "depth.png", np.full((120, 160), 2000, np.uint16))
    save(tmp_path / "calib_ir.txt", "130 130 80 60")
    save(tmp_path / "calib_color.txt", "1040 1040 959.5 539.5")
    save(tmp_path / "calib_pose.yaml", "rotation: [1, 0, 0, 0, 1, 0, 0, 0, 1]\ntranslation: [0, 0, 0]")
    for (width, height), expected in (((240, 135), [120, 160]), ((160, 120), [80, 120])):
        save(tmp_path / "color.png", np.dstack([np.tile(np.arange(width, dtype=np.uint8), (height, 1))] * 3))
        assert read(tmp_path).color[60, [80, 120], 0] == pytest.approx(expected, abs=1)


def test_ray_length(folder, view, save):
    path = save(folder / "depth.npy", view.depth * ray_lengths(view.intrinsics, view.depth.shape))
    with pytest.raises(InputError, match="--depth-kind"):
        read(path)
    assert read(path, depth_kind="ray").depth == pytest.approx(view.depth, abs=1e-4)
    assert read(path, depth_kind="z").depth.max() > view.depth.max()


@pytest.mark.parametrize(
    "wrong", [lambda depth: depth / depth.max(), lambda depth: depth * 100, lambda depth: depth * 10]
)
def test_depth_that_is_not_metric(folder, view, save, wrong):
    with pytest.raises(InputError, match="--depth-scale"):
        read(save(folder / "depth.npy", wrong(view.depth)))
