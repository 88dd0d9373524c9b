"""Pairs as plain arrays: what the statistics read, wherever the pairs came from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wugbench.engine.corpus.model import Voice
from wugbench.engine.provenance import Provenance


@dataclass(frozen=True)
class PairTable:
    """One entry in each array for each pair, in text order.

    `voice` indexes `voices`, `determiner` indexes `members`, and `noun` indexes `nouns`.
    """

    voices: tuple[Voice, ...]
    members: tuple[str, str]
    nouns: tuple[str, ...]
    voice: NDArray[np.int32]
    determiner: NDArray[np.int8]
    noun: NDArray[np.int32]
    rule: str = "the-a"
    notes: tuple[str, ...] = ()
    provenance: Provenance = Provenance()  # noqa: RUF009
