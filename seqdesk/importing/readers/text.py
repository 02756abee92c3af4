"""Reads a text file, gzipped or not, as pieces of UTF-8 that end where a line does."""

import codecs
import gzip
import locale
import re
import zlib
from collections.abc import Callable, Iterator
from typing import BinaryIO

from charset_normalizer import from_bytes

from seqdesk.core.errors import UserError
from seqdesk.importing.readers.request import Request

HEAD_BYTES = 1 << 19
BLOCK_BYTES = 1 << 22
MAX_LINE_BYTES = 64_000_000
MAX_TEXT_BYTES = 20_000_000_000
GZIP = b"\x1f\x8b"
_UNICODE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be"]
_LEGACY = ["cp1252", "gb18030", "cp950", "cp932", "euc_jp", "cp949"]
_SYSTEM_PAGE = codecs.lookup(locale.getencoding()).name.replace("-", "_")
_FENCE = re.compile(rb"\A\s*```\w*[ \t]*|(?<=[\r\n])```\s*\Z")


def after_last_line(data: bytes, end: int | None = None) -> int:
    """Where the last whole line before `end` stops, or 0."""
    end = len(data) if end is None else end
    return data.rfind(b"\n", 0, end) + 1 or data.rfind(b"\r", 0, max(end - 1, 0)) + 1


class Text:
    def __init__(self, file: BinaryIO, request: Request) -> None:
        self._file, self._request = file, request
        self._size = max(file.seek(0, 2), 1)
        file.seek(0)
        packed = file.read(2) == GZIP
        file.seek(0)
        self._stream = gzip.GzipFile(fileobj=file) if packed else file
        self._decoder: codecs.IncrementalDecoder | None = None
        self._unpacked = 0
        self.encoding: str | None = None  # unknown while all is ASCII
        self.ended = False
        self.share_read = 0.0
        self.head = self._read(HEAD_BYTES).removeprefix(codecs.BOM_UTF8)
        if self.head.lstrip().startswith(b"```"):  # copied from a chat or a web page
            self.head = _FENCE.sub(b"", self.head)
        self.complete = self.ended or request.whole
        if len(re.findall(rb"[\x00-\x08\x0e-\x1a]", self.head[:4096])) > 2 + len(self.head[:4096]) / 20:
            raise self._not_text()

    @property
    def opening(self) -> str:
        """The head in whole lines, where it has any."""
        return self.head[: None if self.ended else after_last_line(self.head) or None].decode(errors="replace")

    def pieces(self, cut: Callable[[bytes], int] = after_last_line) -> Iterator[memoryview]:
        """The first is small, and the only one unless the whole file is asked for."""
        data, started = self.head, False
        while not self.ended:
            end = cut(data)
            if end and (started or data.count(b"\n", 0, end) != 1):  # a header alone shows nothing
                yield memoryview(data)[:end]
                started = True
                if not self._request.whole:
                    return
            elif len(data) > MAX_LINE_BYTES:
                raise UserError(
                    f"{self._request.name} has a row of over {MAX_LINE_BYTES // 10**6} MB, which is the limit. "
                    "Check that it is a table, and that no quotation mark is left open."
                )
            data = data[end:] + self._read(BLOCK_BYTES)
        self.complete = True
        yield memoryview(data)

    def rest(self, most: int, what: str) -> bytes:
        """The whole text, for formats that cannot be read in pieces."""
        blocks = [self.head]
        while not self.ended:
            blocks.append(self._read(BLOCK_BYTES))
            if max(self._size, self._unpacked) > most:
                raise UserError(f"{self._request.name} is over {most // 10**6:,} MB, which is the limit for {what}.")
        self.complete = True
        return b"".join(blocks)

    def _read(self, size: int) -> bytes:
        name = self._request.name
        try:
            block = self._stream.read(size)
        except EOFError, zlib.error, gzip.BadGzipFile:
            raise UserError(f"{name} is a gzip file that is cut off or damaged. Download or copy it again.") from None
        self.share_read = self._file.tell() / self._size
        self._request.progress(self.share_read)
        self.ended = len(block) < size
        self._unpacked += len(block)
        if max(self._size, self._unpacked) > MAX_TEXT_BYTES:
            raise UserError(f"{name} holds over {MAX_TEXT_BYTES // 10**9} GB of text, which is the limit.")
        return self._as_utf8(block)

    def _as_utf8(self, block: bytes) -> bytes:
        wide = self._unpacked == len(block) and (
            block[:200].count(0) > len(block[:200]) / 5 or block[:2] in (b"\xff\xfe", b"\xfe\xff")
        )
        if self.encoding is None and (wide or not block.isascii()):
            block += b"" if wide else self._stream.readline(1 << 16)
            sample = block if wide else b"\n".join([line for line in block.splitlines() if not line.isascii()][:500])
            self.encoding = self._encoding_of(sample, wide)
            self._decoder = None if self.encoding == "utf_8" else codecs.getincrementaldecoder(self.encoding)()
        return self._decoder.decode(block, self.ended).encode() if self._decoder else block

    def _encoding_of(self, sample: bytes, wide: bool) -> str:
        chosen = self._request.recipe.encoding
        allowed = _UNICODE if wide else ["utf_8", *([chosen] if chosen else [_SYSTEM_PAGE, *_LEGACY])]
        matches = from_bytes(sample, cp_isolation=allowed, threshold=10, preemptive_behaviour=False)
        # A few words often read equally well in several encodings; then the likelier one wins.
        ranks = [
            (name != "utf_8" or wide, match.chaos, -match.coherence, allowed.index(name), name)
            for match in matches
            for name in set(match.could_be_from_charset) & set(allowed)
        ]
        if not ranks:
            raise self._not_text()
        return min(ranks)[-1]

    def _not_text(self) -> UserError:
        return UserError(
            f"{self._request.name} is a binary file, or text in an encoding that SeqDesk does not know. "
            "Export the data as CSV (UTF-8) or as an Excel workbook."
        )
