"""`seqdesk run`: one analysis on a file, or all the analyses of a saved project."""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from seqdesk.cli.importing import add_import_options, project_from
from seqdesk.cli.writing import FORMATS, Destination
from seqdesk.core.errors import UserError
from seqdesk.core.pace import Pace, long_wait
from seqdesk.core.progress import Progress
from seqdesk.methods.catalogue import ANALYSES, analysis_named
from seqdesk.project.new_data import with_new_data
from seqdesk.project.project import Project
from seqdesk.project.storage import SUFFIX, load_project, save_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = (
        "seqdesk run ANALYSIS DATA... [options] --out DIR\n"
        "       seqdesk run PROJECT.seqdesk [--data FILE...] --out DIR"
    )
    add = parser.add_argument
    add("subject", metavar="ANALYSIS", help=f"{', '.join(ANALYSES)}; or a project, to repeat all of its analyses")
    add("files", nargs="*", type=Path, metavar="DATA", help="data files, or a project whose prepared data to use")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="a setting; see “seqdesk analyses”")
    add("--out", required=True, type=Path, metavar="DIR", help="the folder for tables and figures")
    add("--tables-only", action="store_true", help="write no figures")
    add("--figures", action="append", choices=FORMATS, help="write figures in this format only; may be repeated")
    add("--report", type=Path, metavar="FILE", help="also write a report: .docx, .pdf or .html")
    add("--save", type=Path, metavar="PROJECT.seqdesk", help="also save data, settings and results as a project")
    add("--data", dest="new_data", nargs="+", type=Path, metavar="FILE", help="repeat the project on these data")
    add_import_options(parser)


def run(arguments: argparse.Namespace) -> int:
    progress = _terminal_progress()
    whole_project = _is_project(Path(arguments.subject))
    _check_request(arguments, whole_project)
    formats = () if arguments.tables_only else tuple(arguments.figures or FORMATS)
    destination = Destination(arguments.out, formats, (*arguments.files, *(arguments.new_data or ())))
    if whole_project:
        project = _repeat_project(arguments, progress)
        names = list(project.runs)
    else:
        project, names = _run_analysis(arguments, progress), [arguments.subject]
    for name in names:
        destination.write_result(project, name, progress, own_folder=whole_project)
    if arguments.save:
        save_project(project, arguments.save, progress)
    if arguments.report:
        destination.write_report(project, names, arguments.report, progress)
    return 0


def _check_request(arguments: argparse.Namespace, whole_project: bool) -> None:
    """Refuse before the work, not after it."""
    if whole_project and (arguments.files or arguments.set):
        raise UserError("A project is repeated with its own settings. Give new data with --data, or name one analysis.")
    if not whole_project:
        analysis_named(arguments.subject)
        if arguments.new_data or not arguments.files:
            raise UserError(f"Name the data after the analysis: seqdesk run {arguments.subject} DATA --out DIR.")
    if arguments.save and not _is_project(arguments.save):
        raise UserError(f"The name after --save must end in {SUFFIX}.")
    if arguments.report and arguments.report.suffix.lower() not in (".docx", ".pdf", ".html"):
        raise UserError("The name after --report must end in .docx, .pdf or .html.")
    if arguments.out.is_file():
        raise UserError(f"“{arguments.out}” is a file. Give --out the name of a folder.")
    for path in filter(None, (arguments.save, arguments.report)):
        if not path.parent.is_dir() and path.parent.resolve() != arguments.out.resolve():
            raise UserError(f"There is no folder “{path.parent}” to write “{path.name}” in. Create it first.")


def _run_analysis(arguments: argparse.Namespace, progress: Progress) -> Project:
    name = arguments.subject
    chosen = {owner: ANALYSES[owner].settings.from_text(texts) for owner, texts in _texts(name, arguments.set).items()}
    if len(arguments.files) == 1 and _is_project(arguments.files[0]):
        _refuse_import_options(arguments)
        project = load_project(arguments.files[0], progress)
    else:
        arguments.data = arguments.files
        project = project_from(arguments, progress)
    project = replace(project, settings={**project.settings, **chosen})
    if wait := long_wait(project.estimate(name)):
        print(wait, file=sys.stderr)
    return project.computed(name, _terminal_progress())


def _repeat_project(arguments: argparse.Namespace, progress: Progress) -> Project:
    project = load_project(Path(arguments.subject), progress)
    if not project.runs:
        raise UserError("This project holds no results yet. Run an analysis in the window and save it first.")
    if arguments.new_data:
        arguments.data = arguments.new_data
        fresh = project_from(arguments, progress, project.source.recipe)
        fresh = Project.start(fresh.source, (*fresh.steps, *project.steps), progress)
        project = with_new_data(project, fresh, progress)
    else:
        _refuse_import_options(arguments)
    return project.recomputed(_terminal_progress())


def _refuse_import_options(arguments: argparse.Namespace) -> None:
    options = argparse.ArgumentParser()
    add_import_options(options)
    if any(getattr(arguments, key) != unset for key, unset in vars(options.parse_args([])).items()):
        raise UserError("A project’s data are imported already. Leave out the import options.")


def _texts(name: str, assignments: list[str]) -> dict[str, dict[str, str]]:
    """Each --set goes to the analysis that it names (hmm.seed), or else to the nearest one that has such a setting."""
    chain = list(_with_inputs(name))
    texts: dict[str, dict[str, str]] = {name: {}}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise UserError(f"Write --set as NAME=VALUE, not “{assignment}”.")
        owner, _, key = key.strip().rpartition(".")
        key = key.replace("-", "_")
        if owner and owner not in chain:
            raise UserError(f"“{name}” does not build on “{owner}”. Leave out “{owner}.” in --set.")
        owner = owner or next((link for link in chain if key in ANALYSES[link].settings.model_fields), name)
        texts.setdefault(owner, {})[key] = value.strip()
    return texts


def _with_inputs(name: str) -> Iterator[str]:
    yield name
    for earlier in ANALYSES[name].inputs:
        yield from _with_inputs(earlier)


def _is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def _terminal_progress() -> Progress:
    pace = Pace()

    def show(done: float, _message: str) -> None:
        line = f"{done:4.0%} {pace.time_left(done)}" if done < 1 else ""
        print(line.ljust(30), end="\r", file=sys.stderr, flush=True)

    return Progress(show if sys.stderr and sys.stderr.isatty() else None)
