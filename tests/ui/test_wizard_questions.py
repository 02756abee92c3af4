import pytest

from tests.importing.files import as_text, sessions_of
from tests.ui.test_wizard import finish, go_on, wizard_for  # noqa: F401

DURATIONS = [
    ["user", "action", "time"],
    *(["ann", code, time] for code, time in zip("ABCABCAB", "31415926", strict=True)),
]


@pytest.mark.parametrize(
    ("text", "question", "answer", "sessions"),
    [
        ("Ann,Ben,Cleo\nA,B,A\nB,A,A\nA,A,B\nB,B,B\n", "layout", "wide_columns", ["ABAB", "BAAB", "AABB"]),
        (as_text(DURATIONS), "time", "duration", ["ABCABCAB"]),
        ("user,code\na1,A\na1,B\na2,B\na2,A\nNone,A\nNone,A\n", "na_ids", "keep", ["AB", "BA", "AA"]),
    ],
)
def test_the_import_waits_for_an_answer(wizard_for, text, question, answer, sessions):  # noqa: F811
    wizard = wizard_for(text)
    go_on(wizard)
    assert not wizard.forward.isEnabled()
    wizard.questions.cards[question].answers[answer].click()
    wizard.settle()
    assert ["".join(codes) for codes in sessions_of(finish(wizard))] == sessions
