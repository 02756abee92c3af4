import datetime
import gzip
import json
import multiprocessing
import random
import zipfile
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from seqdesk.core.errors import Cancelled, UserError
from seqdesk.core.progress import Progress
from seqdesk.importing import sampling, table
from seqdesk.importing.importer import import_files
from seqdesk.importing.readers import text, workbook
from seqdesk.importing.recipe import Recipe
from tests.importing.files import as_text, events, left_out, made_up, notices, read, sessions_of

TRUTH = made_up(codes=["Plan", "Read", "Write", "Check"])
EVENTS = events(TRUTH)
ROWS = [("user", "step", "code"), *EVENTS]
FRAME = pd.DataFrame(EVENTS, columns=ROWS[0])
CSV = as_text(ROWS)
RECORDS = [{"user": {"id": s}, "event": {"name": code}} for s, _, code in EVENTS]
TEXTS = {
    "semicolons": as_text(ROWS, ";"),
    "bars": as_text(ROWS, "|"),
    "spaces": as_text(ROWS, " "),
    "sep line": "sep=;\n" + as_text(ROWS, ";"),
    "old Mac": CSV.replace("\n", "\r"),
    "titles": "Study 3, wave 2\nExported by:,Ann\nDate:,2024-01-01\n\n" + CSV,
    "two header rows": "Who,What,\n" + CSV,
    "padded": "".join(f'{user}, {step}, "{code}", "x, y"\n' for user, step, code in ROWS),
    "row names": "user step code\n" + as_text([(n, *row) for n, row in enumerate(EVENTS)], " "),
    "loose quotes": "user\ttext\tcode\n" + "".join(f'{s}\t"so {n}, she said\t{code}\n' for s, n, code in EVENTS),
    "Markdown": "```\n|user|code|\n|---|---|\n" + "".join(f"| {s} | {code} |\n" for s, _, code in EVENTS) + "```\n",
    "JSON": json.dumps(RECORDS),
    "JSON, wrapped": json.dumps({"meta": {"tags": ["x"]}, "data": {"rows": RECORDS}}, indent=1),
    "JSON, nested": json.dumps([{"user": s, "log": [{"action": c} for c in codes]} for s, codes in enumerate(TRUTH)]),
    "JSON, keyed": json.dumps({f"s{s}": [{"action": c} for c in codes] for s, codes in enumerate(TRUTH)}),
    "JSON, lists": json.dumps(TRUTH),
    "JSON, keyed lists": json.dumps({f"s{s}": codes for s, codes in enumerate(TRUTH)}),
    "JSON, columns": json.dumps(FRAME.to_dict("list")),
    "JSON, pandas": FRAME.to_json(),
    "JSON, rows": json.dumps(ROWS),
    "JSON Lines": "".join(f"[INFO] {json.dumps(record)}\n" for record in RECORDS),
    "SPMF": "".join(" -1 ".join(codes) + " -1 -2\n" for codes in TRUTH),
    "baskets": "sequenceID eventID SIZE items\n" + "".join(f"{s} {step} 1 {code}\n" for s, step, code in EVENTS),
    "SDIS": "Event;\n" + "".join(f"<Pair {s}> {' '.join(codes)} /\n" for s, codes in enumerate(TRUTH)),
}


def saved(folder, name, data):
    (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder / name


def book(path, sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd hh:mm"}) as file:
        for name, rows in sheets.items():
            sheet = file.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number + 2, 1, row)
    return path


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(text, "HEAD_BYTES", 400)
    monkeypatch.setattr(text, "BLOCK_BYTES", 90)


@pytest.mark.parametrize("kind", TEXTS)
def test_kinds_of_text(kind):
    assert sessions_of(read(TEXTS[kind])) == TRUTH


@pytest.mark.parametrize("kind", TEXTS)
def test_reading_in_pieces_changes_nothing(kind, small_pieces):
    assert sessions_of(read(TEXTS[kind])) == TRUTH


@given(st.lists(st.tuples(st.text('x",\n ', max_size=6), st.booleans()), min_size=30, max_size=60))
def test_pieces_end_where_rows_do(notes):
    rows = [("user", "note", "code", "more")]
    rows += [(1, note, f"c{n}", "m")[: 4 - short] for n, (note, short) in enumerate(notes)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "HEAD_BYTES", 50)
        patch.setattr(text, "BLOCK_BYTES", 70)
        imported = read(rows, separator=",", header_row=1, code=["code"], session=[], order=[], time=[])
    assert sessions_of(imported) == [[f"c{n}" for n in range(len(notes))]]
    assert imported.sequences.source_rows.tolist() == list(range(2, len(rows) + 1))


def test_a_preview_reads_only_the_start(tmp_path, small_pieces):
    path = saved(tmp_path, "log.csv", CSV + '7,1,"never closed')
    imported = read(path, preview=True)
    assert not imported.complete
    assert sessions_of(imported)[0] == TRUTH[0]
    with pytest.raises(UserError, match="ends inside quotation marks"):
        read(path)


def test_steps_and_groups_that_come_late_are_found(small_pieces):
    short = made_up(40, 3, 4, "ABC")
    assert sessions_of(read([*short, list("ABCABCAB")])) == [*short, list("ABCABCAB")]
    rows = [("user", "cond", "code"), *((s, "ab"[s > 30], code) for s, _, code in events(short))]
    assert read(rows).sequences.group == "cond"


@pytest.mark.parametrize(
    ("encoding", "code"),
    [
        ("utf-8", "Soë Mîbö-Deçmârâ"),
        ("utf-8-sig", "学习"),
        ("utf-16", "Übung"),
        ("utf-16-be", "Übung"),
        ("cp1252", "Évaluer l’idée"),
        ("gb18030", "观看视频"),
        ("cp932", "ログイン"),
    ],
)
def test_encodings_are_found_well_past_the_header(tmp_path, small_pieces, encoding, code):
    packed = gzip.compress((CSV + f"7,1,{code}\n").encode(encoding))
    assert sessions_of(read(saved(tmp_path, "log.gz", packed))) == [*TRUTH, [code]]


def test_a_chosen_encoding_does_not_spoil_a_unicode_file(tmp_path):
    for encoding in ("cp1251", "utf-8"):
        path = saved(tmp_path, "log.csv", "user,code\na,Вопрос\n".encode(encoding))
        assert read(path, encoding="cp1251").sequences.names == ("Вопрос",)


def test_typed_files(tmp_path):
    numbered = FRAME.assign(code=FRAME["code"].map({"Plan": 1, "Read": 2, "Write": 3, "Check": 4}))
    labels = {"code": {1: "Plan", 2: "Read", 3: "Write", 4: "Check"}}
    pyreadstat.write_sav(numbered, tmp_path / "log.sav", variable_value_labels=labels)
    pyreadstat.write_dta(numbered, tmp_path / "log.dta", variable_value_labels=labels)
    moments = pd.to_datetime(FRAME["step"] + 1_700_000_000, unit="s", utc=True).dt.tz_convert("Asia/Tokyo")
    nested = FRAME.assign(step=moments, code=[{"name": code} for code in FRAME["code"]]).rename(columns={"step": "at"})
    nested.sample(frac=1, random_state=1).to_parquet(tmp_path / "log.parquet", index=False)
    for name in ("log.sav", "log.dta", "log.parquet"):
        assert sessions_of(read(tmp_path / name)) == TRUTH
    assert read(tmp_path / "log.parquet").sequences.times[0] == 1_700_000_001


def test_the_data_sheets_of_a_workbook_are_found(tmp_path):
    sheets = {"Notes": [["Read me"]], "Grades": [("user", "grade"), *((n, n % 3) for n in range(200))]}
    sheets |= {
        f"Lesson {s}": [("speaker", "code"), *zip("TS" * 9, codes, strict=False)] for s, codes in enumerate(TRUTH)
    }
    path = book(tmp_path / "book.csv", sheets)
    imported = read(path)
    assert sessions_of(imported) == TRUTH
    assert (imported.used.header_row, imported.raw.sheets, imported.recipe.sheets) == (3, tuple(sheets), None)
    assert sessions_of(read(path, sheets=["lesson 2"])) == [TRUTH[2]]
    with pytest.raises(UserError, match="no sheet “Data”"):
        read(path, sheets=["Data"])


def test_date_and_time_cells(tmp_path):
    day, rows = datetime.date(2024, 3, 1), [(datetime.time(9, 0, 30), "B"), (datetime.time(8), "A")]
    imported = read(book(tmp_path / "b.xlsx", {"Log": [("date", "time", "code"), *((day, *row) for row in rows)]}))
    assert imported.sequences.times.tolist() == [1_709_280_000, 1_709_283_630]


def test_a_large_workbook_is_previewed_in_part_and_read_apart(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "_QUICK_BYTES", 5_000)
    path = book(tmp_path / "large.xlsx", {"Log": ROWS})
    assert 10 < read(path, preview=True).rows_read < len(EVENTS)
    assert sessions_of(read(path)) == TRUTH
    progress = Progress(lambda done, _: multiprocessing.active_children() and progress.cancel())
    with pytest.raises(Cancelled):
        import_files([path], Recipe(), progress)
    assert not multiprocessing.active_children()


def test_each_file_is_a_session_unless_they_continue_one_log(tmp_path):
    def files(row):
        return tuple(
            saved(
                tmp_path,
                f"lesson {s}.csv",
                as_text([row(s, None, None), *(row(s, *event) for event in enumerate(codes))]),
            )
            for s, codes in enumerate(TRUTH)
        )

    recordings = read(files(lambda s, step, code: ("Ann", step, code) if code else ("subject", "onset", "code")))
    assert sessions_of(recordings) == TRUTH
    assert recordings.sequences.sessions["session"][0] == "lesson 0"
    log = files(
        lambda s, step, code: ("Ann", f"2024-01-0{s + 1} 9:{step:02}", code) if code else ("user", "time", "code")
    )
    assert sessions_of(read(log)) == [[code for codes in TRUTH for code in codes]]
    with pytest.raises(UserError, match="other columns"):
        read((log[0], saved(tmp_path, "grades.csv", "name,grade\na,1\n")))


def test_a_cut_off_last_row_is_left_out():
    assert left_out(read("user,code,page\na,Read,1\na,Write,2\na,Wr")) == {"cut-off": [4]}
    assert "left-out-unreadable" in notices(read(TEXTS["JSON Lines"][:-9]))


def test_conditions_and_simultaneous_items():
    sdis = read("Event A B * Sex (m f);\nA B; B A (2)/\n(m) A A/\n").sequences
    assert sdis.attributes["Sex"].tolist() == ["f", "f", "m"]
    assert sessions_of(read("@ITEM=1=ask\n2 1 -1 <3> 1 -1 -2\n")) == [["2 + ask", "ask"]]


def zipped(folder, name, data=b"x"):
    with zipfile.ZipFile(folder / "made.zip", "w") as archive:
        archive.writestr(name, data)
    return (folder / "made.zip").read_bytes()


def whole_book(folder):
    return book(folder / "whole.xlsx", {"Log": ROWS}).read_bytes()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf\n \n", "is empty"),
        (b"user,time,code\n", "no rows of data"),
        (b"[]", "no rows of data"),
        (random.Random(1).randbytes(5_000), "binary"),
        (bytes(5_000), "binary"),
        (b"%PDF-1.7", "PDF"),
        (b"\x89PNG\r\n", "picture"),
        (b"<!DOCTYPE html><table>", "web page"),
        (gzip.compress(CSV.encode())[:-30], "cut off"),
        (TEXTS["JSON"][:-40].encode(), "cut off"),
        (TEXTS["SPMF"][:-12].encode(), "cut off"),
        (TEXTS["SDIS"][:-8].encode(), "cut off"),
        (b"Timed;\nA,1 B,2 /\n", "event sequences"),
        (b"PAR1\x15\x04", "Parquet"),
        (b"$FL2@(#) IBM SPSS", "SPSS"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "password"),
        (b"[" * 100_000, "nested over"),
        (b'{"a":' * 70 + b"1" + b"}" * 70, "nested over"),
        (lambda folder: whole_book(folder)[:3_000], "cut off"),
        (lambda folder: zipped(folder, "word/document.xml"), "Word document"),
        (lambda folder: zipped(folder, "log.csv"), "zip archive"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_files_get_a_message_that_names_the_cause(tmp_path, data, cause):
    with pytest.raises(UserError, match=cause):
        read(saved(tmp_path, "data.csv", data(tmp_path) if callable(data) else data))


def test_files_that_cannot_be_opened(tmp_path, monkeypatch):
    with pytest.raises(UserError, match="not found"):
        read(tmp_path / "gone.csv")
    with pytest.raises(UserError, match="is a folder"):
        read(tmp_path)

    def locked(*_):
        raise PermissionError

    monkeypatch.setattr(Path, "open", locked)
    with pytest.raises(UserError, match="is locked"):
        read(tmp_path / "open in Excel.csv")


def test_limits(tmp_path, monkeypatch, small_pieces):
    far = tmp_path / "far.xlsx"
    with xlsxwriter.Workbook(far) as file:
        sheet = file.add_worksheet()
        sheet.write("A1", "code")
        sheet.write("XFD1048576", "stray")
    with pytest.raises(UserError, match="XFD1048576"):
        read(far)
    for module, limit, source, cause in [
        (workbook, "MAX_UNPACKED_BYTES", far, "unpacks to over"),
        (text, "MAX_TEXT_BYTES", saved(tmp_path, "log.gz", gzip.compress(CSV.encode())), "GB of text"),
        (text, "MAX_LINE_BYTES", "user,code\na," + "x" * 2_000, "has a row of over"),
        (table, "MAX_EVENTS", CSV * 10, "rows or events"),
    ]:
        with monkeypatch.context() as patch:
            patch.setattr(module, limit, 500)
            with pytest.raises(UserError, match=cause):
                read(source)


def damaged(data, draw):
    data = bytearray(data)
    for _ in range(draw.choice([1, 1, 3, 20])):
        at = draw.randrange(len(data) + 1)
        marks = [b'"', b",", b"\n", b"\r", b"\0", b"{", b"[", b"]", b"/", b";", b"(", b"<", b" -1 ", b"9" * 30]
        data[at : at + draw.choice([0, 0, 1, 9, 300, 9_999])] = draw.choice([b"", draw.randbytes(2), *marks])
    return bytes(data)


@pytest.mark.parametrize("kind", TEXTS)
def test_any_bytes_give_data_or_a_message(tmp_path, kind):
    draw, read_whole = random.Random(kind), 0
    for data in [TEXTS[kind].encode(), *(damaged(TEXTS[kind].encode(), draw) for _ in range(12))]:
        try:
            sequences = read(saved(tmp_path, "data", data)).sequences
        except UserError:
            continue
        assert sequences.lengths.min() > 0
        assert sequences.codes.min() >= 0
        read_whole += 1
    assert read_whole


def test_a_rare_tick_far_down_is_a_code(monkeypatch):
    monkeypatch.setattr(sampling, "_SAMPLED_ROWS", 10)
    rows = [(n // 5, "x" * (n % 2), "x" * (1 - n % 2), "") for n in range(50)]
    assert read([("id", "A", "B", "rare"), *rows, (9, "", "", "x")]).sequences.names == ("A", "B", "rare")


def test_a_long_sdis_file_is_read_in_pieces(small_pieces):
    sessions = made_up(60, codes="ABC")
    units = (f"<Wow! {s}> {' '.join(codes)} ! a note\nof two lines ! /\n" for s, codes in enumerate(sessions))
    source = "Event;\n" + "".join(units)
    whole, preview = read(source), read(source, preview=True)
    assert sessions_of(whole) == sessions
    assert whole.sequences.source_rows[-1] == 120
    assert not preview.complete
    assert sessions_of(preview)[:3] == sessions[:3]
