"""Pair extraction beside the usual recipe: `python -m benchmarks.tagger_speed [--whole]`.

Every timing is a new process, so nothing is cached. The recipe needs minutes for Manchester:
unless --whole is given, it reads every 20th file, and its time is scaled up without its start-up.
"""

import argparse
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from benchmarks.common import Timing, corpus, time_command, time_wugbench
from benchmarks.noun_chunks import PEER
from wugbench.engine.parallel import cores

_SHARE = 20
_TEXT_WORDS = 50_000


def recipe_seconds(paths: list[Path], processes: int, share: int = 1) -> float:
    command = [sys.executable, "-m", "benchmarks.noun_chunks", processes]
    start_up = time_command(command).seconds if share > 1 else 0
    sample = paths[::share]
    scale = sum(p.stat().st_size for p in paths) / sum(p.stat().st_size for p in sample)
    return start_up + (time_command([*command, *sample]).seconds - start_up) * scale


def show(job: str, own: Timing, recipes: list[float]) -> None:
    peers = [f"{seconds:.1f} s ({seconds / own.seconds:.1f}x)" for seconds in recipes]
    cells = [
        job,
        f"{own.seconds:.1f} s",
        f"{own.cpu_seconds:.1f} s",
        f"{own.peak_mb:.0f} MB",
        *peers,
    ]
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--whole", action="store_true", help="run the recipe on every file")
    share = 1 if parser.parse_args().whole else _SHARE
    processes = sorted({1, cores()}) if find_spec(PEER) else []
    titles = [
        "Job",
        "wugbench",
        "CPU",
        "Largest process",
        *(f"Recipe on {n} core(s)" for n in processes),
    ]
    print("|", " | ".join(titles), "|\n" + "|---" * len(titles) + "|")

    manchester = corpus("manchester")
    files = sorted(manchester.rglob("*.cha"))
    own = time_wugbench("overlap", manchester)
    show("overlap manchester", own, [recipe_seconds(files, n, share) for n in processes])

    book = corpus("books-1") / "jane-austen--emma.txt"
    paragraphs, words = [], 0
    for paragraph in book.read_text(encoding="utf-8").split("\n\n"):
        if words < _TEXT_WORDS:
            paragraphs.append(paragraph)
            words += len(paragraph.split())
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder, "text.txt")
        text.write_text("\n\n".join(paragraphs), encoding="utf-8")
        own = time_wugbench("overlap", text)
        show(
            "overlap, 50,000 words of a novel", own, [recipe_seconds([text], n) for n in processes]
        )
        for times in (10, 40):
            text.write_text(" ".join(" ".join(paragraphs).split() * times), encoding="utf-8")
            job = f"overlap, one paragraph of {_TEXT_WORDS * times:,} words"
            show(job, time_wugbench("overlap", text), [])
    for option in (("--tagger", "mor"), ("--rule", "ed-ing")):
        own = time_wugbench("overlap", manchester, *option)
        show(f"overlap manchester {' '.join(option)}", own, [])


if __name__ == "__main__":
    main()
