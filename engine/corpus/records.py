"""JSON Lines, CSV and TSV: one utterance a record, with or without speakers."""

import json
import math
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, groupby, islice
from typing import NamedTuple

from wugbench.engine.corpus.ages import DAYS_PER_CALENDAR_MONTH, parse_age
from wugbench.engine.corpus.model import Document, Utterance, Voice
from wugbench.engine.corpus.prose import documents_of
from wugbench.engine.corpus.sheets import Sheet, column_key, lines, read_sheet
from wugbench.engine.corpus.speakers import Speaker, voices_of
from wugbench.engine.corpus.speech import clean_gloss
from wugbench.engine.errors import WugbenchError

TEXT_COLUMNS = ("text", "gloss", "utterance", "sentence", "content")
_OTHER_COLUMNS = {
    "speaker": ("speaker_code", "speaker", "participant"),
    "role": ("speaker_role", "role"),
    "child": ("target_child_name", "child", "child_name"),
    "age": ("month", "age_months", "age_days", "age_years", "target_child_age", "age"),
    "transcript": ("transcript_id", "transcript", "filename", "file"),
    "corpus": ("corpus_name", "corpus", "corpus_id"),
    "order": ("utterance_order",),
    "language": ("language",),
    "condition": ("condition",),
}
_MONTHS_PER = {"days": 1 / DAYS_PER_CALENDAR_MONTH, "months": 1.0, "years": 12.0}
_MISSING = frozenset(
    {"", "-", "NA", "N/A", "n/a", "na", "#N/A", "NULL", "null", "NaN", "nan", "None"}
)
_RECORDS_THAT_NAME_FIELDS = 1000


class Record(NamedTuple):
    line: int
    text: str
    speaker: str
    role: str
    child: str
    age: str
    transcript: str
    corpus: str
    order: str
    language: str
    condition: str


def read_table(text: str, path: str, text_column: str, age_unit: str) -> Iterator[Document]:
    wanted = _text_columns(text_column)
    sheet = read_sheet(text, path, lambda columns: any(c in wanted for c in columns))
    if sheet is None:
        raise _no_text(path, wanted, "column")
    return sheet_documents(sheet, path, wanted, age_unit)


def sheet_documents(
    sheet: Sheet, path: str, wanted: tuple[str, ...], age_unit: str
) -> Iterator[Document]:
    """The documents of a table whose text is in the first of the `wanted` columns that it has."""
    chosen = _choose(sheet.columns, wanted)
    places = [sheet.columns.index(column) if column else None for column in chosen.values()]
    records = (
        Record(line, *("" if place is None else cells[place] for place in places))
        for line, cells in sheet.rows
    )
    return _documents(records, path, chosen, age_unit)


def read_json_lines(text: str, path: str, text_column: str, age_unit: str) -> Iterator[Document]:
    wanted = _text_columns(text_column)
    objects = _objects(text, path)
    first = list(islice(objects, _RECORDS_THAT_NAME_FIELDS))
    chosen = _choose((key for _, fields in first for key in fields), wanted)
    if not chosen["text"]:
        raise _no_text(path, wanted, "field")
    keys = list(chosen.values())
    records = (
        Record(line, *["" if (value := fields.get(key)) is None else str(value) for key in keys])
        for line, fields in chain(first, objects)
    )
    return _documents(records, path, chosen, age_unit)


def _text_columns(named: str) -> tuple[str, ...]:
    return (column_key(named),) if named else TEXT_COLUMNS


def _no_text(path: str, wanted: tuple[str, ...], what: str) -> WugbenchError:
    return WugbenchError(
        f"{path}: no {what} named any of {', '.join(wanted)}. Name yours with --text-column."
    )


def _choose(columns: Iterable[str], wanted: tuple[str, ...]) -> dict[str, str]:
    """The file's column for each field of a record, or an empty name."""
    present = set(columns) - {""}
    return {
        field: next((name for name in names if name in present), "")
        for field, names in {"text": wanted, **_OTHER_COLUMNS}.items()
    }


def _objects(text: str, path: str) -> Iterator[tuple[int, dict[str, object]]]:
    keys: dict[str, str] = {}
    for number, line in enumerate(lines(text), 1):
        if line.isspace():
            continue
        try:
            fields = json.loads(line)
            if "\\ud" in line or "\\uD" in line:
                json.dumps(fields, ensure_ascii=False).encode()  # half a surrogate pair is no text
            named = {
                keys.get(key) or keys.setdefault(key, column_key(key)): value
                for key, value in fields.items()
            }
        except (ValueError, AttributeError, RecursionError) as error:
            raise WugbenchError(f"{path}, line {number}: not one whole JSON object.") from error
        yield number, {**named, "": None}


def _documents(
    records: Iterator[Record], path: str, columns: Mapping[str, str], age_unit: str
) -> Iterator[Document]:
    unit = "months" if columns["age"] == "month" else columns["age"].removeprefix("age_")
    unit = unit if unit in _MONTHS_PER else age_unit
    notes: list[str] = []
    if columns["age"] and not unit:
        listed = list(records)
        records, unit = iter(listed), _evident_unit(listed, path, notes)

    def with_text() -> Iterator[Record]:
        for record in records:
            if record.text.strip():
                yield record
            else:
                notes.append("rows without text were skipped")

    read = _transcripts if columns["speaker"] or columns["role"] else _texts
    last = None
    for document in read(with_text(), path, unit):
        if last:
            yield last
        last = document
    if last is None:
        raise WugbenchError(f"{path}: there is no text in this file.")
    last.notes += notes
    yield last


def _evident_unit(records: list[Record], path: str, notes: list[str]) -> str:
    """childes-db gives the same column in days or in months, depending on how it was fetched."""
    distinct = {r.age: r for r in records if r.age not in _MISSING and ";" not in r.age}
    ages = [_number(record, path) for record in distinct.values()]
    if not ages:
        return "months"
    if max(ages) >= 8 and (max(ages) <= 216 or min(ages) >= 120):
        unit = "days" if max(ages) > 216 else "months"
        notes.append(f"ages were read as {unit} (--age-unit overrides this)")
        return unit
    raise WugbenchError(
        f"{path}: ages run from {min(ages):g} to {max(ages):g}, which leaves their unit open. "
        "Give --age-unit days, months or years."
    )


def _number(record: Record, path: str) -> float:
    try:
        value = float(record.age.replace(",", "."))
    except ValueError:
        value = math.nan
    if not 0 <= value < 1e5:
        raise WugbenchError(f"{path}, line {record.line}: {record.age!r} is not an age.")
    return value


def _age(record: Record, path: str, unit: str) -> float | None:
    if record.age in _MISSING:
        return None
    if ";" in record.age:
        return parse_age(record.age)
    return _number(record, path) * _MONTHS_PER[unit]


def _texts(records: Iterator[Record], path: str, unit: str) -> Iterator[Document]:
    for (condition, _), run in groupby(records, lambda record: (record.condition, record.age)):
        first = next(run)
        age = _age(first, path, unit)
        voice = Voice(path, age_months=age, child_age_months=age, condition=condition)
        texts = (record.text for record in chain([first], run))
        yield from documents_of(path, voice, chain.from_iterable(t.split("\n\n") for t in texts))


def _transcripts(records: Iterator[Record], path: str, unit: str) -> Iterator[Document]:
    recordings: dict[tuple[str, str, str, str], list[Record]] = {}
    for record in records:
        key = (
            record.corpus,
            record.child,
            record.transcript,
            "" if record.transcript else record.age,
        )
        recordings.setdefault(key, []).append(record)
    for (corpus, child, transcript, age), rows in recordings.items():
        if all(row.order.isdecimal() for row in rows):
            rows.sort(key=lambda row: int(row.order))
        name = "/".join(filter(None, (path, corpus, transcript or f"{child} {age}".strip())))
        yield _transcript(rows, name, _age(next((r for r in rows if r.age), rows[0]), path, unit))


def _transcript(rows: list[Record], path: str, age: float | None) -> Document:
    child = "" if rows[0].child in _MISSING else rows[0].child
    speakers: dict[str, Speaker] = {}
    utterances = []
    for row in rows:
        role = "" if row.role in _MISSING else row.role
        code = unicodedata.normalize("NFKC", row.speaker).strip("*:. ").upper()
        is_child = column_key(role) == "target_child" or code == "CHI"
        code = code or ("CHI" if is_child else role[:3].upper() or "UNK")
        if code not in speakers:
            speakers[code] = Speaker(code, role, child, age) if is_child else Speaker(code, role)
        language = "" if row.language in _MISSING else row.language.lower()
        foreign = bool(language) and not language.startswith("en")
        raw = " ".join(row.text.split())
        utterances.append(Utterance(code, clean_gloss(raw), raw, "", foreign))
    voices, notes = voices_of(path, list(speakers.values()))
    # An export of adults' speech alone still says whose recording it is.
    voices = {c: v._replace(child=child, child_age_months=age) for c, v in voices.items()}
    return Document(path, voices, utterances, notes=notes)
