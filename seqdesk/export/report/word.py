"""The report as a Word document, with real styles, tables and caption numbers, so that it can be edited further."""

import io
from datetime import UTC, datetime
from typing import Any

from seqdesk.core.progress import Progress
from seqdesk.export.figures import figure_png
from seqdesk.export.report.blocks import (
    CELL_PADDING,
    LOOKS,
    PAGES,
    TEXT_WIDTH,
    TOP_MARGIN,
    Exhibit,
    Look,
    Paragraph,
    PrintedFigure,
    PrintedTable,
    Report,
    Role,
    Span,
    Spans,
)
from seqdesk.plots.lettering import FAMILIES

_STYLES: dict[Role, str] = {
    "title": "Title",
    "subtitle": "Subtitle",
    "heading": "Heading 1",
    "question": "Question",
    "body": "Body Text",
    "info": "Remark",
    "warning": "Caution",
    "reference": "Bibliography",
    "caption": "Caption",
    "note": "Note",
}
_RULE = {"val": "single", "sz": 6, "space": 0, "color": "000000"}
_EMU_PER_POINT, _EMU_PER_CM = 12_700, 360_000


def word_report(report: Report, progress: Progress) -> bytes:
    writer = _Writer(report)
    for block in report.each(progress):
        if isinstance(block, Paragraph):
            writer.paragraph(block)
            continue
        writer.caption(block)
        if isinstance(block, PrintedFigure):
            writer.figure(block)
        else:
            writer.table(block, progress)
        if block.note:
            writer.paragraph(block.note)
    content = io.BytesIO()
    writer.document.save(content)
    return content.getvalue()


class _Writer:
    def __init__(self, report: Report) -> None:
        import docx

        self.document: Any = docx.Document()
        self._report = report
        self._style_ids: dict[str, str] = {}
        self._set_up_page()
        for role, name in _STYLES.items():
            self._define(name, LOOKS[role])
        self._define("Figure", Look(10, after=0))
        self._define("Footer", Look(8.5, after=0, colour=LOOKS["subtitle"].colour))
        about = self.document.core_properties
        about.title, about.author, about.last_modified_by, about.comments = report.title[:255], "", "", ""
        about.created = about.modified = datetime.now(UTC)

    def paragraph(self, block: Paragraph) -> None:
        _write(self._new(_STYLES[block.role]), block.spans)

    def caption(self, block: Exhibit) -> None:
        line = self._new(_STYLES["caption"])
        if block.continued:
            _write(line, (Span(block.label, bold=True),))
        else:
            _write(line, (Span(f"{block.kind} ", bold=True),))
            _field(line, f"SEQ {block.kind} \\* ARABIC", Span(str(block.number), bold=True))
        _write(line, (Span(f"\n{block.title}", italic=True),))

    def figure(self, block: PrintedFigure) -> None:
        picture = figure_png(block.figure, self._report.style, block.size_cm)
        line = self._new("Figure")
        line.alignment = 1
        line.paragraph_format.keep_with_next = bool(block.note)
        width = round(block.size_cm[0] * _EMU_PER_CM)
        shape = line.add_run().add_picture(io.BytesIO(picture), width=width)
        shape._inline.docPr.set("descr", block.title)

    def table(self, block: PrintedTable, progress: Progress) -> None:
        table = self.document.add_table(0, len(block.columns))
        table.autofit = False
        _rule_table(table._tbl.tblPr)
        for column, printed in zip(table.columns, block.columns, strict=True):
            column.width = _points(printed.width)
        style = f"Table Text {block.font_size:g}"
        if style not in self._style_ids:
            self._define(style, Look(block.font_size, before=2, after=2), spacing=1.0)
        body: list[list[Spans]] = [[(Span(text),) for text in row] for row in block.rows]
        for place, texts in enumerate([[column.heading for column in block.columns], *body]):
            progress.check()
            row = table.add_row()
            row._tr.get_or_add_trPr().extend(map(_element, ["cantSplit", "tblHeader"] if place == 0 else ["cantSplit"]))
            for cell, spans, column in zip(row.cells, texts, block.columns, strict=True):
                line = cell.paragraphs[0]
                line._p.style = self._style_ids[style]
                line.alignment = 2 if column.right else None
                line.paragraph_format.keep_with_next = block.leads(place) or None
                _write(line, spans)
                if place == 0:
                    rule = _element("tcBorders", _element("bottom", **_RULE))
                    cell._tc.get_or_add_tcPr().extend([rule, _element("vAlign", val="bottom")])

    def _new(self, style: str) -> Any:
        line = self.document.add_paragraph()
        line._p.style = self._style_ids[style]  # python-docx's own way searches all styles each time
        return line

    def _set_up_page(self) -> None:
        section = self.document.sections[0]
        width, height = PAGES[self._report.paper]
        section.page_width, section.page_height = _points(width), _points(height)
        section.left_margin = section.right_margin = _points((width - TEXT_WIDTH) / 2)
        section.top_margin = section.bottom_margin = _points(TOP_MARGIN)
        footer = section.footer.paragraphs[0]
        footer.alignment = 1
        _field(footer, "PAGE", Span("1"))
        # The library's template is Word 2010's, which newer versions would open in compatibility mode.
        for mode in self.document.settings.element.xpath('//w:compatSetting[@w:name="compatibilityMode"]'):
            mode.set(_qualified("val"), "15")

    def _define(self, name: str, look: Look, spacing: float = 1.15) -> None:
        from docx.enum.style import WD_STYLE_TYPE
        from docx.shared import RGBColor

        styles = self.document.styles
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        self._style_ids[name] = style.style_id
        for inherited in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:contextualSpacing"):
            inherited.getparent().remove(inherited)
        font, layout = style.font, style.paragraph_format
        font.name, font.size, font.bold, font.italic = FAMILIES[0], _points(look.size), look.bold, look.italic
        font.color.rgb = RGBColor.from_string(look.colour[1:])
        layout.space_before, layout.space_after, layout.line_spacing = (
            _points(look.before),
            _points(look.after),
            spacing,
        )
        layout.left_indent = _points(look.indent)
        layout.first_line_indent = -_points(look.indent) if look.hanging else None
        layout.keep_with_next, layout.widow_control = look.leads, True
        if look.bar:
            bar = _element("left", val="single", sz=16, space=6, color=look.bar[1:])
            style.element.pPr.spacing.addprevious(_element("pBdr", bar))


def _write(line: Any, spans: Spans) -> None:
    for span in spans:
        run = line.add_run(span.text)
        if span.bold or span.italic:
            run.bold, run.italic = span.bold or None, span.italic or None


def _field(line: Any, instruction: str, shown: Span) -> None:
    _write(line, (shown,))
    line._p.append(_element("fldSimple", line.runs[-1]._r, instr=instruction))


def _rule_table(properties: Any) -> None:
    """Word insists on this order of a table's properties."""
    layout = properties.find(_qualified("tblLayout"))
    layout.addprevious(_element("tblBorders", _element("top", **_RULE), _element("bottom", **_RULE)))
    sides = [_element(side, w=round(CELL_PADDING * 20), type="dxa") for side in ("left", "right")]
    layout.addnext(_element("tblCellMar", *sides))


def _element(tag: str, *children: Any, **attributes: Any) -> Any:
    from docx.oxml import OxmlElement

    element = OxmlElement(f"w:{tag}", {_qualified(name): str(value) for name, value in attributes.items()})
    element.extend(children)
    return element


def _qualified(name: str) -> str:
    return f"{{http://schemas.openxmlformats.org/wordprocessingml/2006/main}}{name}"


def _points(length: float) -> int:
    return round(length * _EMU_PER_POINT)
