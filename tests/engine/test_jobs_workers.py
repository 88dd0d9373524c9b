import os
import resource
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from jobs_support import ONE_THREAD, completed, planned, reaches, stop_all, until
from safetensors.numpy import load_file

from wugbench.engine.errors import WugbenchError
from wugbench.engine.jobs import gpus, launch, worker
from wugbench.engine.jobs.generate import Generation, plan_generation, spread_amounts
from wugbench.engine.jobs.status import Placement, observe
from wugbench.engine.jobs.train import model_file


@pytest.fixture(autouse=True)
def tidy(tmp_path):
    yield
    stop_all(tmp_path)


@pytest.fixture
def cards(tmp_path, monkeypatch):
    """A stand-in for nvidia-smi that lists GPUs with so many MiB in use, of 1,000."""
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.delenv(gpus.VISIBLE, raising=False)

    def install(*used):
        rows = "".join(f"echo GPU-{i}{i}{i}, Mock, {mib}, 1000\n" for i, mib in enumerate(used))
        Path("nvidia-smi").write_text(f"#!/bin/sh\n{rows}")
        Path("nvidia-smi").chmod(0o755)

    return install


def refuse_to_wait():
    raise TimeoutError


def take_all(held, jobs_per_gpu=1):
    taken = []
    try:
        while True:
            taken.append(held.enter_context(gpus.free_gpu(refuse_to_wait, jobs_per_gpu)).selector)
    except TimeoutError:
        return taken


@pytest.mark.parametrize(
    ("visible", "selectors"),
    [("2,0", ["2", "0"]), ("", []), ("-1", []), ("1,7,0", ["1"]), ("GPU-2", ["GPU-2"])],
)
def test_only_visible_gpus_are_used(cards, monkeypatch, visible, selectors):
    cards(0, 0, 0)
    monkeypatch.setenv(gpus.VISIBLE, visible)
    assert [gpu.selector for gpu in gpus.visible_gpus()] == selectors


def test_jobs_get_the_emptiest_gpus_and_leave_a_colleagues_alone(cards):
    cards(200, 900, 0)
    with ExitStack() as held:
        assert take_all(held) == ["GPU-222", "GPU-000"]
        assert take_all(held, jobs_per_gpu=2) == []
    with ExitStack() as held:
        assert take_all(held, jobs_per_gpu=2) == ["GPU-222", "GPU-000"] * 2
        assert take_all(held) == []


def test_a_job_queues_for_its_gpu_and_can_be_stopped_or_killed_there(cards):
    cards(0)
    run = planned("run", "lstm", max_updates=1)
    with gpus.free_gpu(refuse_to_wait):
        for end, state in ((launch.stop, "stopped"), (kill, "failed")):
            launch.start(run, Placement(threads=1))
            until(lambda: "Waiting for a GPU" in observe(run).message)
            assert observe(run).state == "queued"
            with pytest.raises(WugbenchError, match="already has a worker"):
                launch.start(run)
            end(run)
            assert launch.wait(run, timeout=5).state == state
        launch.start(run)
    assert launch.finish(run).result["updates"] == 1
    assert "Took GPU GPU-000" in run.log_tail()


def kill(run):
    os.kill(observe(run).pid, signal.SIGKILL)


def test_stopped_and_killed_workers_resume_to_the_same_weights():
    unbroken, broken = (planned(name, "transformer", 45, max_updates=8) for name in "ab")
    launch.start(unbroken, ONE_THREAD)
    launch.start(broken, ONE_THREAD)
    until(lambda: "Started on" in broken.log_tail())
    launch.stop(broken)
    reaches(broken, "stopped")
    assert 0 < broken.metrics()[-1]["step"] < 8
    launch.start(broken)
    until(lambda: broken.log_tail().count("Started on") == 2)
    kill(broken)
    assert launch.wait(broken, timeout=5).state == "failed"
    resumed = completed(broken)
    assert resumed.result["bits_per_char"] == launch.finish(unbroken).result["bits_per_char"]
    first, second = (load_file(model_file(run)) for run in (unbroken, broken))
    assert all((first[name] == second[name]).all() for name in first)


def test_a_worker_outlives_its_launcher_and_that_session():
    run = planned("run")
    script = (
        "import os, pathlib, signal; from wugbench.engine.jobs import folder, launch;"
        "launch.start(folder.Run.open(pathlib.Path('run'))); os.killpg(0, signal.SIGHUP)"
    )
    launcher = subprocess.run([sys.executable, "-c", script], start_new_session=True)
    assert launcher.returncode == -signal.SIGHUP
    assert launch.finish(run).state == "done"


def test_a_write_that_finds_no_room_fails_clearly_and_resumes():
    model = planned("model")
    completed(model)
    run = plan_generation(model, Generation(spread_amounts(50_000)))
    launch.start(run)
    resource.prlimit(observe(run).pid, resource.RLIMIT_FSIZE, (100_000, 100_000))
    assert reaches(run, "failed").message.startswith("The disk is full.")
    assert list(run.outputs.iterdir()) == []
    assert completed(run).result["words"] == 50_000


@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("CUDA out of memory. Tried to")])
def test_running_out_of_memory_is_one_line(error):
    assert worker.explain(error).startswith("Out of memory.")


def test_training_and_generation_import_only_what_a_gpu_node_has():
    script = (
        "import sys; before = set(sys.modules);"
        "from wugbench.engine.jobs import generate, train, worker;"
        "print(*{name.split('.')[0] for name in set(sys.modules) - before})"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    outside = {name for name in loaded - sys.stdlib_module_names if "cython" not in name}
    assert outside == {"wugbench", "numpy", "psutil"}
