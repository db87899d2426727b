import pytest

from semantic_pose.net.runtime import open_network
from semantic_pose.rgbd.errors import InputError


@pytest.mark.parametrize("threads", ["", "1", "4,2"])
def test_a_damaged_network_is_named_under_any_openmp_setting(tmp_path, monkeypatch, threads):
    monkeypatch.setenv("OMP_NUM_THREADS", threads)
    (tmp_path / "network.onnx").write_bytes(b"no network")
    with pytest.raises(InputError, match="the model file is damaged"):
        open_network(tmp_path / "network.onnx")
