"""What a training run is asked to do, and what it says about itself, as files in the run's folder."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from ...furniture.classes import CLASSES
from ...rgbd.errors import InputError
from ...rgbd.files import replacing

FORMAT = 1
SETTINGS_FILE, STATUS_FILE, LOG_FILE, STOP_FILE = "settings.json", "status.json", "log.jsonl", "stop"


@dataclass(frozen=True)
class TrainSettings:
    """Fixed for the life of a run.

    furniture: mesh folders, used beside the built-in models. sensors: preset names, or none for a mix of all.
    real: data set folders with boxes, class masks or neither. start: a model to begin from.
    rooms: a room type, or None for all. options: the recipe's own.
    """

    recipe: str = "topdown"
    classes: tuple[str, ...] = CLASSES
    furniture: tuple[str, ...] = ()
    sensors: tuple[str, ...] = ()
    real: tuple[str, ...] = ()
    start: str | None = None
    rooms: str | None = None
    seed: int = 0
    options: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Status:
    """state: starting, running, stopped, finished or failed. `updated` is Unix time; `seconds` is of `budget`.

    A run with a `last_step` ends there, and its `budget` is only a forecast.
    """

    state: str
    pid: int
    updated: float
    device: str = ""
    step: int = 0
    seconds: float = 0.0
    budget: float = 0.0
    loss: float | None = None
    validation: float | None = None
    message: str = ""
    last_step: int | None = None

    @property
    def progress(self) -> float:
        return min(self.step / self.last_step if self.last_step else self.seconds / max(self.budget, 1e-9), 1)


Record = TypeVar("Record", TrainSettings, Status)


def write_record(path: Path, record: TrainSettings | Status) -> None:
    with replacing(path) as partial:
        partial.write_text(json.dumps({"format": FORMAT, **asdict(record)}, indent=2), encoding="utf-8")


def read_settings(folder: Path) -> TrainSettings:
    return _read(folder / SETTINGS_FILE, TrainSettings)


def read_status(folder: Path) -> Status:
    return _read(folder / STATUS_FILE, Status)


def _read(path: Path, kind: type[Record]) -> Record:
    try:
        data = json.loads(path.read_bytes())
        if data.pop("format") > FORMAT:
            raise ValueError("it needs a newer Semantic Pose")
        return kind(**data | {key: tuple(value) for key, value in data.items() if isinstance(value, list)})
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: cannot be read as part of a training run ({error})") from error
