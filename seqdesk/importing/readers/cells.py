"""Typed cells as the text that a person would see."""

import datetime
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from seqdesk.importing.table import TEXT, Column

LIST_SEPARATOR = " > "


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e19:
        return str(int(value))
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds(), 3), 60)
        return f"{int(minutes // 60):02}:{int(minutes % 60):02}:{seconds:06.3f}".removesuffix(".000")
    if isinstance(value, datetime.datetime) and value.time() == datetime.time() and not value.tzinfo:
        return str(value.date())
    if isinstance(value, list):
        return LIST_SEPARATOR.join(map(cell_text, value))
    return str(value)


def typed_column(array: pa.Array) -> Column:
    """Each different value is turned to text once."""
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    if pa.types.is_list(array.type) or pa.types.is_large_list(array.type):
        lists = array.cast(pa.large_list(TEXT)) if not pa.types.is_nested(array.type.value_type) else None
        return Column.of(pc.binary_join(lists, pa.scalar(LIST_SEPARATOR, TEXT))) if lists else _unread(array)
    if pa.types.is_nested(array.type) or pa.types.is_null(array.type):
        return _unread(array)
    encoded = array.dictionary_encode(null_encoding="encode")
    values = encoded.dictionary
    if pa.types.is_timestamp(values.type) and values.type.tz:  # Windows has no table of time zones for pyarrow
        values = values.cast(pa.timestamp(values.type.unit))
    if pa.types.is_duration(values.type) or pa.types.is_floating(values.type):
        values = pa.array(map(cell_text, values.to_pylist()), TEXT)
    try:
        return Column(encoded.indices.to_numpy(), values.cast(TEXT).fill_null(""))
    except pa.ArrowInvalid, pa.ArrowNotImplementedError:
        return _unread(array)


def _unread(array: pa.Array) -> Column:
    return Column.constant("", len(array))
