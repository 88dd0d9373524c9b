"""A table as plain data, drawn in the terminal or saved as CSV, Markdown or LaTeX."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.table import Table as RichTable

from wugbench.engine.files import replacing
from wugbench.tui.views.text import plain, visible

TABLE_SUFFIXES = (".csv", ".md", ".tex")
_LATEX = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        **{mark: f"{{{mark}}}" for mark in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)
_NARROWEST_TEXT = 24


@dataclass(frozen=True)
class Column:
    """`format` is a format spec such as ".3f" or ",", and marks the column as numeric.

    On a narrow terminal, columns with `spare` above 0 are left out, the highest first.
    """

    title: str
    format: str = ""
    spare: int = 0

    def show(self, value: object) -> str:
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return "-"
        return visible(value if isinstance(value, str) else format(value, self.format))


@dataclass(frozen=True)
class Table:
    """Rows hold raw values: CSV gets them in full, and other formats as the columns show them."""

    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[object]]
    caption: str = ""

    def cells(self) -> list[list[str]]:
        return [[c.show(v) for c, v in zip(self.columns, row, strict=True)] for row in self.rows]

    def fitting(self, width: int, cells: Sequence[Sequence[str]]) -> list[int]:
        """The indexes of the columns to show in `width` characters."""
        widths = [
            max(cell_len(text) for text in (column.title, *(row[index] for row in cells)))
            for index, column in enumerate(self.columns)
        ]
        widths = [
            w if c.format else min(w, _NARROWEST_TEXT)
            for c, w in zip(self.columns, widths, strict=True)
        ]
        kept = list(range(len(self.columns)))
        while sum(widths[index] + 2 for index in kept) - 2 > width:
            least = max(reversed(kept), key=lambda index: self.columns[index].spare)
            if not self.columns[least].spare:
                break
            kept.remove(least)
        return kept

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        cells = self.cells()
        kept = self.fitting(options.max_width, cells)
        table = RichTable(box=_UNDERLINED, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for index in kept:
            column = self.columns[index]
            numeric = bool(column.format)
            table.add_column(
                plain(column.title),
                justify="right" if numeric else "left",
                no_wrap=numeric,
                overflow="fold",
            )
        for row in cells:
            table.add_row(*(plain(row[index]) for index in kept))
        if self.title:
            yield plain(self.title, "bold")
        yield table
        if self.caption:
            yield plain(self.caption, "dim")

    def save(self, path: Path) -> None:
        suffix = path.suffix.lower()
        if suffix == ".csv":
            from wugbench.engine.corpus.sheets import write_sheet

            write_sheet(path, [column.title for column in self.columns], self.rows)
            return
        with replacing(path) as temporary:
            temporary.write_text(self.latex() if suffix == ".tex" else self.markdown(), "utf-8")

    def markdown(self) -> str:
        def line(cells: Sequence[str]) -> str:
            return "| " + " | ".join(escape_markdown(cell) for cell in cells) + " |\n"

        rule = "|" + "|".join("---:" if column.format else "---" for column in self.columns) + "|\n"
        body = line([c.title for c in self.columns]) + rule + "".join(map(line, self.cells()))
        return body + (f"\n{escape_markdown(self.caption)}\n" if self.caption else "")

    def latex(self) -> str:
        def line(cells: Sequence[str]) -> str:
            return (
                " & ".join(cell.replace("\n", " ").translate(_LATEX) for cell in cells) + " \\\\\n"
            )

        alignment = "".join("r" if column.format else "l" for column in self.columns)
        return (
            f"\\begin{{tabular}}{{{alignment}}}\n\\hline\n{line([c.title for c in self.columns])}"
            f"\\hline\n{''.join(map(line, self.cells()))}\\hline\n\\end{{tabular}}\n"
        )


_UNDERLINED = box.Box("    \n    \n ── \n    \n    \n    \n    \n    \n")


def escape_markdown(text: str) -> str:
    return re.sub(r"[\\|*_`<>\[\]]", r"\\\g<0>", text.replace("\n", " "))
