"""Numbers and lists as they are written in sentences and tables."""

import math
import re
from collections.abc import Iterable

from seqdesk.core.errors import UserError

TIME_UNITS = {"ms": 0.001, "s": 1.0, "min": 60.0, "h": 3600.0, "days": 86400.0}
ARROW = " > "
_STEP = re.compile(r'\s*(?:"((?:[^"]|"")*)"|(.+?))(?:\s+>\s+|\s*$)', re.DOTALL)


def natural_key(text: str) -> tuple[list[str | int], str]:
    """Sorts without regard to case, and step2 before step10."""
    parts = re.split(r"([0-9]{1,18})", text.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], text


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[str], most: int = 0, last: str = "and") -> str:
    """ "a, b and c", or "a, b and 3 more" when there are more than `most`."""
    names = list(items)
    if 0 < most < len(names):
        names = [*names[:most], f"{len(names) - most:,} more"]
    return f" {last} ".join([", ".join(names[:-1]), names[-1]] if len(names) > 1 else names)


def quoted(names: Iterable[str], most: int = 0) -> str:
    return listed((f"“{name}”" for name in names), most)


def percent(share: float) -> str:
    """A whole percentage that says 0% only of none, and 100% only of all."""
    return "under 1%" if 0 < share < 0.005 else "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def p_text(p: float) -> str:
    """A p-value in APA style: "< .001", ".042"."""
    if math.isnan(p):
        return ""
    if p < 0.001:
        return "< .001"
    # .0496 must not read as .050, on the other side of the usual threshold.
    return f"{min(p, 0.049) if p < 0.05 else p:.3f}".removeprefix("0")


def p_clause(p: float, name: str = "p") -> str:
    """ "p < .001" or "p = .042"."""
    return f"{name} {'' if p < 0.001 else '= '}{p_text(p)}"


def time_unit(seconds: float) -> str:
    """The largest unit in which a duration reads easily."""
    fitting = [unit for unit, size in TIME_UNITS.items() if seconds >= 2 * size or seconds == size]
    return "s" if seconds == 0 or 1 <= seconds < 2 else fitting[-1] if fitting else "ms"


def exact_unit(seconds: float) -> str:
    """The largest easy unit in which two decimals state a duration exactly; failing that, seconds."""
    easy = TIME_UNITS[time_unit(seconds)]
    units = (unit for unit, size in reversed(TIME_UNITS.items()) if min(easy, 1) <= size <= easy)
    return next((u for u in units if abs(round(seconds / TIME_UNITS[u], 2) * TIME_UNITS[u] - seconds) < 1e-9), "s")


def duration(seconds: float) -> str:
    """Exactly, so that a reader can repeat a limit: 125 s, never 2.08 min."""
    unit = exact_unit(seconds)
    amount = round(seconds / TIME_UNITS[unit], 6)
    return "1 day" if (amount, unit) == (1, "days") else f"{amount:,.12g} {unit}"


def rounded_duration(seconds: float) -> str:
    size = TIME_UNITS[time_unit(seconds)]
    return duration(round(seconds / size, 2) * size)


def value_text(value: object) -> str:
    """An attribute's value as a label; a whole number has no decimals."""
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def quote_code(code: str) -> str:
    """A code as a step of a pattern: in double quotes if it could be taken for more than one step."""
    if ARROW in f" {code} " or code.startswith('"'):
        return '"' + code.replace('"', '""') + '"'
    return code


def join_pattern(codes: Iterable[str]) -> str:
    return ARROW.join(map(quote_code, codes))


def split_pattern(text: str) -> tuple[str, ...]:
    """The inverse of join_pattern."""
    if not text.strip():
        raise UserError("The pattern is empty. Write its codes with “ > ” between them.")
    return tuple(step[2] if step[1] is None else step[1].replace('""', '"') for step in _STEP.finditer(text.strip()))


def rough_duration(seconds: float) -> str:
    """For estimates: "about 20 s", "about 3 min"."""
    unit = "s" if seconds < 55 else "min" if seconds < 7200 else "h"
    amount = max(round(seconds / TIME_UNITS[unit]), 1)
    return f"about {amount if amount < 10 else 5 * round(amount / 5):,} {unit}"
