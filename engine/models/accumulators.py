"""Learners with perfect memory that invent nothing."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from wugbench.engine.errors import WugbenchError
from wugbench.engine.vocabulary.months import LAST_MONTH, MONTHS, words_heard


def _cut(lines: Sequence[str], ends: Sequence[int] | NDArray[np.int64]) -> list[list[str]]:
    """Consecutive pieces that stop at the given word counts, to the nearest line."""
    so_far = np.cumsum([line.count(" ") + 1 for line in lines])
    stops = np.searchsorted(so_far, ends, side="right").tolist()
    return [list(lines[start:stop]) for start, stop in zip([0, *stops], stops, strict=False)]


def curve_pieces(lines: Sequence[str]) -> dict[int, list[str]]:
    """The curve accumulator: piece m of 36 equal pieces of the cleaned text is month m's speech."""
    total = sum(line.count(" ") + 1 for line in lines)
    pieces = _cut(lines, np.arange(1, LAST_MONTH + 1) * total // LAST_MONTH)
    return {month: pieces[month - 1] for month in MONTHS}


def heard_pieces(lines: Sequence[str]) -> dict[int, list[str]]:
    """The input accumulator: what is heard in each month from the first, while the text lasts."""
    months = range(1, LAST_MONTH + 1)
    pieces = _cut(lines, [words_heard(month) for month in months])
    return {month: piece for month, piece in zip(months, pieces, strict=True) if piece}


def sampled_words(counts: Mapping[str, int], count: int, rng: np.random.Generator) -> list[str]:
    """The sampling accumulator: independent draws from the training frequencies."""
    words = sorted(counts)
    word_of_token = np.repeat(np.arange(len(words), dtype=np.int32), [counts[w] for w in words])
    if not word_of_token.size:
        raise WugbenchError("The accumulator has no words to learn from.")
    drawn: list[str] = np.array(words, dtype=object)[rng.choice(word_of_token, count)].tolist()
    return drawn
