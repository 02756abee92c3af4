import base64
import csv
import re
import sys
import zipfile
from dataclasses import replace

import docx
import lxml.html
import numpy as np
import openpyxl
import pandas as pd
import pypdf
import pytest
from lxml import etree
from PySide6.QtGui import QImage

from benchmarks.logs import random_log
from seqdesk.core.errors import Cancelled, UserError
from seqdesk.core.preparation import CollapseRepeats
from seqdesk.core.progress import Progress
from seqdesk.core.result import Notice, Table
from seqdesk.export.collections import CAPTIONS, write_figures, write_workbook
from seqdesk.export.report import write_report
from seqdesk.export.report.blocks import CELL_PADDING, TEXT_WIDTH, Exhibit, Paragraph
from seqdesk.export.report.composing import compose
from seqdesk.export.report.fitting import printed_table
from seqdesk.export.report.typography import paragraph, reference
from seqdesk.export.selection import DEFAULTS, ExportOptions, part_key
from seqdesk.export.tables import save_table
from seqdesk.methods.catalogue import ANALYSES
from seqdesk.plots.lettering import Face
from tests.projects import project_of
from tests.studies import ACTORS, HOSTILE_CODES, HOSTILE_GROUPS, hostile_study, room_for

pytestmark = pytest.mark.usefixtures("qapp")
ALL = list(ANALYSES)
SECRET = ACTORS[0][:3]


def only(name, *kept):
    """Options that leave out all figures and tables of the analysis but those named."""
    result = hostile_study().runs[name].result
    return frozenset(part_key(name, part) for part in (*result.figures, *result.tables) if part.name not in kept)


def with_tables(*tables):
    project = hostile_study()
    run = project.runs["overview"]
    return project.with_runs({"overview": replace(run, result=replace(run.result, figures=(), tables=tables))})


def table_of(columns, **more):
    return Table(name="t", title="Things", frame=pd.DataFrame(columns), **more)


def prose(project, names, options=DEFAULTS):
    blocks = compose(project, names, options, Progress()).blocks
    return "\n".join(block.text for block in blocks if isinstance(block, Paragraph))


def test_web_page_keeps_text_as_text_and_needs_nothing_else(tmp_path):
    write_report(hostile_study(), ALL, tmp_path / "r.html")
    page = lxml.html.parse(tmp_path / "r.html").getroot()
    assert {*HOSTILE_CODES, *HOSTILE_GROUPS} <= {cell.text for cell in page.iter("td")}
    assert page.xpath("//b[.='x'] | //u | //script | //link") == []
    assert all(link.startswith(("data:", "#")) for _, _, link, _ in page.iterlinks())
    drawings = [etree.fromstring(base64.b64decode(image.get("src").split(",")[1])) for image in page.iter("img")]
    assert len(drawings) == sum(len(run.result.figures) for run in hostile_study().runs.values())
    lettering = {text.strip() for drawing in drawings for text in drawing.itertext()}
    assert set(HOSTILE_CODES) <= lettering
    assert SECRET not in page.text_content() + " ".join(lettering)


def test_word_document_keeps_text_as_text_and_names_nobody(tmp_path):
    figures = frozenset().union(*(only(name) for name in ALL[1:]))
    options = ExportOptions(left_out=frozenset(key for key in figures if "/figure/" in key), table_rows=5)
    write_report(hostile_study(), ALL, tmp_path / "r.docx", options=options)
    document = docx.Document(tmp_path / "r.docx")
    cells = {cell.text for table in document.tables[:5] for row in table.rows for cell in row.cells}
    assert {*HOSTILE_CODES, *HOSTILE_GROUPS} <= cells
    assert len(document.inline_shapes) == len(hostile_study().runs["overview"].result.figures)
    assert (document.core_properties.author, document.core_properties.last_modified_by) == ("", "")
    with zipfile.ZipFile(tmp_path / "r.docx") as archive:
        everything = b"".join(map(archive.read, archive.namelist()))
    assert SECRET.encode() not in everything
    assert tmp_path.name.encode() not in everything


def test_pdf_has_searchable_text_and_names_nobody(tmp_path):
    write_report(hostile_study(), ["overview"], tmp_path / "r.pdf", options=ExportOptions(paper="Letter"))
    reader = pypdf.PdfReader(tmp_path / "r.pdf")
    text = "".join("".join(page.extract_text() for page in reader.pages).split())
    assert all(word in text for word in ("=1+1", "<b>x</b>", "a>b", "Figure1", "Table1", "References"))
    assert SECRET not in text
    assert not reader.metadata.author
    assert tuple(reader.pages[0].mediabox) == (0, 0, 612, 792)


def test_pdf_repeats_the_headings_of_a_long_table_and_loses_no_row(tmp_path):
    project = with_tables(table_of({"marker": [f"row{n}x" for n in range(150)]}))
    write_report(project, ["overview"], tmp_path / "r.pdf", options=ExportOptions(table_rows=150))
    pages = [page.extract_text() for page in pypdf.PdfReader(tmp_path / "r.pdf").pages]
    assert re.findall(r"row(\d+)x", "".join(pages)) == [str(n) for n in range(150)]
    assert ["Marker" in page for page in pages if re.search(r"row\d", page)] == [True] * 4


def test_no_table_of_any_analysis_is_run_by_a_spreadsheet(tmp_path):
    cells = set()
    for run in hostile_study().runs.values():
        for table in run.result.tables:
            save_table(table, tmp_path / "t.csv")
            with (tmp_path / "t.csv").open(encoding="utf-8", newline="") as file:
                cells.update(cell for row in csv.reader(file) for cell in row)
    assert {"'=1+1", "'@g<i>", *HOSTILE_CODES[1:]} <= cells
    assert [cell for cell in cells if cell.startswith(("=", "@", "+"))] == []


@pytest.mark.parametrize("names", [False, True])
def test_workbook_has_no_formula_and_names_only_if_asked(tmp_path, names):
    write_workbook(hostile_study(), ALL, tmp_path / "t.xlsx", options=ExportOptions(actor_names=names))
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert [cell.value for cell in book["Contents"]["A"][1:]] == book.sheetnames[1:]
    assert "f" not in {cell.data_type for cell in cells}
    assert set(HOSTILE_CODES) <= {cell.value for cell in cells}
    assert any(SECRET in str(cell.value) for cell in cells) == names


def test_figures_have_the_chosen_size_and_no_colour(tmp_path):
    options = ExportOptions(
        left_out=only("overview", "code_frequencies"), width_cm=12.7, height_cm=5.08, greyscale=True
    )
    write_figures(hostile_study(), ["overview"], tmp_path / "new", options=options)
    stem = "overview-code_frequencies"
    assert {path.name for path in (tmp_path / "new").iterdir()} == {f"{stem}.png", f"{stem}.pdf", CAPTIONS}
    image = QImage(str(tmp_path / "new" / f"{stem}.png"))
    assert (image.width(), image.height(), image.allGray()) == (1500, 600, True)


def test_names_in_notices_and_file_names_appear_only_if_asked():
    project = hostile_study()
    notice = Notice("odd", f"“{ACTORS[1]}” has no “=1+1”.")
    project = replace(project, source=replace(project.source, notices=(notice,)))
    assert "“…” has no “=1+1”." in prose(project, ["overview"])
    assert SECRET not in prose(project, ["overview"])
    assert all(name in prose(project, ["overview"], ExportOptions(actor_names=True)) for name in ACTORS[:2])


def test_data_paragraph_tells_the_preparation():
    project = hostile_study()
    project = project.with_data(project.source, (CollapseRepeats(),), Progress()).computed("overview", Progress())
    text = prose(project, ["overview"])
    assert f"comprised 1,200 events of 4 codes in 48 sessions from 24 actors. {project.prepared.methods}" in text
    assert f"resulting {project.sequences.event_count:,} events" in text


def test_figures_and_tables_are_numbered_through_and_each_work_is_listed_once():
    blocks = compose(hostile_study(), ALL, DEFAULTS, Progress()).blocks
    for kind in ("Figure", "Table"):
        numbers = [b.number for b in blocks if isinstance(b, Exhibit) and b.kind == kind and not b.continued]
        assert numbers == list(range(1, len(numbers) + 1))
    works = [block.text for block in blocks if isinstance(block, Paragraph) and block.role == "reference"]
    assert len({re.sub(r"\W", "", work)[:90].lower() for work in works}) == len(works) > 10


def test_a_chained_result_brings_the_methods_of_its_input():
    text, methods = prose(hostile_study(), ["tna-above-chance"]), hostile_study().runs["lsa"].result.methods
    assert methods in text
    assert text.count(methods[:60]) == 1
    assert hostile_study().runs["tna-above-chance"].result.methods[-100:] in text


def test_an_outdated_result_is_refused(tmp_path):
    project = hostile_study()
    project = project.with_data(project.source, (CollapseRepeats(),), Progress())
    with pytest.raises(UserError, match="Run it first"):
        write_report(project, ["overview"], tmp_path / "r.pdf")


@pytest.mark.parametrize("name", ["r.docx", "r.pdf", "r.html"])
def test_cancel_leaves_the_old_report(tmp_path, name):
    (tmp_path / name).write_text("old")
    progress = Progress(lambda done, text: done > 0.5 and progress.cancel())
    with pytest.raises(Cancelled):
        write_report(hostile_study(), ["overview"], tmp_path / name, progress)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits")
@pytest.mark.parametrize(("write", "name"), [(write_report, "r.pdf"), (write_workbook, "t.xlsx")])
@pytest.mark.parametrize("room", [100, 7000])
def test_a_full_disk_leaves_the_old_file(tmp_path, write, name, room):
    project, options = hostile_study(), ExportOptions(actor_names=True)
    (tmp_path / name).write_text("old")
    with room_for(room), pytest.raises(OSError, match="too large"):
        write(project, ["overview"], tmp_path / name, options=options)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["r.docx", "r.pdf", "r.html"])
def test_control_characters_and_endless_text_do_no_harm(tmp_path, name):
    project = with_tables(table_of({"a\x0b": ["bell\x07", "x" * 50_000, "two\nlines"]}, note="\x00"))
    write_report(project, ["overview"], tmp_path / name, options=ExportOptions(title="\x1b"))
    assert 0 < (tmp_path / name).stat().st_size < 200_000


def test_a_long_table_shows_its_significant_rows_and_says_so():
    [printed] = printed_table(table_of({"n": range(200), "significant": np.arange(200) % 100 == 99}), 1, 50)
    assert printed.rows == [("99", "Yes"), ("199", "Yes")]
    assert "Shown: the 2 significant rows of 200." in printed.note.text
    [printed] = printed_table(table_of({"n": range(200), "significant": False}), 1, 50)
    assert "Of 200 rows, the first 50 are shown." in printed.note.text


def test_a_long_table_keeps_its_strongest_rows_from_every_group():
    [printed] = printed_table(table_of({"group": list("aaabbb"), "count": [1, 8, 2, 3, 0, 9]}), 1, 2)
    assert printed.rows == [("a", "8"), ("b", "9")]
    assert "Of 6 rows, the 2 with the highest “Count” are shown." in printed.note.text


def test_a_crowded_table_wraps_its_text_and_never_a_p_value():
    [printed] = printed_table(table_of({"pattern": ["Forum read > " * 20], "p": [0.0]}), 1, 50)
    assert printed.columns[1].width - 2 * CELL_PADDING >= Face("", printed.font_size).width("< .001")


def test_transitions_become_a_matrix():
    frame = {
        "from": np.repeat(list("dcba"), 4),
        "to": list("dcba") * 4,
        "count": range(16),
        "weight": np.arange(16) / 16,
    }
    [printed] = printed_table(table_of(frame), 1, 50)
    assert [column.heading[0].text for column in printed.columns] == ["From", *"dcba"]
    assert printed.rows[1] == ("c", "0.250 (4)", "0.312 (5)", "0.375 (6)", "0.438 (7)")
    assert printed.note.text == "Note. Columns: To. Cells: Weight (Count)."


@pytest.mark.parametrize(("count", "whole"), [(14, True), (2000, False)])
def test_a_wide_table_goes_on_in_parts_that_repeat_the_codes(count, whole):
    parts = printed_table(table_of({"code": ["a"], **{f"c{n}": [10_000.5 + n] for n in range(count)}}), 1, 50)
    assert len(parts) > 1
    assert all(part.rows[0][0] == "a" and sum(c.width for c in part.columns) <= TEXT_WIDTH + 1e-6 for part in parts)
    cells = [cell for part in parts for cell in part.rows[0][1:]]
    assert cells == [f"{10_000.5 + n:,.2f}" for n in range(count if whole else len(cells))]
    assert (parts[-1].note is None) == whole


def test_a_list_of_single_values_becomes_a_grid_in_its_own_order():
    frame = {"code": list("zzzyyyxxxwww"), "measure": list("cab" * 4), "value": range(12)}
    [printed] = printed_table(table_of(frame), 1, 50)
    assert [column.heading[0].text for column in printed.columns] == ["Code", "c", "a", "b"]
    assert printed.rows[:2] == [("z", "0", "1", "2"), ("y", "3", "4", "5")]


@pytest.mark.parametrize(
    ("block", "italic"),
    [
        (paragraph("body", "Step p > z (z = −2.5, p < .001); its p-value"), ["z", "p", "p"]),
        (
            reference("Ash, B. (2001). On it. Journal of It, 29(4), 1–8. https://doi.org/10.1/a.b"),
            ["Journal of It, 29"],
        ),
        (reference("Ash, B., & Elm, C. (1997). Seeing: A primer (2nd ed.). Oak Press."), ["Seeing: A primer"]),
        (reference("Ash, B. (2025). On it. Journal of It. https://doi.org/10.1/a"), ["Journal of It"]),
        (reference("Ash, B. (2025). On it. In Proceedings of It (pp. 1–9). ACM."), ["Proceedings of It"]),
    ],
)
def test_apa_italics(block, italic):
    assert [span.text for span in block.spans if span.italic] == italic


def test_every_part_of_a_split_table_says_which_edge_a_row_is():
    names = {"group_a": list("xy"), "group_b": list("yz"), "from": ["Forum read"] * 2, "to": ["Quiz", "Video"]}
    parts = printed_table(table_of(names | {f"c{n}": 10_000.5 for n in range(10)}), 1, 50)
    assert len(parts) > 1
    assert {part.rows[1][:4] for part in parts} == {("y", "z", "Forum read", "Video")}


def test_tied_adjusted_p_values_are_ranked_by_the_evidence_behind_them():
    frame = {"code": list("abcd"), "effect_size": [0, 1, -2, 3], "p": [1, 0.1, 0.1, 0.01], "p_adjusted": [1, 1, 1, 0.5]}
    [printed] = printed_table(table_of(frame), 1, 2)
    assert [row[0] for row in printed.rows] == ["c", "d"]


def test_columns_that_say_nothing_are_not_printed():
    frame = {"group_a": "x", "group_b": "y", "measure": ["InStrength"], "n": 3, "p": np.nan, "significant": False}
    [printed] = printed_table(table_of(frame, labels={"InStrength": "In-strength"}), 1, 50)
    assert printed.rows == [("In-strength", "3")]
    assert "A is “x” and B is “y”." in printed.note.text


def test_a_test_that_could_not_be_done_is_not_called_data_for_other_software():
    project = project_of(random_log(1, 3, 20, 4)).computed("tna-bootstrap", Progress())
    text = prose(project, ["tna-bootstrap"])
    assert "Too little data" in text
    assert "other software" not in text
    assert "other software" in prose(hostile_study(), ["spm-actors"])


def test_the_text_has_one_kind_of_apostrophe():
    blocks = compose(hostile_study(), ALL, DEFAULTS, Progress()).blocks
    paragraphs = (block.note if isinstance(block, Exhibit) else block for block in blocks)
    assert [block.text for block in paragraphs if block and "'" in block.text] == []
