"""The report as a PDF with searchable text and vector figures. Lengths are in points."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPageSize, QPainter, QPdfWriter

from seqdesk.core.progress import Progress
from seqdesk.export.figures import paint_figure, pdf_of
from seqdesk.export.report.blocks import (
    CELL_PADDING,
    INK,
    LOOKS,
    MUTED,
    PAGES,
    TEXT_WIDTH,
    TOP_MARGIN,
    Block,
    Exhibit,
    Look,
    Paragraph,
    PrintedFigure,
    PrintedTable,
    Report,
    Span,
    Spans,
)
from seqdesk.export.report.pdf_text import SetText
from seqdesk.plots.plan import POINTS_PER_CM

_ROW_PADDING = 2.0
_RULE = 0.6
_MOST_SHRUNK = 0.18
_LEAST_CONTENTS = 7  # sections, for a list of them to help


@dataclass(frozen=True)
class _Strip:
    """The least that goes on a page in one piece: a line, a row or a figure."""

    height: float
    draw: Callable[[QPainter], None]  # at the painter's origin
    before: float = 0.0  # space, except at the top of a page
    after: float = 0.0
    leads: bool = False  # it stays on the page of the next strip
    repeats: tuple[_Strip, ...] = ()  # drawn above it if it opens a page
    pliable: bool = False  # it may be drawn a little smaller, rather than leave a gap
    heading: str = ""  # the section that it opens


_Page = list[tuple[float, _Strip]]  # each strip, with its distance from the top


def pdf_report(report: Report, progress: Progress) -> bytes:
    width, height = PAGES[report.paper]
    pages = _pages(report, height - 2 * TOP_MARGIN, progress.part(0, 0.2))

    def draw(painter: QPainter, writer: QPdfWriter) -> None:
        for number, page in enumerate(pages, 1):
            if number > 1:
                writer.newPage()
            for top, strip in page:
                progress(0.2 + 0.8 * (number - 1) / len(pages))
                painter.save()
                painter.translate((width - TEXT_WIDTH) / 2, TOP_MARGIN + top)
                strip.draw(painter)
                painter.restore()
            folio = SetText((Span(str(number)),), Look(8.5, colour=MUTED), width / 2 + 3, right=True)
            folio.draw(painter, 0, height - 0.7 * TOP_MARGIN)

    return pdf_of(report.title, QPageSize(QPageSize.PageSizeId[report.paper]), draw)


def _pages(report: Report, room: float, progress: Progress) -> list[_Page]:
    strips: list[_Strip] = []
    page_of: dict[str, int] = {}  # filled in last: the contents are drawn only afterwards
    for block in report.each(progress):
        strips += _strips(block, report)
        if isinstance(block, Paragraph) and block.role == "subtitle" and len(report.headings) >= _LEAST_CONTENTS:
            strips += _lines((Span("Contents"),), LOOKS["heading"])
            strips += [_contents_line(text, page_of) for text in report.headings]
    pages = _paginate(strips, room)
    page_of.update({strip.heading: number for number, page in enumerate(pages, 1) for _, strip in page})
    return pages


def _contents_line(heading: str, page_of: dict[str, int]) -> _Strip:
    text = SetText((Span(heading),), LOOKS["body"], TEXT_WIDTH)

    def draw(painter: QPainter) -> None:
        text.draw(painter, 30, 0)
        SetText((Span(str(page_of[heading])),), LOOKS["subtitle"], 20, right=True).draw(painter, 0, 0)

    return _Strip(text.height, draw)


def _paginate(strips: list[_Strip], room: float) -> list[_Page]:
    pages: list[_Page] = [[]]
    top = 0.0
    for place, strip in enumerate(strips):
        together = _squeeze(strips, place, room - top) if place == 0 or not strips[place - 1].leads else 0.0
        needed = max(together if together <= room else 0.0, strip.before + strip.height)
        if pages[-1] and top + needed > room:
            tops = list(accumulate((repeated.height + repeated.after for repeated in strip.repeats), initial=0.0))
            pages.append(list(zip(tops, strip.repeats, strict=False)))
            top = tops[-1]
        elif pages[-1]:
            top += strip.before
        pages[-1].append((top, strip))
        top += strip.height + strip.after
    return pages


def _squeeze(strips: list[_Strip], first: int, room: float) -> float:
    """The height of the strips that stay with this one, after shrinking their figure if that lets them fit."""
    last = next((place for place in range(first, len(strips)) if not strips[place].leads), len(strips) - 1)
    height = sum(strip.before + strip.height + strip.after for strip in strips[first : last + 1]) - strips[last].after
    excess = height - room + 1
    for place in range(first, last + 1):
        if strips[place].pliable and 0 < excess <= _MOST_SHRUNK * strips[place].height:
            strips[place] = _shrunk(strips[place], 1 - excess / strips[place].height)
            return height - excess
    return height


def _shrunk(strip: _Strip, scale: float) -> _Strip:
    def draw(painter: QPainter) -> None:
        painter.translate((1 - scale) * TEXT_WIDTH / 2, 0)
        painter.scale(scale, scale)
        strip.draw(painter)

    return replace(strip, height=strip.height * scale, draw=draw)


def _strips(block: Block, report: Report) -> Iterator[_Strip]:
    if isinstance(block, Paragraph):
        heading = block.text if block.role == "heading" else ""
        yield from (replace(line, heading=heading) for line in _lines(block.spans, LOOKS[block.role]))
        return
    yield from _caption(block)
    yield from _rows(block) if isinstance(block, PrintedTable) else [_figure(block, report)]
    if block.note:
        yield from _lines(block.note.spans, LOOKS["note"], whole=True)


def _lines(spans: Spans, look: Look, whole: bool = False) -> Iterator[_Strip]:
    text = SetText(spans, look, TEXT_WIDTH)

    def line(number: int) -> _Strip:
        def draw(painter: QPainter) -> None:
            if look.bar:
                painter.fillRect(QRectF(0, 0, 2, text.line_height + 0.3), QColor(look.bar))
            text.draw(painter, 0, 0, range(number, number + 1))

        first, last = number == 0, number == text.lines - 1
        leads = look.leads or (not last and (whole or first or number == text.lines - 2))
        return _Strip(text.line_height, draw, look.before * first, look.after * last, leads)

    return map(line, range(text.lines))


def _caption(block: Exhibit) -> Iterator[_Strip]:
    look = LOOKS["caption"]
    yield from _lines((Span(block.label, bold=True),), replace(look, after=0))
    yield from _lines((Span(block.title, italic=True),), replace(look, before=0))


def _figure(block: PrintedFigure, report: Report) -> _Strip:
    def draw(painter: QPainter) -> None:
        painter.translate((TEXT_WIDTH - block.size_cm[0] * POINTS_PER_CM) / 2, 0)
        paint_figure(painter, block.figure, report.style, block.size_cm)

    return _Strip(block.size_cm[1] * POINTS_PER_CM, draw, leads=bool(block.note), pliable=True)


def _rows(table: PrintedTable) -> Iterator[_Strip]:
    head = replace(_row(table, [column.heading for column in table.columns], True, True), leads=True)
    yield head
    label = replace(table, continued=True).label
    repeats = (*_lines((Span(label, bold=True),), LOOKS["caption"]), head)
    rows = table.rows
    for place, cells in enumerate(rows, 1):
        row = _row(table, [(Span(text),) for text in cells], False, place == len(rows))
        yield replace(row, leads=table.leads(place), repeats=repeats)


def _row(table: PrintedTable, cells: list[Spans], heading: bool, ruled: bool) -> _Strip:
    look = Look(table.font_size)
    texts = [
        SetText(spans, look, column.width - 2 * CELL_PADDING, 1.2, column.right)
        for spans, column in zip(cells, table.columns, strict=True)
    ]
    lefts = list(accumulate((column.width for column in table.columns), initial=0.0))
    tallest = max(text.height for text in texts)
    height = tallest + 2 * _ROW_PADDING + _RULE

    def draw(painter: QPainter) -> None:
        for text, left in zip(texts, lefts, strict=False):
            text.draw(painter, left + CELL_PADDING, _ROW_PADDING + heading * (tallest - text.height))
        for y, wanted in ((0.0, heading), (height - _RULE, ruled)):
            if wanted:
                painter.fillRect(QRectF(0, y, lefts[-1], _RULE), QColor(INK))

    return _Strip(height, draw)
