import csv
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from seqdesk.core.errors import Cancelled, UserError
from seqdesk.core.progress import Progress
from seqdesk.core.result import Table
from seqdesk.export import blocks_of_rows, workbook
from seqdesk.export.tables import save_table

TEXTS = ["=1+1", "<b>x</b>", "a > b", "学习", "+x", "-x", "@x", " =2", "-1", 'say "a,b"', "<r>x</r>", "007"]
DEFUSED = ["'=1+1", "<b>x</b>", "a > b", "学习", "'+x", "'-x", "'@x", "' =2", "-1", 'say "a,b"', "<r>x</r>", "007"]


def table_of(columns, title="Things"):
    return Table(name="things", title=title, frame=pd.DataFrame(columns))


def csv_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("kind", ["str", "category", object])
def test_csv_defuses_text_and_headings(tmp_path, kind):
    save_table(table_of({"=code": pd.Series([*TEXTS, None], dtype=kind), "n": -1}), tmp_path / "t.csv")
    assert csv_rows(tmp_path / "t.csv") == [["'=code", "n"], *([text, "-1"] for text in [*DEFUSED, ""])]


def test_a_marked_csv_differs_only_by_the_byte_order_mark(tmp_path):
    save_table(table_of({"code": TEXTS}), tmp_path / "plain.csv")
    save_table(table_of({"code": TEXTS}), tmp_path / "marked.csv", marked=True)
    assert (tmp_path / "marked.csv").read_bytes() == b"\xef\xbb\xbf" + (tmp_path / "plain.csv").read_bytes()


def test_csv_writes_booleans_and_blanks(tmp_path):
    columns = {"a": [True, False], "b": pd.array([True, None]), "c": [False, None], "d": [np.nan, 0.5]}
    save_table(table_of(columns), tmp_path / "t.csv")
    assert csv_rows(tmp_path / "t.csv")[1:] == [["true", "true", "false", ""], ["false", "", "", "0.5"]]


@given(st.lists(st.floats(allow_nan=False), min_size=1))
def test_csv_keeps_every_digit(tmp_path, numbers):
    save_table(table_of({"x": numbers}), tmp_path / "t.csv")
    assert [float(row[0]) for row in csv_rows(tmp_path / "t.csv")[1:]] == numbers


def test_csv_of_many_blocks_has_one_heading(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks_of_rows, "_CELLS_PER_BLOCK", 1)
    table = table_of({"n": range(2500), "code": pd.Categorical(["a", "b"] * 1250)})
    save_table(table, tmp_path / "t.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "t.csv", dtype={"code": "category"}), table.frame)


def test_empty_table_keeps_its_headings(tmp_path):
    table = table_of({"pattern": pd.Series([], dtype=object), "p": []})
    save_table(table, tmp_path / "t.csv")
    save_table(table, tmp_path / "t.xlsx")
    assert csv_rows(tmp_path / "t.csv") == [["pattern", "p"]]
    assert list(openpyxl.load_workbook(tmp_path / "t.xlsx").active.values) == [("pattern", "p")]


def test_workbook_keeps_text_as_text(tmp_path):
    save_table(table_of({"=code": TEXTS, "x": 0.25, "ok": True, "gap": np.nan}, "a/b: [c]"), tmp_path / "t.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx")["a b c"]
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [(text, "s") for text in ["=code", *TEXTS]]
    assert [cell.value for cell in sheet[2]] == ["=1+1", 0.25, True, None]


def test_workbook_goes_on_past_the_last_row_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 4)
    save_table(table_of({"n": range(10)}), tmp_path / "t.xlsx")
    sheets = pd.read_excel(tmp_path / "t.xlsx", sheet_name=None, engine="openpyxl")
    contents = sheets.pop("Contents")
    assert list(contents["Sheet"]) == list(sheets) == ["Things", "Things (2)", "Things (3)"]
    assert list(contents["Rows"]) == ["1 to 4 of 10", "5 to 8 of 10", "9 to 10 of 10"]
    assert list(pd.concat(sheets.values())["n"]) == list(range(10))


def test_workbook_refuses_to_cut_a_long_cell(tmp_path):
    with pytest.raises(UserError, match="as CSV"):
        save_table(table_of({"text": ["x" * 40_000]}), tmp_path / "t.xlsx")


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_cancel_leaves_the_old_file(tmp_path, name):
    (tmp_path / name).write_text("old")
    progress = Progress(lambda done, text: progress.cancel())
    with pytest.raises(Cancelled):
        save_table(table_of({"n": range(600_000)}), tmp_path / name, progress)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@given(st.lists(st.tuples(st.text(min_size=1), st.floats(allow_nan=False, allow_infinity=False)), min_size=1))
@example([(text, 0.1 + 0.2) for text in ("_x000D_", "_x0041_x0042_", " a\r\n<b>&amp; ", "\x01\uffff", "<r>x</r>")])
def test_any_text_and_number_come_back_from_a_workbook(tmp_path, rows):
    save_table(table_of(dict(zip(("<r>a</r>", "b"), zip(*rows, strict=True), strict=True))), tmp_path / "t.xlsx")
    read = CalamineWorkbook.from_path(tmp_path / "t.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert read == [["<r>a</r>", "b"], *map(list, rows)]


def test_a_workbook_of_many_blocks_keeps_every_kind_of_cell_in_its_place(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks_of_rows, "_CELLS_PER_BLOCK", 1)
    days = [datetime(2025, 3, 1, 10, 30, 5), None, datetime(1900, 2, 1)]
    columns = {
        "time": pd.to_datetime(days * 150),
        "code": pd.Categorical([None, "a", "b"] * 150),
        "z": [np.inf, np.nan, -1e-300] * 150,
        "ok": pd.array([True, False, None] * 150, "boolean"),
        "n": range(450),
    }
    save_table(table_of(columns), tmp_path / "t.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx", read_only=True).active
    kinds = [(days[0], None, "inf", True), (None, "a", None, False), (days[2], "b", -1e-300, None)]
    assert list(sheet.values)[1:] == [(*kinds[n % 3], n) for n in range(450)]
    sheet.parent.close()


def test_other_endings_are_refused(tmp_path):
    with pytest.raises(UserError, match=r"\.csv or \.xlsx"):
        save_table(table_of({"n": [1]}), tmp_path / "t.sav")
