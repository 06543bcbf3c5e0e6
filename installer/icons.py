"""Draws resources/icon.svg as the icon files of each system, afresh at each size so that small ones stay sharp."""

import struct
from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint, QSize
from PySide6.QtGui import QImage, QImageReader, QImageWriter, QPainter

from installer.project import ROOT
from installer.shell import Failure, emptied

_LINUX_SIZES = (16, 24, 32, 48, 64, 128, 256)
_WINDOWS_SIZES = (16, 20, 24, 32, 40, 48, 64, 256)
_MACOS_SIZES = {b"ic11": 32, b"ic12": 64, b"ic07": 128, b"ic08": 256, b"ic09": 512, b"ic10": 1024}


def write_icons(folder: Path) -> Path:
    emptied(folder)
    for size in _LINUX_SIZES:
        (folder / f"{size}x{size}.png").write_bytes(_png(size))
    (folder / "poolwise.ico").write_bytes(_ico())
    (folder / "poolwise.icns").write_bytes(_icns())
    (folder / "setup-sidebar.bmp").write_bytes(_encoded(_sidebar(), "BMP"))
    return folder


def _drawn(size: int) -> QImage:
    reader = QImageReader(str(ROOT / "resources" / "icon.svg"))
    reader.setScaledSize(QSize(size, size))
    if (image := reader.read()).isNull():
        raise Failure(f"The icon cannot be drawn: {reader.errorString()}")
    return image


def _encoded(image: QImage, file_format: str) -> bytes:
    buffer = QBuffer()
    QImageWriter(buffer, file_format.encode()).write(image)
    return bytes(buffer.data().data())


def _png(size: int) -> bytes:
    return _encoded(_drawn(size), "PNG")


def _sidebar() -> QImage:
    """The picture on Setup's last page, at the size NSIS gives it."""
    sidebar = QImage(164, 314, QImage.Format.Format_RGB32)
    sidebar.fill("#e6f2fa")
    with QPainter(sidebar) as painter:
        painter.drawImage(QPoint(34, 40), _drawn(96))
    return sidebar


# Qt writes these two formats with one size only. Each is a list of PNG files behind a short header.


def _ico() -> bytes:
    pictures = {size: _png(size) for size in _WINDOWS_SIZES}
    header = struct.pack("<HHH", 0, 1, len(pictures))
    entry = struct.Struct("<BBBBHHII")
    offset = len(header) + entry.size * len(pictures)
    for size, picture in pictures.items():
        header += entry.pack(size % 256, size % 256, 0, 0, 1, 32, len(picture), offset)
        offset += len(picture)
    return header + b"".join(pictures.values())


def _icns() -> bytes:
    def block(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">4sI", kind, 8 + len(data)) + data

    return block(b"icns", b"".join(block(kind, _png(size)) for kind, size in _MACOS_SIZES.items()))
