"""Keeps the window answering while a worker loads compiled libraries from a slow disk."""

import ctypes
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any


def load_without_gil() -> None:
    """Python holds the GIL while it loads a library, except on Windows. So each is loaded just before, without it."""
    if sys.platform == "win32":
        return
    dlopen = ctypes.CDLL(None).dlopen  # ctypes releases the GIL for every call

    def load_ahead(event: str, facts: tuple[Any, ...]) -> None:
        if event == "import" and (module_file := facts[1]):  # only a compiled module is announced with its file
            with suppress(OSError):  # the import itself will tell
                Path(module_file).read_bytes()  # its code is about to run, with the GIL
            dlopen(os.fsencode(module_file), os.RTLD_NOW)
        elif event == "ctypes.dlopen" and (library := facts[0]):
            dlopen(os.fsencode(library), os.RTLD_NOW)

    sys.addaudithook(load_ahead)
