"""How often samples fall under the 5th percentile of people: python -m benchmarks.calibration

With --rebuild, the shipped reference is written first, from the same reading of the speech.
"""

import sys
from collections.abc import Iterable, Sequence

from benchmarks import human_reference as people
from benchmarks.common import corpus
from benchmarks.human_reference import Talker
from benchmarks.speakers import simulated
from wugbench.annotations.pair_sources import load_pairs
from wugbench.annotations.sources import Sources
from wugbench.engine.corpus.samples import REGISTERS, group
from wugbench.engine.pairs.table import PairTable
from wugbench.engine.productivity.humans import (
    MeasuredReference,
    Standing,
    shipped_reference,
    stand_among,
)
from wugbench.engine.productivity.uses import UseIndex
from wugbench.tui.views.overlap_words import UNUSUAL_PERCENTILE

SIZES = (100, 300, 600, 1000, 2000)
HELD_OUT_BYTES = 300_000
CHOSEN_ON = ("chatgpt-4o-2025-03-27", "deepseek-v3", "gemma-3-4b", "llama-4-maverick")
"""The models that were looked at when freedom was chosen. The other four were not."""


def flagged(standings: Iterable[Standing | None]) -> str:
    """The shares under the 5th percentile by O/C and by freedom, and how many were ranked."""
    ranks = [(one.ratio.percentile, one.freedom.percentile) for one in standings if one]
    if not ranks:
        return "-"
    shares = (
        sum(rank < UNUSUAL_PERCENTILE for rank in own) / len(ranks)
        for own in zip(*ranks, strict=True)
    )
    return " / ".join(f"{share:.0%}" for share in shares) + f" ({len(ranks)})"


def against_shipped(talkers: Sequence[Talker], size: int | None, register: str = "prose") -> str:
    """The opening `size` pairs of each talker that has them or, with no size, all of each."""
    own = talkers if size is None else people.stretches(talkers, size, most=1)
    return flagged(stand_among(shipped_reference(), register, uses) for _, uses in own)


def leaving_one_out(register: str, talkers: Sequence[Talker], size: int) -> str:
    """Every stretch of each family, against a reference built from the other families."""
    standings = []
    for family in dict.fromkeys(talker.person for talker in talkers if len(talker.uses) >= size):
        others = [talker for talker in talkers if talker.person != family]
        reference = MeasuredReference({register: people.spreads(register, others, [size])})
        own = people.stretches([one for one in talkers if one.person == family], size, most=None)
        standings += [stand_among(reference, register, uses) for _, uses in own]
    return flagged(standings)


def texts(table: PairTable) -> list[Talker]:
    index = UseIndex(table)
    return [
        Talker(one.group.rpartition("/")[2], index.of(one.voices)) for one in group(table.voices)
    ]


def report(books: PairTable, speech: PairTable, stories: PairTable) -> None:
    def row(*cells: object) -> None:
        print("| " + " | ".join(map(str, cells)) + " |")

    row("Under the 5th percentile: O/C / freedom (samples)", *SIZES, "whole")
    row(*["---"] * (len(SIZES) + 2))
    held_out = people.writers(books)
    row("books by held-out authors", *(against_shipped(held_out, size) for size in (*SIZES, None)))
    for register, talkers in people.speakers(speech).items():
        cells = (leaving_one_out(register, talkers, size) for size in SIZES)
        row(f"{register} speech, one family left out", *cells, "")
    written = texts(stories)
    models = sorted({story.person for story in written})
    rows = {model + (" *" if model in CHOSEN_ON else ""): [model] for model in models}
    rows["the seven other than gpt-4o-mini"] = [one for one in models if one != "gpt-4o-mini"]
    rows["the four starred"] = list(CHOSEN_ON)
    rows["the four not starred"] = [one for one in models if one not in CHOSEN_ON]
    for name, chosen in rows.items():
        own = [story for story in written if story.person in chosen]
        row(name, *(against_shipped(own, size) for size in (*SIZES, None)))
    frozen = texts(simulated(1000, max(SIZES), frozen=0.5))
    for register in REGISTERS:
        cells = (against_shipped(frozen, size, register) for size in SIZES)
        row(f"simulated, half the nouns frozen, as {register}", *cells, "")


def main() -> None:
    speech = people.speech()
    if "--rebuild" in sys.argv:
        people.write(people.openings(people.books(held_out=False), people.BOOK_BYTES), speech)
    books = people.openings(people.books(held_out=True), HELD_OUT_BYTES)
    report(books, speech, load_pairs(Sources(corpus("llm-stories"))))


if __name__ == "__main__":
    main()
