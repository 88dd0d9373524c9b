"""A CHAT main tier to the words that were said."""

import re
from collections.abc import Collection
from functools import lru_cache

from wugbench.engine.corpus.model import UNINTELLIGIBLE
from wugbench.engine.corpus.words import COLOUR_CODE

# pylangacq drops unintelligible speech and the mark of a spoken letter. These carry them through.
_GAP, _LETTER = "zzgapzz", "zzletterzz"
_UNINTELLIGIBLE = re.compile(r"[W-Yw-y](?<![\w&@+'-].)(?i:(?<=x)xx?|(?<=y)yy?|(?<=w)ww)(?![\w+'-])")
_SPOKEN_LETTER = re.compile(r"@[lk]\b")
_BULLET = re.compile(r"\x15[^\x15]*\x15")
_SILENT_CODE = re.compile(r"\[(?!/|:|e\])[^\[\]]*\]")
_UNCLOSED = re.compile(r"\[(?![^\[\]]*\])")  # the parser would drop the rest of the line
_NOT_SPEECH = re.compile(r"↫[^↫]*↫|∙\w*|\x02[\x01\x02]")
_PLAIN = re.compile(r"(?:(?:[A-VZa-vz]|[W-Yw-y](?![W-Yw-y]))[A-Za-z']*+ |, )++[.?!]")
_UNCODED = re.compile(r"(?:(?:[A-Za-z][A-Za-z'_+]*|[,„]) )+(?:[.?!]|\+\.\.\.|\+//?\.)")
_MARKS = re.compile(r"[:^/#~ˈˌ↑↓ʰ\x00-\x1f]")
_PIECE = re.compile(r"[\w\u0300-\u036f\u0900-\u0e4e'’+@-]+|[,.?!;„‡]")


def clean_tiers(tiers: Collection[str]) -> dict[str, str]:
    """The spoken text of each distinct main tier."""
    distinct = set(tiers)
    # Most lines are bare words and a full stop, which the parser would hand back unchanged.
    plain = list(filter(_PLAIN.fullmatch, distinct))
    cleaned, coded = dict(zip(plain, plain, strict=True)), []
    for tier in distinct.difference(plain):
        if _UNCODED.fullmatch(tier):
            cleaned[tier] = clean_gloss(tier)
        else:
            coded.append(tier)
    cleaned.update(zip(coded, parse_tiers(coded), strict=True))
    return cleaned


def parse_tiers(tiers: list[str]) -> list[str]:
    import pylangacq

    if not tiers:
        return []
    transcript = "".join(f"*SPK:\t{_guarded(tier)}\n" for tier in tiers)
    chat = pylangacq.CHAT.from_strs([transcript], strict=False, mor_tier=None, parallel=False)
    return [" ".join(filter(None, map(clean_token, u))) for u in chat.words(by_utterance=True)]


def _guarded(tier: str) -> str:
    if not tier.isascii() or not tier.isprintable():
        tier = _NOT_SPEECH.sub("", _BULLET.sub(" ", COLOUR_CODE.sub("", tier)))
    if "[" in tier:
        # The parser lets unknown codes through as words. A comment keeps <...> scopes closed.
        tier = _UNCLOSED.sub(" ", tier)
        tier = _SILENT_CODE.sub(lambda code: "" if code[0][1] in "-+" else " [% c] ", tier)
    if "@" in tier:
        tier = _SPOKEN_LETTER.sub(_LETTER, tier)
    return _UNINTELLIGIBLE.sub(_GAP, tier).strip() or "0"


def clean_gloss(gloss: str) -> str:
    """The spoken text of an utterance whose CHAT codes are already gone, as in childes-db."""
    return " ".join(filter(None, map(clean_token, _UNINTELLIGIBLE.sub(_GAP, gloss).split())))


@lru_cache(maxsize=2**16)
def clean_token(token: str) -> str:
    """A parsed token without prosody marks; the marks of conversation analysis part words."""
    if token.startswith("+"):
        return token[-1] if token[-1] in ".?!" else ""
    if token.startswith(("[", "&")):
        return ""
    if any(letter.isdigit() for letter in token) and re.fullmatch(r"[\d:.,]+", token):
        return token
    pieces = (_piece(piece) for piece in _PIECE.findall(_MARKS.sub("", token)))
    return " ".join(filter(None, pieces))


def _piece(piece: str) -> str:
    if piece in ",.?!;„‡":
        return "," if piece in "„‡" else piece
    if _GAP in piece:
        return UNINTELLIGIBLE
    word = piece.partition("@")[0].replace("+", "_").replace("’", "'").strip("-_")
    return word.replace(_LETTER, "@l") if word.strip("'") else ""
