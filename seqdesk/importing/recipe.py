"""How a file is read: the user's choices, and never a cell value or a path."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Layout = Literal["long", "wide", "wide_columns", "one_hot", "string", "spmf", "basket", "sdis"]
DateOrder = Literal["day-first", "month-first", "year-first"]
TimeUnit = Literal["s", "ms", "us", "ns", "min", "h", "days"]

LAYOUTS: dict[Layout, str] = {
    "long": "Long: a row for each event",
    "wide": "Wide: a row for each session",
    "wide_columns": "Wide: a column for each session",
    "one_hot": "One-hot: a column for each code",
    "string": "A sequence in one cell or line",
    "spmf": "SPMF sequence database",
    "basket": "cSPADE baskets",
    "sdis": "GSEQ SDIS event sequences",
}
ROW_IS_SESSION = ("wide", "string")
SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Vertical bar", " ": "Space"}
ENCODINGS = {
    "utf_8": "Unicode (UTF-8)",
    "utf_16": "Unicode (UTF-16)",
    "cp1252": "Western European (Windows-1252)",
    "mac_roman": "Western European (Mac)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp874": "Thai (Windows-874)",
    "gb18030": "Simplified Chinese (GB18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "euc_jp": "Japanese (EUC-JP)",
    "cp949": "Korean (Windows-949)",
}
ROLES = ("actor", "session", "code", "time", "order", "group", "attributes", "event_columns")
KEPT_ROLES = ("attributes", "event_columns")  # these columns are only carried along

Columns = tuple[str, ...]


class Recipe(BaseModel):
    """Every field may be None, which means "work it out from the file". A role of `()` means "no such column"."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    # From bytes to a table.
    encoding: str | None = None  # for a file that is not Unicode
    separator: str | None = Field(None, max_length=1)  # "" keeps each line whole
    header_row: int | None = Field(None, ge=0)  # counted from 1; 0 for no header
    sheets: tuple[str, ...] | None = None

    # What the columns mean.
    layout: Layout | None = None
    actor: Columns | None = None  # several columns make one id together
    session: Columns | None = None
    code: Columns | None = None  # long and string: one column; wide and one-hot: all the columns of codes
    time: Columns | None = None  # one column, or a date and a time of day
    order: Columns | None = None  # the first decides first
    group: Columns | None = Field(None, max_length=1)
    attributes: Columns | None = None  # kept for each session, beside the group
    event_columns: Columns | None = None  # kept for each event
    code_separator: str | None = None  # between the codes in one cell; "" makes each character a code

    # Answers to questions.
    date_order: DateOrder | None = None  # where the dates themselves leave it open
    time_unit: TimeUnit | None = None  # of times that are plain numbers
    clock: Literal["hours-minutes", "minutes-seconds"] | None = None  # what 12:30 means
    ties: Literal["file-order", "reversed"] | None = None
    untimed: Literal["leave-out", "previous"] | None = None
    simultaneous: Literal["combine", "written-order"] | None = None
    uncoded: Literal["leave-out", "keep", "split"] | None = None
    holes: Literal["close", "keep", "split"] | None = None
    na_codes: Literal["missing", "keep"] | None = None
    blank_ids: Literal["fill-down", "leave-out"] | None = None
    spellings: Literal["merge", "keep"] | None = None
    subheaders: Literal["leave-out", "keep"] | None = None
    na_ids: Literal["missing", "keep"] | None = None
    time_restarts: Literal["run-on", "split", "sort"] | None = None

    def changed(self, **changes: Any) -> Recipe:
        return Recipe.model_validate(self.model_dump() | changes)

    def mapped_columns(self) -> Columns:
        return tuple(dict.fromkeys(name for role in ROLES for name in getattr(self, role) or ()))

    def taken_columns(self) -> Columns:
        """Those that can have no other role. A column may be kept as an attribute and still divide the sessions."""
        return tuple(name for role in ROLES if role not in KEPT_ROLES for name in getattr(self, role) or ())

    def owners(self) -> Columns:
        return (*(self.actor or ()), *(self.session or ()))
