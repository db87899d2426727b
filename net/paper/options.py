"""The recipe's `--option`s, checked against each other and against the model that a run starts from."""

from dataclasses import dataclass
from pathlib import Path

from ...rgbd.dataset import Dataset
from ...rgbd.errors import InputError
from ..model import model_folder, read_info
from ..training.settings import TrainSettings
from .architectures import ARCHITECTURES
from .preprocessing import ENCODINGS
from .transfer import STRATEGIES

_CHOICES = {"architecture": ARCHITECTURES, "encoding": tuple(ENCODINGS), "transfer": STRATEGIES}


@dataclass(frozen=True)
class Options:
    """`width` scales every layer. `teacher` is the model that boxes real frames without boxes, or "none"."""

    architecture: str = "large_inception"
    encoding: str = "normals"
    width: int = 16
    transfer: str = "alternate"
    teacher: str = "default"

    @property
    def network(self) -> dict[str, str | int]:
        """Those that a model keeps for life."""
        return {"architecture": self.architecture, "encoding": self.encoding, "width": self.width}


def read_options(settings: TrainSettings) -> Options:
    for key, value in settings.options.items():
        if key in _CHOICES and value not in _CHOICES[key]:
            raise InputError(f"--option {key}={value}: must be one of {', '.join(_CHOICES[key])}")
        if key == "width" and not 4 <= value <= 256:
            raise InputError(f"--option width={value}: must be from 4 to 256")
    if "transfer" in settings.options and not settings.real:
        raise InputError("--option transfer: needs real frames to adapt to; give --real")
    options = Options(**_inherited(settings) | settings.options)
    if settings.real and options.transfer != "alternate" and not settings.start:
        raise InputError(f"--option transfer={options.transfer}: needs a trained model to adapt; give --start")
    for folder in settings.real:
        _check_real(Dataset(Path(folder)), str(options.teacher))
    return options


def _inherited(settings: TrainSettings) -> dict:
    if settings.start is None:
        return {}
    started = read_info(model_folder(settings.start))
    if started.pipeline != "paper":
        raise InputError(f"{settings.start}: a model of the {started.pipeline} pipeline cannot start the paper recipe")
    if started.classes != settings.classes:
        raise InputError(f"{settings.start}: the paper recipe cannot change a model's classes; train without --start")
    inherited = {key: started.options[key] for key in Options().network}
    for key, value in inherited.items():
        if settings.options.get(key, value) != value:
            raise InputError(f"{settings.start}: has {key}={value}, which a run that starts from it cannot change")
    return inherited


def _check_real(dataset: Dataset, teacher: str) -> None:
    unboxed = [index for index in range(len(dataset)) if dataset.truth(index).objects is None]
    if unboxed and teacher != "none":
        read_info(model_folder(teacher))
    elif unboxed and len(dataset.label_names) == 1:
        raise InputError(f"{dataset.folder}: frames with neither boxes nor masks need a teacher")
