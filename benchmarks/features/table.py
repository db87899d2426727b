"""The features, with their sizes and their commands. `in_python` and `in_blender` have a function for each."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

COMMAND = (sys.executable, "-c", "from semantic_pose.cli.main import run; run()")
SEED = 4021
# At the usual size.
SET_FRAMES, GENERATED_FRAMES, WALK_FRAMES, MODELS_A_CLASS, STEPS = 6, 20, 15, 3, 4


@dataclass(frozen=True)
class Case:
    """The inputs at one size, which is `scale` times the usual one."""

    folder: Path
    scale: int

    @property
    def image_size(self) -> tuple[int, int]:
        return round(640 * self.scale**0.5), round(480 * self.scale**0.5)

    @property
    def room_size(self) -> tuple[float, float]:
        return 4 * self.scale**0.5, 5 * self.scale**0.5

    @property
    def depth_file(self) -> Path:
        return next((self.folder / "frame" / "depth").iterdir())

    @property
    def paper_model(self) -> Path:
        return self.folder.parent / "paper"

    def new_folder(self) -> Path:
        return Path(mkdtemp(dir=self.folder), "out")


@dataclass(frozen=True)
class Feature:
    """`needs` names functions of `inputs`. `command` gives the command's words. `scales` is false for a fixed input."""

    usual: str
    interfaces: tuple[str, ...]
    needs: tuple[str, ...] = ()
    command: Callable[[Case], Sequence[object]] = lambda _: ()
    scales: bool = True


def _detect(case: Case, *options: object, source: str | None = None) -> list[object]:
    return ["detect", case.folder / source if source else case.depth_file, "--out", case.new_folder(), *options]


def _export(layout: str) -> Feature:
    def command(case: Case) -> list[object]:
        return ["export", case.folder / "set", "--format", layout, "--out", case.new_folder()]

    return Feature(f"{SET_FRAMES} frames", _NO_OPERATOR, ("dataset",), command)


def _train(recipe: str) -> Feature:
    def command(case: Case) -> list[object]:
        return ["train", "--recipe", recipe, "--steps", STEPS * case.scale, "--out", case.new_folder()]

    return Feature(f"{STEPS} steps", ("command",), (), command)


def _generate(case: Case) -> list[object]:
    frames = GENERATED_FRAMES * case.scale
    return ["generate", "--frames", frames, "--seed", SEED, "--workers", 1, "--out", case.new_folder()]


def _evaluate(case: Case) -> list[object]:
    return ["evaluate", case.folder / "set", "--report", case.new_folder().with_suffix(".html")]


def _with_outputs(case: Case) -> list[object]:
    return _detect(case, "--picture", "--masks", "--blend", case.new_folder().with_suffix(".blend"))


# Python comes first, so that no command has to compile its kernels.
_ALL, _NO_COMMAND, _NO_OPERATOR = ("python", "operator", "command"), ("python", "operator"), ("python", "command")
_FRAME = "640x480"
FEATURES = {
    "room": Feature("a 20 m² classroom", _NO_COMMAND),
    "scan": Feature(_FRAME, _NO_COMMAND),
    "generate": Feature(f"{GENERATED_FRAMES} frames", _ALL, (), _generate),
    "read": Feature(_FRAME, _ALL, ("frame",), lambda case: ["inspect", case.depth_file]),
    "detect": Feature(_FRAME, _ALL, ("frame",), _detect),
    "detect_fast": Feature(_FRAME, _ALL, ("frame",), lambda case: _detect(case, "--fast")),
    "own_furniture": Feature(
        f"{_FRAME}, {MODELS_A_CLASS} a class",
        _ALL,
        ("frame", "meshes"),
        lambda case: _detect(case, "--furniture", case.folder / "meshes"),
    ),
    "picture_masks": Feature(_FRAME, _NO_OPERATOR, ("frame",), _with_outputs),
    "refit": Feature(_FRAME, _NO_COMMAND, ("frame",)),
    "save_labelled": Feature(_FRAME, ("operator",), ("frame",)),
    "walk": Feature(f"{WALK_FRAMES} frames", _ALL, ("walk",), lambda case: _detect(case, source="walk")),
    "scanned_mesh": Feature(
        f"{WALK_FRAMES} frames' triangles", _ALL, ("walk", "mesh"), lambda case: _detect(case, source="scan.ply")
    ),
    "export_coco": _export("coco"),
    "export_bop": _export("bop"),
    "export_sunrgbd": _export("sunrgbd"),
    "evaluate": Feature(f"{SET_FRAMES} frames", _NO_OPERATOR, ("dataset",), _evaluate),
    "train": _train("topdown"),
    "train_paper": _train("paper"),
    "detect_paper": Feature(_FRAME, _ALL, ("frame", "paper"), lambda case: _detect(case, "--model", case.paper_model)),
    "demo": Feature("one room", ("operator", "command"), (), lambda case: ["demo", "--out", case.new_folder()], False),
}
