"""Which pose each frame gets."""

import numpy as np
import pytest

from semantic_pose.rgbd.readers.capture import open_capture


@pytest.fixture
def walk(folder, view, save):
    def write(names, file, text):
        for name in names:
            save(folder / f"depth/{name}.png", view.mm)
        save(folder / file, text)
        return open_capture(folder)

    return write


def places(capture):
    return [None if pose is None else pose[0, 3] for pose in capture.poses]


def stamped(stamps):
    return "".join(f"{stamp} {stamp} 0 0 0 0 0 1\n" for stamp in stamps)


@pytest.mark.parametrize(
    "text",
    [
        "# qw qx qy qz tx ty tz\n1 0 0 0 2 3 5",
        "qx qy qz qw x y z\n0 0 0 1 2 3 5",
        "time px py pz qw qx qy qz\n7.5 2 3 5 1 0 0 0",
        "timestamp,p_x,p_y,p_z,q_w,q_x,q_y,q_z\n7.5,2,3,5,1,0,0,0",
        "Pos X,Pos Y,Pos Z,Q W,Q X,Q Y,Q Z\n2,3,5,1,0,0,0",
        "posX;posY;posZ;rotW;rotX;rotY;rotZ\n2;3;5;1;0;0;0",
        "position.x,position.y,position.z,orientation.w,orientation.x,orientation.y,orientation.z\n2,3,5,1,0,0,0",
        "# x right y down z forward\n# qw qx qy qz tx ty tz\n# z is up\n1 0 0 0 2 3 5",
        "# a view: x y z, then the turn\n2 3 5 0 0 0 1",
    ],
)
def test_a_header_gives_the_order_of_the_columns(walk, text):
    assert walk("0", "poses.csv", text).poses[0][:3].tolist() == np.c_[np.eye(3), [2, 3, 5]].tolist()


@pytest.mark.parametrize("header", ["# position, quaternion (wxyz)", "x y z q0 q1 q2 q3", "# scalar-first"])
def test_a_header_that_only_hints_at_another_order(walk, header):
    capture = walk("0", "poses.txt", f"{header}\n2 3 5 1 0 0 0")
    assert not capture.has_poses and "name the columns" in str(capture.facts["warnings"])


@pytest.mark.parametrize(
    ("names", "stamps", "expected"),
    [
        ("123", range(10), [1, 2, 3]),
        ("012", [1, 2], [None, 1, 2]),
        (["10.0", "10.52", "13.0"], np.arange(100, 120) / 10, [10, 10.5, None]),
        ("012", range(1, 10), [None] * 3),
        ("012", np.arange(40) / 10, [None] * 3),
    ],
)
def test_another_number_of_poses_is_matched_by_stamp_or_not_used(walk, names, stamps, expected):
    capture = walk(names, "trajectory.txt", stamped(stamps))
    assert places(capture) == expected
    assert ("no poses are used" in str(capture.facts["warnings"])) == (not any(expected))


def test_spare_poses_without_stamps_are_mentioned(walk):
    capture = walk("12", "pose.txt", "".join(f"{x} 0 0 0 0 0 1\n" for x in range(5)))
    assert places(capture) == [0, 1] and "first 2 of pose.txt's 5" in str(capture.facts["warnings"])


@pytest.mark.parametrize("name", ["livingroom1-traj.txt", "bedroom.log", "scene/trajectory.log"])
def test_redwood_and_open3d_trajectories(walk, folder, save, name):
    save(folder / "a.log", "started at 12:00")
    assert places(walk("0", name, "0\t0\t1\r\n1 0 0 4\n0 1 0 0\n0 0 1 0\n0 0 0 1")) == [4]


def test_a_cut_last_line_costs_only_its_own_pose(walk):
    assert places(walk(["1.0", "2.0"], "groundtruth.txt", stamped([1.0]) + "2.0 0 0")) == [1, None]


def test_a_cut_last_line_of_odometry(walk, folder, view, save):
    (folder / "intrinsics.txt").rename(folder / "camera_matrix.csv")
    capture = walk("01", "odometry.csv", "timestamp, frame, x, y, z, qx, qy, qz, qw\n1.1, 0, 4, 0, 0, 0, 0, 0, 1\n1.2")
    assert places(capture) == [4, None] and len(list(capture)) == 2
