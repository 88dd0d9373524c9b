"""Rebuild data/human-reference.json: python -m benchmarks.human_reference

Every third author, in alphabetical order, is left out, for benchmarks.calibration to test on.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.common import corpus
from wugbench.annotations.pair_sources import load_pairs
from wugbench.annotations.sources import Sources
from wugbench.engine.corpus.listing import File, Listing
from wugbench.engine.corpus.model import TARGET_CHILD
from wugbench.engine.corpus.reading import Reader
from wugbench.engine.corpus.samples import group
from wugbench.engine.pairs.table import PairTable
from wugbench.engine.productivity.humans import FEWEST_REFERENCES, SHIPPED, Spread
from wugbench.engine.productivity.uses import UseIndex, Uses

SIZES = (
    *range(100, 200, 10),
    *range(200, 400, 20),
    *range(400, 1000, 40),
    *range(1000, 2000, 100),
    *range(2000, 4000, 200),
    *range(4000, 5001, 250),
)
STRETCHES_A_SPEAKER = 8
BOOK_BYTES = 650_000  # enough for the largest size in a book of usual density


class Talker(NamedTuple):
    """A book or a speaker. `person` is the author, or the child whose family it is."""

    person: str
    uses: Uses


def books(*, held_out: bool) -> list[Path]:
    files = sorted(
        file for name in ("books-1", "books-2") for file in corpus(name).glob("*--*.txt")
    )
    left_out = sorted({author(file.name) for file in files})[2::3]
    return [file for file in files if (author(file.name) in left_out) == held_out]


def author(name: str) -> str:
    return name.partition("--")[0]


def openings(files: Sequence[Path], size: int) -> PairTable:
    """The pairs in about the first `size` bytes of each file."""
    heads = ((file.name, file.read_bytes()[:size].rpartition(b".")[0]) for file in files)
    listing = Listing([File(name, "books", len(head), data=head) for name, head in heads])
    return load_pairs(Sources(Reader(listing)))


def writers(table: PairTable) -> list[Talker]:
    index = UseIndex(table)
    return [Talker(author(book.name), index.of(book.voices)) for book in group(table.voices)]


def speech() -> PairTable:
    return load_pairs(Sources([corpus("manchester"), corpus("childes-us")]))


def speakers(table: PairTable) -> dict[str, list[Talker]]:
    """Target children, and the adults who are recorded with one."""
    index, samples = UseIndex(table), group(table.voices)
    children = [sample for sample in samples if sample.group == TARGET_CHILD]
    families = {child.child for child in children}
    adults = [one for one in samples if one.register == "caretaker" and one.child in families]
    return {
        register: [Talker(one.child, index.of(one.voices)) for one in own]
        for register, own in (("child", children), ("caretaker", adults))
    }


def stretches(talkers: Sequence[Talker], size: int, most: int | None) -> Iterator[Talker]:
    """Non-overlapping stretches of each talker: the first, and then evenly spaced."""
    for person, uses in talkers:
        count = len(uses) // size
        for number in np.linspace(0, count - 1, min(count, most or count)).round().astype(int):
            yield Talker(person, uses[number * size : (number + 1) * size])


def spreads(register: str, talkers: Sequence[Talker], sizes: Sequence[int] = SIZES) -> list[Spread]:
    most = 1 if register == "prose" else STRETCHES_A_SPEAKER
    measured = (Spread.of(stretches(talkers, size, most), size) for size in sizes)
    return [spread for spread in measured if spread.people >= FEWEST_REFERENCES]


def write(prose: PairTable, spoken: PairTable) -> None:
    registers = {
        register: [
            {
                "pairs": spread.pairs,
                "people": spread.people,
                "ratio": np.sort(spread.ratios).round(3).tolist(),
                "freedom": np.sort(spread.freedoms).round(3).tolist(),
            }
            for spread in spreads(register, talkers)
        ]
        for register, talkers in {"prose": writers(prose), **speakers(spoken)}.items()
    }
    document = {"format": 1, "tagger": prose.provenance.tagger, "registers": registers}
    lines = json.dumps(document, separators=(",", ":")).replace('{"pairs"', '\n{"pairs"')
    SHIPPED.write_text(lines + "\n", encoding="utf-8")


if __name__ == "__main__":
    write(openings(books(held_out=False), BOOK_BYTES), speech())
