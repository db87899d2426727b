"""A model folder: `model.json`, which says what the model is, beside its ONNX files."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ..rgbd.errors import InputError
from ..rgbd.files import replacing

FORMAT = 1
WEIGHTS = Path(__file__).resolve().parents[1] / "weights"
SHIPPED = {"default": WEIGHTS / "default", "synthetic": WEIGHTS / "synthetic"}
NETWORK_FILE = "network.onnx"
# Each names a package here whose `detector` module has `load(folder, info)`, and whose `recipe` module trains it.
PIPELINES = ("topdown", "paper")


@dataclass(frozen=True)
class ModelInfo:
    """`options` belong to the pipeline. `min_score` is the default threshold for detections."""

    pipeline: str
    classes: tuple[str, ...]
    min_score: float
    options: dict[str, Any] = field(default_factory=dict)


def model_folder(model: Path | str | None) -> Path:
    """The folder of a model given by path, by the name of a shipped one, or not at all."""
    if model is None:
        return SHIPPED["default"]
    return SHIPPED[str(model)] if str(model) in SHIPPED and not (Path(model) / "model.json").exists() else Path(model)


def read_info(folder: Path) -> ModelInfo:
    path = folder / "model.json"
    if not path.is_file():
        raise InputError(f"{folder}: not a model folder, as it has no model.json")
    try:
        data = json.loads(path.read_bytes())
        if data["format"] > FORMAT:
            raise ValueError(f"format {data['format']} needs a newer Semantic Pose")
        return ModelInfo(data["pipeline"], tuple(data["classes"]), float(data["min_score"]), dict(data["options"]))
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: cannot be read as a model ({error})") from error


def write_info(folder: Path, info: ModelInfo) -> None:
    with replacing(folder / "model.json") as partial:
        partial.write_text(json.dumps({"format": FORMAT, **asdict(info)}, indent=2) + "\n", encoding="utf-8")
