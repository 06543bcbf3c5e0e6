"""Gathers the licences of what a bundle holds from the packages themselves, so that they follow the lock."""

import json
import platform
import re
import sys
import sysconfig
import tomllib
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import Any

from installer.project import INSTALLER, ROOT, RUNTIME_FOLDER, VERSION
from installer.shell import Failure

_LICENCE_FILE = re.compile(r"(?i)(.*_)?(licen[cs]e|copying|notice)(?!.*\.(py|pyc|so|pyd)$)")
_QT_PACKAGES = {"pyside6_essentials", "shiboken6"}
# Qt's wheels hold no licence text, and a wheel only names the licences of the Rust crates inside it.
_STANDARD_TEXTS = INSTALLER / "licences"
_QT_LICENCES = {"LGPL-3.0", "GPL-3.0"}
_PART = "{name}\n    Copyright (c) {copyright}\n    Licence: {licence}\n    Source: {source}"


def write(file: Path, shipped: Iterable[Path]) -> None:
    """`shipped` are the files that PyInstaller copies. A package among them that has no licence fails the build."""
    sections = {f"Python {platform.python_version()}": _python_licence()}
    sections["The Lucide icons"] = _read(ROOT / "resources/icons/LICENSE.txt")
    packages = {package.name.lower().replace("-", "_"): package for package in _packages_owning(set(shipped))}
    if not packages.keys() >= _QT_PACKAGES:
        raise Failure("The bundle's files could not be traced to their packages.")
    standard, embedded = _QT_LICENCES, tomllib.loads(_read(INSTALLER / "embedded.toml"))
    for name, package in packages.items():
        if name not in _QT_PACKAGES:
            if not (texts := _licences(package)):
                raise Failure(f"{package.name} is in the bundle, but has no licence file.")
            sections[f"{package.name} {package.version}"] = "\n\n".join(texts)
            if parts := [*map(_crate_part, _crates(package)), *embedded.get(name, ())]:
                sections[f"Code inside {package.name}"] = "\n\n".join(map(_PART.format_map, parts))
                standard = standard.union(*(_texts_for(part["name"], part["licence"]) for part in parts))
    sections |= {f"The licence {name}": _read(_STANDARD_TEXTS / f"{name}.txt") for name in sorted(standard)}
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


def _crates(package: metadata.Distribution) -> list[dict[str, Any]]:
    """The Rust crates compiled into a package, from the bill of materials in its wheel."""
    bills = [file for file in package.files or () if file.parent.name == "sboms" and file.suffix == ".json"]
    parts = [part for bill in bills for part in json.loads(_read(Path(bill.locate()))).get("components", ())]
    return [part for part in parts if part.get("purl", "").startswith("pkg:cargo/") and part.get("scope") != "excluded"]


def _crate_part(crate: dict[str, Any]) -> dict[str, str]:
    name, version = crate["name"], crate["version"]
    return {
        "name": f"{name} {version}",
        "copyright": crate.get("author") or f"The authors of {name}",
        "licence": " AND ".join(" ".join(each["expression"].split()) for each in crate.get("licenses", ())),
        "source": f"https://crates.io/crates/{name}/{version}",
    }


def _texts_for(name: str, terms: str) -> set[str]:
    """The licences whose texts must go with a part. Where it offers a choice, one is enough."""
    chosen = set()
    for term in terms.split(" AND "):
        offered = sorted(term.strip("()").split(" OR "))
        if not (known := [licence for licence in offered if (_STANDARD_TEXTS / f"{licence}.txt").is_file()]):
            raise Failure(f'{name} is under "{terms}", whose text is not in {_STANDARD_TEXTS}.')
        chosen.add(known[0])
    return chosen


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace").strip("\n")
