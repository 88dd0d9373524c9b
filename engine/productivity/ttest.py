"""The paired t-test that every comparison across samples uses."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

FEWEST_SAMPLES = 3
LEVEL = 0.05


@dataclass(frozen=True)
class PairedTest:
    """A two-sided test of `first` against `second`, which are the two means.

    There is no `t` or `p` with under three samples, or when every difference is the same.
    """

    samples: int
    first: float | None
    second: float | None
    t: float | None
    p: float | None


def paired_test(first: Sequence[float], second: Sequence[float]) -> PairedTest:
    """Test whether the differences between matching values average zero."""
    differences = [one - other for one, other in zip(first, second, strict=True)]
    samples = len(differences)
    if not samples:
        return PairedTest(0, None, None, None, None)
    spread = stdev(differences) if samples >= FEWEST_SAMPLES else 0.0
    if spread < 1e-12:
        return PairedTest(samples, fmean(first), fmean(second), None, None)

    from scipy.special import stdtr

    t = fmean(differences) * math.sqrt(samples) / spread
    return PairedTest(
        samples, fmean(first), fmean(second), t, 2 * float(stdtr(samples - 1, -abs(t)))
    )
