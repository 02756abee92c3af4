import io
import json
import os
import signal
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import create_model

from seqdesk.core.analysis import Analysis
from seqdesk.core.errors import Cancelled, UserError, explain
from seqdesk.core.figures import Curve, Rule, Series
from seqdesk.core.preparation import CollapseRepeats, SplitAtIdleGaps
from seqdesk.core.progress import Progress
from seqdesk.core.result import Result, Table
from seqdesk.core.sequences import Sequences
from seqdesk.core.settings import setting
from seqdesk.core.style import Style
from seqdesk.importing.importer import import_files
from seqdesk.importing.recipe import Recipe
from seqdesk.methods.catalogue import ANALYSES
from seqdesk.project import storage
from seqdesk.project.project import Project, Source
from seqdesk.project.storage import load_project, save_project
from tests.projects import project_of
from tests.studies import RELEASED_PROJECTS, assert_same, hostile_study, room_for

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


@pytest.fixture(scope="module")
def small():
    sequences = Sequences.from_lists([list("abbca"), list("cab")], [[0, 1, 2, 90, 91], [0, 5, 6]], ["Ann", "Bo"])
    return project_of(sequences, (SplitAtIdleGaps(seconds=60), CollapseRepeats())).computed("overview", Progress())


@pytest.fixture
def saved(small, tmp_path):
    save_project(small, tmp_path / "study.seqdesk")
    return tmp_path / "study.seqdesk"


def with_result(project, **parts):
    return project.with_runs(
        {"overview": replace(project.runs["overview"], result=Result(reading=(), methods="", **parts))}
    )


def reopened(project, folder):
    save_project(project, folder / "p.seqdesk")
    return load_project(folder / "p.seqdesk")


def edit(path, member, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    content = json.loads(members[member])
    change(content)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (members | {member: json.dumps(content)}).items():
            archive.writestr(name, data)


def all_text(path):
    """Everything in the file, unpacked."""
    with zipfile.ZipFile(path) as archive:
        return "\n".join(
            str(pq.read_table(io.BytesIO(archive.read(name))).to_pydict())
            if name.endswith(".parquet")
            else str(json.loads(archive.read(name)))
            for name in archive.namelist()
        )


def test_every_analysis_reopens_whole_and_current_without_computing(tmp_path, monkeypatch):
    style = Style(order=("学习",), colours={"=1+1": "#112233"}, positions={"a > b": (0.25, -1.0)})
    project = replace(hostile_study(), style=style, window_state="AAAA")
    monkeypatch.delattr(Analysis, "execute")
    again = reopened(project, tmp_path)
    assert_same(project, again)
    assert [name for name in ANALYSES if not again.is_current(name)] == []


@pytest.mark.parametrize("threads", ["1", "2"])
def test_a_reopened_project_gives_equal_tables_on_any_number_of_cores(tmp_path, monkeypatch, threads):
    project = hostile_study()
    monkeypatch.setenv("SEQDESK_THREADS", threads)
    repeated = reopened(project, tmp_path).recomputed(Progress())
    for name, run in project.runs.items():
        assert_same(run.result.tables, repeated.runs[name].result.tables, name)


def test_steps_come_back_and_outdated_results_stay_outdated(small, tmp_path):
    project = small.with_data(small.source, small.steps[:1], Progress())
    again = reopened(project, tmp_path)
    assert again.steps == small.steps[:1]
    assert not again.is_current("overview")
    assert again.with_data(again.source, small.steps, Progress()).is_current("overview")


def test_a_later_version_with_other_defaults_and_more_settings_changes_no_run(tmp_path, monkeypatch):
    project = hostile_study()
    project = replace(project, settings={name: s for name, s in project.settings.items() if s.as_text()})
    save_project(project, tmp_path / "p.seqdesk")
    for name, analysis in ANALYSES.items():
        changes = {"novel": (bool, setting(False, "Novel", ""))}
        if "seed" in analysis.settings.model_fields:
            changes["seed"] = (int, setting(99, "Seed", ""))
        later = create_model("Later", __base__=analysis.settings, **changes)
        monkeypatch.setitem(ANALYSES, name, replace(analysis, settings=later))
    again = load_project(tmp_path / "p.seqdesk")
    assert all(map(again.is_current, ANALYSES))
    assert {getattr(again.settings_of(name), "seed", 1) for name in ANALYSES} == {1}


def test_every_kind_of_column_and_odd_number_survives(small, tmp_path):
    frame = pd.DataFrame(
        {
            "text": ["学习", None, ""],
            "loose": pd.Series(["a", "b", None], dtype=object),
            "flag": pd.array([True, None, False]),
            "count": pd.array([1, None, 3]),
            "small": np.array([1, 2, 3], np.int8),
            "real": [np.nan, -np.inf, 5e-324],
            "kind": pd.Categorical(["z", None, "z"], ["z", "unused", "a"], ordered=True),
            "level": pd.Categorical([1.5, 2.0, 1.5]),
            "when": pd.to_datetime(["2025-01-01", None, "2025-06-01"]),
            "share": [0.25, 0.5, 0.75],
        }
    )
    matrix = pd.DataFrame(np.arange(12.0).reshape(3, 4), columns=list("abcd"), copy=False)
    frames = [frame, frame[:0], frame[[]], pd.DataFrame(), matrix, matrix[["d", "a"]]]
    curve = Curve(
        **dict.fromkeys(["name", "title", "x_label", "y_label"], "c"),
        x=np.empty(0),
        series=(Series(values=np.eye(3)[::2, 1], marked=np.array([True, False])),),
        rules=(Rule(value=np.nan), Rule(value=np.float64(-np.inf))),
    )
    project = with_result(
        small,
        tables=tuple(Table(name="t", title="T", frame=frame) for frame in frames),
        figures=(curve,),
        arrays={"cube": np.arange(24, dtype=np.uint16).reshape(2, 3, 4).T, "one": np.array(2.5)},
    )
    assert_same(project.runs, reopened(project, tmp_path).runs)


def test_arrays_come_back_shared_and_fit_for_kernels(tmp_path):
    again = reopened(project_of(Sequences.from_lists([list("abc")], [[0, 1, 2]])), tmp_path)
    assert again.prepared.sequences.codes is again.source.sequences.codes
    assert again.sequences.times.flags.carray


def test_what_could_not_be_reopened_is_not_saved(small, saved):
    before = saved.read_bytes()
    with pytest.raises(TypeError):
        save_project(with_result(small, references=(None,)), saved)
    assert saved.read_bytes() == before


def test_a_moodle_project_holds_no_unmapped_column(tmp_path):
    header = "Time,User full name,Affected user,Event context,Component,Event name,Description,Origin,IP address"
    rows = [
        f'"13/03/24, 10:{59 - row:02}",User {row % 3},Hiddenperson,Course: Secretcourse,System,Event {row % 4},'
        f"The user with id '{row}' viewed Confidential,web,203.0.113.{row}"
        for row in range(40)
    ]
    (tmp_path / "moodle.csv").write_text("\n".join([header, *rows]))
    imported = import_files([tmp_path / "moodle.csv"], Recipe(), Progress())
    source = Source(
        sequences=imported.sequences, recipe=imported.recipe, file_names=("moodle.csv",), notices=imported.notices
    )
    save_project(Project.start(source, (), Progress()).computed("overview", Progress()), tmp_path / "p.seqdesk")
    text = all_text(tmp_path / "p.seqdesk")
    assert "User 2" in text
    assert "Event 3" in text
    assert [word for word in ("203.0.113", "Confidential", "Hiddenperson", tmp_path.name) if word in text] == []


@pytest.mark.parametrize("release", RELEASED_PROJECTS)
def test_the_first_version_of_the_format_still_opens(release):
    project = load_project(RELEASED_PROJECTS[release])
    assert (project.source.sequences.event_count, project.source.sequences.actor_count) == (1200, 24)
    assert project.style.colours == {"Quiz": "#aa3377"}
    assert {"overview", "tna", "lsa", "spm", "hmm"} <= project.runs.keys()
    assert all(map(project.is_current, project.runs))
    repeated = project.computed("tna", Progress())
    assert_same(*(it.runs["tna"].result.table("transitions").frame["count"].to_numpy() for it in (project, repeated)))


@pytest.mark.parametrize(("name", "noun"), [("hmm", "states"), ("hmm-clusters", "clusters")])
def test_a_model_of_the_first_release_shows_its_other_sizes_without_refitting(name, noun):
    project = load_project(RELEASED_PROJECTS["1.0.0"])
    models = project.runs[name].result.table("models").frame
    for size in models[noun].tolist():
        project = project.with_settings(name, project.settings_of(name).model_copy(update={noun: size}))
        project = project.computed(name, Progress())
        assert len(project.runs[name].result.table(noun).frame) == size
        assert project.runs[name].release == "1.0.0"
        assert_same(*(it["bic"].to_numpy() for it in (models, project.runs[name].result.table("models").frame)))


@pytest.mark.parametrize("content", [b"", b"actor,code\n1,a\n"])
def test_another_kind_of_file_is_refused(tmp_path, content):
    (tmp_path / "p.seqdesk").write_bytes(content)
    with pytest.raises(UserError, match="not a SeqDesk project"):
        load_project(tmp_path / "p.seqdesk")


def test_another_zip_is_refused(tmp_path):
    pd.DataFrame({"a": [1]}).to_excel(tmp_path / "p.xlsx")
    with pytest.raises(UserError, match="not a SeqDesk project"):
        load_project(tmp_path / "p.xlsx")


def test_a_newer_format_is_refused(saved):
    edit(saved, "seqdesk.json", lambda header: header.update(version=2))
    with pytest.raises(UserError, match="newer SeqDesk"):
        load_project(saved)


def test_a_newer_release_s_file_opens_unless_it_holds_something_unknown(saved):
    edit(saved, "seqdesk.json", lambda header: header.update(written_by="1.10.0"))
    assert load_project(saved).is_current("overview")
    edit(saved, "project.json", lambda content: content["runs"].update(novel=content["runs"]["overview"]))
    with pytest.raises(UserError, match="newer SeqDesk"):
        load_project(saved)


@pytest.mark.parametrize(
    "change",
    [
        lambda content: content["runs"]["overview"]["result"]["figures"][0].update({"$type": "Project"}),
        lambda content: content["prepared"]["sequences"].update(names=["a"]),
        lambda content: content["source"]["sequences"].update(offsets=content["prepared"]["sequences"]["offsets"]),
        lambda content: content["source"]["sequences"]["codes"].update(type="object"),
        lambda content: content["settings"]["overview"].update(sort="sideways"),
        lambda content: content.pop("source"),
    ],
)
def test_content_that_does_not_fit_together_is_refused(saved, change):
    edit(saved, "project.json", change)
    with pytest.raises(UserError, match="damaged"):
        load_project(saved)


@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255), st.booleans())
def test_damage_is_refused_or_harmless(small, saved, place, flip, cut):
    content = bytearray(saved.read_bytes())
    at = int(place * len(content))
    content[at] ^= flip
    (broken := saved.with_name("broken.seqdesk")).write_bytes(content[:at] if cut else content)
    try:
        again = load_project(broken)
    except UserError:
        return
    assert_same(small.runs, again.runs)
    assert_same(small.source, again.source)


@pytest.mark.parametrize("as_table", [False, True])
def test_a_file_that_unpacks_to_too_much_is_refused_and_never_written(small, saved, monkeypatch, as_table):
    zeros = np.zeros((1_000_000, 2))
    table = Table(name="t", title="T", frame=pd.DataFrame(zeros, columns=["a", "b"]))
    project = with_result(small, tables=(table,)) if as_table else with_result(small, arrays={"zeros": zeros})
    save_project(project, saved)
    assert saved.stat().st_size < 100_000
    monkeypatch.setattr(storage, "MAX_UNPACKED_BYTES", 1_000_000)
    with pytest.raises(UserError, match="would unpack to more"):
        load_project(saved)
    with pytest.raises(UserError, match="Split the data"):
        save_project(project, saved)


def test_cancel_leaves_the_old_file(small, saved):
    before = saved.read_bytes()
    progress = Progress(lambda done, text: done > 0.3 and progress.cancel())
    with pytest.raises(Cancelled):
        save_project(replace(small, window_state="new"), saved, progress)
    assert [path.read_bytes() for path in saved.parent.iterdir()] == [before]


@posix_only
def test_a_kill_during_a_save_leaves_the_old_file_and_the_next_save_clears_up(small, saved):
    before = saved.read_bytes()
    script = """
import dataclasses, os, pathlib, signal, sys
from seqdesk.core.progress import Progress
from seqdesk.project.storage import load_project, save_project
path = pathlib.Path(sys.argv[1])
project = dataclasses.replace(load_project(path), window_state="new")
save_project(project, path, Progress(lambda done, text: done > 0.5 and os.kill(os.getpid(), signal.SIGKILL)))
"""
    assert subprocess.run([sys.executable, "-c", script, saved]).returncode == -signal.SIGKILL
    assert saved.read_bytes() == before
    assert len(os.listdir(saved.parent)) == 2
    save_project(small, saved)
    assert os.listdir(saved.parent) == [saved.name]


@posix_only
@pytest.mark.parametrize("share", [0.01, 0.5, 0.99])
def test_a_full_disk_leaves_the_old_file(small, saved, share):
    before = saved.read_bytes()
    with room_for(int(share * len(before))), pytest.raises(OSError, match="too large") as caught:
        save_project(replace(small, window_state="new"), saved)
    assert "“study.seqdesk” could not be used" in explain(caught.value)
    assert [path.read_bytes() for path in saved.parent.iterdir()] == [before]
