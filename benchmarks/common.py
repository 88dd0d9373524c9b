"""Real corpora and stopwatches for the benchmarks. The tests find their corpora here too."""

import os
import subprocess
import sys
import tarfile
import tempfile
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


# A child's peak memory starts from its parent's, so a small process stands in between.
_STOPWATCH = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\n{time.perf_counter() - start}", sum(usage[:2]), usage.ru_maxrss, file=sys.stderr)
sys.exit(bool(status))
"""


def time_command(command: list[object], cwd: Path | None = None) -> Timing:
    """Run a command in a new process. `peak_mb` is that of its largest process."""
    timed = [sys.executable, "-S", "-c", _STOPWATCH, *map(str, command)]
    result = subprocess.run(
        timed, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if result.returncode:
        raise SystemExit(f"{command} failed:\n{result.stderr}")
    seconds, cpu_seconds, peak = map(float, result.stderr.splitlines()[-1].split())
    return Timing(
        seconds, cpu_seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), result.stdout
    )


def time_wugbench(*arguments: object, cwd: Path | None = None) -> Timing:
    return time_command([*WUGBENCH, *arguments], cwd)
