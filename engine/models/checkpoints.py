"""One safetensors file holds a model's best weights and all that resuming needs."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from wugbench.engine.errors import WugbenchError
from wugbench.engine.files import replacing
from wugbench.engine.models.devices import choose_device, explaining_memory
from wugbench.engine.models.networks import Network, build
from wugbench.engine.models.settings import Recipe, Settings

FORMAT = 1
BEST = "best."


@dataclass
class Record:
    """How far a run has come. `text` is the SHA-256 of its packed input."""

    settings: Settings
    recipe: Recipe
    text: str
    validation_limit: int | None = None
    update: int = 0
    seconds: float = 0.0
    bits_per_char: float | None = None
    validation_characters: int = 0
    validations_without_gain: int = 0
    ending: str | None = None


@dataclass(frozen=True)
class Model:
    """The network with the best validation loss so far."""

    network: Network
    settings: Settings
    bits_per_char: float | None
    updates: int


def write_checkpoint(path: Path, record: Record, tensors: dict[str, Tensor]) -> None:
    # Copies, since cuDNN keeps an LSTM's weights in one buffer and safetensors refuses that.
    apart = {name: tensor.to("cpu", copy=True) for name, tensor in tensors.items()}
    data = save(apart, {"wugbench": json.dumps({"format": FORMAT, **asdict(record)})})
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as temporary:
            temporary.write_bytes(data)
    except OSError as error:
        raise WugbenchError(
            f"Could not save {path}: {error.strerror}. Any earlier checkpoint is kept. "
            f"Make sure that {len(data) / 1e6:,.0f} MB can be written there, then resume."
        ) from error


@contextmanager
def _reading(path: Path) -> Iterator[Any]:
    if not path.is_file():
        raise WugbenchError(f"There is no model at {path}. Train one first.")
    try:
        with safe_open(path, "pt") as file:
            yield file
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise WugbenchError(f"{path} is damaged or is not a wugbench model ({error}).") from error


def read_record(path: Path) -> Record:
    with _reading(path) as file:
        fields = json.loads((file.metadata() or {})["wugbench"])
        if (version := fields.pop("format")) != FORMAT:
            raise WugbenchError(
                f"{path} has format {version}, and this wugbench reads {FORMAT}. Upgrade wugbench."
            )
        settings, recipe = Settings(**fields.pop("settings")), Recipe(**fields.pop("recipe"))
        return Record(settings, recipe, **fields)


def restore(path: Path, tensors: dict[str, Tensor]) -> None:
    """Fill each of `tensors` from the saved one of its name."""
    with _reading(path) as file:
        for name, tensor in tensors.items():
            saved = file.get_tensor(name)
            if saved.shape != tensor.shape:
                raise ValueError(f"{name} has the wrong shape")
            tensor.copy_(saved)


def load_model(path: Path, device: str = "auto") -> Model:
    record = read_record(path)
    network = build(record.settings.shape, record.recipe).eval().requires_grad_(False)
    restore(path, network.state_dict(prefix=BEST))
    chosen = choose_device(device)
    with explaining_memory(chosen, "Free the device or choose another."):
        return Model(network.to(chosen), record.settings, record.bits_per_char, record.update)
