"""Sheets as PNG and PDF, through Qt's painter."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPageSize, QPainter, QPdfWriter, QPen, QPolygonF

from engine.base.arrays import Floats
from engine.base.errors import InputError
from widgets.printing.lettering import FONT_PIXELS, Type, export_font
from widgets.printing.shapes import WHITE, Disc, Inset, Patch, Picture, Shape, Sheet, Stroke, Text

_SHARE_BEFORE_ANCHOR = {"start": 0, "middle": 0.5, "end": 1}
_HAIRLINE, _PIECE = 0.6, 8


def sheet_image(sheet: Sheet, dpi: float) -> QImage:
    scale = sheet.zoom * dpi / 72
    image = QImage(round(sheet.width * scale), round(sheet.height * scale), QImage.Format.Format_RGB32)
    if image.isNull():
        raise InputError("There is not enough memory for so large a picture. Choose a lower resolution.")
    image.fill(WHITE)
    with QPainter(image) as painter:
        _paint_sheet(painter, sheet, dpi)
    image.setDotsPerMeterX(round(dpi / 0.0254))
    image.setDotsPerMeterY(round(dpi / 0.0254))
    return image


def png_bytes(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def pdf_bytes(pages: Sequence[Sheet]) -> bytes:
    """Returns the PDF. All pages take the size and title of the first."""
    first, buffer = pages[0], QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(first.title)
    writer.setCreator("Poolwise")
    size = QSizeF(first.width, first.height) * first.zoom
    writer.setPageSize(QPageSize(size, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:
        for page in pages:
            if page is not first:
                writer.newPage()
            _paint_sheet(painter, page, writer.resolution())
    return bytes(buffer.data().data())


def _paint_sheet(painter: QPainter, sheet: Sheet, dpi: float) -> None:
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.LosslessImageRendering)
    painter.resetTransform()
    painter.scale(sheet.zoom * dpi / 72, sheet.zoom * dpi / 72)
    painter.fillRect(QRectF(0, 0, sheet.width + 1, sheet.height + 1), WHITE)
    paint_shapes(painter, sheet.shapes)


def paint_shapes(painter: QPainter, shapes: Iterable[Shape]) -> None:
    for shape in shapes:
        painter.save()
        match shape:
            case Stroke():
                _paint_stroke(painter, shape)
            case Patch() | Disc():
                painter.setPen(_pen(QColor(WHITE), shape.rim) if shape.rim else QPen(Qt.PenStyle.NoPen))
                painter.setBrush(_colour(shape))
                if isinstance(shape, Patch):
                    painter.drawPolygon(_polygon(shape.corners))
                else:
                    painter.drawEllipse(QPointF(shape.x, shape.y), shape.radius, shape.radius)
            case Text():
                _paint_text(painter, shape)
            case Picture():
                painter.drawImage(shape.box, shape.image)
            case Inset():
                painter.translate(shape.x, shape.y)
                if shape.clip:
                    painter.setClipRect(shape.clip)
                paint_shapes(painter, shape.shapes)
        painter.restore()


def _paint_stroke(painter: QPainter, stroke: Stroke) -> None:
    pen, runs = _pen(_colour(stroke), stroke.width, stroke.dashes), stroke.runs
    if stroke.width <= _HAIRLINE and not stroke.dashes:
        # A round join costs a PDF several curves, and is not seen on so thin a line.
        pen.setJoinStyle(Qt.PenJoinStyle.BevelJoin)
        if isinstance(painter.device(), QImage):
            # Qt takes seconds to fill the outline of a long line that often crosses itself, as a noisy spectrum does.
            runs = [run[start : start + _PIECE + 1] for run in runs for start in range(0, len(run) - 1, _PIECE)]
    painter.setPen(pen)
    for run in runs:
        painter.drawPolyline(_polygon(run))


def _paint_text(painter: QPainter, text: Text) -> None:
    painter.translate(text.x, text.y)
    painter.rotate(-90 * text.upward)
    painter.translate(-_SHARE_BEFORE_ANCHOR[text.anchor] * Type(text.size, text.bold).width(text.text), 0)
    painter.scale(text.size / FONT_PIXELS, text.size / FONT_PIXELS)
    painter.setFont(export_font(text.bold))
    painter.setPen(QColor(text.colour))
    painter.drawText(QPointF(), text.text)


def _polygon(points: Floats) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in points.tolist()])


def _colour(shape: Stroke | Patch | Disc) -> QColor:
    colour = QColor(shape.colour)
    colour.setAlphaF(shape.opacity)
    return colour


def _pen(colour: QColor, width: float, dashes: tuple[float, ...] = ()) -> QPen:
    pen = QPen(colour, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.RoundJoin)
    if dashes:
        pen.setDashPattern(list(dashes))
    return pen
