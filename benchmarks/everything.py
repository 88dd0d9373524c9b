"""Every command, tab and API entry point, on a small input, a usual one and ten times that.

    python -m benchmarks.everything [small] [usual] [large] [shapes]

Small is three recordings of each of two children, usual is Manchester, and large is Manchester ten
times. Where a command needs books they are 0.1, 3 and 30 million words. `shapes` has odd inputs.
"""

import json
import os
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from benchmarks.audit import Terminal, link_copies
from benchmarks.common import corpus, time_command, time_wugbench

_BOOK_WORDS = {"small": 100_000, "usual": 3_000_000, "large": 30_000_000}
_TABS = {
    "1": "pairs  corr",
    "3": "O.C.*pctl",
    "4": "% said",
    "5": "wordbank",
    "6": "crp",
}

# What a researcher writes today to count each speaker's words, file by file to bound its memory.
_WORDS_PEER = """
import collections, pathlib, sys, pylangacq
counts = collections.defaultdict(collections.Counter)
files = sorted(map(str, pathlib.Path(sys.argv[1]).rglob("*.cha")))
for start in range(0, len(files), 50):
    chat = pylangacq.CHAT.from_files(files[start : start + 50], strict=False, mor_tier=None)
    for code in {person.code for person in chat.participants()}:
        counts[code].update(map(str.lower, chat.filter(participants=code).words()))
print({code: (words.total(), len(words)) for code, words in counts.items()})
"""
_API = {
    "Python: study_overlap": "wb.study_overlap(wb.load_pairs(wb.Sources('@c')))",
    "Python: measure_growth": "wb.measure_growth(wb.Sources('@c'))",
    "Python: 100 corrections": "a = wb.Workspace().audit('c'); [*map(a.accept, a.queue()[:100])]",
}


def report(label: str, seconds: float, peak_mb: float) -> None:
    print(f"| {label} | {seconds:.2f} s | {peak_mb:,.0f} MB |", flush=True)


def run(line: str) -> str:
    timing = time_wugbench(*line.split())
    report(f"`{line}`", timing.seconds, timing.peak_mb)
    return timing.output


def link_books(folder: Path, words: int) -> None:
    folder.mkdir()
    for book in sorted([*corpus("books-1").glob("*.txt"), *corpus("books-2").glob("*.txt")]):
        if words <= 0:
            return
        (folder / book.name).symlink_to(book)
        words -= len(book.read_bytes().split())


def sized(size: str) -> None:
    if size == "small":
        link_copies(Path("c"), 1, "[AB][ne]*/*0[123]a.cha")
    else:
        link_copies(Path("c"), 10 if size == "large" else 1)
    link_books(Path("books"), _BOOK_WORDS[size])
    Path("cdi.csv").symlink_to(corpus("wordbank") / "ws-produces-wide-2025.csv")
    peer = time_command([sys.executable, "-c", _WORDS_PEER, "c"])
    report("peer of `words`: a pylangacq script", peer.seconds, peer.peak_mb)
    for line in ("--help", "words c", "overlap c", "growth c --cdi cdi.csv", "add c", "corpora"):
        run(line)
    first = json.loads(run("pairs @c --json"))["pairs"][0]["id"]
    timing = time_wugbench("correct", first, "--reject")
    report("`correct ID --reject`", timing.seconds, timing.peak_mb)
    for line in (
        *("undo", "redo", "corrections list", "corrections export x.csv"),
        *("corrections import x.csv", "agreement", "precision @c", "reextract @c", "overlap @c"),
        *("cdi cdi.csv --use", "growth @c", "forms @c", "match --reference @c --corpus books"),
        *("train books --model crp --run crp", "generate crp --scale 0.1", "jobs"),
        *("lexicon crp --train books", "experiment quick --plan", "report"),
    ):
        run(line)
    for label, code in _API.items():
        timing = time_command([sys.executable, "-c", f"import wugbench as wb; {code}"])
        report(label, timing.seconds, timing.peak_mb)
    terminal = Terminal(Path("wugbench.db"))
    report("app: start, Pairs tab", terminal.time("", " done"), terminal.peak_mb())
    for digit, pattern in _TABS.items():
        terminal.rest()
        report(f"app: tab {digit}", terminal.time(digit, pattern), terminal.peak_mb())
    terminal.close()
    run("remove @c")


def shapes() -> None:
    book = " ".join((corpus("books-1") / "jane-austen--emma.txt").read_text().split())
    Path("tiny").mkdir()
    for number in range(10_000):
        Path(f"tiny/{number}.txt").write_text(book[number * 80 : number * 80 + 200])
    with Path("line.txt").open("w") as file:
        file.writelines(book for _ in range(200_000_000 // len(book) + 1))
    link_books(Path("books"), _BOOK_WORDS["large"])
    for source in ("tiny", "line.txt", "books"):
        for command in ("words", "overlap"):
            run(f"{command} {source} --json")
    run("overlap tiny")


def main() -> None:
    os.environ["WUGBENCH_TEST_DATA"] = str(Path(os.environ["WUGBENCH_TEST_DATA"]).resolve())
    os.environ.pop("WUGBENCH_WORKSPACE", None)
    for part in sys.argv[1:] or (*_BOOK_WORDS, "shapes"):
        print(f"\n| {part} | time | largest process |\n|---|---:|---:|")
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            shapes() if part == "shapes" else sized(part)


if __name__ == "__main__":
    main()
