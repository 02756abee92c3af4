"""One declaration of a setting serves the form, the command line, the project file and the manual."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Any, Literal, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from seqdesk.core.errors import UserError
from seqdesk.core.sequences import MAPPED_GROUP
from seqdesk.core.words import duration

# What a value means, where its type does not tell. "attribute" is any attribute, "outcome" a numeric one.
Kind = Literal["plain", "seconds", "code", "pattern", "group", "attribute", "outcome"]


@dataclass(frozen=True)
class Presentation:
    kind: Kind
    choices: Mapping[Any, str]
    advanced: bool
    light: bool
    drawing: bool
    off: str
    suggested: Any
    when: Mapping[str, tuple[Any, ...]]


def setting(
    default: Any,
    label: str,
    help: str,
    *,
    kind: Kind = "plain",
    choices: Mapping[Any, str] | None = None,
    advanced: bool = False,
    light: bool = False,
    drawing: bool = False,
    off: str = "No limit",
    suggested: Any = None,
    when: Mapping[str, tuple[Any, ...]] | None = None,
    **bounds: Any,
) -> Any:
    """Declare a field of a Settings model.

    choices: a label for each value of a Literal. advanced: folded away in the form. light: Analysis.revise can apply
    a change without the heavy work. drawing: it changes no number, so the methods paragraph leaves it out. off: what
    None means. suggested: the value offered when None is switched off. when: it applies only while these other
    settings have one of these values. bounds: ge, gt, le, lt.
    """
    field = Field(default, title=label, description=help, **bounds)
    field.metadata.append(Presentation(kind, choices or {}, advanced, light, drawing, off, suggested, when or {}))
    return field


def seed_setting() -> Any:
    text = "The same seed gives the same result on every run."
    return setting(1, "Random seed", text, advanced=True, ge=0, le=2**31 - 1)


def alpha_setting(help: str = "A result is significant when its adjusted p is below this.", **options: Any) -> Any:
    options = {"ge": 0.0001, "le": 0.5} | options
    return setting(0.05, "Significance level", help, advanced=True, **options)


def group_setting(help: str = "The attribute by which sessions are split.", **options: Any) -> Any:
    """For a field of type `str | None`, read with Sequences.grouping."""
    return setting(MAPPED_GROUP, "Groups", help, kind="group", off="No groups", **options)


@dataclass(frozen=True)
class Declaration:
    """All that is declared about one setting."""

    name: str
    label: str
    help: str
    default: Any
    type: type
    optional: bool
    bounds: Mapping[str, float]
    look: Presentation

    def applies(self, values: Mapping[str, Any]) -> bool:
        return all(values[name] in allowed for name, allowed in self.look.when.items())

    def words(self, value: Any) -> str:
        """The value as a sentence would give it."""
        if value is None:
            return self.look.off.lower()
        if self.look.choices:
            return f"“{self.look.choices[value]}”"
        if isinstance(value, str):
            return f"“{value}”"
        if isinstance(value, bool):
            return "yes" if value else "no"
        return duration(value) if self.look.kind == "seconds" else f"{value:.12g}" if self.type is float else str(value)


class Settings(BaseModel):
    """Fields are bool, int, float, str or Literal, each perhaps `| None`, and are declared with `setting`.

    A validator that checks one field against another raises UserError.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def declarations(cls) -> dict[str, Declaration]:
        declared = {}
        for name, field in cls.model_fields.items():
            union = get_origin(field.annotation) is UnionType
            options = get_args(field.annotation) if union else (field.annotation,)
            base: Any = next(option for option in options if option is not NoneType)
            declared[name] = Declaration(
                name,
                str(field.title),
                str(field.description),
                field.default,
                type(get_args(base)[0]) if get_origin(base) is Literal else base,
                NoneType in options,
                {key: getattr(m, key) for m in field.metadata for key in ("ge", "gt", "le", "lt") if hasattr(m, key)},
                next(m for m in field.metadata if isinstance(m, Presentation)),
            )
        return declared

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        """Settings from values or their text, refusing in plain words."""
        declared = cls.declarations()
        for name in values.keys() - declared.keys():
            raise UserError(f"There is no setting “{name}”. The settings are: {', '.join(declared) or 'none'}.")
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problem = error.errors()[0]
            wrong = declared[str(problem["loc"][0])]
            need = problem["msg"].removeprefix("Input ").split(", unable")[0]
            raise UserError(f"“{wrong.label}” ({wrong.name}) {need}, not “{problem['input']}”.") from None

    @classmethod
    def from_text(cls, texts: Mapping[str, str]) -> Self:
        """Settings as typed on the command line, where `none` switches a limit off."""
        optional = {name for name, declared in cls.declarations().items() if declared.optional}
        return cls.checked({n: None if n in optional and t.lower() == "none" else t for n, t in texts.items()})

    def as_text(self) -> dict[str, str]:
        """The inverse of from_text, for the settings that differ from their defaults."""
        changed = self.model_dump(exclude_defaults=True)
        return {n: str(v).lower() if v is None or isinstance(v, bool) else str(v) for n, v in changed.items()}

    def differences(self, other: Settings) -> list[Declaration]:
        return [d for name, d in self.declarations().items() if getattr(self, name) != getattr(other, name)]

    def in_words(self, mapped_group: str | None) -> str:
        """Every setting that bears on the numbers, with its value."""
        values = dict(self)
        applying = [d for d in self.declarations().values() if d.applies(values) and not d.look.drawing]
        values |= {d.name: mapped_group for d in applying if d.look.kind == "group" and values[d.name] == MAPPED_GROUP}
        return "; ".join(f"{d.label[0].lower()}{d.label[1:]}: {d.words(values[d.name])}" for d in applying)
