"""A growth study as tables, plots and JSON."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from wugbench.engine.corpus.notes import some
from wugbench.engine.vocabulary import fits
from wugbench.engine.vocabulary.coverage import month_spans
from wugbench.engine.vocabulary.curves import DEFAULT_THRESHOLD, Curve, SpokenCurve
from wugbench.engine.vocabulary.growth import CONSTANT_SPEAKER, Growth
from wugbench.engine.vocabulary.months import FIRST_MONTH, LAST_MONTH, MONTHS
from wugbench.engine.vocabulary.wordlist import STARTER_TITLE
from wugbench.tui.views.plot import Plot, Series, sparkline
from wugbench.tui.views.table import Column, Table

_LANDMARKS = {16: 2, 24: 0, 30: 0, 36: 3}  # month: how readily a narrow table does without it
_MOST_PLOTTED = 8


def defined(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def curve_sparkline(curve: Curve) -> str:
    """One cell for each month from 6 to 36."""
    return sparkline([curve.at(month) for month in MONTHS], 0, 1).replace(" ", "·")


def loaded_sentence(growth: Growth) -> str:
    found, words = np.count_nonzero(growth.said), len(growth.said)
    machine = " Text is scored on the machine list." * bool(growth.lists.machine)
    return (
        f"{growth.lists.human.summary}; {found:,} ({found / words:.0%}) occur in the sources."
        f"{machine} Frequencies are from {growth.reference.name}."
    )


def threshold_sentence(growth: Growth) -> str:
    sweep, fitted = growth.sweep, growth.scoring.threshold == "fit"
    used = f"Threshold {growth.threshold:g}{' (fitted)' * fitted}."
    if sweep is None:
        return used + " This list has no parents' reports to compare with." * (not growth.wordbank)
    edge = ", the edge of the search," * (sweep.best in fits.THRESHOLDS[[0, -1]])
    return (
        f"{used} {sweep.best}{edge} fits Wordbank best (RMS error {sweep.error_at(sweep.best):.3f}"
        f"; at {DEFAULT_THRESHOLD:g}, {sweep.error_at(DEFAULT_THRESHOLD):.3f}), and {sweep.low} to "
        f"{sweep.high} fit about as well."
    )


def unmatched_sentence(growth: Growth) -> str | None:
    words = growth.unmatched
    return f"Words that match nothing ({len(words):,}): {some(words, 60)}." if words else None


def coverage_sentence(curve: SpokenCurve) -> str:
    """A curve's coverage in one line."""
    months: dict[str, list[int]] = {}
    for month in curve.coverage:
        if month.tokens:
            months.setdefault(month.status, []).append(month.month)
    fates = ", ".join(f"{status} {month_spans(months[status])}" for status in sorted(months)[::-1])
    tokens = sum(month.tokens for month in curve.coverage)
    return f"{curve.name}: {tokens:,} tokens; {fates}{'; a lower bound' * curve.lower_bound}"


def summary_table(
    growth: Growth, curves: Sequence[Curve] | None = None, *, sparklines: bool = True
) -> Table:
    columns = [
        Column("curve"),
        *[Column("6" + " " * 14 + "21" + " " * 12 + "36", "s")] * sparklines,
        *(Column(str(month), ".3f", spare) for month, spare in _LANDMARKS.items()),
        Column("tokens", ",", spare=5),
        Column("rho", ".2f", spare=4),
    ]
    rows = []
    for curve in growth.curves if curves is None else curves:
        spoken = curve if isinstance(curve, SpokenCurve) else None
        rows.append(
            (
                curve.name + " ≥" * bool(spoken and spoken.lower_bound),
                *[curve_sparkline(curve)] * sparklines,
                *map(curve.at, _LANDMARKS),
                spoken and sum(month.tokens for month in spoken.coverage),
                spoken and growth.correlation(spoken)[0],
            )
        )
    caption = (
        f"≥ marks a lower bound{', and · a month with no score' * sparklines}. rho is Spearman's, "
        "between the words' ages of acquisition and Wordbank's."
    )
    return Table("Share of the list known, by month of age", columns, rows, caption)


def coverage_table(growth: Growth, curve: SpokenCurve) -> Table:
    """From a curve's first month with speech to its last."""
    heard = [month.month for month in curve.coverage if month.tokens] or [FIRST_MONTH]
    low, high = curve.interval
    beside = [c for c in (growth.wordbank, growth.curve(CONSTANT_SPEAKER)) if c]
    columns = [
        Column("month", "d"),
        Column("tokens", ","),
        Column("speakers", ",", spare=1),
        Column("weight", ",.1f"),
        Column("status"),
        *(Column(title, ".3f") for title in ("known", "low", "high")),
        *(Column(other.name.split()[0], ".3f", spare=2 + n) for n, other in enumerate(beside)),
    ]
    rows = [
        (
            *(m.month, m.tokens, m.speakers, m.weight),
            f"in {m.counted_in}" if m.status == "pooled" else m.status,
            *(curve.at(m.month), defined(low[place]), defined(high[place])),
            *(other.at(m.month) for other in beside),
        )
        for place, m in enumerate(curve.coverage)
        if heard[0] <= m.month <= heard[-1]
    ]
    caption = "The weight is what one token adds to its word's total. Low and high are 95% limits."
    return Table(f"Coverage: {curve.name}", columns, rows, caption)


def months_table(growth: Growth) -> Table:
    """Every curve and month, one a row, for other programs."""
    columns = [
        *map(Column, ("curve", "kind")),
        Column("month", "d"),
        *(Column(title, ".3f") for title in ("known", "low", "high")),
        *(Column(title, ",") for title in ("tokens", "speakers")),
        Column("weight", ",.1f"),
        Column("status"),
    ]
    rows: list[Sequence[object]] = []
    for curve in growth.curves:
        for place, month in enumerate(curve.months):
            more: list[object] = [None] * 6
            if isinstance(curve, SpokenCurve):
                m, limits = curve.coverage[place], [defined(end[place]) for end in curve.interval]
                more = [*limits, m.tokens, m.speakers, m.weight, m.status]
            rows.append((curve.name, curve.kind, month, curve.at(month), *more))
    return Table("Share of the list known", columns, rows, f"Threshold {growth.threshold:g}.")


def series_of(curve: Curve, *, interval: bool) -> Series:
    known = curve.known.tolist()
    if not isinstance(curve, SpokenCurve):
        kind: Literal["guide", "line"] = "guide" if curve.name == CONSTANT_SPEAKER else "line"
        return Series(curve.name, curve.months, known, kind)
    limits = [end.tolist() for end in curve.interval] if interval else []
    name = curve.name + " (lower bound)" * curve.lower_bound
    return Series(name, curve.months, known, "line", *limits)


def growth_plot(
    growth: Growth, curves: Sequence[Curve] | None = None, *, intervals: bool = True
) -> Plot:
    """The chosen curves, with Wordbank and the constant speaker always beside them."""
    chosen = list(growth.main_curves if curves is None else curves)
    for always in filter(None, (growth.wordbank, growth.curve(CONSTANT_SPEAKER))):
        chosen += [always] * all(curve is not always for curve in chosen)
    chosen = [curve for curve in chosen if np.isfinite(curve.known).any()]
    series = [series_of(c, interval=intervals and len(chosen) <= _MOST_PLOTTED) for c in chosen]
    ages, starter = (FIRST_MONTH, LAST_MONTH), growth.lists.human.title == STARTER_TITLE
    title = "Vocabulary growth" + f", {STARTER_TITLE}" * starter
    return Plot(title, "month of age", "share known", series, x_range=ages, y_range=(0, 1))


def _month_80(band: fits.Band) -> str:
    if band.month_80 is None:
        return "no fit"
    return f"{band.month_80:.1f}{'*' if band.status == 'extrapolated' else ''}"


def bands_summary(growth: Growth) -> Table:
    """One row for each curve, and one column for each band."""
    by_curve: dict[str, list[fits.Band]] = {}
    for band in growth.bands:
        by_curve.setdefault(band.curve, []).append(band)
    rates = [band.median_per_million for band in next(iter(by_curve.values()))]
    columns = [Column("curve"), *(Column(f"{rate:,.{int(rate < 10)}f}", "s") for rate in rates)]
    rows = [(name, *map(_month_80, bands)) for name, bands in by_curve.items()]
    caption = (
        "Bands are headed by their median frequency per million. * is extrapolated, and the others "
        "are observed; no fit means that the curve is flat, falling or too short."
    )
    return Table("Month of 80%, by frequency band", columns, rows, caption)


def bands_table(bands: Sequence[fits.Band]) -> Table:
    formats = {
        "curve": "",
        "band": "d",
        "words": ",",
        "median_per_million": ",.1f",
        "k": ".3f",
        "c": ".2f",
        "month_80": ".1f",
        "status": "",
    }
    columns = [Column(name, spec, spare=name in ("k", "c")) for name, spec in formats.items()]
    rows = [[getattr(band, name) for name in formats] for band in bands]
    return Table("Logistic fits by frequency band", columns, rows)


def bands_plot(growth: Growth, curves: Sequence[Curve] | None = None) -> Plot:
    """Extrapolated months are drawn apart from observed ones."""
    series = []
    for curve in growth.main_curves if curves is None else curves:
        bands = [] if curve.name == CONSTANT_SPEAKER else growth.bands_of(curve)
        for status, suffix in (("observed", ""), ("extrapolated", " (extrapolated)")):
            if own := [band for band in bands if band.status == status]:
                x, y = [b.median_per_million for b in own], [b.month_80 for b in own]
                kind: Literal["scatter", "line"] = "scatter" if suffix else "line"
                series.append(Series(curve.name + suffix, x, y, kind, like=curve.name))
    return Plot("Frequency effect", "median frequency per million", "month of 80%", series, True)


def growth_document(growth: Growth) -> dict[str, object]:
    """What `growth --json` prints."""
    sweep = growth.sweep
    return {
        "threshold": int(t) if (t := growth.threshold) == int(t) else t,
        "curves": [_curve_record(growth, curve) for curve in growth.curves],
        "bands": growth.bands,
        "fit": sweep
        and {
            **{name: getattr(sweep, name) for name in ("best", "low", "high", "months")},
            "error": sweep.error_at(sweep.best),
            "error_at_60": sweep.error_at(DEFAULT_THRESHOLD),
        },
        "list": {
            "title": growth.lists.human.title,
            "items": len(growth.lists.human.items),
            "words": growth.lists.size,
            "months": growth.lists.human.months,
            "found": np.count_nonzero(growth.said) / len(growth.said),
            "unmatched": growth.unmatched,
        },
        "words": _word_records(growth),
        "notes": growth.notes,
        "provenance": growth.provenance,
    }


def _curve_record(growth: Growth, curve: Curve) -> dict[str, object]:
    record: dict[str, object] = {"name": curve.name, "kind": curve.kind}
    record |= {"months": curve.months, "known": curve.known}
    if isinstance(curve, SpokenCurve):
        record |= {
            "low": curve.interval[0],
            "high": curve.interval[1],
            "lower_bound": curve.lower_bound,
            "aoa_correlation": growth.correlation(curve)[0],
            "coverage": [month for month in curve.coverage if month.tokens],
        }
    return record


def _word_records(growth: Growth) -> list[dict[str, object]]:
    spoken = [curve for curve in growth.spoken if curve.kind != "child"]
    machine = growth.lists.names(for_text=True)
    return [
        {
            "word": word,
            "machine": machine[place] if growth.lists.machine else None,
            "per_million": growth.reference.per_million[place],
            "wordbank_month": growth.reported_ages[place],
            "month_known": {c.name: int(c.month_known[place]) or None for c in spoken},
        }
        for place, word in enumerate(growth.lists.names(for_text=False))
    ]
