"""Cutting cleaned text by words, and the JSON Lines that generated text is kept in."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from wugbench.engine.errors import WugbenchError
from wugbench.engine.files import replacing
from wugbench.engine.vocabulary.months import months_of_input

Said = dict[tuple[str, int], list[str]]
"""Utterances by condition and month."""

_LINES_AT_ONCE = 50_000


def count_words(lines: Iterable[str]) -> int:
    return sum(line.count(" ") + 1 for line in lines)


def word_counts(lines: Sequence[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for start in range(0, len(lines), _LINES_AT_ONCE):
        counts.update(" ".join(lines[start : start + _LINES_AT_ONCE]).split())
    return counts


def split_at(lines: list[str], words: int) -> tuple[list[str], list[str]]:
    """The first `words` words, and the rest. A text that has fewer is refused."""
    left = words
    for index, line in enumerate(lines):
        size = line.count(" ") + 1
        if size >= left:
            *taken, rest = f"{line} ".split(" ", left)
            after = [rest.strip()] if rest else []
            return [*lines[:index], " ".join(taken)], after + lines[index + 1 :]
        left -= size
    raise WugbenchError(
        f"The corpus is too small: it has {words - left:,} words "
        f"({months_of_input(words - left):.3g} months of input), and {words:,} "
        f"({months_of_input(words):.3g} months) were asked for. Ask for less, or add text."
    )


def as_text(lines: Sequence[str]) -> str:
    return "\n".join(lines) + "\n" if lines else ""


def read_lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()


def digest(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


def write_said(path: Path, said: Said) -> None:
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8") as file:
        for (condition, month), utterances in said.items():
            # Cleaned text is letters and spaces, which JSON writes as they are.
            ending = f'", "month": {month}, "condition": {json.dumps(condition)}}}\n'
            if utterances:
                file.write('{"text": "' + f'{ending}{{"text": "'.join(utterances) + ending)


def read_said(path: Path) -> Said:
    """What `write_said` wrote."""
    by_ending: dict[str, list[str]] = {}
    for text, ending in _records(path):
        by_ending.setdefault(ending, []).append(text)
    labels = (json.loads("{" + ending) for ending in by_ending)
    return dict(
        zip(((at["condition"], at["month"]) for at in labels), by_ending.values(), strict=True)
    )


def _records(path: Path) -> Iterator[list[str]]:
    with path.open(encoding="utf-8") as file:
        for line in file:
            yield line.removeprefix('{"text": "').split('", ', 1)
