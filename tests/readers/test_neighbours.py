"""Which of the files around a depth image belong to it."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from semantic_pose.rgbd.errors import InputError
from semantic_pose.rgbd.readers.capture import open_capture
from semantic_pose.rgbd.readers.names import find_captures
from semantic_pose.rgbd.readers.options import ReadOptions


@pytest.mark.parametrize(("name", "text"), [("config.json", '{"depth_scale": 2000}'), ("depth_scale.txt", "0.0005")])
def test_a_unit_beside_the_calibration(folder, view, save, name, text):
    save(folder / name, text)
    assert abs(open_capture(save(folder / "depth/0.png", view.mm * 2))[0].depth - view.depth).max() < 1e-3


def test_an_npz_with_its_own_camera_and_unit(tmp_path, view):
    np.savez(tmp_path / "a.npz", depth=view.mm * 2, depth_scale=0.0005, K=view.matrix, meta=np.array({}))
    frame = open_capture(tmp_path / "a.npz")[0]
    assert frame.intrinsics == view.intrinsics and abs(frame.depth - view.depth).max() < 1e-3


@pytest.mark.parametrize(("name", "expected"), [("rgb", (200, 100, 50)), ("BGR_image", (50, 100, 200))])
def test_an_npz_with_its_own_picture(tmp_path, view, name, expected):
    np.savez(tmp_path / "a.npz", depth=view.mm, K=view.matrix, **{name: view.color})
    assert (open_capture(tmp_path / "a.npz")[0].color == expected).all()


def test_a_capture_below_loose_depth_files_is_found_too(tmp_path, view, save):
    for folder in (".", "second/depth", "second/label-filt"):
        save(tmp_path / folder / "0.png", view.mm)
    assert find_captures(tmp_path) == [tmp_path, tmp_path / "second"]


@pytest.mark.parametrize("name", ["shot.txt", "shot_K.txt", "depth_cam.txt", "params.txt", "K.npy"])
def test_a_calibration_by_any_name(tmp_path, view, save, name):
    save(tmp_path / name, view.matrix)
    save(tmp_path / "notes.txt", "1 2 3 4")
    save(tmp_path / "shot.png", view.mm)
    assert [frame.intrinsics for frame in open_capture(tmp_path)] == [view.intrinsics]


def test_frames_keep_to_their_own_calibrations(tmp_path, view, save):
    for name in "abc":
        save(tmp_path / f"{name}_depth.png", view.mm)
    save(tmp_path / "a_camera.txt", "130 130 80 60")
    save(tmp_path / "b_camera.txt", "distortion_model: plumb_bob\nK: [140, 0, 80, 0, 140, 60, 0, 0, 1]\nD: [0, 0]")
    capture = open_capture(tmp_path)
    assert (capture[0].intrinsics.fx, capture[1].intrinsics.fx) == (130, 140)
    with pytest.raises(InputError, match="another frame's"):
        capture[2]


@pytest.mark.parametrize(
    ("depth", "color"),
    [
        ("kitchen_depth.png", "kitchen.png"),
        ("depth/1.png", "color/000001.jpg"),
        ("depth/1.png", "JPEGImages/1.jpg"),
        ("depth_data/1.png", "color_data/1.jpg"),
        ("room(1)-depth-clean/1.png", "room(1)-color/1.jpg"),
        ("depth/0000001-000000000000.png", "rgb/0000001-000000010500.jpg"),
    ],
)
def test_pictures_are_paired(folder, view, save, depth, color):
    save(folder / depth, view.mm)
    save(folder / color, view.color)
    assert [frame.color.shape for frame in open_capture(folder)] == [view.color.shape]


def test_pictures_that_pair_with_nothing_are_mentioned(folder, view, save):
    save(folder / "depth/1.png", view.mm)
    save(folder / "color/2.jpg", view.color)
    assert "no picture named like it" in str(open_capture(folder).facts["warnings"])


def test_no_frame_is_left_out_silently(folder, view, save):
    for name in ("heat_lamp.png", "sofa.png", "sofa_mask.png", "more/depth/1.png"):
        save(folder / name, view.mm)
    assert find_captures(folder) == [folder, folder / "more"]
    assert open_capture(folder).names == ["heat_lamp", "sofa"]
    Image.fromarray(view.mm).save(folder / "a.tif", save_all=True, append_images=[Image.fromarray(view.mm)])
    with pytest.raises(InputError, match="several images"):
        open_capture(folder / "a.tif")[0]


def test_a_capture_opens_again_from_another_working_folder(folder, view, save, monkeypatch):
    save(folder / "a.png", view.mm)
    monkeypatch.chdir(folder)
    sent = pickle.dumps(open_capture(Path("a.png"), ReadOptions(intrinsics=Path("intrinsics.txt"))))
    monkeypatch.chdir(folder.parent)
    assert pickle.loads(sent)[0].intrinsics == view.intrinsics


def test_a_capture_named_with_depth_keeps_its_own_files_and_hides_no_other(tmp_path, view, save):
    own = tmp_path / "kitchen_depth"
    save(tmp_path / "K.txt", view.matrix)
    save(own / "0.png", view.mm * 2)
    save(own / "color/0.png", view.color)
    save(own / "depth_scale.txt", "2000")
    save(own / "poses.txt", view.pose)
    save(tmp_path / "semantic/0.png", view.mm)
    [frame] = open_capture(own)
    assert abs(frame.depth - view.depth).max() < 1e-3 and (frame.color == view.color).all()
    assert frame.world_from_camera == pytest.approx(view.pose)
    assert find_captures(tmp_path) == [tmp_path]
    save(tmp_path / "office/depth/0.png", view.mm)
    assert find_captures(tmp_path)[:2] == [own, tmp_path / "office"]


def test_a_relative_path_takes_no_calibration_from_the_working_folder(tmp_path, view, save, monkeypatch):
    save(tmp_path / "K.txt", view.matrix)
    save(tmp_path / "b/depth/0.png", view.mm)
    monkeypatch.chdir(save(tmp_path / "a/K.txt", "100 100 80 60").parent)
    assert open_capture(Path("../b"))[0].intrinsics == view.intrinsics


@pytest.mark.parametrize(
    ("name", "focal"),
    [("aligned_depth_to_color/0.png", 150), ("0_depth_registered.png", 150), ("unaligned_depth/0.png", 100)],
)
def test_depth_named_as_aligned_has_the_colour_camera(tmp_path, view, save, name, focal):
    save(tmp_path / "color_intrinsics.txt", "150 150 80 60")
    save(tmp_path / "depth_intrinsics.txt", "100 100 80 60")
    save(tmp_path / "color/0.png", view.color)
    frame = open_capture(save(tmp_path / name, view.mm))[0]
    assert (frame.intrinsics.fx, frame.color is not None) == (focal, focal == 150)


def test_notes_about_a_camera_are_no_calibration(tmp_path, view, save):
    save(tmp_path / "camera_notes.txt", "bought in 2021")
    assert open_capture(save(tmp_path / "a/0.png", view.mm), ReadOptions(sensor="kinect_v1"))[0].intrinsics.fx > 130
