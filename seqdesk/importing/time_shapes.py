"""Takes dates and clock times apart.

A text's shape is the text with every digit turned to 0. Millions of times have only a few shapes, so each shape is
worked out once, and the digits of all its texts are then picked out by position.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from seqdesk.core.parallel import map_blocks
from seqdesk.core.progress import Progress
from seqdesk.importing.labels import matching
from seqdesk.importing.table import Rows, row_blocks, spread, text_buffers

_MONTH_NAMES = (
    "january enero janvier januar janner janeiro gennaio januari",
    "february febrero fevrier februar fevereiro febbraio februari",
    "march marzo mars marz mrz marco maart mrt marts",
    "april abril avril aprile",
    "may mayo mai maio maggio mei maj",
    "june junio juin juni junho giugno",
    "july julio juillet juli julho luglio",
    "august agosto aout augustus augusti",
    "september septiembre septembre setembro settembre",
    "october octubre octobre oktober outubro ottobre",
    "november noviembre novembre novembro",
    "december diciembre decembre dezember dezembro dicembre desember",
)
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, None)
    if name[:length] != "jui"
}
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "mez": 1, "mesz": 2}
_ZONES |= {"eet": 2, "eest": 3, "jst": 9, "kst": 9, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13}
_ZONES |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_HALF_DAY = r"[ap]\.?\s?m\b\.?|上午|下午|午前|午後|오전|오후"
_AFTERNOON = ("p", "下午", "午後", "오후")
_ZONE = (
    rf"\s*(?P<zone>(?:{'|'.join(_ZONES)})\b)?"
    r"(?:\s*(?P<sign>[+-])(?P<zone_hour>00?):?(?P<zone_minute>00)?(?![-/.0]))?(?:\s*[\[(][^0]*[\])])?"
)
_CLOCKS = [
    re.compile(rf"(?P<before>{_HALF_DAY})?\s*{clock}(?:[.,:](?P<fraction>0+))?\s*(?P<after>{_HALF_DAY})?{_ZONE}")
    for clock in (
        r"(?:^(?P<days>0{1,4}) days?,? )?(?<!0)(?P<hour>0{1,3})(?:[:：h]|[时時시]\s?)"
        r"(?P<minute>00?)(?:(?:[:：m]|[分분]\s?)(?P<second>00?)[s秒초]?|[分분])?",
        r"(?<=0[\st_])(?P<hour>00?)[.-](?P<minute>00)(?:[.-](?P<second>00))?(?!0)",
        r"(?<=^0{8})[t_ ]?(?P<hour>00)(?P<minute>00)(?P<second>00)?(?!0)",
    )
]
_MOST_SHAPES = 5_000
Span = tuple[int, int]

# A date is packed as the digits of its three fields: 20240325, or OPEN + 25032024 where their order is open.
OPEN = 10**8
NO_DATE = -1


@dataclass(frozen=True)
class Shape:
    date: tuple[Span | int, ...] = ()  # where its three fields stand; a named month is given as its number
    open_order: bool = False
    clock: dict[str, Span] = field(default_factory=dict)
    afternoon: bool | None = None
    zone: float | None = None  # hours ahead of UTC, by name
    zone_sign: int = 0


@dataclass(frozen=True, eq=False)
class Stamps:
    """For each text."""

    dates: NDArray[np.int32]
    seconds: NDArray[np.float64]  # since the date's midnight in UTC; NaN where the text is no time
    two_part: NDArray[np.bool_]  # a bare 12:30, read here as hours and minutes
    two_part_with_fraction: NDArray[np.bool_]  # 12:30.5, which can only be minutes and seconds
    zoned: NDArray[np.bool_]


def take_apart(values: pa.Array, progress: Progress) -> Stamps:
    count = len(values)
    stamps = Stamps(np.empty(count, np.int32), np.empty(count), *np.zeros((3, count), bool))
    dotted = _is_dotted_clock(spread(values, 300))

    def fill(block: slice) -> None:
        texts = pc.replace_substring(values[block], ".", ":") if dotted else values[block]
        _take_block_apart(texts, Stamps(*(array[block] for array in vars(stamps).values())))

    list(map_blocks(fill, row_blocks(count, 60_000), progress))
    return stamps


def _is_dotted_clock(sample: pa.Array) -> bool:
    """09.45.10, as in Finland and Denmark, has the shape of a date. Minutes above 31 tell them apart."""
    late = matching(sample, r"[012]?\d\.(3[2-9]|[45]\d)\.[0-5]\d").sum()
    return bool(late > 0.1 * matching(sample, r".*\d.*").sum())


def _take_block_apart(values: pa.Array, stamps: Stamps) -> None:
    stamps.dates[:], stamps.seconds[:] = NO_DATE, np.nan
    offsets, data = text_buffers(values)
    digits = data - np.uint8(ord("0"))
    digits *= digits < 10
    for text, places in _by_shape(offsets, data - digits):
        if len(text) <= 160 and b"0" in text and (shape := _shape(text.lower().decode())):
            rows = sliding_window_view(digits, len(text))
            _read_digits(
                shape, rows[:: len(text)] if isinstance(places, slice) else rows[offsets[places]], places, stamps
            )


def _by_shape(offsets: NDArray[np.int64], shapes: NDArray[np.uint8]) -> Iterable[tuple[bytes, Rows]]:
    """Each shape, and the places of the texts that have it."""
    width = int(offsets[1])
    if width and (np.diff(offsets) == width).all() and np.array_equal(shapes[width:], shapes[:-width]):
        return [(shapes[:width].tobytes(), slice(None))]
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(shapes)]
    encoded = pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers).dictionary_encode()
    shape_of_text = np.minimum(encoded.indices.to_numpy(), _MOST_SHAPES).astype(np.int16)
    groups = np.split(np.argsort(shape_of_text, kind="stable"), np.cumsum(np.bincount(shape_of_text)))
    return zip(encoded.dictionary[:_MOST_SHAPES].to_pylist(), groups, strict=False)


def _read_digits(shape: Shape, digits: NDArray[np.uint8], places: Rows, stamps: Stamps) -> None:
    """`digits` has a row for each text."""

    def number(span: Span | int | None) -> NDArray[np.int32]:
        if not isinstance(span, tuple):
            return np.int32(span or 0)  # type: ignore[return-value]
        total = digits[:, span[0]].astype(np.int32)
        for position in range(span[0] + 1, span[1]):
            total *= 10
            total += digits[:, position]
        return total

    if shape.date:
        first, second, third = map(number, shape.date)
        if shape.open_order:
            stamps.dates[places] = OPEN + first * 10**6 + second * 10**4 + third
        else:
            stamps.dates[places] = first * 10**4 + second * 100 + np.minimum(third, 99)
    hour, minute, second = (number(shape.clock.get(name)) for name in ("hour", "minute", "second"))
    valid = (minute < 60) & (second < 61) & ((hour <= 24) | (not shape.date))
    if shape.afternoon is not None:
        hour = np.where(hour > 12, hour, hour % 12 + 12 * shape.afternoon)
    bare = not shape.date and "second" not in shape.clock and shape.afternoon is None
    seconds = (24 * number(shape.clock.get("days")) + hour) * 3600 + minute * 60 + second
    if fraction := shape.clock.get("fraction"):
        end = min(fraction[1], fraction[0] + 6)
        seconds = (seconds / 60 if bare else seconds) + number((fraction[0], end)) / 10 ** (end - fraction[0])
    ahead = number(shape.clock.get("zone_hour")) * 3600 + number(shape.clock.get("zone_minute")) * 60
    stamps.seconds[places] = np.where(valid, seconds - (shape.zone_sign * ahead + 3600 * (shape.zone or 0)), np.nan)
    stamps.two_part[places] = bare and not fraction
    stamps.two_part_with_fraction[places] = bare and bool(fraction)
    stamps.zoned[places] = shape.zone is not None or shape.zone_sign != 0


@lru_cache(maxsize=_MOST_SHAPES)
def _shape(text: str) -> Shape | None:
    def in_bytes(span: Span) -> Span:
        return len(text[: span[0]].encode()), len(text[: span[1]].encode())

    for clock in [*filter(None, (pattern.search(text) for pattern in _CLOCKS)), None]:
        rest = text[: clock.start()] + " " * len(clock[0]) + text[clock.end() :] if clock else text
        date = _date(rest, clock is not None) if rest.strip(" \t\xa0[]()'") else ((), False)
        if date is None:
            continue
        spans = tuple(in_bytes(part) if isinstance(part, tuple) else part for part in date[0])
        if clock is None:
            return Shape(spans, date[1])
        half_day = clock["before"] or clock["after"]
        return Shape(
            spans,
            date[1],
            {name: in_bytes(clock.span(name)) for name, part in clock.groupdict().items() if part and part[0] == "0"},
            half_day.startswith(_AFTERNOON) if half_day else None,
            _ZONES.get(clock["zone"]),
            {"+": 1, "-": -1}.get(clock["sign"], 0),
        )
    return None


def _date(text: str, with_clock: bool) -> tuple[tuple[Span | int, ...], bool] | None:
    """Where the fields of a date stand, and whether their order is open."""
    runs = [match.span() for match in re.finditer("0+", text)]
    sizes = [end - start for start, end in runs]
    words = re.findall(r"[^\W0_]+", unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower())
    months = [_MONTHS[word] for word in words if word in _MONTHS]
    if months and len(runs) == 2 and len(words) <= 6 and max(sizes) <= 4:
        year, day = runs if sizes[0] == 4 else runs[::-1]
        return (year, months[-1], day), False
    if len(words) > (2 if with_clock else 0):
        return None
    if sizes == [8] and not re.search(r"[^0\st]", text):
        start = runs[0][0]
        return ((start, start + 4), (start + 4, start + 6), (start + 6, start + 8)), False
    if len(runs) == 3 and sizes[1] <= 2 and sizes[0] == 4 and sizes[2] <= 2:
        return tuple(runs), False
    if len(runs) == 3 and max(sizes[:2]) <= 2 and sizes[2] in (2, 4):
        return tuple(runs), not re.search("[年년]", text)
    return None
