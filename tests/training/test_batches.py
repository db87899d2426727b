from itertools import islice

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from semantic_pose.net.topdown.recipe import TopDownRecipe  # noqa: E402
from semantic_pose.net.training.frames import in_workers, simulated_frames  # noqa: E402
from semantic_pose.net.training.scans import labelled_views_of_scan  # noqa: E402
from semantic_pose.net.training.settings import TrainSettings  # noqa: E402
from semantic_pose.rgbd.dataset import write_frame  # noqa: E402
from semantic_pose.rgbd.frame import Frame, transform  # noqa: E402
from semantic_pose.rgbd.labelled import LabelledFrame  # noqa: E402
from semantic_pose.rgbd.result import Result  # noqa: E402

DEVICES = ["cpu", *["cuda"] * torch.cuda.is_available()]


@pytest.fixture(scope="module")
def room():
    settings = TrainSettings(rooms="bedroom", sensors=("ideal",))
    return list(islice(simulated_frames(settings, np.random.default_rng(3)), 6))


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("workers", [0, 1])
def test_real_frames_are_labelled_by_the_network_in_training_once_it_is_ready(tmp_path, room, workers, device):
    for index, one in enumerate(room):
        frame = Frame(one.frame.depth, one.frame.intrinsics, name=str(index))
        write_frame(tmp_path, LabelledFrame(frame, Result(one.truth.world_from_camera, None)))
    settings = TrainSettings(real=(str(tmp_path),), rooms="empty", sensors=("kinect_v1",))
    recipe = TopDownRecipe(settings, [0], workers, torch.device(device))
    trained = TopDownRecipe(TrainSettings(start="default"), [0], 0, torch.device("cpu")).build().to(device)

    early = recipe.batch(0.0, trained)
    assert len(early["inputs"]) == recipe.batch_size and not early["core"].any()
    # Batches that were made ahead come first. Only the trained network can find the bed.
    assert any(recipe.batch(0.5, trained)["core"].any() for _ in range(8))


def test_a_view_of_a_scan_has_the_boxes_that_it_shows(room):
    views = labelled_views_of_scan(room, 12, np.random.default_rng(0))
    beds = [[box for box in view.truth.objects if box.label == "bed"] for view in views]
    bed = max((box for own in beds for box in own), key=lambda box: box.extra["visible_pixels"])
    assert bed.extra["visible_pixels"] > 1000 and bed.extra["visible_fraction"] > 0.5
    for view, own in zip(views, beds, strict=True):
        depth = view.frame.depth
        points = transform(view.truth.world_from_camera, view.frame.intrinsics.unproject(depth)[depth > 0])
        inside = bed.contains(points[points[:, 2] > 0.05]).sum()
        assert sum(box.extra["visible_pixels"] for box in own if box.extra["id"] == bed.extra["id"]) == inside


@pytest.mark.filterwarnings("ignore:.*pin_memory")
def test_batches_for_a_gpu_are_in_shared_memory_before_they_are_queued():
    batch = next(in_workers(lambda rng: iter([{"inputs": np.arange(3)}]), [0], 0, pinned=True))
    assert batch["inputs"].tolist() == [0, 1, 2]
    assert batch["inputs"].is_shared() or batch["inputs"].is_pinned()
