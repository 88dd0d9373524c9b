import pytest

from wugbench.annotations.workspace import Workspace

TURNS = (
    "CHI: I want the dog .",
    "MOT: is that a cat ?",
    "CHI: I see a dog .",
    "MOT: yes .",
    "CHI: I want the dog .",
    "MOT: in the toy box .",
    "CHI: I want the doggie .",
    "CHI: I see the cats .",
    "CHI: da ball is here .",
    "CHI: I see a cup .",
)


@pytest.fixture
def turns():
    return TURNS


@pytest.fixture
def workspace(chat):
    """@c, whose determiners are rows 0 to 7: dog, cat, dog, dog, (box), doggie, (cats), cup."""
    chat("c/Ada/1.cha", *TURNS)
    with Workspace("wugbench.db") as opened:
        opened.add("c", "c")
        yield opened
