"""Turn NLTK's tagged Brown corpus into plain text: python -m benchmarks.brown FOLDER

$NLTK_DATA names the folder that holds corpora/brown (conda-forge's nltk_data has it).
"""

import os
import re
import sys
from pathlib import Path

_TAG = re.compile(r"/[^/\s]+(?=\s|$)")
_SPACE_TO_DROP = re.compile(r"(?<=[(“]) | (?=[.,;:?!)”](?:\s|$))")


def tagged_files() -> list[Path]:
    """The 500 files in corpus order, or none when the corpus is not installed."""
    return sorted(
        Path(os.environ.get("NLTK_DATA", ""), "corpora", "brown").glob("c[a-r][0-9][0-9]")
    )


def untag(tagged: str) -> str:
    """Each sentence as a paragraph, with its punctuation set as in print."""
    text = _TAG.sub("", tagged).replace("``", "“").replace("''", "”")
    sentences = filter(None, map(str.strip, text.splitlines()))
    return "\n\n".join(_SPACE_TO_DROP.sub("", sentence) for sentence in sentences) + "\n"


def convert(folder: Path) -> Path:
    if not (files := tagged_files()):
        raise SystemExit("Set NLTK_DATA to the folder that holds corpora/brown.")
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        (folder / f"{file.name}.txt").write_text(untag(file.read_text("ascii")), "utf-8")
    return folder


if __name__ == "__main__":
    convert(Path(sys.argv[1]))
