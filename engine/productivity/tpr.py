"""Transitional probability of reference: changing the determiner of the other speaker's noun."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wugbench.engine.corpus.samples import Sample, Selection
from wugbench.engine.pairs.table import PairTable
from wugbench.engine.productivity.dyads import whole_dyads
from wugbench.engine.productivity.ttest import PairedTest, paired_test
from wugbench.engine.productivity.uses import UseIndex


@dataclass(frozen=True)
class Switches:
    """A case is a noun last used by the other speaker; a switch gives it the other determiner.

    `after` is the TPR after the rule's first member (the), and after its second (a).
    """

    name: str
    cases: int
    switches: int
    tpr: float | None
    after: tuple[float | None, float | None]


@dataclass(frozen=True)
class Tpr:
    """Children and caretakers run in step. `others` pools the adults who answer a caretaker."""

    children: tuple[Switches, ...]
    caretakers: tuple[Switches, ...]
    others: Switches
    test: PairedTest


def transitional_probability(table: PairTable, selection: Selection | None = None) -> Tpr:
    """TPR for each child and main caretaker. Nothing carries over between recordings."""
    index = UseIndex(table)
    recording = np.unique([voice.path for voice in table.voices], return_inverse=True)[1]

    def answers(speaker: Sample, partner: Sample) -> NDArray[np.intp]:
        """The speaker's cases, counted by the partner's determiner (row) and their own."""
        uses = index.of(speaker.voices + partner.voices)
        uses = uses[np.lexsort((uses.noun, recording[uses.voice]))]
        own, file = np.isin(uses.voice, speaker.voices), recording[uses.voice]
        case = (file[1:] == file[:-1]) & (uses.noun[1:] == uses.noun[:-1]) & own[1:] & ~own[:-1]
        cells = 2 * uses.determiner[:-1] + uses.determiner[1:]
        return np.bincount(cells[case], minlength=4).reshape(2, 2)

    children, caretakers, pooled = [], [], np.zeros((2, 2), dtype=np.intp)
    for child, caretaker, others in whole_dyads(table, selection):
        children.append(_switches(child.name, answers(child, caretaker)))
        caretakers.append(_switches(caretaker.name, answers(caretaker, child)))
        for adult in others:
            pooled += answers(adult, caretaker)
    tested = [
        (child.tpr, caretaker.tpr)
        for child, caretaker in zip(children, caretakers, strict=True)
        if child.tpr is not None and caretaker.tpr is not None
    ]
    test = paired_test([child for child, _ in tested], [adult for _, adult in tested])
    return Tpr(tuple(children), tuple(caretakers), _switches("other adults", pooled), test)


def _switches(name: str, cells: NDArray[np.intp]) -> Switches:
    (kept_first, left_first), (left_second, kept_second) = cells.tolist()
    return Switches(
        name,
        cases=int(cells.sum()),
        switches=left_first + left_second,
        tpr=_share(left_first + left_second, kept_first + kept_second),
        after=(_share(left_first, kept_first), _share(left_second, kept_second)),
    )


def _share(switched: int, kept: int) -> float | None:
    return switched / (switched + kept) if switched + kept else None
