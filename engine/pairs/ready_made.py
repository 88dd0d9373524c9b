"""Tables of pairs that were made elsewhere, such as gestures and their referents."""

import hashlib
import random
from collections.abc import Iterator
from pathlib import PurePosixPath

from wugbench.engine.corpus.decoding import decode
from wugbench.engine.corpus.listing import File
from wugbench.engine.corpus.notes import Notes, some
from wugbench.engine.corpus.reading import Reader
from wugbench.engine.corpus.records import TEXT_COLUMNS, sheet_drafts
from wugbench.engine.corpus.sheets import Sheet, read_sheet, unprotect
from wugbench.engine.errors import WugbenchError
from wugbench.engine.pairs.rules import DEFAULT_RULE, Rule, spelling
from wugbench.engine.pairs.table import PairTable, TableBuilder
from wugbench.engine.provenance import Provenance

MEMBER_COLUMNS = ("determiner", "det", "article", "member", "suffix", "gesture")
NOUN_COLUMNS = ("noun", "word", "lemma", "verb", "referent", "object")
COUNT_COLUMNS = ("count", "frequency", "freq", "n")
MAX_PAIRS = 5_000_000

_PAIR = "ready made pair"  # no column's key has a space
_INCOMPLETE = "rows with half a pair were skipped"


def read_pairs(reader: Reader, rule: Rule) -> PairTable | None:
    """The pairs in these files, or None if they are text to be tagged.

    The members are the rule's or, where it is the default and does not fit, the two in the table.
    """
    files = reader.listing.files
    if reader.options.text_column or not files or _sheet(files[0]) is None:
        return None
    notes, recordings = Notes(), []
    hashes = {file.source: hashlib.sha256() for file in files}
    for file in files:
        if (sheet := _sheet(file)) is None:
            raise WugbenchError(
                f"{files[0].name} holds ready-made pairs and {file.name} does not. "
                "Give them in separate commands."
            )
        hashes[file.source].update(hashlib.sha256(file.read()).digest())
        paired = Sheet(sheet.header, [*sheet.columns, _PAIR], _rows(sheet, file.name, notes))
        for draft in sheet_drafts(paired, file.name, (_PAIR,), reader.options.age_unit):
            document = draft.document()
            notes.add(document.path, document.notes)
            rows = [(u.speaker, *u.raw.split(" ")) for u in document.utterances]
            recordings.append((list(document.voices.values()), rows))

    found = list(dict.fromkeys(member for _, rows in recordings for _, member, _, _ in rows))
    rule = _fitting_rule(rule, found, files[0].name)
    builder, members = TableBuilder(rule.members), rule.member_of()
    for voices, rows in recordings:
        pairs = []
        for speaker, member, noun, times in rows:
            pairs += [(speaker, members[member], noun)] * int(times)
        if len(pairs) > len(rows):  # counts have no order, and some measures read the first pairs
            random.Random(0).shuffle(pairs)
        builder.add(voices, pairs)
    inputs = {source: digest.hexdigest() for source, digest in hashes.items()}
    provenance = Provenance(inputs, "none (ready-made pairs)", {"rule": rule.name})
    return builder.table(rule.name, tuple(notes.lines()), provenance)


def _sheet(file: File) -> Sheet | None:
    if PurePosixPath(file.name).suffix.lower() not in (".csv", ".tsv"):
        return None
    try:
        text = decode(file.read(), file.name)
    except WugbenchError:
        return None  # the reader of text reports it, and knows whether to skip it
    return read_sheet(text, file.name, _holds_pairs)


def _holds_pairs(columns: list[str]) -> bool:
    """Beside a text column only the plainest titles count, as in the export of `wugbench pairs`."""
    if set(columns) & set(TEXT_COLUMNS):
        return {"determiner", "noun"} <= set(columns)
    return all(set(names) & set(columns) for names in (MEMBER_COLUMNS, NOUN_COLUMNS))


def _rows(sheet: Sheet, name: str, notes: Notes) -> Iterator[tuple[int, list[str]]]:
    """Each row with one more cell: its member, noun and count, parted by spaces."""
    places = [sheet.place(names) or 0 for names in (MEMBER_COLUMNS, NOUN_COLUMNS)]
    counted, total = sheet.place(COUNT_COLUMNS), 0
    for line, cells in sheet.rows:
        member, noun = ("_".join(spelling(unprotect(cells[at])).split()) for at in places)
        if not member or not noun or "NA" in (cells[at] for at in places):
            notes.add(name, [_INCOMPLETE])
            continue
        times = "1" if counted is None else cells[counted].removesuffix(".0")
        if not times.isdecimal():
            raise WugbenchError(f"{name}, line {line}: {times!r} is not a count in plain digits.")
        if len(times) > 9 or (total := total + int(times)) > MAX_PAIRS:
            raise WugbenchError(f"{name}: more than {MAX_PAIRS:,} pairs, the limit for one table.")
        yield line, [*cells, f"{member} {noun} {times}"]
    if not total:
        raise WugbenchError(f"{name}: there are no pairs under its column titles.")


def _fitting_rule(rule: Rule, found: list[str], name: str) -> Rule:
    strangers = [member for member in found if member not in rule.member_of()]
    if not strangers:
        return rule
    if rule.name != DEFAULT_RULE:
        raise WugbenchError(f"{name}: the rule {rule.name} has no member {some(strangers)}.")
    if len(found) != 2:
        raise WugbenchError(
            f"{name}: overlap needs exactly two members, and this table has {len(found):,} "
            f"({some(found, 6)}). Correct it, or group the spellings with --rule FILE.toml."
        )
    first, second = sorted(found)
    return Rule(f"{first}-{second}", (first, second), ((first,), (second,)))
