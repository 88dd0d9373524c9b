"""Writing a corpus's rows, batch by batch, as workers hand them over."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from wugbench.annotations.cdi_corpus import TokenWriter
from wugbench.annotations.database import Database, now, span
from wugbench.engine.corpus.counting import counted_voices
from wugbench.engine.corpus.model import Document, Voice
from wugbench.engine.corpus.reading import Reader
from wugbench.engine.vocabulary.tokens import Tokens, encode


class DocumentRows(NamedTuple):
    path: str
    languages: str
    voices: list[Voice]
    utterances: list[tuple[int, str, str | None, str, bool]]


def rows_of(documents: list[Document]) -> tuple[list[DocumentRows], Tokens]:
    """The part of the work that a worker can do."""
    batch = []
    for document in documents:
        index = {code: number for number, code in enumerate(document.voices)}
        utterances = [
            (index[code], raw, None if text == raw else text, mor, foreign)
            for code, text, raw, mor, foreign in document.utterances
        ]
        languages = " ".join(document.languages)
        batch.append(DocumentRows(document.path, languages, counted_voices(document), utterances))
    return batch, encode(documents)


class CorpusWriter:
    def __init__(self, db: Database, builder: str, name: str, reader: Reader) -> None:
        self._db, self._reader = db, reader
        named = dict.fromkeys(file.source for file in reader.listing.files)
        sources = [
            str(Path(source).absolute()) if Path(source).exists() else source for source in named
        ]
        self.id = db.insert(
            "corpus_rows",
            name=name,
            builder=builder,
            added_at=now(),
            sources=json.dumps(sources),
            root=reader.listing.root,
            options=json.dumps(asdict(reader.options)),
        )
        self._document = self._voice = self._utterance = span(self.id)[0]
        self._tokens = TokenWriter(db, self.id)
        self._paths: set[str] = set()
        self._words = 0

    def write(self, batch: list[DocumentRows], tokens: Tokens) -> None:
        self._tokens.write(tokens)
        for path, languages, voices, utterances in batch:
            self._db.rows(
                "INSERT INTO document_rows VALUES (?, ?, ?, ?, ?)",
                [self._document, path, languages, self._utterance, len(utterances)],
            )
            self._db.each(
                "INSERT INTO voice_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                [(n, self._document, *voice[1:]) for n, voice in enumerate(voices, self._voice)],
            )
            self._db.each(
                f"INSERT INTO utterance_rows VALUES (?, ? + {self._voice}, ?, ?, ?, ?)",
                [(n, *row) for n, row in enumerate(utterances, self._utterance)],
            )
            self._document += 1
            self._voice += len(voices)
            self._utterance += len(utterances)
            self._paths.add(path)
            self._words += sum(voice.words for voice in voices)

    def publish(self) -> None:
        """Bring the corpus and its extractions into sight."""
        self._tokens.finish()
        digest, *more = self._reader.inputs.values()
        if more:
            digest = hashlib.sha256("".join([digest, *more]).encode()).hexdigest()
        self._db.rows(
            "UPDATE corpus_rows SET builder = NULL, digest = ?, notes = ?, files = ?, words = ? "
            "WHERE id = ?",
            [digest, json.dumps(self._reader.notes), len(self._paths), self._words, self.id],
        )
        self._db.rows("UPDATE extraction_rows SET builder = NULL WHERE corpus = ?", [self.id])
