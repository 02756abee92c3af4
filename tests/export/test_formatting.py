import lxml.html
import numpy as np
import pandas as pd
import pytest

from seqdesk.core.errors import UserError
from seqdesk.core.result import Table
from seqdesk.export.clipboard import table_mime
from seqdesk.export.formatting import formatted_rows, heading


def table_of(columns, **more):
    return Table(name="t", title="T", frame=pd.DataFrame(columns), **more)


@pytest.mark.parametrize(
    ("column", "values", "texts"),
    [
        ("count", [12345, -2], ["12,345", "−2"]),
        ("count", [3.0, np.nan], ["3", ""]),
        ("strength", [1.0, 1 - 2e-16], ["1", "1"]),
        ("seconds", [1e9 + 0.25], ["1,000,000,000.25"]),
        ("z", [20.6046, -0.001, np.inf], ["20.60", "0.00", "∞"]),
        ("weight", [1.0, 0.12345], ["1.000", "0.123"]),
        ("null_mean", [1.2, 0.004, 0.02], ["1.200", "0.004", "0.020"]),
        ("rate", [0.00012, 0.0], ["0.00012", "0.00000"]),
        ("p_adjusted", [0.0, 0.0496, 1.0, np.nan], ["< .001", ".049", "1.000", ""]),
        ("significant", pd.array([True, False, None]), ["Yes", "No", ""]),
        ("code", pd.Categorical(["=1+1", None]), ["=1+1", ""]),
    ],
)
def test_cells(column, values, texts):
    assert formatted_rows(table_of({column: values}), [column]) == [[text] for text in texts]


def test_a_column_named_by_the_user_keeps_its_spelling_and_is_no_p_value():
    table = table_of({"p_ask": [0.0], "null_mean": [1.5]}, labels={"p_ask": "p_ask"})
    assert [heading(table, column) for column in table.frame] == ["p_ask", "Null mean"]
    assert formatted_rows(table, ["p_ask"]) == [["0"]]


def test_copied_table_is_text_that_no_spreadsheet_runs():
    mime = table_mime(table_of({"code": ["=1+1", "<b>学习</b>"], "z": [-1234.5, 2]}))
    assert mime.text() == "Code\tz\n'=1+1\t-1234.50\n<b>学习</b>\t2.00\n"
    cells = lxml.html.fromstring(mime.html()).findall(".//td")
    assert [cell.text for cell in cells] == ["=1+1", "-1234.50", "<b>学习</b>", "2.00"]
    assert ["mso-number-format" in cell.get("style") for cell in cells] == [True, False, True, False]


def test_a_huge_table_is_not_copied():
    with pytest.raises(UserError, match="too many to copy"):
        table_mime(table_of({"n": range(1_000_000)}))
