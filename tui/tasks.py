"""The app's long work: off its thread, with progress, and open to cancelling."""

import ctypes
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from wugbench.engine.errors import WugbenchError
from wugbench.engine.progress import Progress
from wugbench.tui.commands.output import PROGRESS_LINES_VARIABLE

if TYPE_CHECKING:
    from wugbench.tui.app import WugbenchApp

Result = TypeVar("Result")

_QUIET_SECONDS = 0.25
_BAR_CELLS = 20
_M_ARENA_MAX = -8


class _Cancelled(Exception):
    pass


@dataclass
class _Task:
    label: str
    started: float = field(default_factory=time.monotonic)
    share: float | None = None
    cancelled: bool = False

    def report(self, done: int, total: int) -> None:
        if self.cancelled:
            raise _Cancelled
        self.share = min(done / total, 1) if total else None


class Tasks:
    def __init__(self, app: "WugbenchApp") -> None:
        self._app = app
        self._running: dict[str, _Task] = {}
        # glibc would give each thread a heap of its own, and keep every heap's freed arrays.
        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            mallopt(_M_ARENA_MAX, 1)

    @property
    def busy(self) -> bool:
        return bool(self._running)

    def is_running(self, group: str) -> bool:
        return group in self._running

    def start(
        self,
        label: str,
        work: Callable[[Progress], Result],
        then: Callable[[Result], object],
        *,
        group: str,
    ) -> None:
        """With an empty `label` the work is not shown, and Escape leaves it alone."""
        if older := self._running.get(group):
            older.cancelled = True
        task = self._running[group] = _Task(label)

        def finish(outcome: Callable[[], object]) -> None:
            if self._running.get(group) is task:
                del self._running[group]
            if not task.cancelled:
                with self._app.guard():
                    outcome()
            self._app.show_progress()

        def run() -> None:
            outcome: Callable[[], object]
            try:
                outcome = partial(then, work(task.report))
            except Exception as error:
                outcome = partial(_raise, error)
            self._app.call_later(finish, outcome)

        # A daemon, so that quitting never waits for it. Every write is one transaction.
        threading.Thread(target=run, daemon=True).start()

    def command(self, label: str, arguments: Sequence[str], then: Callable[[Any], object]) -> None:
        """Run a `wugbench` command in its own process, where it may use every core."""
        place = ["--workspace", str(self._app.workspace_path), "--annotator", self._app.annotator]
        command = [*place, arguments[0], "--json", *arguments[1:]]
        self.start(label, partial(_run_command, command), then, group=label)

    def cancel(self) -> bool:
        """Cancel the work that is being shown. Says whether there was any."""
        shown = [group for group, task in self._running.items() if task.label]
        for group in shown:
            self._running.pop(group).cancelled = True
        return bool(shown)

    def status(self) -> str:
        for task in self._running.values():
            if task.label and time.monotonic() - task.started > _QUIET_SECONDS:
                filled = round((task.share or 0) * _BAR_CELLS)
                bar = (
                    f"{'█' * filled}{'░' * (_BAR_CELLS - filled)} {task.share:.0%}"
                    if task.share
                    else "…"
                )
                return f"{task.label} {bar}  (esc cancels)"
        return ""


def _raise(error: Exception) -> None:
    raise error


def _run_command(arguments: list[str], progress: Progress) -> Any:
    with tempfile.TemporaryFile() as result:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "wugbench.tui.cli", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=result,
            stderr=subprocess.PIPE,
            env={**os.environ, PROGRESS_LINES_VARIABLE: "1"},
            start_new_session=True,
            encoding="utf-8",
            errors="replace",
        )
        messages = []
        with process:
            try:
                for line in process.stderr or ():
                    if found := re.fullmatch(r"progress (\d+) (\d+)\n", line):
                        progress(int(found[1]), int(found[2]))
                    else:
                        messages.append(line)
            except _Cancelled:
                process.send_signal(signal.SIGINT)
                raise
        if process.returncode:
            raise WugbenchError("".join(messages[-8:]).strip() or "The command was killed.")
        result.seek(0)
        return json.load(result)
