"""Files as the first release wrote them. Every later one must open them whole."""

import json
from pathlib import Path

import pytest

from semantic_pose.cli.main import main
from semantic_pose.net.detector import load_detector
from semantic_pose.rgbd.dataset import Dataset

STORED = Path(__file__).parent / "stored"


def test_a_data_set_of_format_1():
    [labelled] = Dataset(STORED / "dataset_1")
    written = json.loads((STORED / "dataset_1/truth/000000.json").read_text())["objects"]
    assert labelled.frame.depth.shape == labelled.labels.shape == labelled.instances.shape == (96, 128)
    assert labelled.frame.color.shape == (96, 128, 3) and 1 < labelled.frame.depth.max() < 8
    assert written and [box.label for box in labelled.truth.objects] == [box["class"] for box in written]
    assert labelled.truth.objects[0].center == pytest.approx(written[0]["center"])


def test_its_meshes_still_export(tmp_path, capsys):
    assert main(["export", str(STORED / "dataset_1"), "--format", "bop", "--out", str(tmp_path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {"out": str(tmp_path), "frames": 1, "layout": "bop"}
    assert list(tmp_path.glob("models/*.ply"))


def test_a_model_of_format_1():
    detector, [labelled] = load_detector(STORED / "model_1"), Dataset(STORED / "dataset_1")
    assert (detector.classes, detector.min_score) == (("bed", "chair"), 0.42)
    # It has had one step of training, so it finds nothing.
    result = detector.detect(labelled.frame)
    assert result.objects == () and result.world_from_camera[2] == pytest.approx(
        labelled.truth.world_from_camera[2], abs=0.2
    )
