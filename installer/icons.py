"""Draws resources/icon.svg as the icon files of each system, afresh at each size so that small ones stay sharp."""

import struct
from pathlib import Path

from PySide6.QtCore import QBuffer, QSize
from PySide6.QtGui import QImageReader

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
    return folder


def _png(size: int) -> bytes:
    reader, buffer = QImageReader(str(ROOT / "resources" / "icon.svg")), QBuffer()
    reader.setScaledSize(QSize(size, size))
    if not reader.read().save(buffer, "PNG"):
        raise Failure(f"The icon cannot be drawn: {reader.errorString()}")
    return bytes(buffer.data().data())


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
