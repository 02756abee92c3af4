"""Runs a reader in a child process, where it cannot freeze the window and can be stopped at once."""

import multiprocessing
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from seqdesk.core.errors import UserError, explain
from seqdesk.core.progress import Progress
from seqdesk.importing.stacking import stacked
from seqdesk.importing.table import Table

# A reader hands over its tables in pieces: (name of the table, piece, share of the work done).
Deliver = Callable[[str, Table, float], None]
Reader = Callable[..., None]


def gathered(reader: Reader, arguments: tuple[Any, ...], apart: bool, progress: Progress) -> dict[str, Table]:
    """The tables that `reader(deliver, *arguments)` delivers."""
    pieces: dict[str, list[Table]] = {}

    def deliver(name: str, piece: Table, done: float) -> None:
        pieces.setdefault(name, []).append(piece)
        progress(done)

    if apart:
        _run_apart(reader, arguments, deliver, progress)
    else:
        reader(deliver, *arguments)
    return {name: stacked(tables, progress) for name, tables in pieces.items()}


def _run_apart(reader: Reader, arguments: tuple[Any, ...], deliver: Deliver, progress: Progress) -> None:
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_serve, args=(sender, reader, arguments), daemon=True)
    child.start()
    sender.close()
    try:
        while True:
            while not receiver.poll(0.05):
                progress.check()
            message = receiver.recv()
            if message is None:
                return
            if isinstance(message, str):
                raise UserError(message)
            deliver(*message)
    except EOFError, ConnectionError:
        raise UserError("The file is damaged, or too large for this computer’s memory. Save it as CSV.") from None
    finally:
        child.kill()
        child.join()
        receiver.close()


def _serve(sender: Connection, reader: Reader, arguments: tuple[Any, ...]) -> None:
    try:
        reader(lambda *piece: sender.send(piece), *arguments)
        sender.send(None)
    except Exception as error:
        sender.send(explain(error))
