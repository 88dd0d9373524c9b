"""Labelled sentences in each of the spellings that the built-in tagger will meet."""

import random
import re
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


def respell(words: list[Word], chance: random.Random) -> list[Word]:
    """The sentence as it is, as a transcript has it, or as a character model writes it."""
    style = chance.random()
    if style < 0.22:
        words = _bare(words)
    elif style < 0.42:
        words = _transcribed(words, chance)
    elif style < 0.52 and words[-1].form in _STOPS:
        words = words[:-1]
    return [_unheard_of(word, chance) if chance.random() < 0.03 else word for word in words]


def _bare(words: list[Word]) -> list[Word]:
    """Lower case, with no punctuation and no apostrophes: *dont*, *the dogs bone*."""
    bare: list[Word] = []
    for word in words:
        form = _NOT_A_LETTER.sub("", word.form.lower())
        if bare and form and (word.form[0] in "'’" or word.form.lower() in ("n't", "n’t")):
            bare[-1] = bare[-1]._replace(form=bare[-1].form + form)
        elif form and "-" in word.form:
            bare += [Word(part, UNKNOWN, UNKNOWN) for part in word.form.lower().split("-") if part]
        elif form:
            bare.append(word._replace(form=form))
    return bare


def _transcribed(words: list[Word], chance: random.Random) -> list[Word]:
    """Capitals only for names, and some compounds written as one word."""
    first = words[0]
    if first.form != "I" and first.tag != _TAG_NUMBERS["NNP"]:
        words = [first._replace(form=first.form.lower()), *words[1:]]
    compounds = [i for i, word in enumerate(words) if word.phrase == Phrase.COMPOUND]
    if compounds and chance.random() < 0.3:
        at = compounds[0]
        joined = Word(f"{words[at].form}_{words[at + 1].form}", words[at + 1].tag, Phrase.HEAD)
        return [*words[:at], joined, *words[at + 2 :]]
    return words


def _unheard_of(word: Word, chance: random.Random) -> Word:
    """A new word with the same first letter, ending and shape, which must be read from context."""
    form = word.form
    if len(form) < 5 or not form[1].islower():
        return word
    return word._replace(form=form[0] + chance.choice("aeioulnrst") + form[1:])
