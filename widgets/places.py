"""Asks for files, and remembers the last folder, the recent files and where the window stood."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QStandardPaths
from PySide6.QtWidgets import QFileDialog, QWidget

from widgets.messages import confirm_replacing

_MOST_RECENT = 8


def settings() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "Poolwise", "Poolwise")


def recent_files() -> list[Path]:
    """Returns the files that were opened lately, the newest first."""
    names = settings().value("files/recent", [], list)
    return [Path(str(name)) for name in names] if isinstance(names, list) else []


def remember_file(path: Path) -> None:
    set_recent_files(list(dict.fromkeys([_noted(path.absolute()), *recent_files()]))[:_MOST_RECENT])


def set_recent_files(paths: Sequence[Path]) -> None:
    settings().setValue("files/recent", list(map(str, paths)))


def remember_window(window: QWidget) -> None:
    settings().setValue("window/geometry", window.saveGeometry())


def restore_window(window: QWidget) -> None:
    if isinstance(geometry := settings().value("window/geometry"), QByteArray):
        window.restoreGeometry(geometry)


def ask_to_open(parent: QWidget, title: str, filters: str) -> Path | None:
    name = QFileDialog.getOpenFileName(parent, title, _folder(), filters)[0]
    return _noted(Path(name)) if name else None


def ask_to_open_several(parent: QWidget, title: str, filters: str) -> list[Path]:
    return [_noted(Path(name)) for name in QFileDialog.getOpenFileNames(parent, title, _folder(), filters)[0]]


def ask_to_save(parent: QWidget, title: str, stem: str, kinds: Mapping[str, str]) -> Path | None:
    """Asks where to save.

    `kinds` describes each suffix on offer, the default first. The answer always has one of them.
    """
    suffixes = {f"{description} (*{suffix})": suffix for suffix, description in kinds.items()}
    default = next(iter(kinds))
    suggestion = Path(_folder(), file_stem(stem) + default)
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(suggestion), ";;".join(suffixes))
    if not name:
        return None
    if (path := Path(name)).suffix.lower() not in kinds:
        # The dialog has asked about replacing only the name as it was typed.
        path = Path(name + suffixes.get(chosen, default))
        if path.exists() and not confirm_replacing(parent, f"{path.name} already exists. Replace it?"):
            return None
    return _noted(path)


def ask_for_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, _folder())
    return _noted(Path(name)) if name else None


def file_stem(text: str) -> str:
    """Returns the text as a name that every system takes, and that leads into no other folder."""
    stem = re.sub(r"[^\w.()+-]+", " ", text)[:60].strip(" .-") or "Untitled"
    return f"_{stem}" if re.match(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)", stem) else stem


def _folder() -> str:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    return str(settings().value("files/folder", documents))


def _noted(path: Path) -> Path:
    """Returns the path, and lets the next dialog open in its folder."""
    settings().setValue("files/folder", str(path if path.is_dir() else path.parent))
    return path
