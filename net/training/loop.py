"""The training loop: a budget of time or steps, atomic checkpoints, and any number of processes under torchrun."""

import json
import os
import signal
import time
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from torch import distributed, nn

from ...rgbd.errors import InputError
from .checkpoint import read_checkpoint, write_checkpoint
from .folder import CHECKPOINT_FILES, last_status, write_status
from .optimiser import make_optimisers
from .recipe import Recipe, recipe_module
from .settings import LOG_FILE, STOP_FILE, Status, TrainSettings

DEFAULT_MINUTES = 30.0
_CHECKPOINT_SECONDS = 60.0
_LOG_SECONDS = 5.0
_VALIDATIONS = 6
_WARM_UP_STEPS = 30
_DECAYING_SHARE = 0.6


def choose_device(name: str | None) -> torch.device:
    """The named device, or the best there is. Under torchrun each process takes a GPU of its own."""
    counts = {"cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available()), "cpu": 1}
    usable = [kind for kind, count in counts.items() if count and (kind != "cuda" or torch.cuda.is_available())]
    kind, _, number = (name or usable[0]).partition(":")
    number = number or (os.environ.get("LOCAL_RANK", "0") if kind == "cuda" else "0")
    if kind not in usable or not number.isdecimal() or int(number) >= counts[kind]:
        offered = ", ".join(f"{counts[kind]} x {kind}" for kind in usable)
        raise InputError(f"device {name or f'{kind}:{number}'}: this PyTorch has only {offered}")
    return torch.device(kind, int(number)) if kind == "cuda" else torch.device(kind)


def train(
    folder: Path,
    settings: TrainSettings,
    device: torch.device,
    workers: int,
    minutes: float | None = None,
    steps: int | None = None,
    report: Callable[[Status], None] | None = None,
) -> Status:
    """Runs, or continues, the run in `folder`, for `minutes` or `steps` more, or to the end of its budget.

    The caller holds the folder by `folder.claim`: under torchrun, in the first process only.
    """
    if "RANK" in os.environ:
        if device.type == "cuda":
            torch.cuda.set_device(device)
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
        distributed.barrier()
    handlers = {kind: signal.getsignal(kind) for kind in (signal.SIGINT, signal.SIGTERM)}
    try:
        run = _Run(folder, device, report)
        run.start(settings, workers, run.plan(minutes, steps))
        return run.finish()
    except RuntimeError as error:
        # Apple's GPUs, and CUDA outside PyTorch's allocator, have no error class for this.
        if isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error):
            advice = "close other programs, and resume from the last checkpoint"
            raise InputError(f"{folder}: too little GPU memory; {advice}") from error
        raise
    finally:
        for kind, handler in handlers.items():
            signal.signal(kind, handler)
        if distributed.is_initialized():
            distributed.destroy_process_group()


class _Run:
    def __init__(self, folder: Path, device: torch.device, report: Callable[[Status], None] | None) -> None:
        self.folder, self.device, self.report = folder, device, report
        self.rank = distributed.get_rank() if distributed.is_initialized() else 0
        status = last_status(folder)
        if status is None:
            raise InputError(f"{folder}: every machine must see the same folder here")
        self.status = status
        self.interrupted = False

    def plan(self, minutes: float | None, steps: int | None) -> list[Any] | None:
        """Settles where the run goes on from and where it ends, and returns its checkpoint's states."""
        self.publish(device=str(self.device))
        saved, note = read_checkpoint(self.folder)
        status = replace(self.status, step=saved["step"] if saved else 0, seconds=saved["seconds"] if saved else 0.0)
        if saved and not (status.budget or status.last_step):
            status = replace(status, budget=saved["budget"], last_step=saved["last_step"])
        # A run that died after its last step needs no more time, only its model.
        spent = not (status.budget or status.last_step) or (status.progress == 1 and self.has_current_model())
        if steps is not None:
            status = replace(status, last_step=status.step + steps)
        elif minutes is not None or spent:
            status = replace(status, budget=status.seconds + 60 * (minutes or DEFAULT_MINUTES), last_step=None)
        self.status = status
        self.publish(message=note)
        return saved["states"] if saved else None

    def start(self, settings: TrainSettings, workers: int, states: list[Any] | None) -> None:
        torch.manual_seed(settings.seed)
        module = recipe_module(settings)
        # Ctrl-C reaches the generator processes too. They inherit this, and so live to feed the last step.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        # A resumed run must not see the same frames again.
        seed = settings.seed, self.rank, self.status.step
        self.recipe: Recipe = module.create(settings, seed, workers, self.device)
        for kind in (signal.SIGINT, signal.SIGTERM):
            signal.signal(kind, self.interrupt)
        self.network = self.recipe.build().to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.average = deepcopy(self.network).eval().requires_grad_(False)
        self.optimisers = make_optimisers(self.network, self.recipe.learning_rate)
        if states:
            for part, state in zip(self.parts(), states, strict=True):
                part.load_state_dict(state)

    def has_current_model(self) -> bool:
        model, checkpoint = self.folder / "model.json", self.folder / CHECKPOINT_FILES[0]
        return model.exists() and checkpoint.exists() and model.stat().st_mtime >= checkpoint.stat().st_mtime

    def finish(self) -> Status:
        model = nn.parallel.DistributedDataParallel(self.network) if distributed.is_initialized() else self.network
        began, first_step = 0.0, self.status.step
        saved_at, shown_at, validated_at = (self.status.seconds,) * 3
        recent: list[dict[str, float]] = []
        while True:
            recent.append(self.step(model, self.status.step - first_step))
            if self.status.step == first_step:
                # The clock starts only now, as the first step waits for kernels to compile and generators to start.
                began = time.monotonic() - self.status.seconds
                self.publish(state="running")
            seconds, stop = self.agree(time.monotonic() - began, self.interrupted or (self.folder / STOP_FILE).exists())
            self.status = replace(self.status, step=self.status.step + 1, seconds=seconds)
            if self.status.last_step:
                self.status = replace(self.status, budget=seconds / self.status.progress)
            last = stop or self.status.progress == 1
            if last or seconds - saved_at > min(_CHECKPOINT_SECONDS, self.status.budget / 10):
                saved_at = seconds
                self.save()
            due = last or seconds - validated_at > max(self.status.budget / _VALIDATIONS, 60)
            validate = due and not stop
            if last or validate or seconds - shown_at > min(_LOG_SECONDS, self.status.budget / 30):
                shown_at, validated_at = seconds, seconds if validate else validated_at
                self.log(recent, validate)
                recent = []
            if last:
                break
        if self.rank == 0:
            self.recipe.export(self.average.cpu(), self.folder)
        self.publish(state="finished" if self.status.progress == 1 else "stopped")
        return self.status

    def step(self, model: nn.Module, steps_in_call: int) -> dict[str, float]:
        progress = self.status.progress
        rate = min((steps_in_call + 1) / _WARM_UP_STEPS, 1) * min((1 - progress) / _DECAYING_SHARE + 0.02, 1)
        batch = {
            name: torch.as_tensor(values).to(self.device)
            for name, values in self.recipe.batch(progress, self.average).items()
        }
        mixed = self.device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
        with torch.autocast("cuda" if mixed else "cpu", torch.bfloat16, enabled=mixed):
            outputs = model(batch["inputs"])
        losses = self.recipe.losses(outputs, batch)
        torch.stack(list(losses.values())).sum().backward()
        if not nn.utils.clip_grad_norm_(self.network.parameters(), 10).isfinite():
            raise InputError(f"{self.folder}: the loss is no longer a number; resume, or lower the learning rate")
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = self.recipe.learning_rate * rate
            optimiser.step()
            optimiser.zero_grad()
        share = max(1 / self.recipe.averaged_steps, 10 / (self.status.step + 10))
        for mean, now in zip(self.average.state_dict().values(), self.network.state_dict().values(), strict=True):
            if mean.is_floating_point():
                mean.lerp_(now, share)
        return {name: loss.item() for name, loss in losses.items()}

    def agree(self, seconds: float, stop: bool) -> tuple[float, bool]:
        """All processes must leave the loop at the same step, or the others wait for ever."""
        if not distributed.is_initialized():
            return seconds, stop
        values = torch.tensor([seconds, stop], device=self.device)
        distributed.all_reduce(values, distributed.ReduceOp.MAX)
        return float(values[0]), bool(values[1])

    def interrupt(self, kind: int, _frame: object) -> None:
        """The first Ctrl-C stops the run in good order, and the second at once."""
        if self.interrupted and kind == signal.SIGINT:
            raise KeyboardInterrupt
        self.interrupted = True

    def parts(self) -> list[Any]:
        return [self.network, self.average, *self.optimisers]

    def save(self) -> None:
        if self.rank == 0:
            saved = {name: getattr(self.status, name) for name in ("step", "seconds", "budget", "last_step")}
            write_checkpoint(self.folder, saved | {"states": [part.state_dict() for part in self.parts()]})

    def log(self, recent: list[dict[str, float]], validate: bool) -> None:
        if self.rank:
            return
        terms = {name: round(sum(losses[name] for losses in recent) / len(recent), 4) for name in recent[0]}
        loss = round(sum(terms.values()), 4)
        line = {"step": self.status.step, "seconds": round(self.status.seconds, 1), "loss": loss, **terms}
        if validate:
            line["validation"] = self.recipe.validate(self.average)
        with (self.folder / LOG_FILE).open("a", encoding="utf-8") as file:
            file.write(json.dumps(line) + "\n")
        self.publish(loss=loss, validation=line.get("validation", self.status.validation))

    def publish(self, **changes: Any) -> None:
        self.status = replace(self.status, updated=time.time(), **changes)
        if self.rank == 0:
            write_status(self.folder, self.status)
            if self.report:
                self.report(self.status)
