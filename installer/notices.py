"""Gathers the licences of what a bundle holds from the packages themselves, so that they follow the lock."""

import platform
import re
import sys
import sysconfig
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from installer.embedded import Part, crates_inside, parts_inside
from installer.project import INSTALLER, ROOT, RUNTIME_FOLDER, VERSION
from installer.shell import Failure

_LICENCE_FILE = re.compile(r"(?i)(.*_)?(licen[cs]e|copying|notice)(?!.*\.(py|pyc|so|pyd)$)")
_QT_PACKAGES = {"pyside6_essentials", "shiboken6"}
# Qt's wheels hold only the commercial terms, which do not apply, and a wheel only names its Rust crates' licences.
_STANDARD_TEXTS = INSTALLER / "licences"
_QT_LICENCES = {"LGPL-3.0", "GPL-3.0"}


@dataclass(frozen=True)
class _Package:
    key: str
    """The name as `embedded.toml` spells it."""
    title: str
    licence: str
    parts: list[Part]


def write(file: Path, shipped: Iterable[Path]) -> None:
    """Writes the notices for the files that PyInstaller ships. A package with no licence fails the build."""
    packages = _packages_owning(set(shipped))
    if not {package.key for package in packages} >= _QT_PACKAGES:
        raise Failure("The bundle's files could not be traced to their packages.")
    sections = {"The Lucide icons": _read(ROOT / "resources/icons/LICENSE.txt")}
    standard_licences = set(_QT_LICENCES)
    for package in packages:
        if package.key not in _QT_PACKAGES:
            if not package.licence:
                raise Failure(f"{package.title} is in the bundle, but has no licence file.")
            sections[package.title] = package.licence
        if package.parts:
            sections[f"Code inside {package.title}"] = "\n\n".join(map(_notice, package.parts))
        for part in package.parts:
            standard_licences |= _standard_licences(part)
    for name in sorted(standard_licences):
        sections[f"The licence {name}"] = _read(_STANDARD_TEXTS / f"{name}.txt")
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


def _packages_owning(shipped: set[Path]) -> list[_Package]:
    """Returns the packages that have files in the bundle. The first is Python, which owns what no other does."""
    packages, unowned = [], set(shipped)
    for distribution in sorted(metadata.distributions(), key=lambda distribution: distribution.name.lower()):
        key = distribution.name.lower().replace("-", "_")
        files = shipped & {Path(file.locate()) for file in distribution.files or ()}
        unowned -= files
        # PyInstaller's launcher is the program that users start.
        if files or key == "pyinstaller":
            parts = [*parts_inside(key, sorted(files)), *crates_inside(distribution)]
            packages.append(_Package(key, f"{distribution.name} {distribution.version}", _licence(distribution), parts))
    parts = parts_inside("python", sorted(unowned))
    return [_Package("python", f"Python {platform.python_version()}", _python_licence(), parts), *packages]


def _licence(distribution: metadata.Distribution) -> str:
    files = [file for file in distribution.files or () if _LICENCE_FILE.match(file.name)]
    # The package's own licence comes before those of the code it embeds.
    files.sort(key=lambda file: (not file.parts[0].endswith(".dist-info"), len(file.parts), file))
    names_by_text: dict[str, str] = {}
    for file in files:
        names_by_text.setdefault(_read(Path(file.locate())), file.as_posix())
    return "\n\n".join(f"--- {name}\n\n{text}" for text, name in names_by_text.items())


def _python_licence() -> str:
    for folder in (sysconfig.get_path("stdlib"), sys.base_prefix):
        if (file := Path(folder) / "LICENSE.txt").is_file():
            return _read(file)
    raise Failure(f"The Python in {sys.base_prefix} has no LICENSE.txt.")


def _notice(part: Part) -> str:
    if part.notices:
        return f"{part.name}\n    Source: {part.source}\n\n{_read(_STANDARD_TEXTS / 'notices' / part.notices)}"
    details = f"Copyright (c) {part.copyright}\nLicence: {part.licence}\nSource: {part.source}\n{part.remark}"
    return f"{part.name}\n{textwrap.indent(details.strip(), '    ')}"


def _standard_licences(part: Part) -> set[str]:
    """Returns the licences whose texts must go with a part. Where it offers a choice, one is enough."""
    if part.notices:
        return set()
    chosen = set()
    for term in part.licence.split(" AND "):
        offered = sorted(term.strip("()").split(" OR "))
        if not (known := [licence for licence in offered if (_STANDARD_TEXTS / f"{licence}.txt").is_file()]):
            raise Failure(f'{part.name} is under "{part.licence}", whose text is not in {_STANDARD_TEXTS}.')
        chosen.add(known[0])
    return chosen


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace").strip("\n")
