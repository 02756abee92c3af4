"""A report as plain data, which each format only lays out. Lengths are in points."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from seqdesk.core.figures import Figure
from seqdesk.core.progress import Progress
from seqdesk.core.style import Style
from seqdesk.export.selection import Paper

PAGES: dict[Paper, tuple[float, float]] = {"A4": (595.3, 841.9), "Letter": (612.0, 792.0)}
TEXT_WIDTH = 468.0
TOP_MARGIN = 68.0  # and the bottom one
CELL_PADDING = 4.0  # on the left and on the right
INK, MUTED, ACCENT, WARNING = "#1b2530", "#586474", "#003355", "#d9a21b"

Role = Literal["title", "subtitle", "heading", "question", "body", "info", "warning", "reference", "caption", "note"]


@dataclass(frozen=True)
class Look:
    size: float
    before: float = 0.0
    after: float = 6.0
    bold: bool = False
    italic: bool = False
    colour: str = INK
    indent: float = 0.0
    hanging: bool = False  # the first line is not indented
    bar: str = ""  # the colour of a line down the left
    leads: bool = False  # it stays on the page of what follows


LOOKS: dict[Role, Look] = {
    "title": Look(22, after=4, bold=True, colour=ACCENT),
    "subtitle": Look(10, colour=MUTED),
    "heading": Look(14, before=20, after=4, bold=True, colour=ACCENT, leads=True),
    "question": Look(10, italic=True, colour=MUTED, leads=True),
    "body": Look(10),
    "info": Look(9, indent=9, bar=MUTED),
    "warning": Look(9, indent=9, bar=WARNING),
    "reference": Look(9.5, after=4, indent=24, hanging=True),
    "caption": Look(10, before=14, after=5, leads=True),
    "note": Look(8.5, before=4),
}


@dataclass(frozen=True)
class Span:
    text: str
    italic: bool = False
    bold: bool = False


Spans = tuple[Span, ...]


@dataclass(frozen=True)
class Paragraph:
    role: Role
    spans: Spans

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


@dataclass(frozen=True, kw_only=True)
class Exhibit:
    """A table or a figure, with its number and title above it and its note beneath, as APA style has them."""

    kind: Literal["Table", "Figure"]
    number: int
    title: str
    note: Paragraph | None
    continued: bool = False  # further columns of the table before

    @property
    def label(self) -> str:
        return f"{self.kind} {self.number}{' (continued)' if self.continued else ''}"


@dataclass(frozen=True)
class Column:
    heading: Spans
    cells: tuple[str, ...]
    right: bool  # its alignment
    width: float


@dataclass(frozen=True, kw_only=True)
class PrintedTable(Exhibit):
    columns: tuple[Column, ...]
    font_size: float

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))

    def leads(self, row: int) -> bool:
        """Whether a row (0 is the headings) stays on the page of what follows. A short table is never split."""
        last = len(self.columns[0].cells)
        return bool(self.note) if row == last else last <= 16 or row < 3 or row > last - 3


@dataclass(frozen=True, kw_only=True)
class PrintedFigure(Exhibit):
    figure: Figure
    size_cm: tuple[float, float]


Block = Paragraph | PrintedTable | PrintedFigure


@dataclass(frozen=True, kw_only=True)
class Report:
    title: str
    blocks: tuple[Block, ...]
    style: Style
    paper: Paper

    @property
    def headings(self) -> list[str]:
        return [block.text for block in self.blocks if isinstance(block, Paragraph) and block.role == "heading"]

    def each(self, progress: Progress) -> Iterator[Block]:
        for place, block in enumerate(self.blocks):
            progress(place / len(self.blocks))
            yield block
