"""The `detect` and `inspect` commands, with a detector that always sees one chair."""

import json
import pickle

import numpy as np
import pytest

from semantic_pose.cli.main import main
from semantic_pose.net.outputs import plan_jobs
from semantic_pose.rgbd.box import Box, upright_pose
from semantic_pose.rgbd.levelling import level
from semantic_pose.rgbd.readers.options import ReadOptions
from semantic_pose.rgbd.result import Result, read_result


class OneChair:
    min_score = 0.3

    def detect(self, frame, min_score=None, fast=False, world_from_camera=None):
        pose = level(frame).world_from_camera if world_from_camera is None else world_from_camera
        return Result(pose, (Box("chair", (0, 2, 0.45), (0.5, 0.5, 0.9), 0, 0.9),))

    def overview(self, wall_yaw):
        return None


@pytest.fixture
def detect(monkeypatch, tmp_path):
    monkeypatch.setattr("semantic_pose.net.batch.load_detector", lambda model=None: OneChair())
    return lambda *args: main(["detect", *map(str, args), "--fast", "--out", str(tmp_path / "out")])


def written(tmp_path):
    return sorted(path.relative_to(tmp_path / "out").as_posix() for path in (tmp_path / "out").rglob("*.*"))


def test_good_frames_are_finished_and_bad_ones_listed(detect, folder, view, save, tmp_path, capsys):
    for name, content in (("a", b""), ("b", view.mm), ("c", view.color), ("d", view.mm * 12), ("e", view.mm)):
        save(folder / "depth" / f"{name}.png", content)
    assert detect(folder, tmp_path / "missing.png") == 1
    assert written(tmp_path) == ["b.json", "e.json"]
    lines = capsys.readouterr().err.splitlines()
    assert [line.split(": ")[1][-5:] for line in lines] == ["g.png", "a.png", "c.png", "d.png"]


def test_colour_that_a_later_frame_loses_is_announced_once(detect, folder, view, save, capsys):
    for name, picture in (("1", view.color), ("2", view.color[:, :120]), ("3", view.color[:, :120]), ("4", None)):
        save(folder / "depth" / f"{name}.png", view.mm)
        if picture is not None:
            save(folder / "color" / f"{name}.png", picture)
    assert detect(folder) == 0
    out = capsys.readouterr().out
    assert [out.count(said) for said in ("millimetres assumed", "another shape", "no picture named")] == [1, 1, 1]
    assert out.index("1.json") < out.index("another shape") < out.index("2.json")


def test_a_bad_file_leaves_no_folder(detect, folder, save, tmp_path):
    assert detect(save(folder / "a.png", b"")) == 1
    assert not (tmp_path / "out").exists()


def test_nothing_is_replaced_without_overwrite(detect, folder, view, save, tmp_path, capsys):
    for name in "ab":
        save(folder / f"{name}.png", view.mm)
    mine = save(tmp_path / "out" / "b.json", "mine")
    assert detect(folder) == 1 and "--overwrite" in capsys.readouterr().err
    assert written(tmp_path) == ["b.json"] and mine.read_text() == "mine"
    assert detect(folder, "--overwrite") == 0 and read_result(mine).objects[0].label == "chair"


def test_inputs_whose_names_clash_get_subfolders(detect, folder, view, save, tmp_path):
    paths = [save(folder / name, view.mm) for name in ("left/depth/0.png", "right/depth/0.png", "1.png")]
    assert detect(*paths, paths[0]) == 0
    assert written(tmp_path) == ["1.json", "left/0.json", "right/0.json"]


def test_truth_and_labels_are_never_opened(detect, folder, view, save, tmp_path):
    for name in ("labels/0.png", "truth/0.png", "scene/depth/1.png"):
        save(folder / name, view.mm)
    assert detect(folder, "--picture") == 0
    assert written(tmp_path) == ["1.json", "1.preview.jpg"]


def test_gravity_and_wall_alignment(detect, folder, view, save, capsys):
    path = save(folder / "a.png", view.mm)
    assert detect(path, "--json", "--gravity", "-0.6,0.8,0") == 0
    assert json.loads(capsys.readouterr().out)["world_from_camera"][2][:3] == pytest.approx([0.6, -0.8, 0])
    assert detect(path, "--json", "--align-walls", "--overwrite") == 0
    assert np.array(json.loads(capsys.readouterr().out)["world_from_camera"]) == pytest.approx(view.pose, abs=0.02)


def save_walk(folder, view, save, poses, recorded):
    for index, pose in enumerate(poses):
        save(folder / f"depth/{index}.npy", view.draw(view.intrinsics, (120, 160), pose))
    save(folder / "poses.txt", np.reshape(recorded, (-1, 16)))


def test_a_posed_sequence_is_levelled_and_read_once_and_fused(detect, folder, view, save, tmp_path, monkeypatch):
    asked, weak = [], Box("sofa", (3, 2, 0.45), (2, 1, 0.9), 0, 0.2)

    def with_weak(self, frame, min_score, fast, pose, plain=OneChair.detect):
        asked.append(min_score)
        return Result(pose, (*plain(self, frame, min_score, fast, pose).objects, weak))

    monkeypatch.setattr(OneChair, "detect", with_weak)
    poses = [view.camera_pose(0.4 + 0.2 * step, (0.1 * step, 0, 1.4)) for step in range(4)]
    save_walk(folder, view, save, poses, np.linalg.inv(poses[2]) @ poses)
    assert detect(folder, "--align-walls") == 0
    assert written(tmp_path) == ["0.json", "1.json", "2.json", "3.json", "room.json"]
    assert read_result(tmp_path / "out/3.json").world_from_camera == pytest.approx(poses[3], abs=0.02)
    for name in ("3", "room"):
        assert [box.label for box in read_result(tmp_path / f"out/{name}.json").objects] == ["chair"]
    assert asked == [0.1] * 4


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("stray", [(0, 0, -0.2), (0, 0, -1), (0, 0, -30), (0, 0, 1)])
def test_one_stray_pose_does_not_move_the_floor(detect, folder, view, save, tmp_path, stray):
    poses = [view.camera_pose(0.4 + 0.1 * step, (0.1 * step, 0, 1.4)) for step in range(6)]
    save_walk(folder, view, save, poses, [*poses[:5], upright_pose(0, stray) @ poses[5]])
    assert detect(folder) == 0
    assert read_result(tmp_path / "out/room.json").world_from_camera[2, 3] == pytest.approx(1.4, abs=0.02)


def test_another_frame_stands_in_for_a_bad_key_frame(detect, folder, view, save, tmp_path, capsys):
    poses = [view.camera_pose(0.4, (0.005 * step, 0, 1.4)) for step in range(25)]
    save_walk(folder, view, save, poses, poses)
    save(folder / "depth/0.npy", np.zeros((120, 160), np.float32))
    assert detect(folder) == 1 and capsys.readouterr().err.count("0.npy") == 1
    assert [box.label for box in read_result(tmp_path / "out/room.json").objects] == ["chair"]


def test_a_wildcard_is_one_capture_that_can_go_to_another_process(folder, view, save, tmp_path):
    paths = [save(folder / f"{index}.png", view.mm + index) for index in range(10)]
    [job], failures = plan_jobs(paths, tmp_path, ReadOptions())
    assert (job.stems, job.room, failures) == (list("0123456789"), None, [])
    assert np.array_equal(pickle.loads(pickle.dumps(job.capture))[9].depth, job.capture[9].depth)


def test_a_stray_file_is_judged_apart_from_the_series_beside_it(detect, folder, view, save, tmp_path):
    for name, values in (("0", view.mm), ("1", view.mm), ("other", view.mm // 4)):
        save(folder / f"{name}.png", values)
    assert detect(folder) == 1 and written(tmp_path) == ["0.json", "1.json"]


def test_inspect(folder, view, save, capsys):
    assert main(["inspect", str(save(folder / "a.png", view.mm)), "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["size"], facts["intrinsics"], facts["valid_fraction"]) == ([160, 120], vars(view.intrinsics), 1)
    assert facts["median_depth_m"] == pytest.approx(np.median(view.depth), abs=1e-3)
    assert main(["inspect", str(folder)]) == 0
    assert "millimetres (assumed" in capsys.readouterr().out
