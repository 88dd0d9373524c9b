"""Starting, following and stopping the worker of a run folder."""

import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from wugbench.engine.errors import WugbenchError
from wugbench.engine.jobs import slurm, worker
from wugbench.engine.jobs.folder import Run
from wugbench.engine.jobs.locks import locked
from wugbench.engine.jobs.status import Placement, Status, observe, write_status


def check_placement(placement: Placement) -> None:
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", placement.device):
        raise WugbenchError(
            f"{placement.device!r} is no device. Use auto, cpu, mps, cuda or cuda:N."
        )
    if placement.slurm is not None:
        slurm.check(placement.slurm)


def start(run: Run, placement: Placement | None = None) -> None:
    """Start a worker that outlives this process, placed as before unless told otherwise."""
    with locked(run.lock, wait=1) as held:
        status = observe(run)
        # Only on another machine can a silent worker without its lock be taken for dead.
        abandoned = status.warning and not status.is_local and not status.slurm_id
        if not held or (status.active and not abandoned):
            raise WugbenchError(f"{run.path} already has a worker, on {status.host}.")
        if status.state == "done":
            raise WugbenchError(f"{run.path} is done: there is nothing to resume.")
        placement = placement or status.placement
        check_placement(placement)
        run.stop_request.unlink(missing_ok=True)
        status = replace(
            status, state="queued", message="", warning="", slurm_id="", placement=placement
        )
        # The worker waits for the lock, so it reads this status before it writes its own.
        # An experiment only waits for its jobs, and Slurm would write a chat key to its spool.
        if placement.slurm is None or run.spec.kind in ("experiment", "narrate"):
            write_status(run, status.owned_by(_spawn(run)))
        else:
            job_id = slurm.submit(run, worker.work, placement.slurm, _wants_gpu(run, placement))
            write_status(run, replace(status, slurm_id=job_id, host="Slurm", pid=0))


def ensure_started(run: Run, placement: Placement) -> None:
    """Start the job unless it is under way or done."""
    status = observe(run)
    if status.state in ("failed", "stopped"):
        start(run, placement)


def _wants_gpu(run: Run, placement: Placement) -> bool | None:
    if not worker.uses_network(run) or placement.device == "cpu":
        return False
    return None if placement.device == "auto" else True


def _spawn(run: Run) -> int:
    with run.log.open("ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-m", worker.__name__, str(run.path)],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    threading.Thread(target=process.wait, daemon=True).start()  # or it would stay a zombie
    return process.pid


def stop(run: Run, *, force: bool = False) -> None:
    """Ask the worker to save a checkpoint and end. `force` kills it where it stands."""
    status = observe(run)
    if not status.active:
        raise WugbenchError(f"{run.path} is not running: it is {status.state}.")
    run.stop_request.touch()
    if status.slurm_id:
        slurm.cancel(status.slurm_id)
    elif status.is_local:
        with suppress(ProcessLookupError):
            os.kill(status.pid, signal.SIGKILL if force else signal.SIGTERM)
    if run.spec.kind == "experiment":
        stop_children(run, force=force)


def stop_children(run: Run, *, force: bool = False) -> None:
    for child in run.children():
        with suppress(WugbenchError):  # those that are not running
            stop(child, force=force)


def wait(
    run: Run, watch: Callable[[Status], None] | None = None, timeout: float = float("inf")
) -> Status:
    """The status once the job has ended, or at the timeout."""
    began = time.monotonic()
    while (status := observe(run)).active and time.monotonic() - began < timeout:
        if watch:
            watch(status)
        # Soon at first, so that a short job is not waited for longer than it ran.
        time.sleep(min(0.01 + (time.monotonic() - began) / 50, 0.2) if status.is_local else 1)
    return status


def finish(run: Run, watch: Callable[[Status], None] | None = None) -> Status:
    """Wait until the job is done. An interrupt stops it, and any other end is an error."""
    try:
        status = wait(run, watch)
    except KeyboardInterrupt:
        with suppress(WugbenchError):
            stop(run)
        wait(run, timeout=60)
        raise
    require_done(run, status)
    return status


def require_done(run: Run, status: Status) -> None:
    if status.state != "done":
        raise WugbenchError(status.message or f"The job in {run.path} was stopped.")
