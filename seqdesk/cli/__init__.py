"""The command line; with no command it opens the window. Each command imports only what it needs."""

import argparse
import atexit
import gc
import importlib
import io
import multiprocessing
import sys
from pathlib import Path
from typing import NoReturn

from seqdesk import __version__
from seqdesk.core.errors import Cancelled, UserError, explain

REFUSED = 2
INTERRUPTED = 130
# Each command's module has `add_arguments(parser)` and `run(arguments) -> exit status`.
COMMANDS = {
    "inspect": ("seqdesk.cli.inspecting", "print how a file is read, as JSON"),
    "run": ("seqdesk.cli.running", "run an analysis on a data file, or repeat a saved project"),
    "analyses": ("seqdesk.cli.listing", "list the analyses and their settings"),
    "self-test": ("seqdesk.cli.self_test", "check that this installation works"),
    "warm-up": ("seqdesk.cli.warming", "compile the analyses now rather than at their first use"),
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message[0].upper()}{message[1:]}. See “{self.prog} --help”.")


def main(words: list[str] | None = None) -> int:
    multiprocessing.freeze_support()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    words = sys.argv[1:] if words is None else words
    try:
        return _command(words[0], words[1:]) if words and words[0] in COMMANDS else _window(words)
    except KeyboardInterrupt, Cancelled:
        return INTERRUPTED
    except Exception as error:
        print(explain(error), file=sys.stderr)
        return REFUSED


def _command(name: str, words: list[str]) -> int:
    # Searching the libraries' objects for garbage, again and again and once more at exit, takes a fifth of a short run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    module_name, purpose = COMMANDS[name]
    module = importlib.import_module(module_name)
    parser = Parser(prog=f"seqdesk {name}", description=f"{purpose[0].upper()}{purpose[1:]}.", allow_abbrev=False)
    module.add_arguments(parser)
    return int(module.run(parser.parse_intermixed_args(words)))


def _window(words: list[str]) -> int:
    commands = "\n".join(f"  {name:<10} {purpose}" for name, (_, purpose) in COMMANDS.items())
    parser = Parser(
        prog="seqdesk",
        usage="seqdesk [FILE ...] | seqdesk COMMAND ...",
        description="With no command, open the window.",
        epilog=f"commands (each has its own --help):\n{commands}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="data files, or a project")
    parser.add_argument("--version", action="version", version=f"SeqDesk {__version__}")
    paths = parser.parse_args(words).files
    for path in paths:
        if not path.exists():
            raise UserError(f"“{path}” is neither a file nor a command. The commands are: {', '.join(COMMANDS)}.")
    from seqdesk.ui.application import run_window

    return run_window(paths)
