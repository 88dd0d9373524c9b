"""The pairs that some voices said, cut out of a table and counted."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wugbench.engine.pairs.table import PairTable
from wugbench.engine.productivity.overlap import Counts, Overlap, measure_overlap


class NounCounts(NamedTuple):
    """How often each noun took the rule's first and second member. `nouns` ascends."""

    nouns: NDArray[np.int32]
    first: Counts
    second: Counts

    @property
    def frequencies(self) -> Counts:
        return self.first + self.second

    @property
    def has_both(self) -> NDArray[np.bool_]:
        return (self.first > 0) & (self.second > 0)

    def only(self, nouns: NDArray[np.int32]) -> "NounCounts":
        kept = np.isin(self.nouns, nouns)
        return NounCounts(self.nouns[kept], self.first[kept], self.second[kept])

    def measure(self) -> Overlap:
        return measure_overlap(self.first, self.second)


@dataclass(frozen=True)
class Uses:
    """Some of a table's pairs, in text order."""

    voice: NDArray[np.int32]
    determiner: NDArray[np.int8]
    noun: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.noun)

    def __getitem__(self, rows: slice | NDArray[np.intp]) -> "Uses":
        return Uses(self.voice[rows], self.determiner[rows], self.noun[rows])

    def counts(self) -> NounCounts:
        nouns, index = np.unique(self.noun, return_inverse=True)
        cells = np.bincount(2 * index + self.determiner, minlength=2 * len(nouns))
        return NounCounts(nouns, cells[0::2], cells[1::2])


class UseIndex:
    """Finds the pairs of any voices in time that grows with their number, not the table's."""

    def __init__(self, table: PairTable) -> None:
        self._all = Uses(table.voice, table.determiner, table.noun)
        self._rows = np.argsort(table.voice, kind="stable")
        self._starts = [0, *np.bincount(table.voice, minlength=len(table.voices)).cumsum().tolist()]

    def of(self, voices: Iterable[int]) -> Uses:
        parts = [self._rows[self._starts[voice] : self._starts[voice + 1]] for voice in voices]
        return self._all[np.sort(np.concatenate([self._rows[:0], *parts]), kind="stable")]
