"""A table's records as documents: running text, or with speakers, transcripts."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain, groupby, repeat
from operator import attrgetter
from typing import NamedTuple

from wugbench.engine.corpus.ages import DAYS_PER_CALENDAR_MONTH, parse_age
from wugbench.engine.corpus.model import Document, Draft, Voice, utterance_of
from wugbench.engine.corpus.prose import drafts_of
from wugbench.engine.corpus.sheets import column_key, is_missing
from wugbench.engine.corpus.speakers import Speaker, voices_of
from wugbench.engine.corpus.speech import clean_glosses
from wugbench.engine.corpus.words import single_spaced
from wugbench.engine.errors import WugbenchError

_MONTHS_PER = {"days": 1 / DAYS_PER_CALENDAR_MONTH, "months": 1.0, "years": 12.0}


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


record_of = partial(tuple.__new__, Record)


def record_drafts(
    records: Iterator[Record], path: str, columns: Mapping[str, str], age_unit: str
) -> Iterator[Draft]:
    """`columns` gives the file's name for each field of a record, or an empty one."""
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
    for draft in read(with_text(), path, unit):
        if last:
            yield last
        last = draft
    if last is None:
        raise WugbenchError(f"{path}: there is no text in this file.")
    last.notes += notes
    yield last


def _evident_unit(records: list[Record], path: str, notes: list[str]) -> str:
    """childes-db gives the same column in days or in months, depending on how it was fetched."""
    distinct = {record.age: record for record in records}
    ages = [_number(r, path) for age, r in distinct.items() if not (is_missing(age) or ";" in age)]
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
    if is_missing(record.age):
        return None
    if ";" in record.age:
        return parse_age(record.age)
    return _number(record, path) * _MONTHS_PER[unit]


def _texts(records: Iterator[Record], path: str, unit: str) -> Iterator[Draft]:
    for (condition, _), run in groupby(records, attrgetter("condition", "age")):
        first = next(run)
        age = _age(first, path, unit)
        voice = Voice(path, age_months=age, child_age_months=age, condition=condition)
        texts = map(attrgetter("text"), chain([first], run))  # noqa: B031
        yield from drafts_of(voice, chain.from_iterable(map(str.split, texts, repeat("\n\n"))))


def _transcripts(records: Iterator[Record], path: str, unit: str) -> Iterator[Draft]:
    recordings: defaultdict[tuple[str, ...], list[Record]] = defaultdict(list)
    for key, run in groupby(records, attrgetter("corpus", "child", "transcript", "age")):
        recordings[*key[:3], "" if key[2] else key[3]] += run
    for corpus, child, transcript, age in list(recordings):
        rows = recordings.pop((corpus, child, transcript, age))
        if all(row.order.isdecimal() and len(row.order) < 20 for row in rows):
            rows.sort(key=lambda row: int(row.order))
        name = "/".join(filter(None, (path, corpus, transcript or f"{child} {age}".strip())))
        months = _age(next((row for row in rows if row.age), rows[0]), path, unit)
        who = list(map(attrgetter("speaker", "role", "language"), rows))
        texts = [row.text for row in rows]
        finish = partial(_transcript, name, "" if is_missing(child) else child, months, who, texts)
        yield Draft(finish, sum(map(len, texts)) + 20 * len(texts))


def _transcript(
    path: str, child: str, age: float | None, who: list[tuple[str, str, str]], texts: list[str]
) -> Document:
    speakers: dict[str, Speaker] = {}
    codes, foreign = {}, {}
    for one in dict.fromkeys(who):
        code, role, language = one[0], *("" if is_missing(cell) else cell for cell in one[1:])
        code = unicodedata.normalize("NFKC", code).strip("*:. ").upper()
        is_child = column_key(role) == "target_child" or code == "CHI"
        code = codes[one] = code or ("CHI" if is_child else role[:3].upper() or "UNK")
        speaker = Speaker(code, role, child, age) if is_child else Speaker(code, role)
        speakers.setdefault(code, speaker)
        foreign[one] = bool(language) and not language.lower().startswith("en")
    raws = list(map(single_spaced, texts))
    fields = zip(map(codes.get, who), clean_glosses(raws), raws, repeat(""), map(foreign.get, who))
    voices, notes = voices_of(path, list(speakers.values()))
    # An export of adults' speech alone still says whose recording it is.
    voices = {c: v._replace(child=child, child_age_months=age) for c, v in voices.items()}
    return Document(path, voices, list(map(utterance_of, fields)), notes=notes)
