"""Taggers by name, and Penn tags for any words."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Protocol

from wugbench.engine.errors import WugbenchError
from wugbench.engine.pairs.tokens import Tagged

BUILT_IN = "built-in"
MOR = "mor"

_SENTENCES_AT_ONCE = 4000


class Tagger(Protocol):
    english: bool
    description: str

    def tag(self, sentences: Sequence[str]) -> Iterator[Tagged]: ...


def load_tagger(name: str) -> Tagger:
    """The built-in tagger or a spaCy pipeline, loaded once in a process."""
    from wugbench.engine.pairs.network import load_network
    from wugbench.engine.pairs.pipelines import load_other

    if name == MOR:
        raise WugbenchError("The mor tagger reads transcripts, and cannot tag bare words.")
    return load_network() if name == BUILT_IN else load_other(name)


def tag_words(sentences: Iterable[Sequence[str]], tagger: str = BUILT_IN) -> list[list[str]]:
    """A Penn tag for each word of each sentence.

    A contraction gets the tag of its first part, and a quotation mark the empty tag. Letter case
    and punctuation help, where there are any.
    """
    loaded, remaining = load_tagger(tagger), iter(sentences)
    tags = []
    while batch := list(islice(remaining, _SENTENCES_AT_ONCE)):
        texts = [unshouted(" ".join(words)) for words in batch]
        tags += list(map(_word_tags, batch, loaded.tag(texts)))
    return tags


def unshouted(sentence: str) -> str:
    """A sentence all in capitals is lower-cased, or each of its nouns would pass for a name."""
    if sentence.isupper() and len(lowered := sentence.lower()) == len(sentence):
        return lowered
    return sentence


def _word_tags(words: Sequence[str], tagged: Tagged) -> list[str]:
    if len(words) == len(tagged.tokens) and list(words) == tagged.tokens:
        return tagged.tags
    tags, start, at = [], 0, 0
    for word in words:
        while at < len(tagged.spans) and tagged.spans[at][0] < start:
            at += 1
        start += len(word) + 1
        tags.append(
            tagged.tags[at] if at < len(tagged.spans) and tagged.spans[at][0] < start else ""
        )
    return tags
