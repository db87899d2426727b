from dataclasses import replace

import numpy as np
import pytest

from semantic_pose.rgbd.box import Box, wrap
from semantic_pose.rgbd.frame import Frame
from semantic_pose.rgbd.levelling import level_surface, sample_surface
from semantic_pose.sim.rooms.cameras import sample_camera
from semantic_pose.sim.rooms.generate import generate_room
from semantic_pose.sim.rooms.settings import RoomSettings
from semantic_pose.sim.scan import prepare, scan
from semantic_pose.sim.sensors import make_sensor

torch = pytest.importorskip("torch")

from semantic_pose.net.model import SHIPPED, read_info  # noqa: E402
from semantic_pose.net.runtime import open_network  # noqa: E402
from semantic_pose.net.topdown import coding  # noqa: E402
from semantic_pose.net.topdown.grid import CELL, CHANNELS, NORMALS, SLICES, encode, mirrored  # noqa: E402
from semantic_pose.net.topdown.loss import detection_loss  # noqa: E402
from semantic_pose.net.topdown.mosaic import Patch, extent, joined  # noqa: E402
from semantic_pose.net.topdown.network import TopDownNetwork  # noqa: E402
from semantic_pose.net.topdown.pseudo import label_frame  # noqa: E402
from semantic_pose.net.topdown.recipe import TopDownRecipe  # noqa: E402
from semantic_pose.net.topdown.targets import WINDOW, Example, class_image, random_window  # noqa: E402
from semantic_pose.net.training.damage import filled_in, with_holes  # noqa: E402
from semantic_pose.net.training.export import as_function, export_network, read_weights  # noqa: E402
from semantic_pose.net.training.settings import TrainSettings  # noqa: E402


def bedroom(factor=0.5):
    rng = np.random.default_rng(3)
    room = generate_room(rng, RoomSettings("bedroom"))
    stage, sensor = prepare(room.world), make_sensor("ideal").resized(factor)
    while True:
        labelled = scan(stage, sample_camera(room, rng), sensor, np.random.default_rng(0), color=False)
        if any(box.label == "bed" and box.extra["visible_fraction"] > 0.6 for box in labelled.truth.objects):
            return labelled


def grid_of(frame, pose=None):
    surface = sample_surface(frame)
    return encode(frame, surface, level_surface(surface).world_from_camera if pose is None else pose)


def correlation(a, b):
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]


def test_mirrored_cells_are_the_cells_of_the_mirrored_frame():
    frame = bedroom(0.25).frame
    cells = mirrored(grid_of(frame).cells)
    flipped = grid_of(Frame(np.ascontiguousarray(frame.depth[:, ::-1]), frame.intrinsics)).cells
    assert cells.shape == flipped.shape
    # The mirrored frame samples other pixels, so the match is close and not exact.
    assert min(correlation(cells[..., channel], flipped[..., channel]) for channel in range(SLICES, CHANNELS)) > 0.5


def test_occupancy_does_not_depend_on_resolution():
    fine, coarse = bedroom(1), bedroom(0.4)
    totals = [grid_of(one.frame, one.truth.world_from_camera).cells[..., :SLICES].sum() for one in (fine, coarse)]
    assert totals[0] == pytest.approx(totals[1], rel=0.1)


def perfect_outputs(window):
    """The logits and codes that say exactly what a window's targets ask."""
    x, y, z, width, depth, height, yaw, kind = np.moveaxis(window["truth"][..., :8].astype(float), 2, 0)
    width, depth = np.log(np.maximum(width, 1e-3)), np.log(np.maximum(depth, 1e-3))
    waves = [np.cos(yaw), np.sin(yaw), np.cos(2 * yaw), np.sin(2 * yaw)]
    stretch = [(width - depth) / 2 * wave for wave in waves[2:]]
    codes = [x, y, z - height / 2, z + height / 2, (width + depth) / 2, *stretch, np.cos(4 * yaw), np.sin(4 * yaw)]
    logits = [np.where(window["core"] & (kind == index), 9.0, -9.0) for index in range(2)]
    return np.array(logits), np.array(codes + [30 * wave for wave in waves])


@pytest.mark.parametrize("yaw", [0, 0.3, np.pi / 4, 2, -3])
def test_targets_loss_and_decoding_agree_on_a_box(yaw):
    box = np.array([[1.5, 1.9, 0.4, 1.8, 0.8, 0.8, yaw, 1, 1, 1]], np.float32)
    maps = np.zeros((WINDOW // 2, WINDOW // 2, 2), np.int8)
    example = Example(np.zeros((WINDOW, WINDOW, CHANNELS), np.int8), box, maps, maps.astype(bool))
    plain, mirror = (random_window(example, np.random.default_rng(seed)) for seed in (0, 2))
    logits, codes = perfect_outputs(plain)
    found = coding.find_candidates(logits, codes, 400)
    assert found.boxes[:, :6] == pytest.approx(box[:, :6], abs=1e-3)
    assert wrap(found.boxes[0, 6] - yaw) == pytest.approx(0, abs=3e-3)
    assert found.scores.argmax() == 1

    unmirrored = perfect_outputs(mirror)[1][:, :, ::-1] * coding.MIRROR_SIGNS[:, None, None]
    assert unmirrored[:, plain["core"]] == pytest.approx(codes[:, plain["core"]], abs=1e-3)

    outputs = [torch.tensor(part)[None] for part in (logits, codes, np.full_like(logits, -9))]
    losses = detection_loss(outputs, torch.utils.data.default_collate([plain]))
    assert sum(losses.values()) < 0.05


def test_onnx_matches_pytorch_at_any_size_and_gives_its_weights_back(tmp_path):
    torch.manual_seed(0)
    network = TopDownNetwork(3, width=32)
    cells = np.random.default_rng(0).integers(-127, 127, (2, 32, 40, CHANNELS), np.int8)
    for _ in range(20):
        network(torch.from_numpy(cells))
    export_network(network, torch.from_numpy(cells), tmp_path / "a.onnx", (0, 1, 2))
    other = np.ascontiguousarray(cells[:1, :24, :16])
    exported = open_network(tmp_path / "a.onnx")(other)
    for ours, theirs in zip(as_function(network)(other), exported, strict=True):
        assert theirs == pytest.approx(ours, abs=0.01)
    again = TopDownNetwork(3, width=32).eval()
    again.load_state_dict(read_weights(tmp_path / "a.onnx"), strict=False)
    for ours, theirs in zip(as_function(again)(other), exported, strict=True):
        assert theirs == pytest.approx(ours, abs=1e-4)


def test_masks_correct_a_class_and_reject_a_box_on_nothing():
    labelled = bedroom()
    grid = grid_of(labelled.frame, labelled.truth.world_from_camera)
    bed = next(box for box in labelled.truth.objects if box.label == "bed").moved(grid.grid_from_world)
    high_up = replace(bed, center=(*bed.center[:2], 2.2), size=(3, 3, 0.5))
    rows = np.array([[*box.center, *box.size, box.yaw] for box in (bed, high_up)])
    found = coding.Candidates(rows, np.array([[0.01, 0.9], [0.9, 0.01]]), np.ones(2))
    classes = ("bed", "sofa")
    labels = label_frame(found, grid, class_image(labelled, classes, grid.valid.shape), classes)
    assert [replace(box, score=None) for box in labels.sure] == [Box("bed", bed.center, bed.size, bed.yaw)]


def test_holes_fall_left_of_near_objects_and_filling_closes_them():
    depth = np.full((120, 160), 3, np.float32)
    depth[:, 80:120] = 1
    holed = with_holes(depth, 140, np.random.default_rng(0))
    assert not holed[:, 74:80].any()
    assert (holed[:, 122:128] > 0).mean() > 0.7
    filled = filled_in(holed, np.random.default_rng(0))
    assert filled.min() > 0.98 and filled.max() < 3.02
    assert np.median(abs(filled - depth)) < 0.015


def test_joined_views_keep_the_most_that_was_seen_and_far_noise_gives_way():
    near, far = np.zeros((2, 8, 8, CHANNELS), np.int8)
    near[0, 0, [3, SLICES, NORMALS]] = 100, -64, -90
    far[0, 0, [4, SLICES + 1, NORMALS]] = 80, 127, 20
    far[5, 5, 3] = 70
    corner = np.array([-16, 40])

    def seen_from(metres):
        patches = [Patch(near, corner, corner + 24.0), Patch(far, corner, corner - [metres / CELL, 0])]
        return joined(patches, *extent(patches))

    channels = [3, 4, SLICES, SLICES + 1, NORMALS]
    assert seen_from(2)[0, 0, channels].tolist() == [100, 80, -64, 127, -90]
    assert seen_from(6)[0, 0, channels].tolist() == [100, 0, -64, 0, -90] and seen_from(6)[5, 5, 3] == 70


def test_a_fine_tuned_model_keeps_the_threshold_of_its_start():
    recipe = TopDownRecipe(TrainSettings(start="default"), [0], 0, torch.device("cpu"))
    assert recipe.info.min_score == read_info(SHIPPED["default"]).min_score
