"""A result table with a cursor, of any length."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Static

from wugbench.tui.views.table import Table
from wugbench.tui.widgets.paged_list import PagedList

_GAP = "  "


class TableList(Vertical):
    """Its `rows` list posts `PagedList.Highlighted` and `PagedList.Selected`."""

    DEFAULT_CSS = """
    TableList { height: 1fr; }
    TableList > Static { height: 1; padding-left: 2; text-style: bold; background: $panel; }
    """

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.table = Table("", [], [])
        self.rows: PagedList[Sequence[str]] = PagedList(self._line)
        self._header = Static()
        self._cells: list[list[str]] = []
        self._layouts: dict[int, dict[int, int]] = {}

    def compose(self) -> ComposeResult:
        yield self._header
        yield self.rows

    def show(self, table: Table, *, cursor: int | None = None, empty: str = "") -> None:
        """The cursor stays where it is unless one is given."""
        self.table, self._cells, self._layouts = table, table.cells(), {}
        self.rows.show_rows(
            self._cells, cursor=self.rows.cursor if cursor is None else cursor, empty=empty
        )
        self.on_resize()

    def on_resize(self) -> None:
        titles = [column.title for column in self.table.columns]
        self._header.update(self._line(titles, max(self.size.width - 3, 1)), layout=False)

    def _widths(self, width: int) -> dict[int, int]:
        """The columns that fit, with their widths. The widest text gives way first."""
        if width not in self._layouts:
            columns = self.table.columns
            widths = {
                index: max(
                    map(cell_len, [columns[index].title, *(row[index] for row in self._cells)])
                )
                for index in (self.table.fitting(width, self._cells) if columns else ())
            }
            texts = [index for index in widths if not columns[index].format]
            for _ in range(
                sum(widths.values()) + len(_GAP) * (len(widths) - 1) - width if texts else 0
            ):
                widest = max(texts, key=widths.__getitem__)
                widths[widest] = max(widths[widest] - 1, 4)
            self._layouts[width] = widths
        return self._layouts[width]

    def _line(self, cells: Sequence[str], width: int) -> Text:
        parts = []
        for index, room in self._widths(width).items():
            part = Text(cells[index].replace("\n", " "))
            part.truncate(room, overflow="ellipsis")
            part.align("right" if self.table.columns[index].format else "left", room)
            parts.append(part)
        return Text(_GAP, no_wrap=True, overflow="crop").join(parts)
