"""The decorator for every compiled loop."""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba import extending
from numba.core import event
from numba.core.caching import IndexDataCacheFile
from numba.core.dispatcher import Dispatcher

from seqdesk.core import compiling

_stamps: dict[str, str] = {}
# Kernels call an intrinsic without its first argument, which numba's own annotation does not know.
intrinsic: Callable[[Callable[..., Any]], Any] = extending.intrinsic


class _CompileWatch(event.Listener):
    def on_start(self, started: event.Event) -> None:
        compiling.under_way.append(None)

    def on_end(self, ended: event.Event) -> None:
        compiling.under_way.pop()


event.register("numba:compile", _CompileWatch())


class _CacheFile(IndexDataCacheFile):
    """Names compiled code after all that went into it.

    numba's own index goes by one file's date, so it would run stale code after a change to a kernel imported from
    another file, and two processes that compile at once can leave it pointing at each other's code.
    """

    def save(self, key: Any, data: Any) -> None:
        with suppress(OSError):  # on a full disk the kernel still runs
            self._save_data(self._name(key), data)

    def load(self, key: Any) -> Any:
        with suppress(OSError):
            return self._load_data(self._name(key))

    def _name(self, key: Any) -> str:
        signature, processor, (_, closure) = key
        made_from = f"{signature} {processor} {closure} {self._source_stamp} {self._version} {sys.version}"
        return self._data_name_pattern.format(number=int(hashlib.sha256(made_from.encode()).hexdigest()[:16], 16))


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile with numba: cached, free of the GIL, dividing by zero as numpy does. Takes njit's options."""
    if function is None:
        return lambda later: kernel(later, **options)
    compiled = numba.njit(nogil=True, cache=True, error_model="numpy", **options)(function)
    if isinstance(compiled, Dispatcher):  # it is not under NUMBA_DISABLE_JIT
        cache = compiled._cache  # type: ignore[attr-defined]
        cache._cache_file = _CacheFile(cache.cache_path, function.__name__, _stamp(function.__module__))
    return compiled


def _stamp(module_name: str) -> str:
    """A digest of a module's source, and of the numbers and kernels that it imports by name."""
    if module_name not in _stamps:
        module = sys.modules[module_name]
        used = {value.py_func.__module__ for value in vars(module).values() if isinstance(value, Dispatcher)}
        digest = hashlib.sha256(Path(str(module.__file__)).read_bytes())
        digest.update(repr([value for value in vars(module).values() if isinstance(value, int | float)]).encode())
        for name in sorted(used - {module_name}):
            digest.update(_stamp(name).encode())
        _stamps[module_name] = digest.hexdigest()
    return _stamps[module_name]
