"""Builds Setup.exe and the portable zip, on Windows or through Wine."""

import shutil
import sys
import tempfile
from pathlib import Path, PureWindowsPath

from installer.bundle import Bundle, freeze, freeze_natively
from installer.project import DIST, INSTALLER, NUMERIC_VERSION, PUBLISHER, ROOT, VERSION
from installer.shell import require_programs, run, step
from installer.wine import clean_wine, host_path, install_locked_packages, windows_python

BUNDLE = Bundle("windows")
SETUP = DIST / f"Poolwise-{VERSION}-Setup.exe"
PORTABLE = DIST / f"Poolwise-{VERSION}-windows-x64.zip"


def build() -> list[Path]:
    require_programs("makensis")
    if sys.platform == "win32":
        freeze_natively(BUNDLE)
    else:
        _freeze_through_wine()
    with step(f"Pack {SETUP.name}"):
        pack_setup(BUNDLE.folder, BUNDLE.icons, VERSION, SETUP)
    with step(f"Pack {PORTABLE.name}"):
        shutil.make_archive(str(PORTABLE.with_suffix("")), "zip", BUNDLE.output, BUNDLE.folder.name)
    return [SETUP, PORTABLE]


def pack_setup(folder: Path, icons: Path, version: str, setup: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        removals = Path(scratch, "removals.nsh")
        removals.write_text(_removals(folder), encoding="utf-8-sig")
        settings = {
            # NSIS for Windows comes with 32-bit stubs only, and a 64-bit Wine runs 64-bit ones only.
            "TARGET": "x86-unicode" if sys.platform == "win32" else "amd64-unicode",
            "VERSION": version,
            "NUMERIC_VERSION": ".".join(map(str, NUMERIC_VERSION)),
            "PUBLISHER": PUBLISHER,
            "FILES": folder / "*",
            "SIZE_KIB": sum(path.stat().st_size for path in folder.rglob("*")) // 1024,
            "REMOVALS": removals,
            "ICON": icons / "poolwise.ico",
            "SIDEBAR": icons / "setup-sidebar.bmp",
            "OUTPUT": setup,
        }
        defines = [f"-D{name}={value}" for name, value in settings.items()]
        run(["makensis", "-V2", "-WX", *defines, INSTALLER / "setup.nsi"])


def _removals(folder: Path) -> str:
    """Names each file, and each folder after its contents. RMDir spares a folder that still holds anything."""
    lines = []
    for path in sorted(folder.rglob("*"), reverse=True):
        name = str(PureWindowsPath(path.relative_to(folder))).replace("$", "$$")
        lines.append(f'{"RMDir" if path.is_dir() else "Delete"} "$INSTDIR\\{name}"\n')
    return "".join(lines)


def _freeze_through_wine() -> None:
    python = windows_python()
    install_locked_packages(python)
    search_path = ";".join(map(host_path, (python, python / "Library/bin")))
    with clean_wine({"WINEPATH": search_path}, writable=[ROOT, python]) as wine:
        freeze(BUNDLE, lambda arguments: wine.run(python / "python.exe", *arguments, cwd=ROOT))
