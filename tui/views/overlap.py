"""The overlap study as tables and plots."""

from collections.abc import Sequence
from dataclasses import replace
from os.path import commonprefix
from typing import TypeVar

from wugbench.engine.productivity.overlap import SMALL_SAMPLE, TESTABLE_SAMPLE
from wugbench.engine.productivity.study import GroupTest, SampleOverlap, Study, by_group
from wugbench.tui.views.pairs import share
from wugbench.tui.views.plot import Plot, Series
from wugbench.tui.views.table import Column, Table
from wugbench.tui.views.text import counted

Named = TypeVar("Named", SampleOverlap, GroupTest)

FEW_SAMPLES = 2
"""Up to this many samples are set out in full, one to a column."""

_DATA_KEYS = (
    *("name", "group", "speaker", "register", "age_months", "pairs", "nouns", "both", "overlap"),
    *("bias", "zipf", "zipf_used", "bias_used", "expected", "conditional", "ratio", "percentile"),
    *("freedom", "freedom_percentile"),
)


def share_range(interval: tuple[float, float] | None, digits: int = 2) -> str | None:
    """An interval as .24–.29."""
    return interval and "–".join(share(end, digits) for end in interval)


def percentile_text(value: float | None, interval: tuple[float, float] | None) -> str | None:
    """A percentile as 43 (28–59)."""
    if value is None or interval is None:
        return None
    return f"{value:.0f} ({interval[0]:.0f}–{interval[1]:.0f})"


def p_text(p: float | None) -> str | None:
    return None if p is None else "<.001" if p < 0.001 else share(p)


def pairs_text(sample: SampleOverlap) -> str:
    return f"{'*' if sample.small else ''}{sample.pairs:,}"


def with_short_names(study: Study) -> Study:
    """The study without the folders that all of its texts' paths start with."""
    if any(sample.speaker for sample in study.samples):
        return study
    start = commonprefix([sample.group for sample in study.samples])
    start = start[: start.rfind("/") + 1]

    def short(one: Named) -> Named:
        return replace(one, name=one.name.removeprefix(start))

    samples = (replace(short(one), group=one.group.removeprefix(start)) for one in study.samples)
    return replace(study, samples=tuple(samples), groups=tuple(map(short, study.groups)))


def listed_samples(study: Study) -> list[SampleOverlap]:
    """The samples that get a row, group by group. The rest fold away, unless they are all."""
    listed = [sample for sample in study.samples if sample.testable]
    listed = listed or [sample for sample in study.samples if sample.pairs]
    place = {name: at for at, name in enumerate(dict.fromkeys(one.group for one in listed))}
    return sorted(listed, key=lambda sample: place[sample.group])


def folded_line(study: Study) -> str:
    """The samples without a row, in one line."""
    listed = {sample.voices for sample in listed_samples(study)}
    folded = [sample for sample in study.samples if sample.voices not in listed]
    if not folded:
        return ""
    pairs = counted(sum(sample.pairs for sample in folded), "pair")
    return f"Not listed: {counted(len(folded), 'sample')} under {TESTABLE_SAMPLE} pairs ({pairs})."


def settings_line(study: Study) -> str:
    """The exponent and bias behind the expected overlap."""
    zipf, bias = study.settings.zipf, study.settings.bias
    if isinstance(zipf, int | float):
        exponent = f"a Zipf exponent of {zipf:g}"
    elif study.shared_zipf is None:
        exponent = "each sample's own Zipf exponent"
    else:
        exponent = f"a shared Zipf exponent of {study.shared_zipf:.3f}"
        if zipf is None and not all(sample.speaker for sample in study.samples):
            exponent += " (each text its own)"
    leaning = "each sample's own bias" if bias == "own" else f"a bias of {bias:g}"
    return f"{exponent} and {leaning}"


def legend(study: Study) -> str:
    lines = [
        f"O: share of nouns seen with both {' and '.join(study.members)}. "
        f"E: Yang's expectation, with {settings_line(study)}. "
        "C: expected from these very noun counts at a bias of 0.82, with its 95% range."
    ]
    if any(sample.humans for sample in study.samples):
        lines.append("Percentile: of O/C among people, at the same register and size.")
    if any(sample.small for sample in listed_samples(study)):
        lines.append(f"*Small: under {SMALL_SAMPLE:,} pairs.")
    return " ".join([*lines, folded_line(study)]).strip()


def sample_table(study: Study) -> Table:
    """One row for each sample."""
    columns = [
        Column("sample"),
        Column("group", spare=4),
        Column("pairs", ","),
        Column("nouns", ","),
        Column("bias", ".2f", spare=2),
        Column("zipf", ".2f", spare=3),
        Column("O", ".3f"),
        Column("E", ".3f"),
        Column("C", ".3f"),
        Column("range", ">", spare=1),
        Column("O/C", ".2f"),
        Column("percentile", ">"),
    ]
    rows = [
        [
            *(one.name, one.group, pairs_text(one), one.nouns, one.bias, one.zipf, one.overlap),
            *(one.expected, one.conditional, share_range(one.conditional_interval), one.ratio),
            percentile_text(one.percentile, one.percentile_interval),
        ]
        for one in listed_samples(study)
    ]
    shown = len(columns) if study.of_articles else -1
    return Table("Overlap", columns[:shown], [row[:shown] for row in rows], legend(study))


def sample_card(study: Study, samples: Sequence[SampleOverlap]) -> Table:
    """A few samples, each statistic named in full."""
    figure, count = Column("", ".3f").show, Column("", ",").show

    def lines(one: SampleOverlap) -> dict[str, object]:
        ranked, freedom = one.humans, one.humans and one.humans.freedom
        return {
            "pairs (S)": count(one.pairs) + (" (small)" if one.small else ""),
            "nouns (n)": count(one.nouns),
            "own bias": figure(one.bias),
            "fitted Zipf exponent": figure(one.zipf),
            "overlap (O)": figure(one.overlap),
            "expected by Yang's formula (E)": figure(one.expected),
            "expected from its noun counts (C)": figure(one.conditional),
            "95% range of C": share_range(one.conditional_interval, 3),
            "O/C": figure(one.ratio),
            "O/C in the part that is ranked": figure(ranked.ratio.value) if ranked else None,
            "percentile among people": ranked
            and percentile_text(one.percentile, ranked.ratio.interval),
            "freedom": figure(one.freedom),
            "percentile of freedom": freedom
            and percentile_text(freedom.percentile, freedom.interval),
        }

    cards = [lines(sample) for sample in samples]
    rows = [
        [label, *(card[label] for card in cards)]
        for label in cards[0]
        if any(card[label] is not None for card in cards)
    ]
    columns = [Column(""), *(Column(sample.name) for sample in samples)]
    return Table("", columns, rows, f"E uses {settings_line(study)}. {folded_line(study)}".strip())


def data_table(study: Study) -> Table:
    """Every sample and every figure, under its JSON name, for R or pandas."""
    extra = ("conditional_low", "conditional_high", "percentile_low", "percentile_high")
    rows = [
        [
            *(getattr(one, key) for key in _DATA_KEYS),
            *(one.conditional_interval or (None, None)),
            *(one.percentile_interval or (None, None)),
            *((one.humans.pairs, one.humans.references) if one.humans else (None, None)),
        ]
        for one in study.samples
    ]
    keys = (*_DATA_KEYS, *extra, "reference_pairs", "references")
    return Table("Overlap", [Column(key) for key in keys], rows)


def group_table(study: Study) -> Table | None:
    """The t-tests, where a group has enough samples for one."""
    rows = [
        (one.name, one.samples, one.overlap, one.expected, one.t, p_text(one.p), one.ratio)
        for one in (*study.groups, *[study.together] * (len(study.groups) > 1))
        if one.p is not None
    ]
    columns = [
        Column("group"),
        Column("samples", ","),
        Column("mean O", ".3f"),
        Column("mean E", ".3f"),
        Column("t", ".2f"),
        Column("p", ">"),
        Column("mean O/C", ".2f"),
    ]
    return Table("Paired t-tests of O against E", columns, rows) if rows else None


def diagonal(name: str, points: Sequence[Series]) -> Series:
    """The line on which x equals y, a little longer than the points need."""
    values = [v for series in points for v in (*series.x, *series.y) if v is not None] or [0.0]
    ends = (max(min(values) - 0.02, 0.0), max(values) + 0.02)
    return Series(name, ends, ends, "guide")


def scatter(study: Study) -> Plot:
    """Empirical against expected overlap, one point for each sample."""
    points = [
        Series(name, [one.expected or 0.0 for one in own], [one.overlap for one in own], "scatter")
        for name, own in by_group(listed_samples(study)).items()
    ]
    title = "Overlap against expectation"
    return Plot(
        title, "expected overlap", "empirical overlap", [*points, diagonal("O = E", points)]
    )
