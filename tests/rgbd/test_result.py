import json

import numpy as np
import pytest

from semantic_pose.rgbd.box import Box
from semantic_pose.rgbd.errors import InputError
from semantic_pose.rgbd.files import replacing
from semantic_pose.rgbd.result import Result, read_result

FORMAT_1 = {
    "format": 1,
    "world_from_camera": [[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 1.25], [0, 0, 0, 1]],
    "objects": [
        {"class": "chair", "score": 0.93, "center": [0.4, 2.1, 0.45], "size": [0.5, 0.55, 0.9], "yaw": 1.2, "id": 3}
    ],
    "note": "kept",
}


def test_a_format_1_result_opens_whole():
    result = Result.from_json(FORMAT_1)
    assert result.objects == (Box("chair", (0.4, 2.1, 0.45), (0.5, 0.55, 0.9), 1.2, 0.93, extra={"id": 3}),)
    assert result.to_json() == FORMAT_1


def test_truth_without_boxes_differs_from_an_empty_room():
    assert Result.from_json(Result(np.eye(4), None).to_json()).objects is None
    assert Result.from_json(Result(np.eye(4), ()).to_json()).objects == ()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a result"),
        ("[]", "not a result"),
        ("{}", "missing"),
        (json.dumps({"format": 2}), "newer"),
        (json.dumps(FORMAT_1).replace("0.55", "-0.55"), "negative"),
        (json.dumps(FORMAT_1).replace("0.55", "NaN"), "not a number"),
        (json.dumps(FORMAT_1).replace("1.25", "null"), "world_from_camera.*not a number"),
        (json.dumps(FORMAT_1).replace("0.93", '"high"'), "high"),
    ],
)
def test_a_bad_result_file_is_named(tmp_path, text, cause):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(InputError, match=rf"a\.json.*{cause}"):
        read_result(tmp_path / "a.json")


def test_a_failed_write_leaves_the_old_file_alone(tmp_path):
    path = tmp_path / "a.json"
    path.write_text("old")
    with pytest.raises(OSError, match=r"full.*/a\.json"), replacing(path) as partial:
        partial.write_text("half")
        raise OSError("full")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
