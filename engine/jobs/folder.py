"""The run folder: everything that one job is, reads and writes."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from wugbench.engine.errors import WugbenchError
from wugbench.engine.files import replacing
from wugbench.engine.provenance import Provenance

FORMAT = 1
SPEC = "spec.json"
LIMITS = "limits.json"


class OtherJobError(WugbenchError):
    def __init__(self, path: Path, differences: list[str]) -> None:
        what = ", ".join(differences).replace("_", " ")
        super().__init__(f"{path} holds another job (it differs in {what}). Name a new folder.")
        self.differences = differences


def write_json(path: Path, value: Any, indent: int | None = 1) -> None:
    with replacing(path) as temporary:
        temporary.write_text(json.dumps(value, indent=indent) + "\n", encoding="utf-8")


def read_json(path: Path) -> dict[str, Any]:
    try:
        value = json.loads(path.read_bytes())
    except ValueError as error:
        raise WugbenchError(f"{path} is damaged: {error}.") from None
    if not isinstance(value, dict):
        raise WugbenchError(f"{path} is damaged: it is not a JSON object.")
    return value


def append_record(path: Path, record: dict[str, Any]) -> None:
    """Add a line of JSON, first ending any line that a killed worker left unfinished."""
    with path.open("a+b") as file:
        file.seek(max(file.tell() - 1, 0))
        ending = b"" if file.read(1) in (b"", b"\n") else b"\n"
        file.write(ending + json.dumps(record).encode() + b"\n")


def read_records(path: Path) -> Iterator[dict[str, Any]]:
    """The whole lines of a file that `append_record` wrote, if it exists."""
    with suppress(FileNotFoundError), path.open("rb") as file:
        for line in file:
            with suppress(ValueError):
                yield json.loads(line)


@dataclass(frozen=True)
class Spec:
    """What a job computes. Where it runs is no part of this, so it can resume elsewhere."""

    kind: str
    settings: dict[str, Any]
    provenance: Provenance

    def differences(self, other: "Spec") -> list[str]:
        """The names of whatever would make the two jobs' results differ."""
        if self.kind != other.kind:
            return ["kind"]
        mine, theirs = (json.loads(json.dumps(spec.settings)) for spec in (self, other))
        return sorted(key for key in mine | theirs if mine.get(key) != theirs.get(key))


@dataclass(frozen=True)
class Run:
    path: Path
    spec: Spec

    @classmethod
    def open(cls, path: Path) -> "Run":
        if not (path / SPEC).is_file():
            raise WugbenchError(f"{path} is not a run folder: it has no {SPEC}.")
        stored = read_json(path / SPEC)
        if stored.get("format") != FORMAT:
            raise WugbenchError(
                f"{path} has run-folder format {stored.get('format')}, and this wugbench reads "
                f"format {FORMAT}. Use the version that made it."
            )
        try:
            spec = Spec(stored["kind"], stored["settings"], Provenance(**stored["provenance"]))
        except (KeyError, TypeError) as error:
            raise WugbenchError(f"{path / SPEC} is damaged: {error}.") from None
        return cls(path.resolve(), spec)

    @classmethod
    def create(cls, path: Path, spec: Spec, inputs: dict[str, str] | None = None) -> "Run":
        """Make the folder with these input texts, or open it if it holds this very job."""
        if (path / SPEC).exists():
            run = cls.open(path)
            if changed := run.spec.differences(spec):
                raise OtherJobError(path, changed)
            return run
        with _fresh_folder(path):
            for name in ("input", "checkpoints", "outputs"):
                (path / name).mkdir()
            return cls.fill(path, spec, inputs or {})

    @classmethod
    def fill(cls, path: Path, spec: Spec, inputs: dict[str, str]) -> "Run":
        """Write the input texts, and last the spec, which is what makes a folder a run."""
        for name, text in inputs.items():
            with replacing(path / "input" / name) as temporary:
                temporary.write_text(text, encoding="utf-8")
        write_json(path / SPEC, {"format": FORMAT, **asdict(spec)})
        return cls.open(path)

    @property
    def input(self) -> Path:
        return self.path / "input"

    @property
    def training_text(self) -> Path:
        return self.input / "train.txt"

    @property
    def checkpoints(self) -> Path:
        return self.path / "checkpoints"

    @property
    def outputs(self) -> Path:
        return self.path / "outputs"

    @property
    def log(self) -> Path:
        return self.path / "log.txt"

    @property
    def lock(self) -> Path:
        return self.path / "lock"

    @property
    def stop_request(self) -> Path:
        return self.path / "stop"

    def limits(self) -> dict[str, Any]:
        """The settings that a later command may change, such as a time limit or a budget."""
        return read_json(self.path / LIMITS)

    def children(self) -> list["Run"]:
        """An experiment's training and generation jobs, or a model's generation jobs."""
        parts = ("models", "outputs", "lexical")
        specs = (sorted(self.path.glob(f"{part}/*/{SPEC}")) for part in parts)
        return [Run.open(spec.parent) for found in specs for spec in found]

    def record(self, **metrics: Any) -> None:
        append_record(self.path / "metrics.jsonl", metrics)

    def metrics(self) -> list[dict[str, Any]]:
        """The recorded steps, without those that a resumed worker took again."""
        kept: list[dict[str, Any]] = []
        for record in read_records(self.path / "metrics.jsonl"):
            while kept and kept[-1]["step"] >= record["step"]:
                kept.pop()
            kept.append(record)
        return kept

    def log_tail(self, size: int = 1 << 20) -> str:
        """The log's last lines, up to `size` bytes."""
        if not self.log.exists():
            return ""
        with self.log.open("rb") as file:
            if file.seek(max(self.log.stat().st_size - size, 0)):
                file.readline()
            return file.read().decode("utf-8", "replace")


@contextmanager
def _fresh_folder(path: Path) -> Iterator[None]:
    """An empty folder, which is emptied again if filling it fails."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise WugbenchError(f"{path} exists and is not a run folder. Name a new or empty folder.")
    path.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except FileExistsError:
        raise WugbenchError(f"Another command is making {path}.") from None
    except BaseException:
        for made in path.iterdir():
            shutil.rmtree(made, ignore_errors=True)
        raise
