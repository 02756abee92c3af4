"""A list of preparation steps as a file, to use on other data."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from seqdesk.core.errors import UserError
from seqdesk.core.files import replacing
from seqdesk.core.preparation import Step
from seqdesk.core.style import Colour

MOST_BYTES = 200_000_000


class StepFile(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    seqdesk_steps: Literal[1]  # the version of this format
    steps: tuple[Step, ...]
    order: tuple[str, ...] = ()
    colours: dict[str, Colour] = Field(default_factory=dict)


def save_steps(saved: StepFile, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_text(saved.model_dump_json(indent=1), encoding="utf-8")


def load_steps(path: Path) -> StepFile:
    try:
        if path.stat().st_size <= MOST_BYTES:
            return StepFile.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except ValidationError, UnicodeError:
        pass
    raise UserError(
        f"“{path.name}” is not a list of steps that this version of SeqDesk can read. "
        "Choose a file that was made with “Save steps”, or update SeqDesk."
    )
