"""Figures as PNG, SVG and PDF, on white. All of it may run on a worker thread once the application exists."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QFontMetrics, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from seqdesk.core.errors import UserError
from seqdesk.core.figures import Figure
from seqdesk.core.files import replacing
from seqdesk.core.style import SIZES_CM, Style
from seqdesk.plots.application import ensure_application
from seqdesk.plots.drawing import plan_for
from seqdesk.plots.lettering import Face, printable
from seqdesk.plots.plan import POINTS_PER_CM, Plan, Size

_VECTOR_DPI = 720
_FILLED_ROWS = 200  # filling a large picture at once holds the GIL long enough to stall the window


def save_figure(figure: Figure, style: Style, path: Path, size_cm: Size | None = None) -> None:
    """In the format that the suffix names. With no size, the figure takes the style's width or else its natural one."""
    writers = {".png": figure_png, ".svg": lambda *given: figure_svg(*given).encode(), ".pdf": _pdf}
    if path.suffix.lower() not in writers:
        raise UserError(f"A figure cannot be saved as “{path.name}”. End the name with .png, .svg or .pdf.")
    content = writers[path.suffix.lower()](figure, style, size_cm)
    with replacing(path) as draft:  # Qt's own writers keep quiet about a full disk
        draft.write_bytes(content)


def natural_size_cm(figure: Figure, style: Style, width_cm: float | None = None) -> Size:
    """The size at which the figure reads best; or, for a given width, the height that goes with it."""
    ensure_application()
    plan = plan_for(figure, style)
    width, height = plan.natural_size() if width_cm is None else (0.0, plan.height_at(width_cm * POINTS_PER_CM))
    wide, tall = (min(max(length / POINTS_PER_CM, SIZES_CM[0]), SIZES_CM[1]) for length in (width, height))
    return wide if width_cm is None else width_cm, tall


def figure_image(figure: Figure, style: Style, size_cm: Size | None = None, dpi: int = 300) -> QImage:
    plan, size = _planned(figure, style, size_cm)
    image = QImage(round(size[0] * dpi / 72), round(size[1] * dpi / 72), QImage.Format.Format_RGB32)
    if image.isNull():
        raise MemoryError
    image.setDotsPerMeterX(round(dpi / 0.0254))
    image.setDotsPerMeterY(round(dpi / 0.0254))
    with QPainter(image) as painter:
        for top in range(0, image.height(), _FILLED_ROWS):
            painter.fillRect(0, top, image.width(), _FILLED_ROWS, Qt.GlobalColor.white)
    with _in_points(image, dpi) as painter:
        _paint(painter, plan, size)
    return image


def figure_svg(figure: Figure, style: Style, size_cm: Size | None = None) -> str:
    plan, size = _planned(figure, style, size_cm)
    buffer, generator = QBuffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    pixels = QSize(round(size[0] * _VECTOR_DPI / 72), round(size[1] * _VECTOR_DPI / 72))
    generator.setOutputDevice(buffer)
    generator.setResolution(_VECTOR_DPI)
    generator.setSize(pixels)
    generator.setViewBox(QRectF(0, 0, pixels.width(), pixels.height()))
    generator.setTitle(printable(figure.title))
    generator.setDescription(printable(figure.caption) or " ")
    with _in_points(generator, _VECTOR_DPI) as painter:
        _paint(painter, plan, size)
    return _tidied(bytes(buffer.data().data()).decode())


def paint_figure(painter: QPainter, figure: Figure, style: Style, size_cm: Size | None = None) -> None:
    """At the origin of a painter whose unit is the point."""
    _paint(painter, *_planned(figure, style, size_cm))


def figure_png(figure: Figure, style: Style, size_cm: Size | None) -> bytes:
    buffer = QBuffer()
    figure_image(figure, style, size_cm).save(buffer, "PNG", 70)  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def pdf_of(title: str, page: QPageSize, draw: Callable[[QPainter, QPdfWriter], None]) -> bytes:
    """`draw` gets a painter whose unit is the point, and the writer, with which to turn pages."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(_VECTOR_DPI)
    writer.setPageSize(page)
    writer.setPageMargins(QMarginsF())
    writer.setTitle(title)
    writer.setCreator("SeqDesk")
    with _in_points(writer, _VECTOR_DPI) as painter:
        draw(painter, writer)
    return bytes(buffer.data().data())


def _pdf(figure: Figure, style: Style, size_cm: Size | None) -> bytes:
    plan, size = _planned(figure, style, size_cm)
    whole = QSizeF(round(size[0]), round(size[1]))  # Qt's pages are whole points; the rest falls in the margin
    page = QPageSize(whole, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch)
    return pdf_of(figure.title, page, lambda painter, _: _paint(painter, plan, size))


def _planned(figure: Figure, style: Style, size_cm: Size | None) -> tuple[Plan, Size]:
    ensure_application()
    if not QFontMetrics(Face.of(style).font()).inFont("a"):
        raise UserError("Figures need a font, and this computer has none. Install one, such as Liberation Sans.")
    width, height = size_cm or natural_size_cm(figure, style, style.saved_width_cm)
    least, most = SIZES_CM
    if not all(least <= round(length, 6) <= most for length in (width, height)):
        raise UserError(f"A figure’s width and height must each be from {least:g} to {most:g} cm.")
    return plan_for(figure, style), (width * POINTS_PER_CM, height * POINTS_PER_CM)


@contextmanager
def _in_points(device: QPaintDevice, dpi: int) -> Iterator[QPainter]:
    with QPainter(device) as painter:
        painter.scale(dpi / 72, dpi / 72)
        yield painter


def _paint(painter: QPainter, plan: Plan, size: Size) -> None:
    scale = plan.scale_for(*size)
    page = QRectF(0, 0, size[0] / scale, size[1] / scale)
    canvas = plan.drawn(page.width(), page.height())
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
    painter.scale(scale, scale)
    painter.fillRect(page, Qt.GlobalColor.white)
    painter.translate(0, (page.height() - canvas.height) / 2)
    canvas.paint(painter)
    painter.restore()


def _tidied(svg: str) -> str:
    """Without Qt's many empty groups, and with a last font to fall back on where the file is opened."""
    svg = re.sub(r"<g [^<>]*>\s*</g>\s*", "", svg)
    return re.sub(r'(<text [^<>]*?font-family="[^"]*)"', r'\1,sans-serif"', svg)
