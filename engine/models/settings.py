"""Network sizes and training recipes. Planning a run needs no torch."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from wugbench.engine.errors import WugbenchError

MODELS = ("lstm", "transformer")
SIZES = ("paper", "small")
RECIPES = ("paper", "fast")
TEMPERATURES = (0.3, 0.6, 0.8, 1.0, 1.5)
LONGEST_CONTEXT = 2048

VALIDATION_SHARE = 0.05
FEWEST_CHARACTERS = 1000


@dataclass(frozen=True)
class Shape:
    """`width` is the embedding; `inner` is the LSTM's state or the feed-forward layer."""

    model: str
    layers: int
    width: int
    inner: int
    heads: int = 0

    @property
    def weights(self) -> int:
        """Multiplications that one character costs in the hidden layers."""
        if self.model == "lstm":
            return 4 * self.inner * (self.width + (2 * self.layers - 1) * self.inner)
        return self.layers * self.width * (4 * self.width + 2 * self.inner)

    def training_flops(self, block: int) -> int:
        """Operations per character, forward and back, counting only attention's causal half."""
        attention = self.layers * self.width * block if self.heads else 0
        return 6 * (self.weights + attention)


SHAPES = {
    ("lstm", "paper"): Shape("lstm", layers=3, width=200, inner=1024),
    ("lstm", "small"): Shape("lstm", layers=2, width=64, inner=256),
    ("transformer", "paper"): Shape("transformer", layers=6, width=512, inner=2048, heads=8),
    ("transformer", "small"): Shape("transformer", layers=3, width=128, inner=512, heads=4),
}


@dataclass(frozen=True)
class Settings:
    """What a user chooses. `max_updates` shortens the recipe."""

    model: str
    size: str = "small"
    recipe: str = "fast"
    seed: int = 0
    max_updates: int | None = None

    def __post_init__(self) -> None:
        for name, known in (("model", MODELS), ("size", SIZES), ("recipe", RECIPES)):
            if (value := getattr(self, name)) not in known:
                raise WugbenchError(f"There is no {name} {value!r}. Use {' or '.join(known)}.")
        check_seed(self.seed)
        if self.max_updates is not None and self.max_updates < 1:
            raise WugbenchError(f"Training needs at least 1 update, not {self.max_updates}.")

    @property
    def shape(self) -> Shape:
        return SHAPES[self.model, self.size]


@dataclass(frozen=True)
class Recipe:
    """How one network is trained. The defaults are the paper's."""

    name: str = "paper"
    rows: int = 20
    block: int = LONGEST_CONTEXT
    """Characters in each row of an update."""
    context: int = LONGEST_CONTEXT
    """Characters in each block of the validation text."""
    updates: int = 50_000
    warmup: int = 10_000
    rate: float = 1e-4
    matrix_rate: float = 0.0
    """Muon's learning rate for the hidden matrices. At 0 they are left to Adam."""
    weight_decay: float = 0.01
    dropout: float = 0.1
    attention_dropout: float = 0.1
    validate_every: int = 1
    patience: int = 5

    def __post_init__(self) -> None:
        counts = (self.rows, self.block, self.context, self.updates, self.validate_every)
        if min(counts) < 1 or max(self.block, self.context) > LONGEST_CONTEXT:
            raise WugbenchError("The recipe's sizes are out of range.")

    @property
    def batch(self) -> int:
        return self.rows * self.block

    @property
    def characters(self) -> int:
        """Characters read in all, unless training stops early."""
        return self.updates * self.batch

    def rate_share(self, update: int) -> float:
        """The share of the peak learning rate for an update, counted from 0."""
        if update < self.warmup:
            return 1e-3 + (1 - 1e-3) * update / self.warmup
        if self.name == "paper":
            return math.sqrt(self.warmup / update)
        return (self.updates - update) / (self.updates - self.warmup)

    def average_share(self, update: int) -> float:
        """How far the weights that are scored and kept move towards the newest ones."""
        return 1.0 if self.name == "paper" else min(1.0, 16 / (update + 1))


_FAST = Recipe("fast", attention_dropout=0.0, rate=2e-3, matrix_rate=2e-3, weight_decay=0.1)
_FAST_RECIPES = {
    ("lstm", "paper"): replace(_FAST, rows=256, block=128),
    ("lstm", "small"): replace(_FAST, rows=32, block=64, rate=1e-2, matrix_rate=1e-2),
    ("transformer", "paper"): replace(_FAST, rows=64, block=512),
    ("transformer", "small"): replace(_FAST, rows=32, block=64, rate=5e-3, matrix_rate=5e-3),
}


def check_seed(seed: int) -> None:
    if not 0 <= seed < 2**63:
        raise WugbenchError(f"The seed must be from 0 to 2^63 - 1, not {seed}.")


def check_temperatures(temperatures: Sequence[float]) -> None:
    """Two that print alike count as the same, since their conditions would get one name."""
    if not len(temperatures) or len({f"{t:g}" for t in temperatures}) < len(temperatures):
        raise WugbenchError("Give at least one temperature, and each only once.")
    for temperature in temperatures:
        if not 0 < temperature < math.inf:
            raise WugbenchError(f"A temperature must be above 0 and finite, not {temperature:g}.")


def check_time_limit(seconds: float | None) -> None:
    if seconds is not None and not 0 < seconds < math.inf:
        raise WugbenchError(f"The time limit must be above 0 seconds, not {seconds:g}.")


def training_characters(characters: int) -> int:
    """How much of a text is trained on. The rest, at its end, is for validation."""
    return characters - round(VALIDATION_SHARE * characters)


def plan(settings: Settings, characters: int) -> Recipe:
    """The recipe for a text of so many symbols: its letters, words and utterances together."""
    if characters < FEWEST_CHARACTERS:
        raise WugbenchError(
            f"The text has {characters:,} characters, and training needs {FEWEST_CHARACTERS:,}. "
            "Give it more text."
        )
    fast = settings.recipe == "fast"
    recipe = _FAST_RECIPES[settings.model, settings.size] if fast else Recipe()
    trained = training_characters(characters)
    block = min(recipe.block, trained // 2)
    blocks = (trained - 1) // block
    rows = min(recipe.rows, blocks)
    epoch = blocks // rows
    context = block if settings.model == "transformer" else recipe.context
    recipe = replace(recipe, rows=rows, block=block, context=context, validate_every=epoch)
    updates = max(100, round(_fast_epochs(trained) * epoch)) if fast else recipe.updates
    updates = min(updates, settings.max_updates or updates)
    if not fast:
        return replace(recipe, updates=updates)
    # A small network that sees its text once or twice has nothing to overfit.
    regularised = settings.size == "paper" or (updates > 2 * epoch and trained < 4_000_000)
    return replace(
        recipe,
        updates=updates,
        warmup=min(updates // 10, 100 if settings.size == "paper" else 20),
        dropout=recipe.dropout if regularised else 0.0,
        validate_every=min(max(100, math.ceil(updates / 10)), max(500, epoch)),
    )


def _fast_epochs(characters: int) -> float:
    return min(8.0, 8.0 * math.pow(characters / 17e6, -1 / 3))
