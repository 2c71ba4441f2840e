"""Tables as spreadsheets save them: with a title, any separator, and a locale's numbers."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator

MARKS = ".,"
GROUPED = {mark: re.compile(rf"[1-9]\d{{0,2}}({re.escape(mark)}\d{{3}})+") for mark in MARKS}


def other(mark: str) -> str:
    return MARKS.replace(mark, "")


class Sheet:
    """Its header is the first row that has one of these columns. Faults raise ValueError."""

    def __init__(self, text: str, columns: Collection[str]) -> None:
        if "\0" in text:
            raise ValueError("it is UTF-16 or no text; save it as CSV in UTF-8")
        csv.field_size_limit(max(len(text), csv.field_size_limit()))
        lines = io.StringIO(text, newline="").readlines()
        for titles, line in enumerate(lines):
            self.titles = titles
            self.separator = max(",;\t", key=line.count)
            self._reader = csv.reader(
                lines[self.titles :], delimiter=self.separator, strict=True, skipinitialspace=True
            )
            cells = (cell.strip(' "\r\n').lower() for cell in line.split(self.separator))
            if sum(cell in columns for cell in cells) > 1:
                return
        raise ValueError(f"it has no header with the columns {', '.join(columns)}")

    @property
    def line(self) -> int:
        """The last that was read."""
        return self.titles + self._reader.line_num

    def rows(self) -> Iterator[dict[str, str]]:
        try:
            header = [re.sub(r"[\s-]+", "_", name.strip().lower()) for name in next(self._reader)]
            for name in {name for name in header if name and header.count(name) > 1}:
                raise ValueError(f"it has the column {name} twice")
            for cells in self._reader:
                if not "".join(cells).strip():
                    continue
                if len(cells) != len(header):
                    raise ValueError(f"it has {len(cells)} cells for {len(header)} columns")
                yield dict(zip(header, cells))
        except csv.Error as error:
            raise ValueError(str(error)) from None


class Numbers:
    """Reads 59,904 by what the table's other numbers show its decimal mark to be."""

    def __init__(self, cells: Iterable[str], separator: str) -> None:
        self._shown = {mark for cell in cells if (mark := self._own_mark(cell.strip()))}
        self._usual = "," if separator == ";" else "."

    @staticmethod
    def _own_mark(cell: str) -> str | None:
        """The decimal mark, if the number itself shows it."""
        marks = [character for character in cell if character in MARKS]
        if not marks or (len(marks) == 1 and GROUPED[marks[0]].fullmatch(cell)):
            return None
        return other(marks[0]) if marks.count(marks[-1]) > 1 else marks[-1]

    def _mark_for(self, cell: str) -> str:
        if mark := self._own_mark(cell):
            return mark
        if len(self._shown) == 1:
            return next(iter(self._shown))
        if other(self._usual) in cell or (self._shown and self._usual in cell):
            raise ValueError("which is ambiguous: save numbers with no mark between thousands")
        return self._usual

    def read(self, cell: str) -> float | None:
        """None if it is no number."""
        cell = re.sub(r"(?<=\d)[\s'](?=\d{3}\b)", "", cell.strip())
        mark = self._mark_for(cell)
        whole, point, fraction = cell.partition(mark)
        if GROUPED[other(mark)].fullmatch(whole):
            whole = whole.replace(other(mark), "")
        try:
            return float(f"{whole}.{fraction}" if point else whole.replace(".", ","))
        except ValueError:
            return None
