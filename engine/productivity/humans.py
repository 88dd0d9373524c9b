"""Where a sample stands among human samples of its register and size."""

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Protocol

import numpy as np

from wugbench.data import FOLDER
from wugbench.engine.corpus.samples import group
from wugbench.engine.pairs.table import PairTable
from wugbench.engine.productivity.freedom import freedom
from wugbench.engine.productivity.intervals import wilson_interval
from wugbench.engine.productivity.overlap import TESTABLE_SAMPLE, Floats
from wugbench.engine.productivity.uses import UseIndex, Uses

SHIPPED = FOLDER / "human-reference.json"
FEWEST_REFERENCES = 10
QUANTILES = (5, 25, 50, 75, 95)


@dataclass(frozen=True)
class Spread:
    """O / C and freedom in human stretches of `pairs` pairs, said or written by `people`."""

    pairs: int
    people: int
    ratios: Floats
    freedoms: Floats

    @classmethod
    def of(cls, stretches: Iterable[tuple[str, Uses]], pairs: int) -> "Spread":
        """Measure (person, stretch) pairs. A stretch that repeats no noun tells nothing."""
        scored = [(person, scores) for person, uses in stretches if (scores := scores_of(uses))]
        ratios, freedoms = np.array([scores for _, scores in scored]).reshape(-1, 2).T
        return cls(pairs, len({person for person, _ in scored}), ratios, freedoms)


class Reference(Protocol):
    def spread(self, register: str, pairs: int) -> Spread | None:
        """The longest stretches, of at most `pairs`, that enough people have reached."""


@dataclass(frozen=True)
class MeasuredReference:
    """A reference kept as numbers: for each register, spreads of rising size."""

    spreads: Mapping[str, Sequence[Spread]]

    def spread(self, register: str, pairs: int) -> Spread | None:
        spreads = self.spreads.get(register, ())
        fitting = bisect_right(spreads, pairs, key=lambda spread: spread.pairs)
        return spreads[fitting - 1] if fitting else None


@cache
def shipped_reference() -> MeasuredReference:
    """Books, children and caretakers; data/README.md gives their origin."""
    registers = json.loads(SHIPPED.read_text(encoding="utf-8"))["registers"]
    return MeasuredReference(
        {
            register: [
                Spread(
                    row["pairs"], row["people"], np.array(row["ratio"]), np.array(row["freedom"])
                )
                for row in rows
            ]
            for register, rows in registers.items()
        }
    )


class CorpusReference:
    """A user's own comparison corpus. Each speaker or text counts once, from its first pair.

    Its texts take `text_register`, where one is given; its speakers always follow their roles.
    """

    def __init__(self, table: PairTable, text_register: str | None = None) -> None:
        index = UseIndex(table)
        self._samples: defaultdict[str | None, list[tuple[str, Uses]]] = defaultdict(list)
        for sample in group(table.voices):
            register = sample.register if sample.speaker else text_register or sample.register
            self._samples[register].append((sample.name, index.of(sample.voices)))
        self._spreads: dict[tuple[str, int], Spread] = {}

    def spread(self, register: str, pairs: int) -> Spread | None:
        samples = self._samples[register]
        if len(samples) < FEWEST_REFERENCES:
            return None
        size = min(pairs, sorted(len(uses) for _, uses in samples)[-FEWEST_REFERENCES])
        if size < TESTABLE_SAMPLE:
            return None
        if (register, size) not in self._spreads:
            firsts = ((name, uses[:size]) for name, uses in samples if len(uses) >= size)
            self._spreads[register, size] = Spread.of(firsts, size)
        return self._spreads[register, size]


@dataclass(frozen=True)
class Rank:
    """A value, its percentile with a 95% interval, and the humans' 5th, 25th, ... 95th."""

    value: float
    percentile: float
    interval: tuple[float, float]
    quantiles: tuple[float, ...]


@dataclass(frozen=True)
class Standing:
    """A sample's first `pairs` pairs among `references` equally long stretches from `people`."""

    register: str
    pairs: int
    references: int
    people: int
    ratio: Rank
    freedom: Rank


def stand_among(reference: Reference, register: str, uses: Uses) -> Standing | None:
    """Rank a sample. It is cut to the references' size, not thinned, so its topics stay whole."""
    spread = reference.spread(register, len(uses))
    if spread is None or not spread.people or not (scores := scores_of(uses[: spread.pairs])):
        return None
    return Standing(
        register,
        spread.pairs,
        len(spread.ratios),
        spread.people,
        ratio=_rank(scores[0], spread.ratios, spread.people),
        freedom=_rank(scores[1], spread.freedoms, spread.people),
    )


def scores_of(uses: Uses) -> tuple[float, float] | None:
    """O / C and freedom; neither exists until a noun is repeated."""
    counts = uses.counts()
    ratio, free = counts.measure().ratio, freedom(counts.first, counts.second)
    return None if ratio is None or free is None else (ratio, free)


def _rank(value: float, humans: Floats, people: int) -> Rank:
    tied = np.abs(humans - value) < 1e-12
    share = float((((humans < value) & ~tied).sum() + tied.sum() / 2) / len(humans))
    # One person's stretches resemble each other, so the interval counts people.
    low, high = wilson_interval(share, people)
    quantiles = tuple(np.percentile(humans, QUANTILES).tolist())
    return Rank(value, 100 * share, (100 * low, 100 * high), quantiles)
