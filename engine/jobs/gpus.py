"""The GPU queue. There is no daemon: each worker waits for a lock on a GPU that it may use."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from wugbench.engine.jobs.locks import locked

VISIBLE = "CUDA_VISIBLE_DEVICES"


@dataclass(frozen=True)
class Gpu:
    """`selector` is the value of CUDA_VISIBLE_DEVICES that shows this GPU alone."""

    selector: str
    uuid: str
    name: str
    used_mib: int = 0
    total_mib: int = 0


def visible_gpus() -> list[Gpu]:
    """The GPUs that CUDA would show this process, found without loading torch."""
    installed = _installed()
    if not installed or VISIBLE not in os.environ:
        return installed
    visible = []
    for entry in os.environ[VISIBLE].replace(" ", "").split(","):
        matches = [
            gpu
            for index, gpu in enumerate(installed)
            if entry == str(index) or (entry.startswith("GPU-") and gpu.uuid.startswith(entry))
        ]
        if entry.startswith("MIG-"):
            visible.append(Gpu(entry, entry.replace("/", "-"), "MIG instance"))
        elif matches:
            visible.append(replace(matches[0], selector=entry))
        else:
            break  # as CUDA does at the first entry that names nothing
    return visible


def _installed() -> list[Gpu]:
    query = ["--query-gpu=uuid,name,memory.used,memory.total", "--format=csv,noheader,nounits"]
    try:
        listing = subprocess.run(["nvidia-smi", *query], capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return []
    rows = (line.split(", ") for line in listing.stdout.splitlines() if line)
    return [
        Gpu(uuid, uuid, name, *(int(mib) if mib.isdigit() else 0 for mib in memory))
        for uuid, name, *memory in rows
    ]


@contextmanager
def free_gpu(waiting: Callable[[], None], jobs_per_gpu: int = 1) -> Iterator[Gpu | None]:
    """Hold the emptiest free GPU, or yield None on a machine with none.

    A GPU is free while fewer than `jobs_per_gpu` workers hold it and over half its memory is
    unused. `waiting` is called between tries, and may raise to leave the queue.
    """
    while gpus := sorted(visible_gpus(), key=lambda gpu: gpu.used_mib):
        for seat in range(jobs_per_gpu):
            for gpu in gpus:
                with ExitStack() as held:
                    if (
                        gpu.used_mib * 2 <= gpu.total_mib
                        and held.enter_context(locked(_lock(gpu.uuid), shared=jobs_per_gpu > 1))
                        and held.enter_context(locked(_lock(f"{gpu.uuid}-{seat}")))
                    ):
                        yield gpu
                        return
        waiting()
        time.sleep(0.5)
    yield None


def _lock(name: str) -> Path:
    """A folder, since every user of the machine can lock one whoever made it."""
    path = Path(tempfile.gettempdir()) / f"wugbench-{name}"
    if not path.exists():
        path.mkdir(exist_ok=True)
        if path.stat().st_uid == os.getuid():
            path.chmod(0o755)
    return path
