"""The look of the window, in light and dark. Widgets opt into a look with `styled(widget, role)`."""

from functools import cache
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPalette, QPixmap
from PySide6.QtWidgets import QApplication, QWidget

from seqdesk.core.files import bundled

# Each colour in light, then in dark.
_COLOURS = {
    "window": ("#f4f6f9", "#1c2128"),
    "surface": ("#ffffff", "#262c35"),
    "stripe": ("#f7f9fb", "#2b323c"),
    "line": ("#d5dbe3", "#414a57"),
    "text": ("#1b2530", "#e6eaf0"),
    "muted": ("#586474", "#a3aebc"),
    "disabled": ("#9aa4b1", "#6b7583"),
    "accent": ("#1560a8", "#74b3f2"),
    "on_accent": ("#ffffff", "#0e1a26"),
    "tint": ("#e2edf9", "#2a3f57"),
    "warning": ("#fff4d9", "#473b1c"),
    "warning_line": ("#d9a21b", "#d9a21b"),
    "error": ("#fde8e8", "#4c2729"),
    "error_line": ("#c93c3c", "#ee7777"),
}
_ROLES = {
    "window": ["Window"],
    "surface": ["Base", "Button", "ToolTipBase"],
    "stripe": ["AlternateBase"],
    "text": ["WindowText", "Text", "ButtonText", "ToolTipText"],
    "muted": ["PlaceholderText"],
    "accent": ["Highlight", "Link", "Accent"],
    "on_accent": ["HighlightedText"],
    "line": ["Mid"],
}
_dark = False


def apply_theme(choice: str = "system") -> None:
    """The choice is "light", "dark" or "system"."""
    global _dark
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    _dark = choice == "dark" or (choice == "system" and system_dark)
    palette = QPalette(QColor(colour("surface")), QColor(colour("window")))
    for name, roles in _ROLES.items():
        for role in roles:
            palette.setColor(QPalette.ColorRole[role], QColor(colour(name)))
    for role in _ROLES["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], QColor(colour("disabled")))
    if not application.styleSheet():
        application.setStyle("Fusion")
    application.setPalette(palette)
    sheet = Template((bundled("resources") / "window.qss").read_text(encoding="utf-8"))
    points = application.font().pointSizeF()
    sizes = {"large": f"{points * 1.3:.1f}pt", "huge": f"{points * 2.8:.1f}pt"}
    folder = bundled("resources").as_posix()
    application.setStyleSheet(sheet.substitute({name: colour(name) for name in _COLOURS}, resources=folder, **sizes))


def colour(name: str) -> str:
    return _COLOURS[name][_dark]


def styled[Widget: QWidget](widget: Widget, role: str) -> Widget:
    """Labels: title, heading, section, muted. Buttons: primary, link, pill. Frames: card, floating, sidebar, info,
    warning, error. Lists: navigation, ticks. Tables: results. Anything else that scrolls and shows the focus: text."""
    widget.setProperty("role", role)
    return widget


@cache
def icon(name: str) -> QIcon:
    """One of `resources/icons`, whose grey shows on light and dark."""
    return QIcon(str(bundled("resources") / "icons" / f"{name}.svg"))


def colour_icon(colour: str) -> QIcon:
    """Qt would tint a plain colour in a selected row."""
    square, swatch = QPixmap(32, 32), QIcon()
    square.fill(QColor(colour))
    for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected):
        swatch.addPixmap(square, mode)
    return swatch
