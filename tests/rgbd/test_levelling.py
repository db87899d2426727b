import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from semantic_pose.rgbd.frame import Frame, Intrinsics
from semantic_pose.rgbd.levelling import USUAL_CAMERA_HEIGHT, level
from semantic_pose.rgbd.normals import surface_normals

CAMERA = Intrinsics(260, 260, 159.5, 119.5)


def empty_room(pitch, roll, heading=20, height=1.2, reach=3.0):
    """A frame inside a box whose walls are `reach` away, and the camera's world_from_camera rotation."""
    rotation = Rotation.from_euler("ZXZ", [heading, pitch - 90, roll], degrees=True).as_matrix()
    rays = CAMERA.unproject(np.ones((240, 320), np.float32)) @ rotation.T
    limits = np.where(rays > 0, [reach, reach, 2.6 - height], [-reach, -reach, -height])
    return Frame((limits / rays).min(2).astype(np.float32), CAMERA), rotation


def tilt_deg(found, rotation):
    return np.degrees(np.arccos(min(found.world_from_camera[2, :3] @ rotation[2], 1)))


@pytest.mark.parametrize(("pitch", "roll", "height"), [(-12, 3, 1.4), (-35, -15, 1.7), (-55, 5, 1.5), (-5, 0, 0.4)])
def test_gravity_floor_and_walls_are_found(pitch, roll, height):
    frame, rotation = empty_room(pitch, roll, height=height, reach=1.5 if pitch < -50 else 3)
    found = level(frame)
    assert tilt_deg(found, rotation) < 0.5
    assert found.world_from_camera[2, 3] == pytest.approx(height, abs=0.01)
    assert np.degrees(found.wall_yaw) == pytest.approx(-20, abs=0.5)


@pytest.mark.parametrize("roll", [-60, -50, -30, 30, 50, 60])
def test_a_steeply_rolled_camera_is_not_taken_for_one_rolled_the_other_way(roll):
    frame, rotation = empty_room(-20, roll, height=1.4, reach=2.5)
    assert tilt_deg(level(frame), rotation) < 0.5


def test_without_a_floor_the_walls_give_gravity_and_the_height_is_a_usual_one():
    frame, rotation = empty_room(2, 4, heading=40, reach=1.2)
    found = level(frame)
    assert tilt_deg(found, rotation) < 1
    assert not found.floor_seen
    assert found.world_from_camera[2, 3] == USUAL_CAMERA_HEIGHT


def test_given_gravity_is_used_as_it_is():
    frame, _ = empty_room(-10, 0)
    found = level(Frame(frame.depth, CAMERA, gravity=np.array([0, 9.8, 0])))
    assert found.world_from_camera[2, :3] == pytest.approx([0, -1, 0])


def test_a_frame_without_surfaces_still_gets_a_rigid_pose():
    rotation = level(Frame(np.zeros((48, 64), np.float32), CAMERA)).world_from_camera[:3, :3]
    assert rotation @ rotation.T == pytest.approx(np.eye(3), abs=1e-6)


def test_normals_face_the_camera_and_do_not_bridge_a_depth_edge():
    depth = np.full((240, 320), 3, np.float32)
    depth[:, :100] = 1
    normals = surface_normals(depth, CAMERA)
    assert not normals[:, 99:101].any()
    assert np.allclose(normals[1:-1, 101:-1], [0, 0, -1], atol=1e-4)
    assert np.allclose(normals[1:-1, 1:99], [0, 0, -1], atol=1e-4)


def test_a_low_camera_that_sees_a_square_metre_of_floor_stands_on_it():
    frame, _ = empty_room(-15, 0, height=0.45, reach=1.3)
    assert level(frame).world_from_camera[2, 3] == pytest.approx(0.45, abs=0.01)
