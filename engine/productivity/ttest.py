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
    t = fmean(differences) * math.sqrt(samples) / spread
    return PairedTest(samples, fmean(first), fmean(second), t, two_sided_p(t, samples - 1))


def two_sided_p(t: float, degrees: int) -> float:
    """Both tails of Student's t. Importing SciPy for this would take longer than the study."""
    inside, outside = t * t / (degrees + t * t), degrees / (degrees + t * t)
    if t * t > 3:
        return _incomplete_beta(outside, inside, degrees / 2, 0.5)
    return 1 - _incomplete_beta(inside, outside, 0.5, degrees / 2) if inside else 1.0


def _incomplete_beta(x: float, rest: float, a: float, b: float) -> float:
    """The regularised function by its hypergeometric series (DLMF 8.17.8). `rest` is 1 - x."""
    total, term, n = 0.0, 1.0, 0
    while total + term > total:
        total, term, n = total + term, term * x * (a + b + n) / (a + 1 + n), n + 1
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return total / a * math.exp(a * math.log(x) + b * math.log(rest) - log_beta)
