"""Turns the project's types into JSON and back, as their declarations say.

A file never names a type to be built, except to choose among the subclasses of the declared one.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeAliasType, get_args, get_origin, get_type_hints

import numpy as np
import pandas as pd
from pydantic import BaseModel, TypeAdapter

type Bulk = np.ndarray | pd.DataFrame
_KIND = "$type"
_NOT_FINITE = ("nan", "inf", "-inf")


def encode(value: Any, put: Callable[[Bulk], Any]) -> Any:
    """`put` keeps an array or a table apart from the JSON, and returns a reference to it."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, np.ndarray | pd.DataFrame):
        return put(value)
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if isinstance(value, Mapping):
        return {key: encode(item, put) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [encode(item, put) for item in value]
    if is_dataclass(value):
        kind = {_KIND: type(value).__name__} if is_dataclass(type(value).__base__) else {}
        return kind | {field.name: encode(getattr(value, field.name), put) for field in fields(value) if field.init}
    raise TypeError(f"a {type(value).__name__} cannot be stored")


class Decoder:
    """Raises ValueError, TypeError or LookupError where the data are not what the declaration says."""

    def __init__(self, get: Callable[[Any], Bulk], substitutes: Mapping[type, type] | None = None) -> None:
        """get: the inverse of `put`. substitutes: the class to build wherever its base class is declared."""
        self._get = get
        self._substitutes = substitutes or {}

    def decode(self, data: Any, declared: Any) -> Any:
        origin, arguments = get_origin(declared), get_args(declared)
        if isinstance(alias := origin or declared, TypeAliasType):  # such as numpy's NDArray
            return self.decode(data, alias.__value__)
        if origin is UnionType:
            return self._either(data, arguments)
        if origin is tuple:
            kinds = arguments[:1] * len(data) if arguments[-1] is ... else arguments
            return tuple(self.decode(item, kind) for item, kind in zip(_expect(data, list), kinds, strict=True))
        if origin in (Mapping, dict):
            return {key: self.decode(item, arguments[1]) for key, item in _expect(data, dict).items()}
        if origin is Literal:
            return arguments[arguments.index(data)]
        if origin is Annotated:
            return _adapter(declared).validate_python(data)
        if (origin or declared) in (np.ndarray, pd.DataFrame):
            return _expect(self._get(data), origin or declared)
        if is_dataclass(declared):
            return self._dataclass(_expect(data, dict), declared)
        if issubclass(declared, BaseModel):
            return self._substitutes.get(declared, declared).model_validate(data)  # type: ignore[union-attr]
        if declared is float and data in _NOT_FINITE:
            return float(data)
        return _expect(data, int | float if declared in (int, float) else declared)

    def _either(self, data: Any, options: tuple[Any, ...]) -> Any:
        if data is None and NoneType in options:
            return None
        *others, last = (option for option in options if option is not NoneType)
        for option in others:
            try:
                return self.decode(data, option)
            except ValueError, TypeError:
                continue
        return self.decode(data, last)

    def _dataclass(self, data: dict[str, Any], declared: Any) -> Any:
        kind = _family(declared)[data.get(_KIND, declared.__name__)]
        hints = _hints(kind)
        return kind(**{name: self.decode(item, hints[name]) for name, item in data.items() if name != _KIND})


def _expect(data: Any, kind: Any) -> Any:
    if not isinstance(data, kind):
        raise TypeError(f"expected {kind}, not a {type(data).__name__}")
    return data


def _family(base: type) -> dict[str, type]:
    children: list[type] = base.__subclasses__()
    return {base.__name__: base} | {n: kind for child in children for n, kind in _family(child).items()}


@cache
def _hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind, include_extras=True)


@cache
def _adapter(declared: Any) -> TypeAdapter[Any]:
    return TypeAdapter(declared)
