"""Adding, re-extracting and removing corpora.

A corpus is written out of sight in short transactions, so that others can go on correcting, and
appears in one last transaction together with its corrections.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from wugbench.annotations.builds import RETIRED, building, retire, sweep
from wugbench.annotations.corpora import Corpus
from wugbench.annotations.corpus_writer import CorpusWriter, DocumentRows, rows_of
from wugbench.annotations.database import Database
from wugbench.annotations.extractions import (
    Extracted,
    Extraction,
    ExtractionWriter,
    extracted,
    extractions_of,
)
from wugbench.annotations.migrations import back_up
from wugbench.annotations.pair_verdicts import refresh_verdicts
from wugbench.engine.corpus.model import Document
from wugbench.engine.corpus.notes import Notes
from wugbench.engine.corpus.reading import Reader
from wugbench.engine.errors import WugbenchError
from wugbench.engine.pairs.extractor import Extractor
from wugbench.engine.pairs.ready_made import read_pairs
from wugbench.engine.pairs.rules import Rule
from wugbench.engine.progress import Progress
from wugbench.engine.vocabulary.tokens import Tokens

if TYPE_CHECKING:
    from wugbench.annotations.workspace import Workspace

_NAME = re.compile(r"\w[\w.+-]{0,79}")


def check_name(name: str) -> str:
    name = name.removeprefix("@")
    if not _NAME.fullmatch(name):
        raise WugbenchError(
            f"{name!r} cannot name a corpus. Use letters, digits, '-', '_' and '.'."
        )
    return name


def suggested_name(path: str) -> str:
    stem = "stdin" if path == "-" else Path(path).resolve().stem
    return re.sub(r"[^\w.+-]+", "-", stem).strip(".+-")[:80] or "corpus"


def add_corpus(
    workspace: "Workspace",
    reader: Reader,
    name: str,
    tagger: str | None,
    rule: Rule,
    replace: bool,
    progress: Progress,
) -> Corpus:
    db, name = workspace.db, check_name(name)
    if read_pairs(reader, rule):
        raise WugbenchError(
            "Ready-made pairs need no storing: give the file to `wugbench overlap`."
        )
    jobs = {rule.name: (tagger, rule)}
    if any(info.name == name for info in workspace.corpora()):
        old = workspace.corpus(name)
        if not replace:
            _check_related(old, reader)
        for earlier in extractions_of(old):
            asked, kept = jobs.get(earlier.rule.name, (None, earlier.rule))
            jobs[kept.name] = (asked or earlier.tagger, kept)
    extractors = [Extractor(*job, reader.map) for job in jobs.values()]

    def work(
        documents: list[Document],
    ) -> tuple[bool, tuple[list[DocumentRows], Tokens], list[list[Extracted]]]:
        found = [extracted(documents, extractor(documents)) for extractor in extractors]
        return any(map(extractors[0].can_read, documents)), rows_of(documents), found

    with building(db) as builder:
        text = CorpusWriter(db, builder, name, reader)
        writers = [
            _start_extraction(db, builder, text.id, reader.listing.root, e) for e in extractors
        ]
        any_read = False
        for read, rows, found in reader.map(work, progress):
            any_read |= read
            with db.writing():
                text.write(*rows)
                for writer, batch in zip(writers, found, strict=True):
                    writer.write(batch)
        if not any_read:
            raise extractors[0].refusal(reader.inputs)
        with db.writing():
            for writer in writers:
                writer.finish([])
            retire(db, name)
            text.publish()
            corpus = workspace.corpus(name)
            workspace.log.place(corpus)
            for extraction in extractions_of(corpus):
                refresh_verdicts(workspace.log, extraction, None)
    return corpus


def _check_related(old: Corpus, reader: Reader) -> None:
    """A slip in the name must not swap one corpus for another."""
    stored = {part for voice in old.voices for part in voice.path.split("/")}
    if not any(file.name.rpartition("/")[2] in stored for file in reader.listing.files):
        raise WugbenchError(
            f"@{old.name} already holds other files. Choose another name, or give --replace."
        )


def _start_extraction(
    db: Database, builder: str, corpus: int, root: str, extractor: Extractor
) -> ExtractionWriter:
    extraction = db.insert(
        "extraction_rows",
        corpus=corpus,
        builder=builder,
        rule=extractor.rule.name,
        rule_json=extractor.rule.to_json(),
        tagger=extractor.tagger,
        tagger_version=extractor.version,
    )
    return ExtractionWriter(db, extraction, corpus, root, extractor.rule)


@contextmanager
def extracted_again(
    workspace: "Workspace",
    corpus: Corpus,
    tagger: str | None,
    rule: Rule,
    progress: Progress,
    *,
    keep: bool,
) -> Iterator[Extraction]:
    """Extract from the stored text, with corrections. Unless kept, it lasts for the block."""
    db = workspace.db
    extractor = Extractor(tagger, rule, corpus.map)
    if not any(map(extractor.can_read, corpus.documents())):
        raise extractor.refusal([f"@{corpus.name}"])

    def work(documents: list[Document]) -> tuple[list[Extracted], Notes]:
        batch, notes = extracted(documents, extractor(documents)), Notes()
        for document in documents:
            notes.add(document.path, document.notes)
        return batch, notes

    with building(db) as builder:
        writer = _start_extraction(db, builder, corpus.id, corpus.info.root, extractor)
        all_notes = Notes()
        for batch, notes in corpus.map(work, progress):
            all_notes.merge(notes)
            with db.writing():
                writer.write(batch)
        with db.writing():
            corpus.check_current()
            writer.finish(all_notes.lines())
            if keep:
                db.rows(
                    "UPDATE extraction_rows SET builder = CASE id WHEN ? THEN NULL ELSE ? END "
                    "WHERE corpus = ? AND rule = ? AND coalesce(builder = ?, 1)",
                    [writer.id, RETIRED, corpus.id, rule.name, builder],
                )
            (extraction,) = extractions_of(corpus, f"id = {writer.id}")
            refresh_verdicts(workspace.log, extraction, None)
        yield extraction


def remove_corpus(workspace: "Workspace", name: str, *, corrections: bool) -> Path | None:
    """Returns the backup that is made before any corrections are deleted."""
    db, backup = workspace.db, None
    with db.writing():
        logged = db.value("SELECT count(*) FROM correction_log WHERE corpus = ?", [name])
        if not (corrections and logged):
            workspace.corpus(name)
        else:
            backup = back_up(workspace.path, "removed")
        retire(db, name)
        if backup:
            db.rows("DELETE FROM correction_log WHERE corpus = ?", [name])
            db.rows("DELETE FROM step_turns WHERE corpus = ?", [name])
    sweep(db)
    return backup
