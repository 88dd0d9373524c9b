"""A whole growth study: speakers' curves beside parents' reports and the baselines."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeVar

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
    Speakers,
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
from wugbench.engine.vocabulary.wordlist import clean_form

WORDBANK = "wordbank"
CONSTANT_SPEAKER = "constant speaker"
NOBODY = "Nothing to score: no target child aged 6 to 36 months, and no text with a month."
_THRESHOLD = "The threshold must be a number above 0, or fit."
_POOLED = ("children", "speakers")
_Named = TypeVar("_Named", bound=Curve | Speakers)


@dataclass(frozen=True)
class Scoring:
    """`threshold` is a number, or "fit" for the one that brings children closest to Wordbank."""

    threshold: float | Literal["fit"] = DEFAULT_THRESHOLD
    thin: Thin = "pool"
    selection: Selection = field(default_factory=Selection)

    def __post_init__(self) -> None:
        if self.threshold != "fit" and not 0 < self.threshold < math.inf:
            raise WugbenchError(_THRESHOLD)

    @property
    def given_threshold(self) -> float:
        """The threshold before any fitting."""
        return DEFAULT_THRESHOLD if self.threshold == "fit" else self.threshold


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
    """For each word, how often anyone said it in the transcripts, or failing those, in the text."""
    notes: list[str]
    provenance: Provenance

    def curve(self, name: str) -> Curve:
        """A condition may have a baseline's name; the baseline then goes first."""
        return named(self.curves[::-1], name)

    def spoken_curve(self, name: str = "") -> SpokenCurve:
        return named(self.spoken, name)

    def word_number(self, curve: Curve, word: str) -> int:
        if clean_form(word) not in (words := self.words_of(curve)):
            raise WugbenchError(f"{word!r} is not among the words that {curve.name} is scored on.")
        return words.index(clean_form(word))

    @property
    def unmatched(self) -> list[str]:
        """The words that nobody in the sources says."""
        words = self.words_of(self.curves[0])
        return [word for word, said in zip(words, self.said, strict=True) if not said]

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


def named(curves: Sequence[_Named], name: str) -> _Named:
    """The curve of this name, in any letter case; with no name, the first."""
    for curve in curves:
        if name.casefold() in ("", curve.name.casefold()):
            return curve
    raise WugbenchError(f"No curve named {name}. There are: {some([c.name for c in curves], 20)}.")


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
        raise WugbenchError(" ".join([NOBODY, *month_notes]))
    reports = reported_curves(lists)
    sweep = _sweep(tally, speakers[0], lists, scoring)
    threshold = _fitted(sweep, lists) if scoring.threshold == "fit" else scoring.threshold
    reference = reference or lists.default_reference(tally, SPOKEN.sum() / threshold)
    spoken = [score(tally, who, words, threshold, scoring.thin) for who in speakers]
    totals = {CONSTANT_SPEAKER: steady_totals(reference.per_million), **(heard or {})}
    curves = [*spoken, *reports, *(baseline(n, t, threshold) for n, t in totals.items())]
    like_first = np.flatnonzero([v.is_text == (speakers[0].kind == "text") for v in tally.voices])
    said = tally.table(like_first, np.zeros_like(like_first), (1, words))[0]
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


def threshold_of(typed: str) -> float | Literal["fit"]:
    if typed.strip().lower() == "fit":
        return "fit"
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", typed.strip()) or not float(typed):
        raise WugbenchError(_THRESHOLD)
    return float(typed)


def threshold_for(tally: Tally, lists: Lists, scoring: Scoring) -> Scoring:
    """The same scoring with its threshold as a number: the fitted one, if that was asked for."""
    if scoring.threshold != "fit":
        return scoring
    first = speakers_of(tally, scoring.selection)[0][0]
    return replace(scoring, threshold=_fitted(_sweep(tally, first, lists, scoring), lists))


def reported_curves(lists: Lists) -> list[Curve]:
    human = lists.human
    return [Curve(WORDBANK, "wordbank", human.months, human.shares.T)] if human.months else []


def _sweep(tally: Tally, who: Speakers, lists: Lists, scoring: Scoring) -> fits.Sweep | None:
    if not (lists.human.months and who.kind in _POOLED):
        return None
    pooled = score(tally, who, lists.size, scoring.given_threshold, scoring.thin)
    return fits.sweep_thresholds(pooled, reported_curves(lists)[0])


def _fitted(sweep: fits.Sweep | None, lists: Lists) -> float:
    if not lists.human.months:
        raise WugbenchError(f"Fitting the threshold needs proportions by age. {WHICH_EXPORT}")
    if sweep is None:
        raise WugbenchError(
            "Fitting the threshold needs children's speech in a month that Wordbank covers too. "
            "Give the threshold as a number."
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
