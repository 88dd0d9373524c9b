"""One tagger and one rule, made ready for one corpus."""

from collections.abc import Callable, Iterable
from typing import Any

from wugbench.engine.corpus.model import Document
from wugbench.engine.corpus.notes import some
from wugbench.engine.errors import WugbenchError
from wugbench.engine.pairs.extraction import BUILT_IN, MOR, extract, prepare, settle
from wugbench.engine.pairs.model import Candidate
from wugbench.engine.pairs.rules import Rule

Survey = Callable[[Callable[[list[Document]], Any]], Iterable[Any]]


class Extractor:
    """Make it before workers are forked. `survey` maps a function over the corpus."""

    def __init__(self, tagger: str | None, rule: Rule, survey: Survey) -> None:
        self.tagger = tagger or BUILT_IN
        self.version = prepare(self.tagger, rule)
        self.rule = settle(rule, self.tagger, survey)

    def __call__(self, documents: list[Document]) -> list[list[Candidate]]:
        return extract(documents, self.tagger, self.rule)

    def can_read(self, document: Document) -> bool:
        if self.tagger == MOR:
            return any(utterance.mor for utterance in document.utterances)
        return self.tagger != BUILT_IN or not all(u.foreign for u in document.utterances)

    def refusal(self, sources: Iterable[str]) -> WugbenchError:
        """The error for a corpus of which it can read nothing."""
        names = some(list(sources))
        if self.tagger == MOR:
            return WugbenchError(f"{names}: no %mor tier. Leave out --tagger mor.")
        return WugbenchError(
            f"{names}: no English here. For another language, give --tagger and --rule."
        )
