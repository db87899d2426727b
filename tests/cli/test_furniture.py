"""`detect --furniture`, with a detector that always sees one dresser."""

import numpy as np
import pytest
import trimesh
from PIL import Image

from semantic_pose.cli.main import main
from semantic_pose.rgbd.box import Box
from semantic_pose.rgbd.frame import Intrinsics, inverse
from semantic_pose.rgbd.result import Result, read_result
from semantic_pose.sim.raster import rasterise

POSE = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0.6], [0, 0, 0, 1]])


class OneDresser:
    min_score = 0.3

    def detect(self, *_):
        return Result(POSE, (Box("dresser", (0, 3, 0.5), (1, 1, 1), 0, 0.9),))


@pytest.fixture
def detect(tmp_path, monkeypatch):
    """The frame shows a ball, which is also the only dresser of the library."""
    monkeypatch.setattr("semantic_pose.net.batch.load_detector", lambda _: OneDresser())
    monkeypatch.chdir(tmp_path)
    ball = trimesh.creation.icosphere(2, 0.5).apply_translation((0, 3, 0.5))
    (tmp_path / "meshes/dresser").mkdir(parents=True)
    ball.export("meshes/dresser/ball.ply")
    arrays = np.array(ball.vertices, np.float32), np.array(ball.faces, np.int32)
    depth, _ = rasterise(*arrays, inverse(POSE), Intrinsics(130, 130, 79.5, 59.5), (120, 160))
    np.save("a.npy", np.where(depth > 0, depth, 5))
    return lambda *more: main(["detect", "a.npy", "--intrinsics=130,130,79.5,59.5", "--out=out", "--overwrite", *more])


def test_a_users_model_is_fitted_and_masked(detect, tmp_path):
    assert detect("--furniture", "meshes", "--masks") == 0
    assert read_result(tmp_path / "out/a.json").objects[0].extra["model"]["style"] == "ball.ply"
    assert np.array(Image.open("out/a.instances.png"))[np.load("a.npy") < 5].mean() > 0.98


def test_the_picture_shows_a_users_model(detect):
    assert detect("--furniture", "meshes", "--picture") == 0
    models = np.array(Image.open("out/a.preview.jpg"), int)[2::4, 642::4]
    drawn, ball = np.ptp(models, axis=2) > 30, np.load("a.npy") < 5
    assert (drawn & ball).sum() > 0.9 * (drawn | ball).sum()


def test_the_blend_file_holds_a_users_model(detect):
    bpy = pytest.importorskip("bpy")
    assert detect("--furniture", "meshes", "--blend", "a.blend") == 0
    assert len(bpy.data.objects["dresser"].data.polygons) == 320


def test_a_missing_library_is_refused_before_anything_is_written(detect, tmp_path, capsys):
    assert detect("--furniture", "nowhere") == 1
    assert "nowhere: no such folder" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
