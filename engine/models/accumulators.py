"""Learners with perfect memory that invent nothing."""

from collections.abc import Mapping, Sequence

import numpy as np

from wugbench.engine.errors import WugbenchError
from wugbench.engine.vocabulary.months import LAST_MONTH, MONTHS


def curve_pieces(lines: Sequence[str]) -> dict[int, list[str]]:
    """The curve accumulator says piece m of 36 in month m. Pieces are equal to within a line."""
    so_far = np.cumsum([0, *(line.count(" ") + 1 for line in lines)])
    ends = np.searchsorted(
        so_far[1:], np.arange(LAST_MONTH + 1) * so_far[-1] // LAST_MONTH, "right"
    )
    return {month: list(lines[ends[month - 1] : ends[month]]) for month in MONTHS}


def sampled_words(counts: Mapping[str, int], count: int, rng: np.random.Generator) -> list[str]:
    """The sampling accumulator: independent draws from the training frequencies."""
    words = sorted(counts)
    word_of_token = np.repeat(np.arange(len(words), dtype=np.int32), [counts[w] for w in words])
    if not word_of_token.size:
        raise WugbenchError("The accumulator has no words to learn from.")
    drawn: list[str] = np.array(words, dtype=object)[rng.choice(word_of_token, count)].tolist()
    return drawn
