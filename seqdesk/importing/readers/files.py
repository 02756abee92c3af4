"""Tells what kind of file each is, by its content, and reads them all into one table."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from seqdesk.core.errors import UserError
from seqdesk.core.progress import Progress
from seqdesk.importing.readers.delimited import read_delimited
from seqdesk.importing.readers.header import same_kind
from seqdesk.importing.readers.itemsets import itemset_kind, read_itemsets
from seqdesk.importing.readers.json_records import json_kind, read_json, read_json_lines
from seqdesk.importing.readers.request import Pasted, Request
from seqdesk.importing.readers.sdis import is_sdis, read_sdis
from seqdesk.importing.readers.text import Text
from seqdesk.importing.readers.typed_files import read_labelled, read_parquet
from seqdesk.importing.recipe import Recipe
from seqdesk.importing.stacking import stacked_parts
from seqdesk.importing.table import FILE, Table, Wanted, check_size, numbered
from seqdesk.importing.vocabulary import telling

PREVIEWED_FILES = 30
_SIGNATURES = {
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "spss": rb"\$FL[23]",
    "stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01[\x00-\x08]",
    "parquet": rb"PAR1[\x00-\x1f]",
}
_OTHER_KINDS = {
    "a PDF document": rb"%PDF-",
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a",
    "a sound or video recording": rb"RIFF....(WAVE|AVI )|....ftyp|ID3[\x02-\x04]|OggS\x00",
    "a database": rb"SQLite format 3",
    "an R data file": rb"RD[XA][23]\n|X\n\x00\x00\x00",
    "an archive that must be unpacked first": rb"7z\xbc\xaf|Rar!\x1a|BZh.1AY|\xfd7zXZ|\x28\xb5\x2f\xfd",
    "a formatted document": rb"\{\\rtf",
    "an ELAN project (ELAN exports it as tab-delimited text)": rb"\s*<\?xml.{0,200}<ANNOTATION_DOCUMENT",
    "a web page or an XML document": rb"(\xef\xbb\xbf)?\s*<(\?xml|(?i:!doctype|html|table))",
}


def read_files(
    sources: Sequence[Path | Pasted], recipe: Recipe, progress: Progress, whole: bool, wanted: Wanted = None
) -> Table:
    """The files one below the other. Unless `whole`, only what can be read at once."""
    sources = list({source.resolve() if isinstance(source, Path) else source: source for source in sources}.values())
    if not sources:
        raise UserError("No file was chosen. Choose at least one.")
    chosen = sources if whole else sources[:PREVIEWED_FILES]
    tables: list[Table] = []
    for place, source in enumerate(chosen):
        stage = progress.part(place / len(chosen), (place + 1) / len(chosen))
        tables.append(_read_file(Request(source, recipe, stage, whole, wanted)))
        check_size(sum(map(len, tables)))
    filled = [table for table in tables if len(table)]
    if not filled:
        subject = f"“{sources[0].name}” has" if len(sources) == 1 else "These files have"
        raise UserError(f"{subject} no rows of data, at most a header. Check that the export was complete.")
    if recipe.header_row is None and _are_bare_lists(filled):
        return read_files(sources, recipe.changed(header_row=0), progress.part(1, 1), whole, wanted)
    for source, table in zip(chosen, tables, strict=True):
        if len(table) and not same_kind(list(filled[0].columns), list(table.columns)):
            raise UserError(f"“{source.name}” has other columns than the files before it. Open it on its own.")
    if len(sources) > 1 or FILE in recipe.mapped_columns():
        tables = [table.labelled(FILE, label) for table, label in zip(tables, _labels(sources), strict=False)]
    table = stacked_parts([table for table in tables if len(table)], progress)
    return replace(table, complete=table.complete and len(chosen) == len(sources))


def _are_bare_lists(tables: list[Table]) -> bool:
    """In a file with a code on each line, a first code that does not recur looks like a header."""
    names = {name for table in tables for name in table.columns}
    single = all(len(table.columns) == 1 and table.found.get("header_row") in (0, 1) for table in tables)
    return single and len(names) > 1 and numbered(0) in names and not any(map(telling, names))


def _labels(sources: Sequence[Path | Pasted]) -> list[str]:
    """Each file's name without its ending; with its folder, or a number, where that is needed to tell them apart."""
    labels = [Path(source.name.removesuffix(".gz")).stem for source in sources]
    counts = Counter(labels)
    labels = [
        f"{source.resolve().parent.name}/{label}" if counts[label] > 1 and isinstance(source, Path) else label
        for source, label in zip(sources, labels, strict=True)
    ]
    counts = Counter(labels)
    return [f"{label} ({place})" if counts[label] > 1 else label for place, label in enumerate(labels, 1)]


def _read_file(request: Request) -> Table:
    source = request.source
    if isinstance(source, Path) and source.is_dir():
        raise UserError(f"{request.name} is a folder. Choose the files in it.")
    try:
        with source.open("rb") as file:
            start = file.read(512)
            if other := next((kind for kind, mark in _OTHER_KINDS.items() if re.match(mark, start, re.DOTALL)), None):
                raise UserError(f"{request.name} is {other}, not a table. Export the data as CSV or Excel.")
            kind = next((kind for kind, mark in _SIGNATURES.items() if re.match(mark, start)), None)
            if kind and isinstance(source, Path):
                return _read_binary(source, kind, request).only(request.wanted)
            return _read_text(Text(file, request), request).only(request.wanted)
    except FileNotFoundError:
        raise UserError(f"{request.name} was not found. Check its name and place.") from None
    except PermissionError:
        raise UserError(
            f"{request.name} is locked, or you have no permission to read it. Close it in other programs and try again."
        ) from None
    except UnicodeError:
        raise UserError(
            f"{request.name} mixes text encodings, or is cut off or damaged. "
            "Choose its encoding, or save it again as CSV (UTF-8)."
        ) from None
    except csv.Error:
        raise UserError(f"{request.name} cannot be split into cells. Choose another separator.") from None


def _read_binary(path: Path, kind: str, request: Request) -> Table:
    if kind == "workbook":
        from seqdesk.importing.readers.workbook import read_workbook

        return read_workbook(path, request)
    return read_parquet(path, request) if kind == "parquet" else read_labelled(path, kind, request)


def _read_text(text: Text, request: Request) -> Table:
    opening, layout = text.opening, request.recipe.layout
    if text.ended and not opening.strip():
        raise UserError(f"{request.name} is empty. Check that the export was complete.")
    kind = json_kind(opening) if request.recipe.separator is None else None
    if layout in ("spmf", "basket", "sdis"):
        kind = layout
    elif not kind and layout is None and request.recipe.separator is None:
        kind = "sdis" if is_sdis(opening, request.source.name) else itemset_kind(opening)
    if kind in ("spmf", "basket"):
        table = read_itemsets(text, kind, request)
    else:
        readers = {"json": read_json, "json_lines": read_json_lines, "sdis": read_sdis, None: read_delimited}
        table = readers[kind](text, request)
    return replace(table, complete=text.complete, found={**table.found, "encoding": text.encoding or "utf_8"})
