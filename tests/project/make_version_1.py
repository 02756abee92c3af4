"""Made version_1.seqdesk from the start of the example learning log: python -m tests.project.make_version_1

Each version_1_of_<release>.seqdesk is what that release made of the same. These files stand for those that users have
saved. Never make one again after its release; add one for the new release.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import pandas as pd

from seqdesk.core.files import bundled
from seqdesk.core.preparation import SplitAtIdleGaps
from seqdesk.core.progress import Progress
from seqdesk.core.style import Style
from seqdesk.importing.importer import import_files
from seqdesk.importing.recipe import Recipe
from seqdesk.project.project import Project, Source
from seqdesk.project.storage import save_project
from tests.studies import with_every_analysis


def main():
    rows = pd.read_csv(bundled("example_data") / "learning_log.csv").groupby("student").head(50).head(24 * 50)
    recipe = Recipe(actor=("student",), session=("session",), group=("group",), attributes=("grade",))
    with tempfile.TemporaryDirectory() as folder:
        rows.to_csv(path := Path(folder) / "learning_log.csv", index=False)
        imported = import_files([path], recipe, Progress())
    source = Source(
        sequences=imported.sequences, recipe=imported.recipe, file_names=(path.name,), notices=imported.notices
    )
    project = with_every_analysis(Project.start(source, (SplitAtIdleGaps(seconds=1800),), Progress()))
    style = Style(colours={"Quiz": "#aa3377"}, positions={"Read": (0.5, -0.5)})
    save_project(replace(project, style=style), Path(__file__).with_name("version_1.seqdesk"))


if __name__ == "__main__":
    main()
