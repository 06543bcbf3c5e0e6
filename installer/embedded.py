"""Finds the code by others inside a package: the parts that `embedded.toml` describes, and any Rust crates."""

import json
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from installer.project import INSTALLER
from installer.shell import Failure

_CATALOGUE = tomllib.loads((INSTALLER / "embedded.toml").read_text(encoding="utf-8"))
_BINARY_NAME = re.compile(r"\.(so(\.[\d.]+)?|pyd|dll|dylib)$", re.IGNORECASE)


@dataclass(frozen=True)
class Part:
    """A piece of code by others. The head of `embedded.toml` explains the fields."""

    name: str
    source: str
    packages: Sequence[str] = ()
    mark: str = ""
    copyright: str = ""
    licence: str = ""
    notices: str = ""
    remark: str = ""


def parts_inside(package: str, files: Sequence[Path]) -> list[Part]:
    """Returns the parts among the files that ship of a package, and fails if those may hold any with no notice."""
    binaries = {file: file.read_bytes() for file in files if _BINARY_NAME.search(file.name)}
    if binaries and package not in _CATALOGUE["examined"]:
        raise Failure(
            f"{package} has compiled code, such as {next(iter(binaries)).name}. Find out what is linked into it, "
            "and record that in installer/embedded.toml."
        )

    def marked_files(mark: str) -> list[Path]:
        return [file for file, content in binaries.items() if re.search(mark.encode(), content)]

    for library, mark in _CATALOGUE["unwanted"].items():
        if found := marked_files(mark):
            raise Failure(f"{found[0]} holds {library}. Leave it out, or add its notice to installer/embedded.toml.")
    parts = [Part(**fields) for fields in _CATALOGUE["parts"]]
    return [part for part in parts if package in part.packages or (part.mark and marked_files(part.mark))]


def crates_inside(package: metadata.Distribution) -> list[Part]:
    """Returns the Rust crates that are compiled into a package, from the bill of materials in its wheel."""
    bills = [file for file in package.files or () if file.parent.name == "sboms" and file.suffix == ".json"]
    components = [component for bill in bills for component in json.loads(bill.read_binary()).get("components", ())]
    return [
        _crate(component)
        for component in components
        if component.get("purl", "").startswith("pkg:cargo/") and component.get("scope") != "excluded"
    ]


def _crate(component: dict[str, Any]) -> Part:
    name, version = component["name"], component["version"]
    expressions = [" ".join(licence["expression"].split()) for licence in component.get("licenses", ())]
    return Part(
        name=f"{name} {version}",
        source=f"https://crates.io/crates/{name}/{version}",
        copyright=component.get("author") or f"The authors of {name}",
        licence=" AND ".join(expressions),
    )
