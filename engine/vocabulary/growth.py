"""A whole growth study: speakers' curves beside parents' reports and the baselines."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from wugbench.engine.corpus.notes import some
from wugbench.engine.corpus.samples import Selection
from wugbench.engine.errors import WugbenchError
from wugbench.engine.provenance import Provenance
from wugbench.engine.vocabulary import fits
from wugbench.engine.vocabulary.coverage import Thin, coverage_notes
from wugbench.engine.vocabulary.curves import (
    DEFAULT_THRESHOLD,
    Curve,
    SpokenCurve,
    baseline,
    score,
    steady_totals,
)
from wugbench.engine.vocabulary.frequencies import Reference
from wugbench.engine.vocabulary.lists import Lists
from wugbench.engine.vocabulary.months import SPOKEN
from wugbench.engine.vocabulary.speakers import speakers_of
from wugbench.engine.vocabulary.tally import Floats, Tally
from wugbench.engine.vocabulary.wordbank import WHICH_EXPORT

WORDBANK = "wordbank"
CONSTANT_SPEAKER = "constant speaker"
_POOLED = ("children", "speakers")


@dataclass(frozen=True)
class Scoring:
    """`threshold` is a number, or "fit" for the one that brings children closest to Wordbank."""

    threshold: float | Literal["fit"] = DEFAULT_THRESHOLD
    thin: Thin = "pool"
    selection: Selection = field(default_factory=Selection)

    def __post_init__(self) -> None:
        if self.threshold != "fit" and not 0 < self.threshold < math.inf:
            raise WugbenchError("The threshold must be a number above 0, or fit.")


@dataclass(frozen=True)
class Growth:
    """`curves` holds the pooled children, each child, each text, Wordbank and the baselines."""

    threshold: float
    scoring: Scoring
    lists: Lists
    reference: Reference
    curves: list[Curve]
    sweep: fits.Sweep | None
    said: Floats
    """For each word, how often anyone in the sources said it."""
    notes: list[str]
    provenance: Provenance

    def curve(self, name: str) -> Curve:
        for curve in self.curves:
            if curve.name.casefold() == name.casefold():
                return curve
        names = some([curve.name for curve in self.curves], 20)
        raise WugbenchError(f"No curve named {name}. There are: {names}.")

    @property
    def spoken(self) -> list[SpokenCurve]:
        return [curve for curve in self.curves if isinstance(curve, SpokenCurve)]

    @property
    def main_curves(self) -> list[Curve]:
        """All but the single children."""
        return [curve for curve in self.curves if curve.kind != "child"]

    @property
    def wordbank(self) -> Curve | None:
        return next((curve for curve in self.curves if curve.kind == "wordbank"), None)

    def words_of(self, curve: Curve) -> list[str]:
        """The words that a curve was scored on."""
        return self.lists.names(for_text=curve.kind == "text")

    def bands_of(self, curve: Curve) -> list[fits.Band]:
        return fits.fit_bands(curve, self.reference.per_million)

    @cached_property
    def bands(self) -> list[fits.Band]:
        fitted = [curve for curve in self.main_curves if curve.name != CONSTANT_SPEAKER]
        return [band for curve in fitted for band in self.bands_of(curve)]

    @cached_property
    def reported_ages(self) -> Floats:
        """Wordbank's age of acquisition for each word, or NaN."""
        if self.wordbank is None:
            return np.full(len(self.said), np.nan)
        return fits.reported_ages(self.wordbank)

    def correlation(self, curve: SpokenCurve) -> tuple[float | None, int]:
        """Spearman's rho between a curve's ages of acquisition and Wordbank's, and its words."""
        if curve.kind == "text" and self.lists.machine:
            return None, 0  # a machine word shares only its frequency with the human word
        return fits.rank_correlation(curve.month_known, self.reported_ages)


def study_growth(
    tally: Tally,
    lists: Lists,
    scoring: Scoring,
    reference: Reference | None = None,
    *,
    heard: Mapping[str, Floats] | None = None,
    notes: Sequence[str] = (),
    provenance: Provenance | None = None,
) -> Growth:
    """Score a tally. `heard` adds baselines from running totals, as months by words."""
    words = lists.size
    speakers, month_notes = speakers_of(tally, scoring.selection)
    if not speakers:
        raise WugbenchError(" ".join([_NOBODY, *month_notes]))
    given = DEFAULT_THRESHOLD if scoring.threshold == "fit" else scoring.threshold
    human = lists.human
    reports = [Curve(WORDBANK, "wordbank", human.months, human.shares.T)] if human.months else []
    sweep = None
    if reports and speakers[0].kind in _POOLED:
        pooled = score(tally, speakers[0], words, given, scoring.thin)
        sweep = fits.sweep_thresholds(pooled, reports[0])
    threshold = _fitted(sweep, bool(reports)) if scoring.threshold == "fit" else given
    reference = reference or lists.default_reference(tally, SPOKEN.sum() / threshold)
    spoken = [score(tally, who, words, threshold, scoring.thin) for who in speakers]
    totals = {CONSTANT_SPEAKER: steady_totals(reference.per_million), **(heard or {})}
    curves = [*spoken, *reports, *(baseline(n, t, threshold) for n, t in totals.items())]
    said = np.bincount(tally.word, tally.count, words).astype(np.float64)
    all_notes = [*notes, *lists.notes(spoken), *month_notes, *_curve_notes(spoken)]
    if 2 * np.count_nonzero(said) < words:
        all_notes.append(
            f"Only {np.count_nonzero(said):,} of the list's {words:,} words occur in the sources. "
            "Unless they are small, the list may be for another language."
        )
    return Growth(
        threshold,
        scoring,
        lists,
        reference,
        curves,
        sweep,
        said,
        all_notes,
        provenance or Provenance(),
    )


_NOBODY = "Nothing to score: no target child aged 6 to 36 months, and no text with a month."


def _fitted(sweep: fits.Sweep | None, has_reports: bool) -> float:
    if not has_reports:
        raise WugbenchError(f"Fitting the threshold needs proportions by age. {WHICH_EXPORT}")
    if sweep is None:
        raise WugbenchError(
            "Fitting the threshold needs children's speech in a month that Wordbank covers too."
        )
    return float(sweep.best)


def _curve_notes(spoken: list[SpokenCurve]) -> list[str]:
    """Curves with the same coverage, as a grid's conditions have, share one set of notes."""
    alike: dict[tuple[str, ...], list[SpokenCurve]] = {}
    for curve in spoken:
        if curve.kind != "child":
            alike.setdefault(tuple(month.status for month in curve.coverage), []).append(curve)
    notes = [
        note
        for same in alike.values()
        for note in coverage_notes(some([curve.name for curve in same]), same[0].coverage)
    ]
    children = [curve for curve in spoken if curve.kind == "child"]
    thin = sum(m.status not in ("scored", "no data") for c in children for m in c.coverage)
    if thin:
        fates = {m.status for c in children for m in c.coverage} - {"scored", "no data"}
        fate = "scored all the same" if "thin" in fates else " or ".join(sorted(fates))
        notes.append(f"Thin months in single children's curves were {fate}: {thin:,} in all.")
    return notes
