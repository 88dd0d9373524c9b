"""The app with a million pairs stored: first paint, keys, filters and memory.

    python -m benchmarks.audit [WORKSPACE]

The workspace holds Manchester 13 times over. It is built once and copied for each run. The real
app runs in a pseudo-terminal, and a time ends when the changed text arrives there.
"""

import fcntl
import os
import pty
import re
import select
import shutil
import struct
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path

import numpy as np
import psutil

from benchmarks.common import WUGBENCH, corpus, time_wugbench

COPIES = 13
KEYS = 200
_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Terminal:
    """The app in a terminal of 80 x 24."""

    def __init__(self, workspace: Path) -> None:
        self._screen, inside = pty.openpty()
        fcntl.ioctl(inside, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
        command = [*WUGBENCH, "-w", str(workspace)]
        self.process = subprocess.Popen(command, stdin=inside, stdout=inside, stderr=inside)

    def time(self, keys: str, pattern: str) -> float:
        """Seconds from sending the keys until text that matches the pattern is drawn."""
        start, seen = time.perf_counter(), b""
        os.write(self._screen, keys.encode())
        while not re.search(pattern, text := _ESCAPES.sub("", seen.decode(errors="ignore"))):
            if not select.select([self._screen], [], [], 30)[0]:
                self.process.kill()
                raise SystemExit(f"{keys!r} did not draw {pattern!r}:\n{text[-2000:]}")
            seen += os.read(self._screen, 2**16)
        return time.perf_counter() - start

    def rest(self, seconds: float = 0.3) -> None:
        while select.select([self._screen], [], [], seconds)[0]:
            os.read(self._screen, 2**16)

    def type(self, keys: str) -> None:
        os.write(self._screen, keys.encode())
        self.rest()

    def peak_mb(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status")
        if status.exists():
            return int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) / 2**10
        return psutil.Process(self.process.pid).memory_info().rss / 2**20

    def close(self) -> None:
        self.process.kill()
        self.process.wait()


def link_copies(folder: Path, copies: int, pattern: str = "*/*.cha") -> None:
    """Manchester's files, linked once for each copy, whose children then count as others."""
    manchester = corpus("manchester")
    for copy in range(copies):
        for file in manchester.glob(pattern):
            link = folder / f"{copy:02d}" / file.relative_to(manchester)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(file)


def build(workspace: Path, copies: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        link_copies(Path(folder), copies)
        added = time_wugbench("add", folder, "--name", "big", "-w", workspace)
    print(f"{added.output.strip()} ({added.seconds:.0f} s, {added.peak_mb:.0f} MB)")


def measure(workspace: Path) -> None:
    terminal = Terminal(workspace)
    print(f"first paint, with rows            {terminal.time('', '0 / '):7.2f} s")
    terminal.rest()
    keys = []
    for count in range(1, KEYS + 1):
        keys.append(terminal.time("ax"[count % 2], rf"\b{count} / "))
        terminal.rest(0.05)
    median, high = np.percentile(keys, [50, 95]) * 1000
    print(f"key to repaint, median and 95th   {median:7.0f} ms {high:.0f} ms")
    for digit, order in zip(
        "2341", ("least sure", "deciding", "random", "text order"), strict=True
    ):
        terminal.type("o")
        print(f"order: {order:<26} {terminal.time(digit, f'order: {order}') * 1000:7.0f} ms")
        terminal.rest()
    for typed in ("CHI unreviewed", "noun:train", "age:24-30", "juice", "e"):
        terminal.type(f"/{typed}")
        seconds = terminal.time("\r", f"filter: {typed} ")
        print(f"filter: {typed:<25} {seconds * 1000:7.0f} ms")
        terminal.rest()
    print(f"peak memory                       {terminal.peak_mb():7.0f} MB")
    print(f"Overlap tab                       {terminal.time('3', 'Target_Child'):7.2f} s")
    print(f"peak memory with it               {terminal.peak_mb():7.0f} MB")
    terminal.close()


def main() -> None:
    default = Path(tempfile.gettempdir(), "wugbench-million.db")
    built = Path(sys.argv[1]) if sys.argv[1:] else default
    if not built.exists():
        build(built, COPIES)
    with tempfile.TemporaryDirectory(dir=built.parent) as folder:
        workspace = Path(shutil.copy(built, folder))
        os.sync()
        measure(workspace)


if __name__ == "__main__":
    main()
