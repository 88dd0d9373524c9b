"""The overlap study: every sample of a table measured, ranked among humans and tested by group."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from wugbench.engine.corpus.samples import Sample, Selection, group, grouping_notes
from wugbench.engine.errors import WugbenchError
from wugbench.engine.pairs.table import PairTable
from wugbench.engine.productivity.dyads import find_dyads
from wugbench.engine.productivity.freedom import freedom
from wugbench.engine.productivity.humans import (
    CorpusReference,
    Reference,
    Standing,
    shipped_reference,
    stand_among,
)
from wugbench.engine.productivity.overlap import (
    SMALL_SAMPLE,
    TESTABLE_SAMPLE,
    UNIVERSAL_BIAS,
    Overlap,
    conditional_interval,
    expected_overlap,
)
from wugbench.engine.productivity.settings import Settings
from wugbench.engine.productivity.ttest import paired_test
from wugbench.engine.productivity.uses import UseIndex, Uses
from wugbench.engine.provenance import Provenance

SHARED_ZIPF_PAIRS = 300


@dataclass(frozen=True)
class SampleOverlap(Overlap):
    """A sample's own figures, with what is expected of it and where it stands.

    `expected` is Yang's formula at `zipf_used` and `bias_used`. `percentile` ranks O / C among
    humans, and `freedom_percentile` ranks `freedom`; `humans` has the details of both.
    """

    name: str
    group: str
    speaker: str
    register: str | None
    age_months: float | None
    small: bool
    expected: float | None
    zipf_used: float | None
    bias_used: float | None
    conditional_interval: tuple[float, float] | None
    percentile: float | None
    percentile_interval: tuple[float, float] | None
    freedom: float | None
    freedom_percentile: float | None
    humans: Standing | None
    voices: tuple[int, ...]

    @property
    def testable(self) -> bool:
        return self.pairs >= TESTABLE_SAMPLE


@dataclass(frozen=True)
class GroupTest:
    """The paired t-test of overlap against expected, over a group's samples of 100 pairs or more.

    The other figures are means over those samples.
    """

    name: str
    samples: int
    t: float | None
    p: float | None
    overlap: float | None
    expected: float | None
    ratio: float | None
    percentile: float | None


@dataclass(frozen=True)
class Study:
    """`together` tests the samples of all groups as one.

    `settings` are those in force, and `shared_zipf` is the mean exponent, where one was used.
    """

    samples: tuple[SampleOverlap, ...]
    groups: tuple[GroupTest, ...]
    together: GroupTest
    rule: str
    members: tuple[str, str]
    settings: Settings
    shared_zipf: float | None
    notes: tuple[str, ...]
    provenance: Provenance

    @property
    def of_articles(self) -> bool:
        return _are_articles(self.members)


def study_overlap(
    table: PairTable,
    selection: Selection | None = None,
    settings: Settings | None = None,
    reference: PairTable | None = None,
) -> Study:
    """Run the study. `reference` takes the place of the shipped human samples."""
    selection = selection or Selection()
    index = UseIndex(table)
    samples = [(sample, index.of(sample.voices)) for sample in group(table.voices, selection)]
    if not any(len(uses) for _, uses in samples):
        raise WugbenchError(f"Found no {'/'.join(table.members)} pairs, so there is no overlap.")
    articles = _are_articles(table.members)
    settings = _with_defaults(settings or Settings(), articles)
    shared = _shared_zipf(table, index, samples, settings)
    humans: Reference | None = None
    if articles and reference is not None:
        humans = CorpusReference(reference, selection.register)
    elif articles:
        humans = shipped_reference()
    results = [_measure(sample, uses, settings, shared, humans) for sample, uses in samples]
    tested = [one for one in results if one.testable]
    notes = [*table.notes, *grouping_notes(table.voices, selection)]
    if reference is not None:
        notes += [*reference.notes, *_reference_notes(results, articles)]
    return Study(
        samples=tuple(results),
        groups=tuple(_test(name, own) for name, own in by_group(tested).items()),
        together=_test("all together", tested),
        rule=table.rule,
        members=table.members,
        settings=settings,
        shared_zipf=shared if any(one.zipf_used == shared for one in results) else None,
        notes=tuple(notes),
        provenance=_provenance(table, selection, settings, reference),
    )


def _are_articles(members: tuple[str, str]) -> bool:
    """The universal bias and the human samples hold for English the and a alone."""
    return set(members) == {"the", "a"}


def _with_defaults(settings: Settings, articles: bool) -> Settings:
    usual = Settings(None, UNIVERSAL_BIAS) if articles else Settings(1.0, "own")
    return Settings(
        usual.zipf if settings.zipf is None else settings.zipf,
        usual.bias if settings.bias is None else settings.bias,
    )


def _shared_zipf(
    table: PairTable, index: UseIndex, samples: Sequence[tuple[Sample, Uses]], settings: Settings
) -> float | None:
    """The mean exponent of the children and main caretakers, whoever has been filtered out.

    Without them, and only when asked for, it is the mean over the samples that are tested.
    """
    if settings.zipf not in (None, "shared"):
        return None
    dyads = find_dyads(table.voices)
    speakers = dict.fromkeys(one for dyad in dyads for one in (dyad.child, dyad.caretaker) if one)
    fitted = [uses for one in speakers if len(uses := index.of(one.voices)) >= SHARED_ZIPF_PAIRS]
    if not fitted and settings.zipf == "shared":
        every = [uses for _, uses in samples]
        fitted = [uses for uses in every if len(uses) >= TESTABLE_SAMPLE] or every
    exponents = [zipf for uses in fitted if (zipf := uses.counts().measure().zipf) is not None]
    return fmean(exponents) if exponents else None


def _measure(
    sample: Sample, uses: Uses, settings: Settings, shared: float | None, humans: Reference | None
) -> SampleOverlap:
    counts = uses.counts()
    own = counts.measure()
    zipf = own.zipf
    if isinstance(settings.zipf, int | float):
        zipf = settings.zipf
    elif shared is not None and (sample.speaker or settings.zipf == "shared"):
        zipf = shared
    bias = settings.bias if isinstance(settings.bias, int | float) else own.bias
    expected = None
    if own.pairs and bias is not None:
        # A lone noun has no fitted exponent, and needs none.
        expected = expected_overlap(own.pairs, own.nouns, zipf or 0.0, bias)
    standing = stand_among(humans, sample.register, uses) if humans and sample.register else None
    return SampleOverlap(
        **vars(own),
        name=sample.name,
        group=sample.group,
        speaker=sample.speaker,
        register=sample.register,
        age_months=sample.age_months,
        small=own.pairs < SMALL_SAMPLE,
        expected=expected,
        zipf_used=zipf if own.pairs else None,
        bias_used=bias if own.pairs else None,
        conditional_interval=conditional_interval(counts.frequencies) if own.pairs else None,
        percentile=standing.ratio.percentile if standing else None,
        percentile_interval=standing.ratio.interval if standing else None,
        freedom=freedom(counts.first, counts.second),
        freedom_percentile=standing.freedom.percentile if standing else None,
        humans=standing,
        voices=sample.voices,
    )


def _test(name: str, samples: Sequence[SampleOverlap]) -> GroupTest:
    test = paired_test(
        [one.overlap or 0.0 for one in samples], [one.expected or 0.0 for one in samples]
    )
    ratio = mean_of([one.ratio for one in samples])
    percentile = mean_of([one.percentile for one in samples])
    return GroupTest(name, len(samples), test.t, test.p, test.first, test.second, ratio, percentile)


def by_group(samples: Sequence[SampleOverlap]) -> dict[str, list[SampleOverlap]]:
    groups: dict[str, list[SampleOverlap]] = {}
    for sample in samples:
        groups.setdefault(sample.group, []).append(sample)
    return groups


def mean_of(values: Sequence[float | None]) -> float | None:
    """The mean of the values that are defined."""
    defined = [value for value in values if value is not None]
    return fmean(defined) if defined else None


def _reference_notes(samples: Sequence[SampleOverlap], articles: bool) -> list[str]:
    if not articles:
        return ["Percentiles are given for the/a only, so the reference was not used."]
    lacking = {one.register for one in samples if one.testable and one.ratio and not one.humans}
    return [
        f"The reference has under 10 {register} samples of {TESTABLE_SAMPLE} pairs, so {register} "
        "samples get no percentile. --register compares them with another kind."
        for register in sorted(filter(None, lacking))
    ]


def _provenance(
    table: PairTable, selection: Selection, settings: Settings, reference: PairTable | None
) -> Provenance:
    options = {**table.provenance.options, **vars(selection), **vars(settings)}
    options["reference"] = "shipped" if reference is None else reference.provenance.inputs
    return replace(table.provenance, options=options)
