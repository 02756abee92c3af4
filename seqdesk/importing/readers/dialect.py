"""How delimited text is cut into cells: its separator and its quoting."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

from seqdesk.core.errors import UserError
from seqdesk.importing.readers.text import MAX_LINE_BYTES, after_last_line
from seqdesk.importing.vocabulary import telling

csv.field_size_limit(MAX_LINE_BYTES)
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*$', re.IGNORECASE | re.MULTILINE)
NO_SEPARATOR = "\x1f"
_QUOTE = ord('"')


@dataclass(frozen=True)
class Dialect:
    separator: str
    quoted: bool
    padded: bool  # spaces stand before opening quotes, which pyarrow does not allow

    def rows(self, text: str, strict: bool = False) -> Iterator[list[str]]:
        return csv.reader(
            io.StringIO(text, newline=""),
            delimiter=self.separator or NO_SEPARATOR,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.padded,
            strict=strict,
        )

    def open_quote(self, data: bytes, end: int) -> int | None:
        """Where the quoted cell starts that is still open at `end`.

        An odd run of quotes that does not start a cell leaves none open, so the search goes back only that far.
        """
        opening, inside = None, False
        starters = (self.separator or NO_SEPARATOR).encode() + b"\r\n"
        while self.quoted and (last := data.rfind(b'"', 0, end)) >= 0:
            end = last
            while end and data[end - 1] == _QUOTE:
                end -= 1
            if (last - end) % 2 == 0:
                before = end
                while self.padded and self.separator != " " and before and data[before - 1] == ord(" "):
                    before -= 1
                if before and data[before - 1] not in starters:
                    break
                opening, inside = end if opening is None else opening, not inside
        return opening if inside else None

    def after_last_row(self, data: bytes) -> int:
        end = after_last_line(data)
        while end and (opening := self.open_quote(data, end)) is not None:
            end = after_last_line(data, opening)
        return end


def dialect_of(opening: str, chosen: str | None) -> Dialect:
    declared = SEPARATOR_LINE.match(opening)
    separator = chosen if chosen is not None else declared[1] if declared else _separator(opening)
    if separator and (not separator.isascii() or separator in '"\r\n\0'):
        raise UserError("That character cannot separate cells. Choose a comma, semicolon, tab, bar or space.")
    dialect = Dialect(separator, quoted=True, padded=False)
    cells = (cell for row in islice(dialect.rows(opening), 500) for cell in row)
    if separator == " " or (f'{separator} "' in opening and any(cell.startswith(' "') for cell in cells)):
        dialect = replace(dialect, padded=separator != "\t")
    if separator in ("\t", "") and '"' in opening:
        # Many programs write tab-separated text with no quoting, so that a transcript's quotes are just text.
        try:
            list(islice(dialect.rows(opening, strict=True), 2_000))
        except csv.Error:
            return replace(dialect, quoted=False)
    return dialect


def _separator(opening: str) -> str:
    lines = [line for line in opening[:200_000].splitlines() if line.strip()]
    sample = ""
    for line in lines[:80]:
        if len(sample) < 6_000:
            sample += line[:3_000] + "\n"
    return _separator_in(sample)


@lru_cache(maxsize=1)  # a file is read again for each choice in the wizard
def _separator_in(sample: str) -> str:
    from clevercsv import Detector

    # Backslashes and apostrophes are never taken for quoting, so CleverCSV need not try them.
    detected = Detector().detect(re.sub(r"[\\'~\0]", "", sample), delimiters=list(",;\t|")) if sample else None
    if detected and detected.delimiter in tuple(",;\t|"):
        return str(detected.delimiter)
    return _unusual_separator(sample)


def _unusual_separator(sample: str) -> str:
    """A colon or space where that leaves a table, or ids before sequences. Otherwise each line is one cell."""
    lines = sample.splitlines()
    if len({line.partition(": ")[0] for line in lines if line.count(":") == line.count(": ") == 1}) == len(lines) > 1:
        return ":"
    rows = list(Dialect(" ", True, True).rows(sample))
    if len(rows) < 2 or min(map(len, rows)) < 2 or ">" in sample:
        return ""
    even = len(set(map(len, rows[1:]))) == 1 and len(rows[1]) - len(rows[0]) in (0, 1)
    headed = even and not set(rows[0]) & set(rows[1]) and any(map(telling, rows[0]))
    with_ids = all(re.search("[0-9]", row[0]) for row in rows)
    words = Counter(word for row in rows for word in row)
    return " " if headed or (with_ids and (even or all(words[row[0]] == 1 for row in rows))) else ""
