"""Decides what a report says, and in which order."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import count

from seqdesk import __version__
from seqdesk.core.analysis import Analysis
from seqdesk.core.figures import Figure
from seqdesk.core.progress import Progress
from seqdesk.core.result import Notice, Result
from seqdesk.core.style import Style
from seqdesk.export.figures import natural_size_cm
from seqdesk.export.report.blocks import TEXT_WIDTH, Block, Paragraph, PrintedFigure, Report, Span
from seqdesk.export.report.data_section import data_notices, data_paragraph
from seqdesk.export.report.fitting import printed_table
from seqdesk.export.report.typography import note, paragraph, reference
from seqdesk.export.selection import ExportOptions, chosen_results, export_style, full_title, is_printable
from seqdesk.plots.lettering import printable
from seqdesk.plots.plan import POINTS_PER_CM
from seqdesk.project.project import Project

_SENTENCE_END = re.compile(r"(?<!cf)\. (?=[A-Z])")
_LONGEST_PARAGRAPH = 650  # characters
_TALLEST_FIGURE_CM = 18.5  # leaves a Letter page room for the title and the note


def compose(project: Project, names: Sequence[str], options: ExportOptions, progress: Progress) -> Report:
    results, style = chosen_results(project, names, options), export_style(project, options)
    title, today = printable(options.title), date.today()
    blocks: list[Block] = [
        Paragraph("title", (Span(title),)),
        paragraph("subtitle", f"{today.day} {today:%B %Y} · SeqDesk {__version__}"),
        paragraph("heading", "Data"),
        paragraph("body", data_paragraph(project, options.actor_names)),
        *_notices(data_notices(project, options.actor_names)),
    ]
    figure_numbers, table_numbers = count(1), count(1)
    for place, (analysis, result) in enumerate(results):
        progress(place / len(results))
        blocks += _opening(analysis, result)
        blocks += [_printed_figure(figure, next(figure_numbers), style) for figure in result.figures]
        for table in filter(is_printable, result.tables):
            blocks += printed_table(table, next(table_numbers), options.table_rows)
        blocks += _unprinted(project.runs[analysis.name].result)
    # A result's methods build on those of its inputs, whether or not these are printed.
    described = chosen_results(project, list(_with_inputs(project, names)), options)
    blocks += [*_methods(described), *_references(described)]
    return Report(title=title, blocks=tuple(blocks), style=style, paper=options.paper)


def _with_inputs(project: Project, names: Iterable[str]) -> Iterator[str]:
    for name in names:
        yield from _with_inputs(project, project.needs(name))
        yield name


def _opening(analysis: Analysis, result: Result) -> Iterator[Paragraph]:
    yield paragraph("heading", full_title(analysis))
    yield paragraph("question", analysis.question)
    yield from (paragraph("body", text) for text in _paragraphs(result.reading))
    yield from _notices(notice for notice in result.notices if notice.text not in result.reading)


def _unprinted(result: Result) -> Iterator[Paragraph]:
    """For a result that is nothing but data, whose reading speaks of a table that the page lacks."""
    data = [table for table in result.tables if not table.frame.empty]
    unseen = data and not result.figures and all(table.supplementary for table in data)
    if unseen and not result.has_notice("too_little_data"):
        yield paragraph("info", "These tables are data for other software. They can be exported as a workbook.")


def _paragraphs(sentences: Iterable[str]) -> list[str]:
    texts: list[str] = []
    for sentence in sentences:
        if texts and len(texts[-1] + sentence) <= _LONGEST_PARAGRAPH:
            texts[-1] += f" {sentence}"
        else:
            texts.append(sentence)
    return texts


def _notices(notices: Iterable[Notice]) -> Iterator[Paragraph]:
    for notice in notices:
        yield paragraph(notice.level, notice.text, Span("Caution. ", bold=True) if notice.level == "warning" else None)


def _printed_figure(figure: Figure, number: int, style: Style) -> PrintedFigure:
    width, height = natural_size_cm(figure, style)
    if width > TEXT_WIDTH / POINTS_PER_CM:
        width, height = natural_size_cm(figure, style, TEXT_WIDTH / POINTS_PER_CM)
    return PrintedFigure(
        kind="Figure",
        number=number,
        title=printable(figure.title),
        note=note(figure.caption),
        figure=figure,
        size_cm=(width, min(height, _TALLEST_FIGURE_CM)),
    )


def _methods(results: list[tuple[Analysis, Result]]) -> Iterator[Paragraph]:
    yield paragraph("heading", "Methods")
    told = {analysis.name: (full_title(analysis), result.methods) for analysis, result in results}
    for analysis, result in results:
        text = result.methods
        for title, earlier in (told[name] for name in analysis.inputs):
            repeated = [end.end() for end in _SENTENCE_END.finditer(text) if earlier.startswith(text[: end.end()])]
            if repeated:
                text = f"This builds on “{title}” above. {text[repeated[-1] :]}"
        yield paragraph("body", text, Span(f"{full_title(analysis)}. ", bold=True))


def _references(results: list[tuple[Analysis, Result]]) -> Iterator[Paragraph]:
    """Two analyses may spell one work a little differently; the fuller spelling stays."""
    cited = sorted({text for _, result in results for text in result.references}, key=lambda text: (len(text), text))
    works = {_work(text): text for text in cited}
    if works:
        yield paragraph("heading", "References")
    yield from (reference(text) for text in sorted(works.values(), key=_alphabetical))


def _work(text: str) -> str:
    """The first author, the year and the start of the title."""
    found = re.match(r"([^,]+).*?\((\d{4})\)\. (.*)", text)
    return found[1] + found[2] + re.sub(r"\W", "", found[3]).casefold()[:25] if found else text


def _alphabetical(text: str) -> str:
    return unicodedata.normalize("NFKD", text.replace("& ", "")).encode("ascii", "ignore").decode().casefold()
