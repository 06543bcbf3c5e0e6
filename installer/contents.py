"""What goes into the bundle besides what PyInstaller finds, and what stays out."""

import re
from pathlib import PurePath

from installer.project import ROOT

Entry = tuple[str, str, str]  # PyInstaller's destination, source and kind.

UNUSED_MODULES = [
    *("tkinter", "matplotlib", "pytest", "setuptools", "sqlite3", "curses"),
    "readline",  # It is under the GPL.
    *("ssl", "_ssl", "_hashlib"),  # Poolwise opens no connection, and hashlib has digests that need no OpenSSL.
    # Poolwise uses SciPy's linalg and spatial. The rest is large, and holds solvers under licences of their own.
    *("scipy.optimize", "scipy.stats", "scipy.integrate", "scipy.interpolate", "scipy.signal", "scipy.ndimage"),
    *("scipy.fft", "scipy.sparse.linalg", "scipy.sparse.csgraph"),
    *("pyqtgraph.opengl", "pyqtgraph.examples", "pyqtgraph.jupyter"),
    *("PySide6.QtNetwork", "PySide6.QtQml", "PySide6.QtQuick", "PySide6.QtDBus"),
]

_QT_PLUGIN = re.compile(r"PySide6/(Qt/)?plugins/")
_USED_QT_PLUGIN = re.compile(
    r"/platforms/(lib)?q(windows|cocoa|xcb|offscreen)\."
    r"|/imageformats/(lib)?q(svg|ico|jpeg)\."
    r"|/platforminputcontexts/lib(compose|ibus)"
    r"|/(iconengines|platformthemes|styles)/"
)
_UNUSED_FILE = re.compile(
    r"Qt6?(Network|Qml|Quick|VirtualKeyboard|Pdf|Egl|Wayland|WlShell)"  # Only the unused plug-ins link to these.
    r"|PySide6/(Qt/)?translations/|opengl32sw\.dll"
    r"|pyqtgraph/colors/maps/(CET|CC-BY)"  # Colour maps that Poolwise does not use, and whose licence asks for credit.
    r"|(?i:ucrtbase\.dll|api-ms-win-)"  # Part of Windows since version 10.
    r"|\.dist-info/(RECORD|direct_url\.json)$"
)


def own_modules() -> list[str]:
    """Returns all of Poolwise's modules, since PyInstaller cannot follow those that are imported by name."""
    paths = (path for package in ("app", "widgets", "engine", "resources") for path in (ROOT / package).rglob("*.py"))
    names = (".".join(path.relative_to(ROOT).with_suffix("").parts) for path in paths if path.stem != "__main__")
    return sorted(name.removesuffix(".__init__") for name in names)


def resources() -> list[tuple[str, str]]:
    files = (path for path in (ROOT / "resources").rglob("*") if path.is_file() and path.suffix not in (".py", ".pyc"))
    return [(str(path), str(path.parent.relative_to(ROOT))) for path in sorted(files)]


def pruned(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if _is_used(PurePath(entry[0]).as_posix())]


def _is_used(destination: str) -> bool:
    if _QT_PLUGIN.match(destination):
        return bool(_USED_QT_PLUGIN.search(destination))
    return not _UNUSED_FILE.search(destination)
