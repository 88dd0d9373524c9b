"""Children paired with their main caretakers, and the measures that compare the two."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wugbench.engine.corpus.model import TARGET_CHILD, Voice
from wugbench.engine.corpus.samples import Sample, Selection, group
from wugbench.engine.errors import WugbenchError
from wugbench.engine.pairs.table import PairTable
from wugbench.engine.productivity.overlap import TESTABLE_SAMPLE, chance_of_both
from wugbench.engine.productivity.ttest import PairedTest, paired_test
from wugbench.engine.productivity.uses import NounCounts, UseIndex


@dataclass(frozen=True)
class Dyad:
    """A target child, the adult who says most in its recordings, and the other adults there."""

    child: Sample
    caretaker: Sample | None
    others: tuple[Sample, ...]


def find_dyads(voices: Sequence[Voice], selection: Selection | None = None) -> list[Dyad]:
    """One dyad for each target child, among the speakers that the selection keeps."""
    selection = replace(
        selection or Selection(), by=("child", "speaker"), split=None, register=None
    )
    speakers = group(voices, selection)
    adults: defaultdict[str, list[Sample]] = defaultdict(list)
    for speaker in speakers:
        if speaker.register == "caretaker":
            adults[speaker.child].append(speaker)

    def words(sample: Sample) -> int:
        return sum(voices[voice].words for voice in sample.voices)

    dyads = []
    for child in speakers:
        if child.group == TARGET_CHILD:
            ranked = sorted(filter(words, adults[child.child]), key=words, reverse=True)
            dyads.append(Dyad(child, ranked[0] if ranked else None, tuple(ranked[1:])))
    return dyads


def whole_dyads(
    table: PairTable, selection: Selection | None
) -> list[tuple[Sample, Sample, tuple[Sample, ...]]]:
    """Child, caretaker and other adults, for each child who has a caretaker."""
    dyads = find_dyads(table.voices, selection)
    whole = [(dyad.child, dyad.caretaker, dyad.others) for dyad in dyads if dyad.caretaker]
    if not whole:
        raise WugbenchError("This measure needs transcripts with a target child and an adult.")
    return whole


@dataclass(frozen=True)
class DyadScores:
    """One measure for a child and for its caretaker. `nouns` is how many it was taken over."""

    child_name: str
    caretaker_name: str
    child_pairs: int
    caretaker_pairs: int
    child: float | None
    caretaker: float | None
    nouns: int | None = None


@dataclass(frozen=True)
class DyadComparison:
    """`test` is children (first) against caretakers, where both have 100 pairs or more."""

    dyads: tuple[DyadScores, ...]
    test: PairedTest


def compare_bias(table: PairTable, selection: Selection | None = None) -> DyadComparison:
    """Whether children lean on each noun's favourite determiner more than their caretakers do."""
    index = UseIndex(table)
    rows = []
    for child, caretaker, _ in whole_dyads(table, selection):
        young, old = (index.of(one.voices).counts().measure() for one in (child, caretaker))
        rows.append(
            DyadScores(child.name, caretaker.name, young.pairs, old.pairs, young.bias, old.bias)
        )
    return _compare(rows)


def matched_overlap(table: PairTable, selection: Selection | None = None) -> DyadComparison:
    """Overlap on the same nouns, each used equally often (Pine and others 2013)."""
    index = UseIndex(table)
    dyads = whole_dyads(table, selection)
    pooled = index.of({voice for _, caretaker, _ in dyads for voice in caretaker.voices}).counts()
    free_nouns = pooled.nouns[pooled.has_both]
    rows = []
    for child, caretaker, _ in dyads:
        young_uses, old_uses = index.of(child.voices), index.of(caretaker.voices)
        young, old = young_uses.counts(), old_uses.counts()
        shared = np.intersect1d(young.nouns[young.frequencies > 1], old.nouns[old.frequencies > 1])
        eligible = np.intersect1d(shared, free_nouns)
        young, old = young.only(eligible), old.only(eligible)
        rows.append(
            DyadScores(
                child.name,
                caretaker.name,
                len(young_uses),
                len(old_uses),
                _overlap_at_size_of(young, old),
                _overlap_at_size_of(old, young),
                len(eligible),
            )
        )
    return _compare(rows)


def _overlap_at_size_of(own: NounCounts, other: NounCounts) -> float | None:
    """Where this speaker has more uses of a noun, the mean over draws of the other's number."""
    if not len(own.nouns):
        return None
    drawn = chance_of_both(other.frequencies, own.first / own.frequencies)
    return float(np.where(own.frequencies > other.frequencies, drawn, own.has_both).mean())


def _compare(rows: list[DyadScores]) -> DyadComparison:
    tested = [
        (row.child, row.caretaker)
        for row in rows
        if row.child is not None
        and row.caretaker is not None
        and min(row.child_pairs, row.caretaker_pairs) >= TESTABLE_SAMPLE
    ]
    return DyadComparison(tuple(rows), paired_test([c for c, _ in tested], [a for _, a in tested]))
