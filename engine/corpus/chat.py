"""CHAT transcripts."""

import re

from wugbench.engine.corpus.ages import age_between, parse_age
from wugbench.engine.corpus.model import Document, utterance_of
from wugbench.engine.corpus.speakers import Speaker, voices_of
from wugbench.engine.corpus.speech import clean_tiers
from wugbench.engine.errors import WugbenchError

_CONTINUATION = re.compile(r"\n(?![*%@])\s*")
# Empty lines and indentation. After a tab, a mark that opens no tier continues the line above.
_BEFORE_TIER = re.compile(r"\n\s++(?:(?<=\n)|(?=[*%]\w+:\s|@[A-Z][\w ]*(?::|$))|\Z)", re.MULTILINE)
_TURN = re.compile(r"\n\*([^:\s]+) ?:[ \t]*(.*)(?:\n%(?!mor:).*)*(?:\n%mor:[ \t]*(.*))?")
_HEADER = re.compile(r"\n(@[^:\n]+):[ \t]*(.*)")
_LANGUAGE = re.compile(r"\[- *([\w-]+)\]")
_AGE_HEADER = re.compile(r"^@Age of (\S+):\t(\S+)", re.MULTILINE)
_ENGLISH = frozenset({"eng", "en", "english"})
_LOOKS_LIKE_CHAT = re.compile(r"\s*@(?:UTF8|Begin|Languages:|Participants:|Font:|PID:)")


def looks_like_chat(text: str) -> bool:
    return bool(_LOOKS_LIKE_CHAT.match(text))


def read_chat(text: str, path: str) -> Document:
    text = _CONTINUATION.sub(" ", _BEFORE_TIER.sub("\n", "\n" + text))
    turns = _TURN.findall(text)
    if not turns:
        raise WugbenchError(f"{path}: no speaker lines (such as *CHI:) in this transcript.")
    codes, tiers, mors = zip(*turns, strict=True)
    tiers = tuple(map(str.strip, tiers))
    speakers, languages = _read_headers(text)
    for code in dict.fromkeys(codes):
        speakers.setdefault(code, Speaker(code))
    usual = bool(languages) and languages[0] not in _ENGLISH
    foreign = [usual] * len(tiers)
    if "[-" in text:
        foreign = [_foreign(tier, usual) for tier in tiers]
    fields = zip(codes, clean_tiers(tiers), tiers, map(str.strip, mors), foreign, strict=True)
    utterances = list(map(utterance_of, fields))
    voices, notes = voices_of(path, list(speakers.values()))
    notes += ["speaker lines without a code and colon were skipped"] * (
        text.count("\n*") - len(turns)
    )
    return Document(path, voices, utterances, languages, notes)


def _foreign(tier: str, otherwise: bool) -> bool:
    marked = _LANGUAGE.search(tier)
    return marked[1].lower() not in _ENGLISH if marked else otherwise


def _read_headers(text: str) -> tuple[dict[str, Speaker], tuple[str, ...]]:
    import pylangacq

    lines = "".join(f"{name}:\t{value.strip()}\n" for name, value in _HEADER.findall(text))
    chat = pylangacq.CHAT.from_strs([lines], strict=False, mor_tier=None, parallel=False)
    headers = chat.headers()[0]
    stated = dict(_AGE_HEADER.findall(lines))
    speakers = {}
    for person in headers.participants:
        age = parse_age(str(person.age or stated.get(person.code, "")))
        if age is None and person.birth:
            age = age_between(person.birth, headers.date)
        speakers[person.code] = Speaker(person.code, person.role, person.name, age)
    return speakers, tuple(language.lower() for language in headers.languages)
