"""Real corpora and stopwatches for the benchmarks. The tests find their corpora here too."""

import os
import subprocess
import sys
import tarfile
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

DATA_VARIABLE = "WUGBENCH_TEST_DATA"
WUGBENCH = [sys.executable, "-m", "wugbench.tui.cli"]


def corpus(name: str) -> Path:
    """A file or folder of the test data, such as `manchester`, `wordbank` or `cases`.

    An archive is unpacked once, into $WUGBENCH_UNPACKED or else a temporary folder.
    """
    if not os.environ.get(DATA_VARIABLE):
        raise SystemExit(f"Set {DATA_VARIABLE} to the folder that holds data/ and cases/.")
    root = Path(os.environ[DATA_VARIABLE]).resolve()
    places = (root, root / "data", root.parent)
    for place in places:
        if (place / name).exists():
            return place / name
    default = Path(tempfile.gettempdir()) / f"wugbench-test-data-{os.getuid()}"
    unpacked = Path(os.environ.get("WUGBENCH_UNPACKED") or default)
    top = name.split("/")[0]
    if not (unpacked / top).exists():
        archives = [place / f"{top}.tar.xz" for place in places]
        archive = next(filter(Path.exists, archives), archives[0])
        unpacked.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=unpacked) as staging, tarfile.open(archive) as tar:
            tar.extractall(staging, filter="data")
            if not (unpacked / top).exists():  # another test process may have been quicker
                Path(staging, top).rename(unpacked / top)
    return unpacked / name


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    output: str


def time_command(command: list[object], cwd: Path | None = None) -> Timing:
    """Run a command in a new process. `peak_mb` is that of its largest process."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        start = time.perf_counter()
        process = subprocess.Popen(
            [str(part) for part in command],
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode:
            raise SystemExit(f"{command} failed:\n{err.read().decode()}")
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return Timing(seconds, usage.ru_utime + usage.ru_stime, megabytes, out.read().decode())


def time_wugbench(*arguments: object, cwd: Path | None = None) -> Timing:
    return time_command([*WUGBENCH, *arguments], cwd)
