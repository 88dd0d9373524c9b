"""The Machine-CDI studies on any SOURCE. The shell, the app and the Python API all come here."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from wugbench.annotations.cdi_rules import vetoes
from wugbench.annotations.cdi_sources import (
    ListOptions,
    Record,
    map_kept,
    open_lists,
    read_as_model,
    source_namer,
    tally_sources,
    workspace_among,
)
from wugbench.annotations.corpora import Corpus
from wugbench.annotations.sources import Sources
from wugbench.engine.corpus.notes import some
from wugbench.engine.errors import WugbenchError
from wugbench.engine.progress import Progress, silent
from wugbench.engine.provenance import Provenance
from wugbench.engine.vocabulary import baselines, frequencies, lexicon
from wugbench.engine.vocabulary.growth import Growth, Scoring, study_growth
from wugbench.engine.vocabulary.lists import Lists
from wugbench.engine.vocabulary.matching import MachineList, match_lists
from wugbench.engine.vocabulary.tally import add_up
from wugbench.engine.vocabulary.tokens import Ints, Tokens
from wugbench.engine.vocabulary.wordlist import clean_form

IN_DOMAIN, OUT_OF_DOMAIN, SAMPLING, TRAINING = (
    "in-domain reference",
    "out-of-domain reference",
    "sampling accumulator",
    "training set",
)


def _settings(options: ListOptions) -> dict[str, object]:
    return {**asdict(options.matching), "all_words": options.all_words}


def _reference(
    sources: Sources, lists: Lists, record: Record, progress: Progress
) -> frequencies.Reference:
    """A reference gives the frequencies of the human list, even when it is text."""
    human = Lists(lists.human, lists.matching)
    tally = tally_sources(sources, human, record, progress)
    name = some(list(sources.inputs))
    reference = frequencies.reference_of(tally, human.size, name)
    if not reference.tokens:
        raise WugbenchError(f"{name}: a reference needs adult speech or text, and this has none.")
    return reference


def measure_growth(
    sources: Sources,
    options: ListOptions | None = None,
    scoring: Scoring | None = None,
    *,
    reference: Sources | None = None,
    accumulator: Sources | None = None,
    months: Sequence[int] = (),
    progress: Progress = silent,
) -> Growth:
    """`months` dates text that has no ages, and `accumulator` adds that corpus's baselines."""
    options, scoring, record = options or ListOptions(), scoring or Scoring(), Record()
    lists = open_lists(options, [sources, reference], record)
    tally, heard = tally_sources(sources, lists, record, progress, months), {}
    rates = _reference(reference, lists, record, progress) if reference else None
    if accumulator:
        tokens = read_as_model(accumulator, record, progress)
        pieces = baselines.curve_accumulator(tokens, lists, some(list(accumulator.inputs)))
        tally = add_up([tally, pieces])
        heard[baselines.INPUT_ACCUMULATOR] = baselines.input_accumulator(tokens, lists)
    settings = {**_settings(options), **asdict(scoring), "months": list(months)}
    provenance = Provenance(record.inputs, None, settings, 0, record.corrections)
    return study_growth(
        tally, lists, scoring, rates, heard=heard, notes=record.notes, provenance=provenance
    )


@dataclass(frozen=True)
class Matcher:
    """The counts that a machine list is made from. Reading them is slow, and rematching quick."""

    human: dict[str, float]
    corpus: frequencies.CorpusCounts
    reference: str
    record: Record
    settings: dict[str, object]

    def match(self, *, filtered: bool = True, vetoed: Collection[str] = ()) -> MachineList:
        banned = sorted({clean_form(word) for word in vetoed})
        found = match_lists(self.human, self.corpus, filtered=filtered, vetoed=banned)
        notes = list(self.record.notes)
        if found.absent:
            notes.append(
                f"List words absent from {self.reference} are dropped ({len(found.absent):,}): "
                f"{some(found.absent, 40)}."
            )
        if unknown := [word for word in banned if word not in self.corpus.words]:
            notes.append(f"Vetoed words that the corpus does not have: {some(unknown, 10)}.")
        settings = {**self.settings, "filtered": filtered, "vetoed": banned}
        provenance = Provenance(self.record.inputs, None, settings, None, self.record.corrections)
        return replace(found, notes=notes, provenance=provenance)


def open_matcher(
    corpus: Sources,
    options: ListOptions | None = None,
    reference: Sources | None = None,
    progress: Progress = silent,
    lists: Lists | None = None,
) -> Matcher:
    """Without a `reference`, the human list's frequencies are the built-in ones of adult speech."""
    options, record = options or ListOptions(), Record()
    lists = Lists((lists or open_lists(options, [None, corpus, reference], record)).loaded)
    record.notes += lists.human.notes
    if reference:
        rates = _reference(reference, lists, record, progress)
    else:
        rates = frequencies.shipped_reference(lists.forms(for_text=False), lists.size)
    counts = frequencies.corpus_counts(
        map_kept(corpus, frequencies.count_spellings, record, progress)
    )
    human = dict(zip(lists.names(for_text=False), rates.per_million.tolist(), strict=True))
    return Matcher(human, counts, rates.name, record, _settings(options))


def stored_vetoes(*sources: Sources | None) -> list[str]:
    """The workspace's vetoes, if any of the sources is one of its corpora."""
    workspace = workspace_among(ListOptions(), sources)
    return vetoes(workspace) if workspace else []


@dataclass(frozen=True)
class Lexicon:
    """The rates of each text, the sources' own first."""

    texts: dict[str, lexicon.LexicalRates]
    notes: list[str]
    provenance: Provenance


def training_texts(given: Sequence[str]) -> list[str]:
    """As a training set, a run folder stands for what it was trained on, not for what it said."""
    from wugbench.engine.jobs.folder import Run

    runs = {s: Run.open(Path(s)) for s in given if Path(s, "spec.json").is_file()}
    trained = {s: str(run.training_text) for s, run in runs.items() if run.training_text.exists()}
    return [trained.get(source, source) for source in given]


def measure_lexicon(
    sources: Sources,
    train: Sources,
    *,
    in_domain: Sources | None = None,
    out_of_domain: Sources | None = None,
    words: int | None = None,
    train_words: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Lexicon:
    """Each condition of the sources, the references and the sampling accumulator, at one size."""
    record, rng = Record(), np.random.default_rng(seed)
    training = read_as_model(train, record, progress)
    if train_words and train_words > len(training.ids):
        raise WugbenchError(f"The training set has only {len(training.ids):,} words.")
    trained = training.ids[:train_words]
    if not len(trained):
        raise WugbenchError("The training set has no words of the letters a to z.")
    texts: dict[str, tuple[Tokens, Ints]] = {}
    for part in sources.parts:
        alone = (
            Sources(f"@{part.name}", None, sources.workspace)
            if isinstance(part, Corpus)
            else Sources(part)
        )
        tokens, source_of = read_as_model(alone, record, progress), source_namer(part)
        names = [voice.condition or source_of(voice) or "text" for voice in tokens.voices]
        for name in dict.fromkeys(names):
            label = f"{name} ({len(texts) + 1})" if name in texts else name
            texts[label] = tokens, tokens.said_by([each == name for each in names])
    for name, given in ((IN_DOMAIN, in_domain), (OUT_OF_DOMAIN, out_of_domain)):
        if given:
            tokens = read_as_model(given, record, progress)
            adult = [voice.is_text or voice.is_adult for voice in tokens.voices]
            texts[name] = tokens, tokens.said_by(adult, rng if name == OUT_OF_DOMAIN else None)

    lengths = {name: len(ids) for name, (_, ids) in texts.items()}
    size = lexicon.equal_size(len(trained), lengths, words)
    texts[SAMPLING] = training, rng.choice(trained, size)
    if size <= len(trained):
        texts[TRAINING] = training, trained
    counts = Counter(training.counts(trained))
    rates = {n: lexicon.measure(counts, t.counts(ids[:size])) for n, (t, ids) in texts.items()}
    if longer := [name for name, length in lengths.items() if length > size]:
        record.notes.append(f"Cut to {size:,} words, so that all sizes are equal: {some(longer)}.")
    if 2 * size < len(trained):
        record.notes.append(
            f"{size:,} words cannot show most of a training set of {len(trained):,}. Read the "
            "missing rate against the sampling accumulator's."
        )
    settings = {"words": size, "train_words": len(trained)}
    return Lexicon(
        rates, record.notes, Provenance(record.inputs, None, settings, seed, record.corrections)
    )
