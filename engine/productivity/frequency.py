"""Overlap among the nouns used once, twice, and so on (Valian, Solt and Stewart 2009)."""

from dataclasses import dataclass

import numpy as np

from wugbench.engine.corpus.samples import Selection, group
from wugbench.engine.pairs.table import PairTable
from wugbench.engine.productivity.overlap import chance_of_both
from wugbench.engine.productivity.uses import NounCounts, UseIndex

TOP_BAND = 8
BANDS = (*map(str, range(1, TOP_BAND)), f"{TOP_BAND}+")


@dataclass(frozen=True)
class Band:
    """The nouns of one frequency. An empty band has no overlap."""

    frequency: str
    nouns: int
    overlap: float | None
    conditional: float | None


def overlap_by_frequency(
    table: PairTable, selection: Selection | None = None
) -> dict[str, tuple[Band, ...]]:
    """The bands of each sample, by its name."""
    index, samples = UseIndex(table), group(table.voices, selection)
    return {sample.name: frequency_bands(index.of(sample.voices).counts()) for sample in samples}


def frequency_bands(counts: NounCounts) -> tuple[Band, ...]:
    """One band for each of 1 to 7 uses, and one for 8 or more."""
    band = np.minimum(counts.frequencies, TOP_BAND) - 1
    sizes = np.bincount(band, minlength=TOP_BAND).tolist()
    both = np.bincount(band, counts.has_both, TOP_BAND).tolist()
    expected = np.bincount(band, chance_of_both(counts.frequencies), TOP_BAND).tolist()
    return tuple(
        Band(name, size, seen / size, chance / size) if size else Band(name, 0, None, None)
        for name, size, seen, chance in zip(BANDS, sizes, both, expected, strict=True)
    )
