from dataclasses import replace

import numpy as np
import pytest

from semantic_pose.furniture.classes import CLASSES
from semantic_pose.net.detector import load_detector
from semantic_pose.net.training.settings import TrainSettings
from semantic_pose.rgbd.dataset import write_frame
from semantic_pose.sim.rooms.cameras import sample_camera
from semantic_pose.sim.rooms.generate import generate_room
from semantic_pose.sim.rooms.settings import RoomSettings
from semantic_pose.sim.scan import prepare, scan
from semantic_pose.sim.sensors import SENSORS

torch = pytest.importorskip("torch")

from semantic_pose.net.crops.recipe import KINDS, CropRecipe  # noqa: E402
from semantic_pose.net.runtime import open_network  # noqa: E402
from semantic_pose.net.training.export import as_function  # noqa: E402


@pytest.mark.parametrize("kind", KINDS)
def test_a_crop_network_learns_a_batch_and_exports(kind, tmp_path):
    rng = np.random.default_rng(0)
    room = generate_room(rng, RoomSettings("bedroom"))
    for name in "abc":
        one = scan(prepare(room.world), sample_camera(room, rng), SENSORS["kinect_v1"], rng, name=name)
        write_frame(tmp_path / "real", replace(one, truth=replace(one.truth, objects=None)))
    settings = TrainSettings("crops", real=(str(tmp_path / "real"),), start="default", options={"kind": kind})
    recipe = CropRecipe(settings, [0], 0, torch.device("cpu"))
    recipe.batch_size = 24
    torch.manual_seed(0)
    network = recipe.build()
    batch = torch.utils.data.default_convert(recipe.batch(0, network))
    assert recipe.real and batch["classes"].shape == (24, len(CLASSES)) and batch["classes"].nansum() > 0
    optimiser, losses = torch.optim.Adam(network.parameters(), 2e-3), []
    for _ in range(12):
        losses.append(sum(recipe.losses(network(batch["inputs"]), batch).values()))
        losses[-1].backward()
        optimiser.step()
        optimiser.zero_grad()
    assert losses[-1] < losses[0] / 2
    recipe.export(network, tmp_path)
    crops = batch["inputs"].numpy()[:5]
    exported = open_network(tmp_path / recipe.layout.file)(crops)
    assert exported[0] == pytest.approx(as_function(network)(crops)[0], abs=0.1)


def test_training_further_starts_from_the_shipped_network():
    settings = TrainSettings("crops", start="default", options={"kind": "volume", "further": True})
    recipe = CropRecipe(settings, [0], 0, torch.device("cpu"))
    crops = np.random.default_rng(0).random((3, recipe.layout.length), np.float32)
    shipped = load_detector().crop_network(recipe.layout)(crops)
    assert as_function(recipe.build().eval())(crops)[0] == pytest.approx(shipped[0], abs=1e-3)
