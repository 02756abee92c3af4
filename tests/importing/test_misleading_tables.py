"""Tables that have a wrong reading which looks plausible."""

import json
import random

import numpy as np
import pytest

from seqdesk.core.progress import Progress
from seqdesk.importing import sampling
from seqdesk.importing.imported import MappingError
from seqdesk.importing.importer import Pasted, read_attributes
from seqdesk.importing.readers import text
from seqdesk.importing.recipe import Recipe
from tests.importing.files import as_text, events, left_out, made_up, read, sessions_of
from tests.importing.test_readers import book

SESSIONS = made_up()
EVENTS = events(SESSIONS)
NAMES = ["Ann", "Ben", "Cleo", "Dev", "Eli", "Flo"]


def readings(table, question):
    """The import must stop at this question; the sessions that each answer gives."""
    with pytest.raises(MappingError) as refusal:
        read(table)
    [asked] = [one for one in refusal.value.questions if one.chosen is None]
    assert asked.id == question
    answered = {option.id: read(table, **option.changes) for option in asked.options}
    for answer, imported in answered.items():
        assert [one.chosen for one in imported.questions if one.id == question] == [answer]
    return {answer: sessions_of(imported) for answer, imported in answered.items()}


LOG = [[f"p{s}", step, code] for s, step, code in EVENTS]
SUBHEADED = {
    "labels": [["user", "step", "code"], ["Participant number", "Position in the task", "What was done"], *LOG],
    "a translation": [["user", "step", "code"], ["Teilnehmer", "Schritt", "Verhalten"], *LOG],
    "types": [["user", "step", "code"], ["string", "integer", "string"], *LOG],
    "units": [["user", "onset", "code"], ["", "s", ""], *LOG],
    "two more": [["user", "step", "code"], ["Who was it?", "Which turn?", "Coded as"], ["text", "int", "text"], *LOG],
    "two columns": [["id", "code"], ["Respondent", "Answer given"], *(row[::2] for row in LOG)],
    "names": [["user", "code"], ["Student name", "Behaviour"], *([NAMES[s - 1], code] for s, _, code in EVENTS)],
    "wide": [
        ["id", *(f"Q{n}" for n in range(1, 15))],
        ["Response ID", *(f"What did you do at step {n}?" for n in range(1, 15))],
        *([f"R_{s}", *codes] for s, codes in enumerate(SESSIONS)),
    ],
    "a column that was added": [
        ["user", "step", "code", "site"],
        ["Participant", "Turn", "Behaviour", "Oslo"],
        *([*row, "Oslo"] for row in LOG),
    ],
    "written out": [
        ["id", "sequence"],
        ["Participant", "The moves in their order"],
        *([s, " > ".join(codes)] for s, codes in enumerate(SESSIONS)),
    ],
}


@pytest.mark.parametrize("kind", SUBHEADED)
def test_further_header_rows_are_no_events(kind):
    imported = read(SUBHEADED[kind], header_row=1)
    assert sessions_of(imported) == sessions_of(read(SUBHEADED[kind])) == SESSIONS
    assert left_out(imported) == {"subheader": [2, 3] if kind == "two more" else [2]}


def test_qualtrics(tmp_path):
    sessions = made_up(8, 5, 5)
    names = ["StartDate", "Progress", "Finished", "ResponseId", *(f"Q1_{n}" for n in range(1, 6))]
    texts = ["Start Date", "Progress", "Finished", "Response ID", *(f"What did you do? - {n}" for n in range(1, 6))]
    rows = [[f"2024-03-1{s} 10:00:00", 100, "True", f"R_{s}x", *codes] for s, codes in enumerate(sessions)]
    table = [names, texts, [json.dumps({"ImportId": name}) for name in names], *rows]
    assert sessions_of(read(table)) == sessions
    assert sessions_of(read(book(tmp_path / "survey.xlsx", {"Sheet0": [names, texts, *rows]}))) == sessions
    assert read_attributes(Pasted(as_text(table)), Progress())["Progress"].tolist() == ["100"] * 8


def test_joined_exports_repeat_both_header_rows():
    top = SUBHEADED["labels"][:2]
    imported = read([*top, *LOG[:30], *top, *LOG[30:]], header_row=1)
    assert sessions_of(imported) == SESSIONS


@pytest.mark.parametrize("first", [["pilot", "Rare"], ["teacher", "Plan"], ["p0", "Start"], ["Zoe", "login"]])
@pytest.mark.parametrize("step", [[], [1]])
def test_an_odd_first_event_is_data_unless_all_of_it_is_odd(first, step):
    table = [["user", "code", *["step"] * len(step)], first + step, *([u, c, *[n] * len(step)] for u, n, c in LOG)]
    if step or first[1] == "Plan" or first[0] == "p0":
        assert not read(table).left_out
    assert [first[1]] in sessions_of(read(table, subheaders="keep"))


@pytest.mark.parametrize("heads", [NAMES, ["Ann", "Ben"], ["AB12", "XY07", "KL33"], ["Ann", "Mark", "Sid", "Cleo"]])
def test_short_columns_under_names_are_asked_about(heads):
    sessions = made_up(len(heads), len(heads) + 2, len(heads) + 2, codes="ABC")
    rows = [list(row) for row in zip(*sessions, strict=True)]
    by_name = [codes for _, codes in sorted(zip(heads, sessions, strict=True))]
    assert readings([heads, *rows], "layout") == {"wide_columns": by_name, "wide": rows}


def test_notes_beside_columns_under_names_name_no_rows():
    sessions = made_up(6, 20, 20)
    table = [[*NAMES, "remark"], *zip(*sessions, ["", "late", "", "noisy"] * 5, strict=True)]
    assert readings(table, "layout")["wide_columns"] == sessions


@pytest.mark.parametrize(("beside", "cell"), [("Nr", "{}"), ("Minute", "{}"), ("Time", "10:0{}:00")])
def test_columns_under_names_beside_their_steps(beside, cell):
    sessions = made_up(6, 8, 8)
    assert sessions_of(read([[beside, *NAMES], *zip(map(cell.format, range(8)), *sessions, strict=False)])) == sessions


@pytest.mark.parametrize("heads", ["Mon Tue Wed Thu", "first second third fourth", "Jul.93 Aug.93 Sep.93 Oct.93"])
@pytest.mark.parametrize("count", [5, 40])
def test_rows_under_the_names_of_steps(heads, count):
    sessions = made_up(count, 4, 4)
    assert sessions_of(read([heads.split(), *sessions])) == sessions


def test_a_first_session_is_no_header():
    sessions = [list("ABCD"), list("BADC"), list("CDAB"), list("DCBA")]
    assert sessions_of(read(sessions)) == sessions
    sessions = [list("ABCDEF"), list("BADCFE"), list("FEDCBA")]
    assert (
        sessions_of(read([[name, " > ".join(codes)] for name, codes in zip(NAMES, sessions, strict=False)])) == sessions
    )


@pytest.fixture(params=[False, True], ids=["at once", "in pieces"])
def small_sample(request, monkeypatch):
    monkeypatch.setattr(sampling, "_SAMPLED_ROWS", 600)
    monkeypatch.setattr(sampling, "_STRETCH", 40)
    if request.param:
        monkeypatch.setattr(text, "HEAD_BYTES", 3_000)


@pytest.mark.usefixtures("small_sample")
@pytest.mark.parametrize("name", ["session", "id", "zz"])
@pytest.mark.parametrize(("count", "length", "afresh"), [(6, 700, False), (400, 12, False), (400, 12, True)])
def test_a_file_sorted_by_group(name, count, length, afresh):
    sessions, half = made_up(count, length, length), count // 2
    rows = (
        [("control", "prompted")[s > half], (s - 1) % (half if afresh else count), c] for s, _, c in events(sessions)
    )
    imported = read([["group", name, "code"], *rows])
    assert sorted(sessions_of(imported)) == sorted(sessions)
    assert imported.sequences.attribute(imported.sequences.group).value_counts().tolist() == [half, half]
    assert imported.sequences.actor_count >= half


@pytest.mark.usefixtures("small_sample")
@pytest.mark.parametrize(("name", "everywhere"), [("zz", True), ("user", False)])
def test_the_top_of_the_file_shows_one_person(name, everywhere):
    sessions = made_up(5, 900, 1_000)
    rows = ([f"p{s}" * (everywhere or step == 1), code] for s, step, code in events(sessions))
    assert sessions_of(read([[name, "code"], *rows])) == sessions


def test_a_few_teams_that_meet_several_times_stay_actors():
    rows = ([f"Group {(s + 1) // 2}", 2 - s % 2, code] for s, _, code in EVENTS)
    imported = read([["group", "session", "code"], *rows])
    assert (sessions_of(imported), imported.used.actor) == (SESSIONS, ("group",))


DURATIONS = {
    "seconds": lambda draw: round(draw.lognormvariate(2, 1), 2),
    "whole": lambda draw: draw.randint(1, 9),
    "clock": lambda draw: f"0:00:{min(59, int(draw.expovariate(0.1))):02}",
}


@pytest.mark.parametrize("kind", DURATIONS)
@pytest.mark.parametrize("woven", [False, True])
def test_durations_called_time_are_not_sorted_unasked(kind, woven):
    draw = random.Random(3)
    rows = [[f"p{s}", code, DURATIONS[kind](draw)] for s, _, code in sorted(EVENTS, key=lambda event: event[woven])]
    answers = readings([["user", "action", "time"], *rows], "time")
    assert answers["duration"] == SESSIONS != answers["moment"]


@pytest.mark.parametrize("order", ["none", "code", "user, on one clock"])
def test_times_of_rows_in_another_order_are_sorted(order):
    draw, sessions = random.Random(3), made_up(6, 30, 40)
    clock = np.cumsum([draw.expovariate(0.1) for _ in events(sessions)])
    rows = [
        [f"p{s}", code, clock[n] - clock[n - step + 1] * ("clock" not in order)]
        for n, (s, step, code) in enumerate(events(sessions))
    ]
    draw.shuffle(rows)
    rows.sort(key=lambda row: row[: {"none": 0, "code": 2}.get(order, 1)])
    assert sessions_of(read([["user", "action", "time"], *rows])) == sessions


def clocked(seconds, fraction=""):
    return [["ann", f"{t // 60 % 60:02}:{t % 60:02}{fraction}", "ABC"[n * n % 7 % 3]] for n, t in enumerate(seconds)]


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("fraction", ["", ".0"])
def test_minutes_and_seconds_run_on_through_the_hour(direction, fraction):
    seconds = list(range(1_000, 9_000, 317))
    rows = clocked(seconds, fraction)
    imported = read([["user", "time", "code"], *rows[::direction]])
    assert sessions_of(imported) == [[row[2] for row in rows]]
    assert imported.sequences.times.tolist() == seconds


def test_hours_and_minutes_run_on_through_midnight():
    rows = [["ann", time, code] for time, code in zip(["23:40", "23:55", "00:05", "00:30"], "ABCD", strict=True)]
    assert (np.diff(read([["user", "time", "code"], *rows]).sequences.times) / 60).tolist() == [15, 10, 25]


def test_the_clock_of_a_second_recording_is_asked_about():
    rows = clocked([*range(0, 900, 100), *range(50, 650, 100)])
    codes = [row[2] for row in rows]
    assert readings([["user", "time", "code"], *rows], "time_restarts") == {
        "run-on": [codes],
        "split": [codes[:9], codes[9:]],
        "sort": [[row[2] for row in sorted(rows)]],
    }


def test_speakers_who_are_listed_one_after_the_other_are_woven_together():
    rows = clocked(range(0, 3_500, 100))
    listed = [[*row, who] for who, turns in (("T", rows[::2]), ("S", rows[1::2])) for row in turns]
    assert sessions_of(read([["session", "time", "code", "speaker"], *listed])) == [[row[2] for row in rows]]


@pytest.mark.parametrize("ids", [["AB", "NA", "CD", "EF", "GH", "JK"], ["Ann", "Ben", "None", "Dev", "Eli", "Null"]])
@pytest.mark.parametrize("name", ["user", "session"])
def test_an_id_that_looks_like_the_others_is_one(ids, name):
    imported = read([[name, "code"], *([ids[s - 1], code] for s, _, code in EVENTS)])
    assert sorted(sessions_of(imported)) == sorted(SESSIONS)
    assert set(imported.sequences.actor_names) == set(ids)


@pytest.mark.parametrize("word", ["NA", "None"])
def test_a_block_of_rows_under_an_odd_id_is_asked_about(word):
    table = [["user", "code"], *([word if s == 6 else f"a{s}", code] for s, _, code in EVENTS)]
    assert readings(table, "na_ids") == {"missing": SESSIONS[:5], "keep": SESSIONS}
    wide = [["id", "sequence"], *([word if s == 5 else f"a{s}", " > ".join(c)] for s, c in enumerate(SESSIONS))]
    assert sessions_of(read(wide)) == SESSIONS


def test_scattered_rows_of_nobody_are_left_out():
    rows = [row for s, step, code in EVENTS for row in [[NAMES[s - 1], code], ["None", "Ping"]][: 1 + (step == 3)]]
    assert sessions_of(read([["user", "code"], *rows])) == SESSIONS


def test_a_recipe_of_the_first_release_asks_the_newer_questions_of_new_data():
    saved = read([["user", "code"], *(row[::2] for row in LOG)]).recipe.model_dump(mode="json")
    recipe = Recipe.model_validate(
        {k: v for k, v in saved.items() if k not in ("subheaders", "na_ids", "time_restarts")}
    )
    table = [["user", "code"], *(["NA" if s == 6 else f"a{s}", code] for s, _, code in EVENTS)]
    with pytest.raises(MappingError, match="an id, or a missing value"):
        read(table, **recipe.model_dump())
    assert sessions_of(read(table, **recipe.changed(na_ids="missing").model_dump())) == SESSIONS[:5]
