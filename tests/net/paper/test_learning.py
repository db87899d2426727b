import json
from dataclasses import replace
from itertools import repeat

import numpy as np
import pytest

pytest.importorskip("torch")

import torch

from semantic_pose.cli.main import main
from semantic_pose.net.detector import load_detector
from semantic_pose.net.paper.architectures import ARCHITECTURES, PoseNetwork
from semantic_pose.net.paper.bins import BINS, chances, pose_bin
from semantic_pose.net.paper.loss import soft_bin_loss
from semantic_pose.net.paper.preprocessing import make_view
from semantic_pose.net.paper.recipe import create
from semantic_pose.net.paper.sampling import Pixels, Sampler, box_targets, make_example, none_share
from semantic_pose.net.paper.transfer import mask_targets, synthetic_share, taught_boxes
from semantic_pose.net.rectangles import projected_rectangles, rectangle_ious
from semantic_pose.net.training.export import as_function
from semantic_pose.net.training.settings import TrainSettings
from semantic_pose.rgbd.dataset import write_frame
from semantic_pose.rgbd.errors import InputError

CLASSES = ("chair", "dresser")


@pytest.fixture(scope="module")
def view(room):
    return make_view(room.frame, room.truth.world_from_camera)


@pytest.fixture(scope="module")
def example(room, view):
    return make_example(view, box_targets(view, Pixels(view, room), room.truth.objects), "normals")


@pytest.fixture(scope="module")
def folder(tmp_path_factory, room, example):
    """Holds "model", trained for a moment on the one room, and "masks", a data set of that room without boxes."""
    folder = tmp_path_factory.mktemp("paper")
    write_frame(folder / "masks", replace(room, truth=replace(room.truth, objects=None)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("semantic_pose.net.paper.recipe.simulated_examples", lambda *_: repeat(example))
        patch.setattr("semantic_pose.net.paper.recipe.simulated_frames", lambda *_, **__: [room])
        command = f"train --recipe paper --steps 2 --workers 0 --option width=4 --classes {' '.join(CLASSES)}"
        assert main([*command.split(), "--out", str(folder / "model")]) == 0
        yield folder


def recipe(folder, start="model", real=("masks",), **options):
    settings = TrainSettings("paper", CLASSES, real=tuple(str(folder / name) for name in real), options=options)
    return create(replace(settings, start=start and str(folder / start)), (0,), 0, torch.device("cpu"))


def test_soft_bins_follow_equation_1():
    logits, bins = torch.tensor([[0.4, 0.3, 0.2, 0.1]]).log(), torch.eye(4)[:, None]
    assert (-soft_bin_loss(logits, bins[0], True)).exp() == pytest.approx(0.025 + 0.2 + 0.075)
    assert (-soft_bin_loss(logits, bins[0], False)).exp() == pytest.approx(0.3 + 0.075)
    assert soft_bin_loss(logits, 0 * bins[0], True) == 0
    drawn = np.mean([soft_bin_loss(logits, one, True) for one in bins])
    assert soft_bin_loss(logits, bins.mean(0), True) == pytest.approx(drawn)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_class_feeds_pose_and_depth_in_all_but_the_standard_network(architecture):
    torch.manual_seed(0)
    network = PoseNetwork(architecture, 5, 3, 4)
    classes, poses, depths = network(torch.randn(4, 96, 96, 5))
    assert (classes.shape, poses.shape, depths.shape) == ((4, 4), (4, 30), (4, 30))
    for output in (poses, depths):
        [gradient] = torch.autograd.grad(output.sum(), classes, retain_graph=True, allow_unused=True)
        assert (gradient is None) == (architecture == "standard")


def test_positives_and_nones_keep_to_their_overlaps(example):
    assert [target.yaw for target in example.targets] == pytest.approx([0.6, -0.3])
    for target, positives in zip(example.targets, example.positives, strict=True):
        assert rectangle_ious(target.rectangles, positives).max(0).min() >= 0.7
        assert rectangle_ious(target.rectangles, example.nones).max() < 0.3


def test_a_mirrored_crop_has_the_mirrored_pose(example):
    marked = replace(example, image=np.full_like(example.image, 255))
    sampler = Sampler(CLASSES, "normals", np.zeros(5, np.float32), np.random.default_rng(0))
    samples = sampler.draw([marked], 80, none_share(0))
    assert sum(sample["class"] == 2 for sample in samples) == 40
    chairs = {(np.sign(one["inputs"][48, 48, 2]), one["pose"].argmax()) for one in samples if one["class"] == 0}
    assert chairs == {(1, pose_bin(0.6)), (-1, pose_bin(-0.6))}
    assert all(np.array_equal(one["pose"], chances(range(BINS))) for one in samples if one["class"] == 2)


def test_a_hidden_object_can_teach_its_projected_rectangle(room, view):
    hidden = replace(room.truth.objects[0], label="dresser")
    assert box_targets(view, Pixels(view, room), [hidden]) == []
    [target] = box_targets(view, Pixels(view, room), [hidden], hidden=True)
    assert np.array_equal(target.rectangles, projected_rectangles([hidden], view.world_from_camera, view.frame))


def test_shares_fall_during_training():
    assert none_share(1) < none_share(0.5) < none_share(0)
    assert synthetic_share("full", 0) == 0 < synthetic_share("alternate", 1) < synthetic_share("alternate", 0)


def test_masks_confirm_a_teachers_boxes_and_stand_in_for_the_rest(room, view):
    chair, dresser = room.truth.objects

    class Teacher:
        def detect(self, *_):
            return replace(room.truth, objects=(chair, replace(dresser, label="chair")))

    pixels = Pixels(view, room)
    assert taught_boxes(Teacher(), room, pixels, view.world_from_camera) == [chair]
    [target] = mask_targets(pixels, [chair], CLASSES)
    assert (target.label, target.yaw, target.depth) == ("dresser", None, None)
    assert rectangle_ious(target.rectangles, box_targets(view, pixels, [dresser])[0].rectangles).min() > 0.8


def test_a_trained_model_loads_and_starts_another_run(folder):
    crops = np.random.default_rng(0).standard_normal((3, 96, 96, 5), np.float32)
    started = as_function(recipe(folder, real=()).build().eval())(crops)
    for exported, own in zip(load_detector(folder / "model").network(crops), started, strict=True):
        np.testing.assert_allclose(exported, own, atol=1e-4)
    assert json.loads((folder / "model" / "status.json").read_text())["validation"] in (0, 50, 100)


@pytest.mark.parametrize("transfer", ["frozen", "full"])
def test_only_the_frozen_transfer_keeps_the_two_lowest_layers(folder, transfer):
    adapting = recipe(folder, transfer=transfer, teacher="none")
    network = adapting.build()
    before = {name: value.clone() for name, value in network.state_dict().items()}
    batch = torch.utils.data.default_convert(adapting.batch(0, network))
    assert set(batch["pose"][batch["class"] < 2].sum(1).tolist()) == {0}
    sum(adapting.losses(network(batch["inputs"]), batch).values()).backward()
    torch.optim.SGD(network.parameters(), 0.1).step()
    changed = {name.split(".")[0] for name, value in network.state_dict().items() if not value.equal(before[name])}
    assert "upper" in changed
    assert ("lowest" in changed) == (transfer == "full")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"architecture": "huge"}, "must be one of"),
        ({"width": 2}, "from 4 to 256"),
        ({"encoding": "hha"}, "cannot change"),
        ({"transfer": "full", "start": None}, "give --start"),
        ({"transfer": "full", "real": ()}, "give --real"),
        ({"teacher": "nowhere"}, "not a model folder"),
    ],
)
def test_bad_options_are_refused(folder, settings, cause):
    with pytest.raises(InputError, match=cause):
        recipe(folder, **settings)
