"""Mixing: a graded cousin of overlap that tells more in small samples."""

import numpy as np
from numpy.typing import ArrayLike

from wugbench.engine.productivity.overlap import used_nouns


def mixing(the: ArrayLike, a: ArrayLike) -> float | None:
    """The chance that two uses of one noun differ in determiner. None if no noun is repeated."""
    first, second = used_nouns(the, a)
    uses = first + second
    first, second, uses = first[uses > 1], second[uses > 1], uses[uses > 1]
    if not len(uses):
        return None
    return float(np.average(2 * first * second / (uses * (uses - 1))))
