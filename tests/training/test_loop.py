import json
import os
import signal
import socket
from pathlib import Path

import pytest

from semantic_pose.cli.main import build_parser, main
from semantic_pose.cli.train import _settings
from semantic_pose.jobs.training import observe, read_losses, request_stop
from semantic_pose.net.model import ModelInfo, read_info, write_info
from semantic_pose.net.training.settings import read_status

torch = pytest.importorskip("torch")
from semantic_pose.net.training.checkpoint import read_checkpoint  # noqa: E402

LONG = ("--minutes", "60")


def stop_at(step, folder):
    return {step: (folder / "stop").touch}


def fail_with(error):
    def fail():
        raise error

    return fail


def test_a_stopped_run_has_a_model_and_resumes_with_its_weights_and_its_time(resume, folder):
    assert resume(*LONG, at=stop_at(60, folder)) == 0
    assert (read_status(folder).state, read_status(folder).step) == ("stopped", 60)
    assert read_info(folder).pipeline == "toy"
    assert resume(at=stop_at(1, folder)) == 0
    status = read_status(folder)
    assert (status.step, status.budget) == (61, 3600)
    assert status.loss < 0.1


def test_minutes_count_this_call_alone(resume, folder):
    resume(*LONG, at=stop_at(3, folder))
    before = read_status(folder).seconds
    resume("--minutes", "0.001")
    assert (read_status(folder).state, read_status(folder).validation) == ("finished", 50)
    assert read_status(folder).budget == pytest.approx(before + 0.06)
    resume(at=stop_at(1, folder))
    assert read_status(folder).budget > 1800


def test_a_budget_of_steps_sets_the_schedule_and_outlasts_a_stop(resume, toy, folder):
    resume("--steps", "8", at=stop_at(2, folder))
    status = read_status(folder)
    assert (status.state, status.progress, status.budget) == ("stopped", 0.25, 4 * status.seconds)
    (folder / "status.json").unlink()
    resume()
    assert toy.Toy.last.progresses == [step / 8 for step in range(2, 8)]
    assert (read_status(folder).state, read_status(folder).step) == ("finished", 8)
    resume("--steps", "3")
    assert (read_status(folder).state, read_status(folder).step) == ("finished", 11)
    resume(at=stop_at(1, folder))
    assert (read_status(folder).state, read_status(folder).last_step) == ("stopped", None)


def test_minutes_replace_a_budget_of_steps(resume, folder):
    resume("--steps", "3", at=stop_at(1, folder))
    resume(*LONG, at=stop_at(5, folder))
    assert (read_status(folder).state, read_status(folder).step) == ("stopped", 6)


def test_a_run_whose_files_name_no_last_step_resumes(resume, folder):
    resume(*LONG, at=stop_at(3, folder))
    saved, status = torch.load(folder / "checkpoint.pt"), json.loads((folder / "status.json").read_text())
    del saved["last_step"], status["last_step"]
    torch.save(saved, folder / "checkpoint.pt")
    (folder / "status.json").write_text(json.dumps(status))
    assert resume(at=stop_at(1, folder)) == 0
    assert (read_status(folder).step, read_status(folder).budget) == (4, 3600)


@pytest.mark.parametrize("kind", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_run_in_good_order(resume, folder, kind):
    handler = signal.getsignal(kind)
    assert resume(*LONG, at={4: lambda: signal.raise_signal(kind)}) == 0
    assert read_checkpoint(folder)[0]["step"] == 4
    assert signal.getsignal(kind) == handler


def test_a_killed_run_is_noticed_and_resumes(spawn, resume, folder, wait_for, capsys):
    resume("--minutes", "0.001")
    child = spawn("--minutes", "0.1")
    first = read_status(folder).step
    wait_for(lambda: read_checkpoint(folder)[0]["step"] > first)
    assert observe(folder).active
    assert resume() == 1
    assert "another trainer is using this folder" in capsys.readouterr().err
    assert read_status(folder).pid == child.pid
    child.kill()
    child.wait()
    dead = observe(folder)
    assert dead.status.state == "failed"
    assert "killed" in dead.status.message
    step = read_checkpoint(folder)[0]["step"]
    assert resume(at=stop_at(2, folder)) == 0
    assert (read_status(folder).step, read_status(folder).budget) == (step + 2, dead.status.budget)
    seconds = [point[0] for point in read_losses(folder)]
    assert seconds == sorted(set(seconds))


def test_a_run_that_dies_before_a_checkpoint_keeps_its_time(resume, folder):
    assert resume("--minutes", "7", at={1: fail_with(OSError("gone"))}) == 1
    resume(at=stop_at(1, folder))
    assert read_status(folder).budget == 420


def test_a_run_that_dies_while_saving_its_model_only_saves_it(resume, toy, folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(toy.Toy, "export", lambda *_: fail_with(OSError("gone"))())
        assert resume("--minutes", "0.001") == 1
    step = read_status(folder).step
    assert resume(at=stop_at(5, folder)) == 0
    assert (read_status(folder).state, read_status(folder).step) == ("finished", step + 1)
    assert read_info(folder)


def flip_a_weight(path):
    weights = torch.load(path)["states"][0]["0.weight"].numpy().tobytes()
    path.write_bytes(path.read_bytes().replace(weights, weights[::-1]))


@pytest.mark.parametrize(
    "damage",
    [flip_a_weight, lambda path: path.write_bytes(path.read_bytes()[:900]), lambda path: torch.save([1], path)],
)
def test_a_damaged_checkpoint_gives_way_to_the_one_before(resume, folder, damage, capsys):
    resume(*LONG, at=stop_at(3, folder))
    resume(at=stop_at(5, folder))
    damage(folder / "checkpoint.pt")
    assert resume(at=stop_at(1, folder)) == 0
    assert read_status(folder).step == 4
    assert "checkpoint.pt was damaged" in capsys.readouterr().err


def test_a_checkpoint_cannot_run_code(resume, folder, capsys):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(folder / "sprung"),)

    torch.save({"format": 1, "step": 1, "seconds": 1, "budget": 9, "states": Trap()}, folder / "checkpoint.pt")
    before = (folder / "checkpoint.pt").read_bytes()
    assert resume() == 1
    assert "checkpoint.pt: the checkpoint is damaged" in capsys.readouterr().err
    assert not (folder / "sprung").exists()
    assert (folder / "checkpoint.pt").read_bytes() == before


def fill_disk(folder):
    if not Path("/dev/full").exists():
        pytest.skip("needs a device that is always full")
    (folder / f".checkpoint.pt.{os.getpid()}.partial").symlink_to("/dev/full")
    (folder / "stop").touch()


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (fill_disk, "the disk is full"),
        (lambda _: fail_with(torch.OutOfMemoryError("CUDA"))(), "too little GPU memory"),
        (lambda _: fail_with(RuntimeError("MPS backend out of memory"))(), "too little GPU memory"),
    ],
)
def test_a_fault_gives_one_line_and_keeps_the_checkpoint(resume, folder, fault, message, capsys):
    resume(*LONG, at=stop_at(3, folder))
    assert resume(at={2: lambda: fault(folder)}) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert message in observe(folder).status.message
    assert resume(at=stop_at(1, folder)) == 0
    assert (read_status(folder).step, read_status(folder).message) == (4, "")


def test_a_loss_that_is_no_number_is_never_saved(resume, toy, folder, capsys):
    resume(*LONG, at=stop_at(3, folder))
    assert resume(at={1: lambda: toy.OPTIONS.update(slope=float("nan"))}) == 1
    assert "no longer a number" in capsys.readouterr().err
    assert read_checkpoint(folder)[0]["step"] == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--option", "widht=8"], "option widht: this recipe has only"),
        (["--option", "width=wide"], "option width: must be a whole number"),
        (["--option", "width"], "KEY=VALUE"),
        (["--device", "cuda:99"], "device cuda:99"),
        (["--device", "abacus"], "device abacus"),
        (["--minutes", "nan"], "--minutes"),
        (["--recipe", "paper", "--option", "colour=true"], "option colour: this recipe has only"),
        (["--recipe", "paper", "--option", "width=0.5"], "option width: must be a whole number"),
        (["--recipe", "paper", "--option", "architecture=huge"], "must be one of"),
        (["--recipe", "paper", "--option", "transfer=full"], "give --real"),
        (["--steps", "0"], "--steps"),
        (["--workers", "-1"], "--workers"),
        (["--add-class", "harp"], "harp: no meshes"),
        (["--start", "default", "--option", "width=32"], "has width=64"),
        (["--option", "width=8"], "from 16 to 256"),
        (["--option", "learning_rate=-1"], "between 0 and 1"),
        (["--start", "default", "--recipe", "paper"], "default: a model of the topdown recipe"),
        (["--resume"], "no training run to resume"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(tmp_path, arguments, message, capsys):
    assert main(["train", "--out", str(tmp_path / "run"), *arguments]) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("name", ["settings.json", "status.json", "log.jsonl", "model.json", "checkpoint.pt"])
def test_a_new_run_replaces_nothing(tmp_path, name):
    (tmp_path / name).write_text("[]")
    assert main(["train", "--out", str(tmp_path)]) == 1
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "[]")]


def test_a_run_takes_the_recipe_of_the_model_that_it_starts_from(tmp_path):
    write_info(tmp_path, ModelInfo("paper", ("chair",), 0.5))
    settings = _settings(build_parser(["train"]).parse_args(["train", "--out", "run", "--start", str(tmp_path)]))
    assert (settings.recipe, settings.classes) == ("paper", ("chair",))


def test_a_resumed_run_refuses_other_settings(resume, capsys):
    assert resume("--sensor", "ideal") == 1
    assert "keeps its sensors" in capsys.readouterr().err


@pytest.mark.parametrize("budget", [("--minutes", "0.5"), ("--steps", "12")])
def test_two_processes_under_torchrun_learn_one_model_from_different_frames(spawn, folder, wait_for, budget):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    child = spawn(*budget, runner=torchrun)
    if "--minutes" in budget:
        wait_for(lambda: read_status(folder).step > 10 or child.poll() is not None)
        request_stop(folder)
    assert child.wait() == 0
    assert "--minutes" in budget or read_status(folder).step == 12
    first, second = (torch.load(folder.parent / f"rank{rank}.pt") for rank in (0, 1))
    assert not torch.equal(first.pop("inputs"), second.pop("inputs"))
    assert all(torch.equal(first[name], second[name]) for name in first)
    assert read_checkpoint(folder)[0]["step"] == read_status(folder).step
    assert read_info(folder).pipeline == "toy"
