"""Labelled sentences in each of the spellings that the built-in tagger will meet."""

import random
import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from wugbench.engine.pairs.phrases import Phrase
from wugbench.engine.pairs.tokens import is_word
from wugbench.engine.pairs.treebanks import Tree

UNKNOWN = -1
PENN_TAGS = (  # noqa: SIM905
    "CC CD DT EX FW IN JJ JJR JJS MD NN NNP NNPS NNS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH VB "
    "VBD VBG VBN VBP VBZ WDT WP WP$ WRB . , : $ HYPH -LRB- -RRB-"
).split()

_TAG_NUMBERS = {tag: number for number, tag in enumerate(PENN_TAGS)}
_TAG_NUMBERS |= dict.fromkeys("?!", _TAG_NUMBERS["."])
_NOUN, _PLURAL = _TAG_NUMBERS["NN"], _TAG_NUMBERS["NNS"]
_NAMES = (_TAG_NUMBERS["NNP"], _TAG_NUMBERS["NNPS"])
_RARE = 4
_NOT_A_LETTER = re.compile("[^a-z]")
_STOPS = frozenset(".?!")


class Word(NamedTuple):
    """A token, the number of its tag, and its `Phrase`. Either may be UNKNOWN."""

    form: str
    tag: int
    phrase: int


def lesson(tree: Tree) -> list[Word]:
    """A tree's labels, less those that a cut through the sentence makes unreliable."""
    tokens = tree.tokens
    tags = [_TAG_NUMBERS.get(tag, UNKNOWN) for tag in tree.tags]
    phrases: list[int] = [Phrase.NONE] * (len(tokens) + 1)
    for at, phrase in tree.phrases().items():
        phrases[at + 1] = phrase
    cut_before, cut_after = (flag == "1" for flag in tree.about.get("cut", "00"))
    if cut_before:
        tags[:1], phrases[:2] = [UNKNOWN], [UNKNOWN] * 2
    if cut_after and is_word(tokens[-1]):
        tags[-1:], phrases[-4:] = [UNKNOWN], [UNKNOWN] * 4
    return [Word(*word) for word in zip(tokens, tags, phrases, strict=False)]


class Speller:
    """Writes a lesson as it is, as a transcript has it, or as a character model would."""

    def __init__(self, lessons: Iterable[list[Word]], chance: random.Random) -> None:
        self._chance = chance
        self._counts = Counter(word.form.lower() for words in lessons for word in words)
        self._spellings = [form for form in self._counts if len(form) > 4 and form.isalpha()]

    def rarity(self, form: str) -> float:
        """Near 1 for a word seen once, and near 0 for a common one."""
        return _RARE / (_RARE + self._counts[form.lower()])

    def respell(self, words: list[Word]) -> list[Word]:
        words = [self._unheard_of(word) if self._chance.random() < 0.3 else word for word in words]
        style = self._chance.random()
        if style < 0.22:
            return self._bare(words)
        if style < 0.47:
            return self._transcribed(words)
        return words[:-1] if style < 0.55 and words[-1].form in _STOPS else words

    def _unheard_of(self, word: Word) -> Word:
        """Often a rare word, and now and then any noun, becomes one that no book has."""
        form, chance = word.form, self._chance
        if len(form) < 4 or not form[1:].islower():
            return word
        is_noun = word.tag == _NOUN or (word.tag == _PLURAL and form.endswith("s"))
        if is_noun and form.islower() and chance.random() < (0.08 if word.tag == _NOUN else 0.25):
            start, end = chance.choices(self._spellings, k=2)
            invented = (start[:3] + end[1 : chance.randint(3, 7)]).rstrip("s")
            if len(invented) > 2 and not invented.endswith(("ed", "ly")):
                return word._replace(form=invented + "s" * (word.tag == _PLURAL))
        if chance.random() < self.rarity(form):
            return word._replace(form=form[0] + chance.choice("aeioulnrst") + form[1:])
        return word

    def _bare(self, words: list[Word]) -> list[Word]:
        """Lower case, with no punctuation and no apostrophes: *dont*, *the dogs bone*."""
        bare: list[Word] = []
        for word in words:
            form = _NOT_A_LETTER.sub("", word.form.lower())
            if not form:
                continue
            if bare and (word.form[0] in "'’" or word.form.lower() in ("n't", "n’t")):
                bare[-1] = bare[-1]._replace(form=bare[-1].form + form)
            elif "-" in word.form:
                bare += [
                    Word(part, UNKNOWN, UNKNOWN) for part in word.form.lower().split("-") if part
                ]
            elif word.tag in _NAMES and self.rarity(word.form) > 0.3:
                # Or every strange word in lower case would be taken for a name.
                if bare:
                    bare[-1] = bare[-1]._replace(phrase=UNKNOWN)
                bare.append(Word(form, UNKNOWN, UNKNOWN))
            else:
                bare.append(word._replace(form=form))
        return bare

    def _transcribed(self, words: list[Word]) -> list[Word]:
        """Capitals only for names, few commas, *the dog's gone*, and compounds as one word."""
        if self._chance.random() < 0.6:
            words = [word for word in words if word.form != ","] or words
        first = words[0]
        words = [first] + [
            word._replace(form="'s") if before.tag == _NOUN and word.form in ("is", "has") else word
            for before, word in pairwise(words)
        ]
        if first.form != "I" and first.tag not in _NAMES:
            words = [first._replace(form=first.form.lower()), *words[1:]]
        at = next((i for i, word in enumerate(words) if word.phrase == Phrase.COMPOUND), None)
        if at is None or self._chance.random() > 0.3:
            return words
        joined = Word(f"{words[at].form}_{words[at + 1].form}", _NOUN, Phrase.HEAD)
        return [*words[:at], joined, *words[at + 2 :]]
