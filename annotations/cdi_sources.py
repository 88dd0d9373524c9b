"""Any SOURCE as counts of a list's words, with a stored corpus's corrections applied."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from wugbench.annotations.cdi_audit import WordAudit
from wugbench.annotations.cdi_corpus import cleaned_corpus
from wugbench.annotations.cdi_rules import LAYER, workspace_list
from wugbench.annotations.corpora import Corpus
from wugbench.annotations.sources import Result, Sources
from wugbench.annotations.workspace import Workspace
from wugbench.engine.corpus.model import Document, Voice
from wugbench.engine.corpus.reading import Reader
from wugbench.engine.progress import Progress, silent
from wugbench.engine.vocabulary.forms import Matching
from wugbench.engine.vocabulary.lists import Lists
from wugbench.engine.vocabulary.matching import FILE_NAME as MACHINE_LIST
from wugbench.engine.vocabulary.matching import MachineList
from wugbench.engine.vocabulary.tally import Tally, add_up
from wugbench.engine.vocabulary.tokens import Tokens, encode, join
from wugbench.engine.vocabulary.wordlist import WordList, load_word_list


@dataclass(frozen=True)
class ListOptions:
    """`cdi` is a Wordbank export or a plain list, and `machine` a list saved by `match`.

    Left out, they are those of an experiment among the sources, else the workspace's list, else
    the starter list. A workspace counts when it is given, or when a source is one of its corpora.
    """

    cdi: Path | str | None = None
    machine: Path | str | None = None
    matching: Matching = field(default_factory=Matching)
    all_words: bool = False
    workspace: Workspace | None = None


@dataclass
class Record:
    """What went into a result, gathered as the sources are read."""

    inputs: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    corrections: int = 0

    def add(self, sources: Sources) -> None:
        self.inputs |= sources.inputs
        self.notes += [note for note in sources.notes if note not in self.notes]


def _experiment_among(parts: Iterable[Reader | Corpus]) -> Path | None:
    """A stored corpus that was added from an experiment's folder counts too."""
    for part in parts:
        typed = (
            part.info.sources
            if isinstance(part, Corpus)
            else (f.source for f in part.listing.files)
        )
        for folder in map(Path, dict.fromkeys(typed)):
            if (folder / "spec.json").is_file() and (folder / MACHINE_LIST).is_file():
                return folder
    return None


def workspace_among(options: ListOptions, sources: Iterable[Sources | None]) -> Workspace | None:
    stored = (s.workspace for s in sources if s and any(isinstance(p, Corpus) for p in s.parts))
    return options.workspace or next(stored, None)


def open_lists(options: ListOptions, sources: Sequence[Sources | None], record: Record) -> Lists:
    """The lists for scoring the first of `sources`, with the workspace's edits."""
    scored = sources[0].parts if sources and sources[0] else []
    experiment = None if options.machine else _experiment_among(scored)
    workspace = workspace_among(options, sources)
    if experiment and not options.cdi:
        human = _experiment_list(experiment)
    elif workspace:
        human = workspace_list(workspace, options.cdi)
        record.corrections += len(human.edits)
    else:
        human = load_word_list(options.cdi)
    record.inputs[str(options.cdi or human.title)] = human.digest
    machine = None
    if path := options.machine or (experiment and experiment / MACHINE_LIST):
        machine = MachineList.load(Path(path))
        record.inputs[str(path)] = hashlib.sha256(Path(path).read_bytes()).hexdigest()
    return Lists(
        replace(human, all_words=options.all_words or human.all_words), options.matching, machine
    )


def open_audit(
    workspace: Workspace,
    corpus: Corpus,
    options: ListOptions,
    progress: Progress = silent,
    *,
    blind: bool = False,
) -> WordAudit:
    lists = open_lists(options, [Sources(f"@{corpus.name}", workspace=workspace)], Record())
    return WordAudit(workspace, cleaned_corpus(corpus, progress), lists, blind=blind)


def _experiment_list(folder: Path) -> WordList:
    from wugbench.engine.jobs.folder import Run
    from wugbench.engine.jobs.results import Yardstick

    return Yardstick.load(Run.open(folder)).words


def tally_sources(
    sources: Sources, lists: Lists, record: Record, progress: Progress, months: Sequence[int] = ()
) -> Tally:
    """`months` are given to text that has no ages: to each source, in equal consecutive pieces."""
    parts = []
    for part in sources.parts:
        if isinstance(part, Reader):
            parts.append(_tally_files(part, lists, months, progress))
            continue
        audit = WordAudit(sources.workspace, cleaned_corpus(part, progress), lists)
        tally = audit.tally(_dated(audit.tokens, months, lambda _: ""))
        prefix = sources.prefix(part)
        voices = (
            [v._replace(path=prefix + v.path) for v in tally.voices] if prefix else tally.voices
        )
        parts.append(replace(tally, voices=voices))
        record.notes += audit.warnings()
        record.corrections += audit.log.count(part.name, LAYER)
    record.add(sources)
    return add_up(parts)


def _tally_files(reader: Reader, lists: Lists, months: Sequence[int], progress: Progress) -> Tally:
    source_of = source_namer(reader)
    lists.forms(for_text=False)  # made once, before the workers are forked
    if months:
        tally = lists.tally(_dated(join(reader.map(encode, progress)), months, source_of), "")
    else:
        tally = add_up(reader.map(lists.tally_documents, progress))
    return replace(tally, source=[source_of(voice) for voice in tally.voices])


def source_namer(part: Reader | Corpus) -> Callable[[Voice], str]:
    """Gives the name of the SOURCE that a voice came from: as short as still tells them apart."""
    if isinstance(part, Corpus):
        return lambda _: f"@{part.name}"
    typed = {file.source: Path(file.source).absolute().name for file in part.listing.files}
    if len(set(typed.values())) < len(typed):
        typed = {source: source for source in typed}
    names = {file.name: typed[file.source] for file in part.listing.files}
    return lambda voice: names.get(voice.path, "")


def _dated(tokens: Tokens, months: Sequence[int], source_of: Callable[[Voice], str]) -> Tokens:
    def text_of(voice: Voice) -> tuple[str, str] | None:
        undated = voice.is_text and voice.age_months is None
        return (source_of(voice), voice.condition) if undated else None

    for text in dict.fromkeys(filter(None, map(text_of, tokens.voices))) if months else ():
        tokens = tokens.spread([text_of(voice) == text for voice in tokens.voices], months)
    return tokens


def map_kept(
    sources: Sources, work: Callable[[list[Document]], Result], record: Record, progress: Progress
) -> Iterator[Result]:
    """`sources.map`, without the speech that the user has excluded."""
    from wugbench.annotations.jobs import Kept

    kept = Kept(sources)
    yield from kept.map(work, progress)
    record.add(sources)
    record.corrections += kept.exclusions


def read_as_model(sources: Sources, record: Record, progress: Progress) -> Tokens:
    """All the words of the sources as a model would read them."""
    return join(map_kept(sources, partial(encode, split_compounds=True), record, progress))
