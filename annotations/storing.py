"""Adding, re-extracting and removing corpora.

A corpus is written out of sight in short transactions, so that others can go on correcting, and
appears in one last transaction together with its corrections.
"""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from wugbench.annotations.builds import CORPUS_TABLES, RETIRED, building, retire, sweep
from wugbench.annotations.corpora import Corpus
from wugbench.annotations.database import Database, now, span
from wugbench.annotations.extractions import (
    Extraction,
    ExtractionWriter,
    Found,
    extractions_of,
    found_in,
)
from wugbench.annotations.migrations import back_up
from wugbench.annotations.pair_verdicts import refresh_verdicts
from wugbench.engine.corpus.counting import counted_voices
from wugbench.engine.corpus.model import Document, Voice
from wugbench.engine.corpus.notes import Notes
from wugbench.engine.corpus.reading import Reader
from wugbench.engine.errors import WugbenchError
from wugbench.engine.pairs.extractor import Extractor
from wugbench.engine.pairs.model import Candidate
from wugbench.engine.pairs.ready_made import read_pairs
from wugbench.engine.pairs.rules import Rule
from wugbench.engine.progress import Progress

if TYPE_CHECKING:
    from wugbench.annotations.workspace import Workspace

_NAME = re.compile(r"\w[\w.+-]{0,79}")


class _Read(NamedTuple):
    """A document as it comes back from a worker, with its candidates under each rule."""

    path: str
    languages: str
    voices: list[Voice]
    utterances: list[tuple[int, str, str | None, str, bool]]
    found: list[list[Found]]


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
        jobs |= {
            e.rule.name: (e.tagger, e.rule)
            for e in extractions_of(old)
            if not (tagger and e.rule.name == rule.name)
        }
    extractors = [Extractor(*job, reader.map) for job in jobs.values()]

    def work(documents: list[Document]) -> tuple[bool, list[_Read]]:
        extracted = [extractor(documents) for extractor in extractors]
        batch = [_prepared(d, found) for d, *found in zip(documents, *extracted, strict=True)]
        return any(map(extractors[0].can_read, documents)), batch

    with building(db) as builder:
        sources = dict.fromkeys(file.source for file in reader.listing.files)
        root = reader.listing.root
        corpus_id = db.insert(
            "corpus_rows",
            name=name,
            builder=builder,
            added_at=now(),
            sources=json.dumps(
                [str(Path(s).absolute()) if Path(s).exists() else s for s in sources]
            ),
            root=root,
            options=json.dumps(asdict(reader.options)),
        )
        writers = [_start_extraction(db, builder, corpus_id, root, each) for each in extractors]
        next_ids = dict.fromkeys(CORPUS_TABLES, span(corpus_id)[0])
        any_read = False
        for read, batch in reader.map(work, progress):
            any_read |= read
            with db.writing():
                _write_documents(db, batch, next_ids)
                for index, writer in enumerate(writers):
                    writer.write(
                        [
                            (
                                d.path,
                                [v.speaker for v in d.voices],
                                len(d.utterances),
                                d.found[index],
                            )
                            for d in batch
                        ]
                    )
        if not any_read:
            raise extractors[0].refusal(reader.inputs)
        digests = list(reader.inputs.values())
        digest = (
            digests[0]
            if len(digests) == 1
            else hashlib.sha256("".join(digests).encode()).hexdigest()
        )
        with db.writing():
            for writer in writers:
                writer.finish([])
            retire(db, name)
            db.rows(
                "UPDATE corpus_rows SET builder = NULL, digest = ?3, notes = ?4, "
                "files = (SELECT count(DISTINCT path) FROM document_rows "
                "WHERE id BETWEEN ?1 AND ?2), "
                "words = (SELECT sum(words) FROM voice_rows WHERE id BETWEEN ?1 AND ?2) "
                "WHERE id = ?1 >> 32 AND builder = ?5",
                [*span(corpus_id), digest, json.dumps(reader.notes), builder],
            )
            db.rows("UPDATE extraction_rows SET builder = NULL WHERE corpus = ?", [corpus_id])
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


def _prepared(document: Document, candidates: list[list[Candidate]]) -> _Read:
    index = {code: number for number, code in enumerate(document.voices)}
    return _Read(
        document.path,
        " ".join(document.languages),
        counted_voices(document),
        [
            (index[code], raw, None if text == raw else text, mor, foreign)
            for code, text, raw, mor, foreign in document.utterances
        ],
        [found_in(document, each) for each in candidates],
    )


def _write_documents(db: Database, batch: list[_Read], next_ids: dict[str, int]) -> None:
    for read in batch:
        document, voice, utterance = (next_ids[table] for table in CORPUS_TABLES)
        db.rows(
            "INSERT INTO document_rows VALUES (?, ?, ?, ?, ?)",
            [document, read.path, read.languages, utterance, len(read.utterances)],
        )
        db.each(
            "INSERT INTO voice_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [(voice + index, document, *fields[1:]) for index, fields in enumerate(read.voices)],
        )
        db.each(
            f"INSERT INTO utterance_rows VALUES (?, ? + {voice}, ?, ?, ?, ?)",
            [(utterance + index, *row) for index, row in enumerate(read.utterances)],
        )
        for table, count in zip(
            CORPUS_TABLES, (1, len(read.voices), len(read.utterances)), strict=True
        ):
            next_ids[table] += count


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

    def work(
        documents: list[Document],
    ) -> tuple[list[tuple[str, list[str], int, list[Found]]], Notes]:
        batch, notes = [], Notes()
        for d, candidates in zip(documents, extractor(documents), strict=True):
            batch.append((d.path, list(d.voices), len(d.utterances), found_in(d, candidates)))
            notes.add(d.path, d.notes)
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
