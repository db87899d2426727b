"""Each layout is written as its own documentation describes it, for any pose, and must give that view back."""

import json
import zipfile
from dataclasses import astuple

import lzfse
import numpy as np
import OpenEXR
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from semantic_pose.rgbd.errors import InputError
from semantic_pose.rgbd.readers.capture import open_capture

ARKIT = np.diag([1, -1, -1, 1])


def quaternion(pose):
    return Rotation.from_matrix(pose[:3, :3]).as_quat().tolist()


def numbers(*values):
    return [float(value) for part in values for value in np.ravel(part)]


def tum(root, view, pose, save):
    save(root / "K.txt", view.matrix)
    save(root / "depth/12.51.png", view.mm * 5)
    save(root / "rgb/12.50.png", view.color)
    save(root / "rgb/12.56.png", view.color * 0)
    save(
        root / "groundtruth.txt",
        np.array([[12.4, 0, 0, 0, 0, 0, 0, 1], numbers(12.512, pose[:3, 3], quaternion(pose))]),
    )


def sun3d(root, view, pose, save):
    save(root / "intrinsics.txt", view.matrix)
    save(root / "depth/0000001-000000100000.png", view.mm << 3)
    save(root / "image/0000001-000000060000.jpg", view.color * 0)
    save(root / "image/0000002-000000093000.jpg", view.color)
    save(root / "extrinsics/20130101.txt", np.vstack([np.eye(4)[:3]] * 2))
    save(root / "extrinsics/20140101.txt", np.vstack([np.eye(4)[:3], pose[:3]]))


def redwood(root, view, pose, save):
    camera = {"width": 160, "height": 120, "intrinsic_matrix": numbers(view.matrix.T), "depth_scale": 4000.0}
    save(root / "intrinsic.json", json.dumps(camera))
    save(root / "depth/00000.png", view.mm * 4)
    save(root / "color/00000.jpg", view.color)
    save(root / "trajectory.log", "0 0 1\n" + "\n".join(" ".join(map(str, row)) for row in pose))


def three_d_match(root, view, pose, save):
    save(root / "camera-intrinsics.txt", view.matrix)
    save(root / "seq-01/frame-000000.depth.png", view.mm)
    save(root / "seq-01/frame-000000.color.png", view.color)
    save(root / "seq-01/frame-000000.pose.txt", pose)


def scannet(root, view, pose, save):
    for name, camera in (("depth", view.intrinsics), ("color", view.large)):
        matrix = np.eye(4)
        matrix[:3, :3] = camera.matrix
        save(root / f"intrinsic/intrinsic_{name}.txt", matrix)
    for name, its_pose in (("2", pose), ("10", np.full((4, 4), -np.inf))):
        save(root / f"depth/{name}.png", view.mm)
        save(root / f"color/{name}.jpg", view.color.repeat(2, 0).repeat(2, 1))
        save(root / f"pose/{name}.txt", its_pose)


def scannet_frames(root, view, pose, save):
    matrix = np.eye(4)
    matrix[:3, :3] = view.matrix
    info = {"sensorName": "Structure", "depthWidth": 160, "depthHeight": 120, "depthShift": 2000}
    info["calibrationDepthIntrinsic"] = " ".join(map(str, numbers(matrix)))
    save(root / "_info.txt", "".join(f"m_{name} = {value}\n" for name, value in info.items()))
    (root / "frame-000000.depth.pgm").write_bytes(b"P5\n160 120\n65535\n" + (view.mm * 2).astype(">u2").tobytes())
    save(root / "frame-000000.color.jpg", view.color.repeat(2, 0).repeat(2, 1))
    save(root / "frame-000000.pose.txt", pose)


def replica(root, view, pose, save):
    save(root / "cam_params.json", json.dumps({"camera": vars(view.intrinsics) | {"w": 160, "h": 120, "scale": 6000}}))
    save(root / "room0/results/depth000000.png", view.mm * 6)
    save(root / "room0/results/frame000000.jpg", view.color)
    save(root / "room0/traj.txt", pose.reshape(1, 16))


def bop(root, view, pose, save):
    inverse = np.linalg.inv(pose)
    entry = {"cam_K": numbers(view.matrix), "depth_scale": 0.1}
    entry |= {"cam_R_w2c": numbers(inverse[:3, :3]), "cam_t_w2c": numbers(inverse[:3, 3] * 1000)}
    save(root / "scene_camera.json", json.dumps({"0": {}, "30": entry}))
    save(root / "depth/000030.png", view.mm * 10)
    save(root / "rgb/000030.png", view.color)


def arkitscenes(root, view, pose, save):
    root, inverse = root / "41_frames", np.linalg.inv(pose)
    save(root / "lowres_depth/41_305.377.png", view.mm)
    save(root / "lowres_wide/41_305.377.png", view.color)
    save(root / "lowres_wide_intrinsics/41_305.378.pincam", np.array([[160, 120, *astuple(view.intrinsics)]]))
    turn = Rotation.from_matrix(inverse[:3, :3]).as_rotvec()
    save(root / "lowres_wide.traj", np.array([numbers(305.3774, turn, inverse[:3, 3])]))
    return 2


def polycam(root, view, pose, save):
    for folder, its_pose in (("cameras", np.eye(4)), ("corrected_cameras", pose @ ARKIT)):
        camera = {f"t_{row}{column}": its_pose[row, column] for row in range(3) for column in range(4)}
        save(
            root / f"keyframes/{folder}/77.json", json.dumps(camera | vars(view.large) | {"width": 640, "height": 480})
        )
    save(root / "keyframes/depth/77.png", view.mm)
    save(root / "keyframes/images/77.jpg", view.color)
    save(root / "raw.glb", "not read")
    return 1


def scanner_app(root, view, pose, save):
    document = {"intrinsics": numbers(view.large.matrix), "cameraPoseARFrame": numbers(pose @ ARKIT)}
    save(root / "frame_00003.json", json.dumps(document))
    save(root / "depth_00003.png", view.mm)
    save(root / "frame_00003.jpg", view.color)
    save(root / "conf_00003.png", np.full((120, 160), 2, np.uint8))
    return 1


def stray(root, view, pose, save):
    av = pytest.importorskip("av")
    save(root / "camera_matrix.csv", "\n".join(", ".join(map(str, row)) for row in view.large.matrix))
    row = ", ".join(map(str, numbers(5.5, 1, pose[:3, 3], quaternion(pose))))
    save(root / "odometry.csv", f"timestamp, frame, x, y, z, qx, qy, qz, qw\n{row}\n")
    save(root / "depth/000001.png", view.mm)
    with av.open(str(root / "rgb.mp4"), "w") as video:
        stream = video.add_stream("mpeg4", 60, width=160, height=120)
        for picture in (view.color * 0, view.color, view.color * 0):
            video.mux(stream.encode(av.VideoFrame.from_ndarray(picture)))
        video.mux(stream.encode())
    return 1


def record3d_metadata(view, pose):
    poses = [[0.6, 0, 0, 0.8, 0, 0, 0], numbers(quaternion(pose @ ARKIT), pose[:3, 3])]
    return json.dumps({"w": 640, "h": 480, "K": numbers(view.large.matrix.T), "poses": poses})


def record3d_exr(root, view, pose, save):
    save(root / "metadata.json", record3d_metadata(view, pose))
    save(root / "rgb/1.jpg", view.color)
    (root / "depth").mkdir()
    OpenEXR.File({}, {"R": view.depth}).write(str(root / "depth/1.exr"))
    return 1


def r3d(root, view, pose, save):
    with zipfile.ZipFile(root / "walk.r3d", "w") as archive:
        archive.writestr("metadata", record3d_metadata(view, pose))
        archive.writestr("rgbd/1.depth", lzfse.compress(view.depth.tobytes()))
        archive.writestr("rgbd/1.conf", lzfse.compress(bytes([2]) * view.depth.size))
        archive.write(save(root / "picture.jpg", view.color), "rgbd/1.jpg")
        archive.writestr("../outside.depth", "never unpacked")
    return 1


def plain(root, view, pose, save):
    save(root / "calibration.yml", "\n".join(f"{name}: {value} # px" for name, value in vars(view.intrinsics).items()))
    save(root / "Depth/depth_7.npy", view.depth)
    save(root / "RGB/rgb_7.png", view.color)
    save(root / "poses.txt", pose.reshape(1, 16))


LAYOUTS = [tum, sun3d, redwood, three_d_match, scannet, bop, arkitscenes, polycam, scanner_app, stray]


@pytest.mark.parametrize("write", [*LAYOUTS, scannet_frames, replica, record3d_exr, r3d, plain])
@settings(max_examples=4)
@given(turn=st.tuples(*[st.floats(-1.7, 1.7)] * 3), shift=st.tuples(*[st.floats(-9, 9)] * 3))
def test_layout(write, view, save, tmp_path_factory, turn, shift):
    pose, root = np.eye(4), tmp_path_factory.mktemp("layout")
    pose[:3] = np.c_[Rotation.from_rotvec(turn).as_matrix(), shift]
    up_axis = write(root, view, pose, save)
    capture = open_capture(root)
    frame = capture[0]
    assert capture.has_poses and capture.poses[1:] in ([], [None])
    assert abs(frame.depth - view.depth).max() < 1e-3
    assert astuple(frame.intrinsics) == pytest.approx(astuple(view.intrinsics))
    assert frame.world_from_camera == pytest.approx(pose, abs=1e-6)
    assert frame.color.mean(axis=(0, 1)) == pytest.approx([200, 100, 50], abs=6)
    assert frame.gravity is None if up_axis is None else frame.gravity == pytest.approx(-pose[up_axis, :3], abs=1e-6)


def test_nyu_raw_dump(tmp_path, view, save):
    depth = view.depth.repeat(4, 0).repeat(4, 1)
    disparity = np.rint(1092.5 - 351.3 / depth).astype("<u2")
    disparity[:, -8:] = 2047
    save(tmp_path / "d-1315.20-99.pgm", b"P5 640 480 65535\n" + disparity.tobytes())
    save(tmp_path / "r-1315.21-77.ppm", view.color.repeat(4, 0).repeat(4, 1))
    frame = open_capture(tmp_path)[0]
    assert abs(frame.depth / depth - 1)[:, :-8].max() < 0.01 and not frame.depth[:, -8:].any()
    assert frame.color[240, 320].tolist() == [200, 100, 50]


def test_the_lowest_confidence_is_dropped_from_frames_but_not_from_facts(folder, view, save):
    save(folder / "depth/0.png", view.mm)
    save(folder / "confidence/0.png", np.tile(np.repeat(np.uint8([0, 127, 255, 255]), 40), (120, 1)))
    capture = open_capture(folder)
    assert (capture.facts["valid_fraction"], (capture[0].depth > 0).mean()) == (1, 0.75)


def test_poses_that_do_not_match_the_frames_are_not_used(folder, view, save):
    save(folder / "depth/17.png", view.mm)
    save(folder / "poses.txt", np.tile(view.pose.ravel(), (3, 1)))
    capture = open_capture(folder)
    assert not capture.has_poses and "3 poses for 1 frames" in capture.facts["notes"][0]


@pytest.mark.parametrize(
    ("write", "depth", "record"),
    [
        (scanner_app, "depth_00001.png", "frame_00001.json"),
        (polycam, "keyframes/depth/1.png", "keyframes/cameras/1.json"),
    ],
)
def test_a_missing_or_damaged_first_record_costs_only_its_frame(tmp_path, view, save, write, depth, record):
    write(tmp_path, view, view.pose, save)
    save(tmp_path / depth, view.mm)
    assert open_capture(tmp_path)[1].world_from_camera == pytest.approx(view.pose)
    save(tmp_path / record, '{"fx"')
    capture = open_capture(tmp_path)
    assert capture[1].world_from_camera == pytest.approx(view.pose)
    with pytest.raises(InputError, match=r"1\.json"):
        capture[0]


def test_polycam_without_corrected_cameras(tmp_path, view, save):
    polycam(tmp_path, view, view.pose, save)
    (tmp_path / "keyframes/corrected_cameras/77.json").unlink()
    assert open_capture(tmp_path).poses[0] == pytest.approx(ARKIT)


@pytest.mark.parametrize("focal", [267, 450])
def test_bop_has_narrow_lenses(tmp_path, view, save, focal):
    entry = {"cam_K": [focal, 0, 78, 0, focal, 61, 0, 0, 1], "depth_scale": 1}
    save(tmp_path / "scene_camera.json", json.dumps({"1": entry}))
    assert open_capture(save(tmp_path / "depth/000001.png", view.mm))[0].intrinsics.fx == focal


@pytest.mark.parametrize(
    "lists",
    [
        {"depth.txt": "# depth\n5.0 depth/0.png", "rgb.txt": "4.0 rgb/0.png\n5.01 rgb/1.png"},
        {"associations.txt": "5.01 rgb/1.png 5.0 depth/0.png"},
    ],
)
def test_numbered_tum_files_are_paired_by_their_lists(folder, view, save, lists):
    for name, content in {"depth/0.png": view.mm * 5, "rgb/0.png": view.color * 0, "rgb/1.png": view.color}.items():
        save(folder / name, content)
    for name, text in lists.items():
        save(folder / name, text)
    assert (open_capture(folder)[0].color == view.color).all()
