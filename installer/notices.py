"""Gathers the licences of what a bundle holds from the packages themselves, so that they follow the lock."""

import platform
import re
import sys
import sysconfig
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from installer.project import INSTALLER, RUNTIME_FOLDER, VERSION
from installer.shell import Failure

_LICENCE_FILE = re.compile(r"(?i)(.*_)?(licen[cs]e|copying|notice)(?!.*\.(py|pyc|so|pyd)$)")
_QT_PACKAGES = {"pyside6_essentials", "shiboken6"}
# Qt's wheels hold no licence text. Other packages in the lock carry these two word for word.
_GNU_LICENCES = {
    "GNU Lesser General Public License, version 3": r"GNU LESSER GENERAL PUBLIC LICENSE\s+Version 3,"
    r".*?permanent authorization for you to choose that version for the\s+Library\.",
    "GNU General Public License, version 3": r"GNU GENERAL PUBLIC LICENSE\s+Version 3,.*?why-not-lgpl\.html>\.",
}


def write(file: Path, shipped: Iterable[Path]) -> None:
    """`shipped` are the files that PyInstaller copies. A package among them that has no licence fails the build."""
    sections = {f"Python {platform.python_version()}": _python_licence()}
    packages = {package.name.lower().replace("-", "_"): package for package in _packages_owning(set(shipped))}
    if not packages.keys() >= _QT_PACKAGES:
        raise Failure("The bundle's files could not be traced to their packages.")
    for name, package in packages.items():
        if name not in _QT_PACKAGES:
            if not (texts := _licences(package)):
                raise Failure(f"{package.name} is in the bundle, but has no licence file.")
            sections[f"{package.name} {package.version}"] = "\n\n".join(texts)
    sections |= _gnu_licences()
    preface = (INSTALLER / "notices_preface.txt").read_text(encoding="utf-8")
    preface = preface.format(
        version=VERSION,
        qt_version=metadata.version("PySide6_Essentials"),
        runtime_folder=RUNTIME_FOLDER,
        contents="\n".join(f"    {title}" for title in sections),
    )
    rule = "=" * 79
    body = "".join(f"\n\n{rule}\n{title}\n{rule}\n\n{text}\n" for title, text in sections.items())
    file.write_text(preface + body, encoding="utf-8")


def _packages_owning(files: set[Path]) -> list[metadata.Distribution]:
    def ships(package: metadata.Distribution) -> bool:
        if package.name.lower() == "pyinstaller":  # Its launcher is the program that users start.
            return True
        return any(Path(file.locate()) in files for file in package.files or ())

    return sorted(filter(ships, metadata.distributions()), key=lambda package: package.name.lower())


def _licences(package: metadata.Distribution) -> list[str]:
    files = [file for file in package.files or () if _LICENCE_FILE.match(file.name)]
    # The package's own licence comes before those of the code it embeds.
    files.sort(key=lambda file: (not file.parts[0].endswith(".dist-info"), len(file.parts), file))
    names_by_text: dict[str, str] = {}
    for file in files:
        names_by_text.setdefault(_read(Path(file.locate())), file.as_posix())
    return [f"--- {name}\n\n{text}" for text, name in names_by_text.items()]


def _python_licence() -> str:
    for folder in (sysconfig.get_path("stdlib"), sys.base_prefix):
        if (file := Path(folder) / "LICENSE.txt").is_file():
            return _read(file)
    raise Failure(f"The Python in {sys.base_prefix} has no LICENSE.txt.")


def _gnu_licences() -> dict[str, str]:
    texts = [text for package in metadata.distributions() for text in _licences(package)]
    found = {}
    for title, pattern in _GNU_LICENCES.items():
        match = next(filter(None, (re.search(pattern, text, re.DOTALL) for text in texts)), None)
        if not match:
            raise Failure(f"No locked package carries the {title}, which must ship with Qt.")
        found[title] = match.group()
    return found


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace").strip("\n")
