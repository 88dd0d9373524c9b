"""The Machine-CDI score: the share of a list that is known, month by month."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from wugbench.engine.vocabulary.coverage import Month, Thin, plan_months, running_totals
from wugbench.engine.vocabulary.months import FIRST_MONTH, MONTHS, SPOKEN
from wugbench.engine.vocabulary.tally import Floats, Tally
from wugbench.engine.vocabulary.tokens import Places
from wugbench.engine.vocabulary.wordlist import mean_share

Kind = Literal["children", "child", "speakers", "text", "wordbank", "baseline"]
DEFAULT_THRESHOLD = 60.0
NEVER = 0
_ROUNDING = 1e-9  # a total that equals the threshold on paper is not above it
_REPLICATES = 200
_FEWEST_CHILDREN = 3


def is_known(totals: Floats, threshold: float | Floats) -> NDArray[np.bool_]:
    return totals > threshold + _ROUNDING


def month_known(totals: Floats, threshold: float) -> Places:
    """For totals of months by words: the first month each word is known, or `NEVER`."""
    known = is_known(totals, threshold)
    return np.where(known[-1], known.argmax(axis=0) + FIRST_MONTH, NEVER)


@dataclass(frozen=True)
class Speakers:
    """The voices of a tally that make one curve, with each one's month and person."""

    name: str
    kind: Kind
    voices: Places
    months: Places
    people: Places


@dataclass(frozen=True)
class Curve:
    """`shares` is months by words: 0 or 1 for a speaker, and parents' reports for Wordbank.

    A month without a score is NaN throughout.
    """

    name: str
    kind: Kind
    months: list[int]
    shares: Floats

    def known_among(self, words: Places | slice) -> Floats:
        return mean_share(self.shares[:, words].T)

    @cached_property
    def known(self) -> Floats:
        return self.known_among(slice(None))

    def at(self, month: int) -> float | None:
        known = self.known[self.months.index(month)] if month in self.months else math.nan
        return None if math.isnan(known) else float(known)


@dataclass(frozen=True)
class SpokenCurve(Curve):
    """A curve scored from speech. `counts` and the running `totals` are months by words."""

    speakers: Speakers
    coverage: list[Month]
    counts: Floats
    totals: Floats
    threshold: float
    tally: Tally

    @cached_property
    def month_known(self) -> Places:
        return month_known(self.totals, self.threshold)

    @property
    def lower_bound(self) -> bool:
        """Whether months before the last score added nothing, having no speech or too little."""
        counted = [month.counted_in is not None for month in self.coverage]
        return counted != sorted(counted, reverse=True)

    @cached_property
    def interval(self) -> tuple[Floats, Floats]:
        """95% limits, from the larger of the spread between speakers and the noise of counting."""
        error = 1.96 * np.maximum(self._resampling_error(), self._counting_error())
        return np.clip(self.known - error, 0, 1), np.clip(self.known + error, 0, 1)

    def _counting_error(self) -> Floats:
        """Counts are taken as Poisson, and a logistic curve stands in for the normal."""
        spread = np.sqrt(running_totals(self.coverage, self.counts, power=2))
        distance = np.abs(self.totals - self.threshold) / np.maximum(spread, 1e-6)
        flip = 1 / (1 + np.exp(np.minimum(1.702 * distance, 50)))
        error: Floats = np.sqrt((flip * (1 - flip)).sum(axis=1)) / self.totals.shape[1]
        return error

    def _resampling_error(self) -> Floats:
        """A Bayesian bootstrap over children, or over recordings when there are few children.

        Its weights are never zero, so no replicate loses a month.
        """
        who, words = self.speakers, self.totals.shape[1]
        unit = np.unique(who.people, return_inverse=True)[1]
        if unit.max(initial=0) + 1 < _FEWEST_CHILDREN:
            files = [self.tally.voices[voice].path for voice in who.voices]
            unit = np.unique(files, return_inverse=True)[1]
        units = int(unit.max(initial=0)) + 1
        counted_in = np.array([month.counted_in or NEVER for month in self.coverage])
        when = counted_in[who.months - FIRST_MONTH]
        cells, cell = np.unique(when * units + unit, return_inverse=True)
        counts = self.tally.table(who.voices, cell, (len(cells), words)).astype(np.float32)
        tokens = np.bincount(cell, self.tally.tokens[who.voices], len(cells))
        weights = np.random.default_rng(0).exponential(size=(_REPLICATES, units))
        totals = np.zeros((_REPLICATES, words), np.float32)
        error = np.zeros(len(MONTHS))
        for month in sorted(set(counted_in.tolist()) - {NEVER}):
            here = cells // units == month
            drawn = weights[:, cells[here] % units]
            drawn *= SPOKEN[counted_in == month].sum() / (drawn @ tokens[here])[:, None]
            # Not `@`: on a busy machine, starting BLAS's threads costs more than this product.
            totals += np.einsum("ru,uw->rw", drawn.astype(np.float32), counts[here])
            known = np.count_nonzero(totals > self.threshold * (1 + 1e-5), axis=1)
            error[month - FIRST_MONTH] = known.std() / words
        return error


def score(
    tally: Tally, speakers: Speakers, words: int, threshold: float, thin: Thin
) -> SpokenCurve:
    """Rescale each month's counts to a child's output, add them up, and apply the threshold."""
    row, said = speakers.months - FIRST_MONTH, tally.tokens[speakers.voices]
    tokens = np.bincount(row, said, len(MONTHS)).astype(np.float64)
    heard_from = np.unique(speakers.people[said > 0] * len(MONTHS) + row[said > 0]) % len(MONTHS)
    people = np.bincount(heard_from, minlength=len(MONTHS)).tolist()
    coverage = plan_months(tokens, people, threshold, thin)
    counts = tally.table(speakers.voices, row, (len(MONTHS), words))
    totals = running_totals(coverage, counts)
    shares = is_known(totals, threshold).astype(np.float64)
    shares[[month.counted_in != month.month for month in coverage]] = np.nan
    return SpokenCurve(
        speakers.name,
        speakers.kind,
        list(MONTHS),
        shares,
        speakers,
        coverage,
        counts,
        totals,
        threshold,
        tally,
    )


def baseline(name: str, totals: Floats, threshold: float) -> Curve:
    shares = np.where(np.isnan(totals), np.nan, is_known(totals, threshold))
    return Curve(name, "baseline", list(MONTHS), shares)


def steady_totals(per_million: Floats) -> Floats:
    """The totals of a speaker who uses the same frequencies from month 6 on."""
    return np.outer(SPOKEN.cumsum(), per_million / 1_000_000)
