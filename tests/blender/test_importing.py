import shutil

import numpy as np
import pytest
from PIL import Image

from semantic_pose.rgbd.dataset import Dataset


def test_the_camera_sees_each_point_at_its_pixel(bpy, ops, tmp_path):
    from bpy_extras.object_utils import world_to_camera_view

    depth = np.full((120, 160), 3000, np.uint16)
    depth[30, 100] = 1000
    Image.fromarray(depth).save(tmp_path / "depth.png")
    ops.import_capture(filepath=str(tmp_path / "depth.png"), intrinsics="150,130,70,65", depth_scale=1000)
    scene, cloud = bpy.context.scene, bpy.context.active_object
    assert len(cloud.data.vertices) == depth.size
    x, y, z = world_to_camera_view(scene, scene.camera, cloud.data.vertices[30 * 160 + 100].co)
    assert (x * 160 - 0.5, (1 - y) * 120 - 0.5, z) == pytest.approx((100, 30, 1), abs=0.01)


def test_the_cloud_is_level_and_coloured(capture, sample_folder):
    (labelled,) = Dataset(sample_folder)
    seen = labelled.frame.depth[::2, ::2] > 0
    floor = labelled.labels[::2, ::2][seen] == labelled.label_names.index("floor")
    heights = np.array([vertex.co.z for vertex in capture.data.vertices])
    assert np.median(abs(heights[floor])) < 0.03
    color = capture.data.attributes["Color"].data[1000].color_srgb[:3]
    assert np.multiply(color, 255) == pytest.approx(labelled.frame.color[::2, ::2][seen][1000], abs=1)


@pytest.mark.parametrize("content", [None, b"", b"\x89PNG\r\n\x1a\n\0\0"])
def test_a_bad_file_is_named_and_changes_nothing(ops, census, tmp_path, content):
    if content is not None:
        (tmp_path / "bad.png").write_bytes(content)
    before = census()
    with pytest.raises(RuntimeError, match=r"bad\.png: "):
        ops.import_capture(filepath=str(tmp_path / "bad.png"))
    assert census() == before


def test_a_walk_through_has_an_animated_camera_and_can_be_detected_from_another_folder(
    bpy, ops, sample_folder, tmp_path, furniture, monkeypatch
):
    (labelled,) = Dataset(sample_folder)
    shutil.copy(sample_folder / "intrinsics.txt", tmp_path / "camera-intrinsics.txt")
    for number in range(3):
        shutil.copy(sample_folder / "depth" / "sample.png", tmp_path / f"frame-{number:06}.depth.png")
        pose = labelled.truth.world_from_camera.copy()
        pose[0, 3] += 0.02 * number
        np.savetxt(tmp_path / f"frame-{number:06}.pose.txt", pose)
    with monkeypatch.context() as patch:
        patch.chdir(tmp_path.parent)
        ops.import_folder(directory=tmp_path.name, intrinsics=f"{tmp_path.name}/camera-intrinsics.txt")
    scene, places = bpy.context.scene, []
    for number in (1, 3):
        scene.frame_set(number)
        places.append(scene.camera.matrix_world.translation.copy())
    assert (places[1] - places[0]).length == pytest.approx(0.04, abs=1e-3)
    ops.detect_furniture()
    assert furniture(bpy.context.active_object)


def test_aligning_turns_the_walls_onto_the_axes(bpy, ops, sample_folder):
    (labelled,) = Dataset(sample_folder)
    ops.import_capture(filepath=str(sample_folder / "depth" / "sample.png"), align_walls=True)
    right = np.array(bpy.context.scene.camera.matrix_world)[:2, 0]
    turn = np.angle(complex(*right) / complex(*labelled.truth.world_from_camera[:2, 0]))
    assert abs(np.sin(2 * turn)) < 0.06


def test_removing_a_capture_gives_the_scene_its_camera_back(bpy, ops, camera, capture):
    assert bpy.context.scene.camera.parent == capture
    ops.remove_capture()
    assert bpy.context.scene.camera == camera


def test_every_kind_of_capture_file_can_be_dropped(bpy):
    from semantic_pose.operators.importing import SEMANTIC_POSE_FH_capture
    from semantic_pose.rgbd.readers.options import DEPTH_SUFFIXES, RECORDING_SUFFIXES, SCAN_SUFFIXES

    dropped = SEMANTIC_POSE_FH_capture.bl_file_extensions.split(";")
    assert set(dropped) == {*DEPTH_SUFFIXES, *RECORDING_SUFFIXES, *SCAN_SUFFIXES}
