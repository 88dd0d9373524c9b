"""What a grid will cost, from measured throughput."""

from collections.abc import Sequence
from dataclasses import dataclass

from wugbench.engine.errors import WugbenchError
from wugbench.engine.jobs.gpus import visible_gpus
from wugbench.engine.jobs.grid import GenerateTask, Grid, TrainTask
from wugbench.engine.jobs.status import Placement
from wugbench.engine.models.settings import plan
from wugbench.engine.parallel import cores

SYMBOLS_A_WORD = 5.45
"""Letters, the boundary and a share of the utterance's end, in cleaned English books."""

START_SECONDS = {"h100": 10.0, "core": 3.0}
"""Loading torch, the text and the model."""

# Characters a second in training, by model, size and recipe.
TRAINING = {
    "h100": {
        ("lstm", "paper", "paper"): 2e5,
        ("lstm", "paper", "fast"): 1.5e6,
        ("transformer", "paper", "paper"): 1.5e6,
        ("transformer", "paper", "fast"): 2.5e6,
    },
    "core": {
        ("lstm", "small", "fast"): 12_000,
        ("transformer", "small", "fast"): 14_000,
    },
}
# Words a second in generation, by model, size and whether prompted.
GENERATION = {
    "h100": {
        ("lstm", "paper", False): 1e6,
        ("lstm", "paper", True): 1e6,
        ("transformer", "paper", False): 1e6,
        ("transformer", "paper", True): 1e6,
    },
    "core": {
        ("lstm", "small", False): 15_000,
        ("transformer", "small", False): 12_000,
    },
}
CRP_WORDS_A_SECOND = 1e6


@dataclass(frozen=True)
class Cost:
    """`amount` is characters read in training, and words said in generation."""

    name: str
    kind: str
    model: str
    amount: int
    h100_seconds: float
    core_seconds: float


def costs(grid: Grid) -> list[Cost]:
    """One entry a job. The paper's recipe is costed as if it never stopped early."""
    return [*map(_training, grid.trainings()), *map(_generation, grid.generations())]


def total_seconds(jobs: Sequence[Cost], cores: int) -> tuple[float, float]:
    """On one H100, and on so many CPU cores."""
    return sum(job.h100_seconds for job in jobs), sum(job.core_seconds for job in jobs) / cores


def check_feasible(jobs: Sequence[Cost], placement: Placement) -> None:
    """Days of CPU work are far more often a missing GPU than a wish."""
    days = total_seconds(jobs, cores())[1] / 86_400
    if days > 1 and placement.slurm is None and placement.device == "auto" and not visible_gpus():
        raise WugbenchError(
            f"No GPU is visible, and this machine's cores would need about {days:,.0f} days. "
            "Use --slurm or the quick experiment, or insist with --device."
        )


def _training(task: TrainTask) -> Cost:
    chosen, characters = task.training, round(task.words * SYMBOLS_A_WORD)
    if chosen.model == "crp":
        return _crp(task.name, "train", characters, task.words)
    characters = plan(chosen.network(), characters).characters
    seconds = [
        START_SECONDS[machine] + characters / _rate(rates, chosen.model, chosen.size, chosen.recipe)
        for machine, rates in TRAINING.items()
    ]
    return Cost(task.name, "train", chosen.model, characters, *seconds)


def _generation(task: GenerateTask) -> Cost:
    chosen = task.model.training
    words = sum(task.generation.amounts.values()) * len(task.generation.temperatures)
    if chosen.model == "crp":
        return _crp(task.name, "generate", words, words)
    seconds = [
        START_SECONDS[machine] + words / _rate(rates, chosen.model, chosen.size, task.prompted)
        for machine, rates in GENERATION.items()
    ]
    return Cost(task.name, "generate", chosen.model, words, *seconds)


def _crp(name: str, kind: str, amount: int, words: int) -> Cost:
    """A CRP runs on a core, beside the GPU's work."""
    return Cost(name, kind, "crp", amount, 0.0, 0.3 + words / CRP_WORDS_A_SECOND)


def _rate(rates, model, size, variant):
    return rates.get((model, size, variant)) or max(rates.values())
