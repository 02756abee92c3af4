"""Measures, shortens and wraps plain text, with the same result at any resolution."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from PySide6.QtGui import QFont, QFontMetricsF

from seqdesk.core.style import Style

FAMILIES = ("Arial", "Liberation Sans", "Helvetica")  # these share their letter widths
FINENESS = 10  # fonts are whole pixels high, so text is set this many times too large and scaled down
_MEASURED_AT = 200
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff\ud800-\udfff]")
_LONGEST = 200  # characters; no label has room for more
_PIECE = re.compile("[\u2e80-\u9fff]|[^ _\\-\u2e80-\u9fff]+[ _-]*|[ _-]+")  # a line may break after each


@dataclass(frozen=True)
class Face:
    """A font at a size in points."""

    family: str
    size: float
    bold: bool = False

    @classmethod
    def of(cls, style: Style) -> Face:
        return cls(style.font_family, style.font_size)

    @property
    def line(self) -> float:
        return self.size * 1.2

    @property
    def small(self) -> Face:
        return self.scaled(0.88)

    @property
    def strong(self) -> Face:
        return replace(self, bold=True)

    def scaled(self, factor: float) -> Face:
        return replace(self, size=round(self.size * factor, 1))

    def font(self) -> QFont:
        return _font(self.family, max(1, round(self.size * FINENESS)), self.bold)

    def width(self, text: str) -> float:
        return _width(self.family, self.bold, text) * self.size

    def widest(self, texts: list[str]) -> float:
        return max(map(self.width, texts), default=0.0)

    def elided(self, text: str, room: float) -> str:
        """Cut in the middle, since long names tend to differ at either end."""
        if self.width(text) <= room + 0.01:
            return text
        kept = min(len(text), _LONGEST)
        while kept > 1:
            cut = text[: (kept + 1) // 2].rstrip() + "…" + text[len(text) - kept // 2 :].lstrip()
            if self.width(cut) <= room:
                return cut
            kept = min(kept - 1, int(kept * room / self.width(cut)) + 1)
        return text[:1] + "…"

    def wrapped(self, text: str, room: float, most_lines: int) -> list[str]:
        """Lines no wider than `room`; what does not fit is elided."""
        lines = self.broken(text, room)
        if len(lines) > most_lines:
            lines[most_lines - 1 :] = ["".join(lines[most_lines - 1 :])]
        return [self.elided(line.strip(), room) for line in lines]

    def broken(self, text: str, room: float) -> list[str]:
        """Lines broken between words only, so a long word may exceed `room`. They keep their closing spaces."""
        lines = [""]
        for piece in _PIECE.findall(text):
            if lines[-1] and self.width((lines[-1] + piece).rstrip()) > room + 0.01:
                lines.append("")
            lines[-1] += piece
        return lines


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def number(value: float, decimals: int) -> str:
    """With a true minus sign, and none before a zero."""
    return f"{value:z,.{decimals}f}".replace("-", "−").replace("inf", "∞")


def rounded(value: float) -> str:
    """To about three significant digits."""
    if abs(value) >= 100 or value % 1 == 0:
        return number(value, 0)
    return f"{value:.3g}".replace("-", "−")


@lru_cache(maxsize=256)
def _font(family: str, pixels: int, bold: bool) -> QFont:
    font = QFont()
    font.setFamilies([family, *FAMILIES] if family else list(FAMILIES))
    font.setStyleHint(QFont.StyleHint.SansSerif, QFont.StyleStrategy.NoSubpixelAntialias)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    font.setPixelSize(pixels)
    font.setBold(bold)
    return font


@lru_cache(maxsize=20_000)
def _width(family: str, bold: bool, text: str) -> float:
    return QFontMetricsF(_font(family, _MEASURED_AT, bold)).horizontalAdvance(printable(text)) / _MEASURED_AT
