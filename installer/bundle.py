"""Freezes Poolwise into a folder that needs no Python, from the locked versions."""

import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from installer.project import BUILD, NOTICES_FILE, PYTHON_VERSION, ROOT, RUNTIME_FOLDER
from installer.shell import Command, Failure, emptied, require_programs, run, step

LOCKED_PACKAGES = ("--locked", "--no-dev", "--group", "bundle")


@dataclass(frozen=True)
class Bundle:
    """Where one system's build goes, before it is packed."""

    system: str

    @property
    def output(self) -> Path:
        return BUILD / self.system

    @property
    def folder(self) -> Path:
        return self.output / "Poolwise"

    @property
    def icons(self) -> Path:
        return self.output / "icons"


def _locked_python() -> Path:
    """Returns a Python with the locked packages and no others. A developer's .venv is left alone."""
    require_programs("uv")
    folder = BUILD / "environment"
    command = ["uv", "sync", *LOCKED_PACKAGES, "--no-install-project", "--python", PYTHON_VERSION]
    with step("Install the locked packages"):
        run(command, cwd=ROOT, env={"UV_PROJECT_ENVIRONMENT": str(folder)})
    return folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def freeze(bundle: Bundle, python: Callable[[Command], object]) -> None:
    """Runs PyInstaller through `python`, which starts the target system's Python in the project's folder."""
    with step(f"Freeze the {bundle.system} bundle"):
        output = emptied(bundle.output).relative_to(ROOT)
        python(["-m", "PyInstaller", "--distpath", output, "--workpath", output / "work", "build.spec"])
        shutil.copy(bundle.folder / RUNTIME_FOLDER / NOTICES_FILE, bundle.folder)


def freeze_natively(bundle: Bundle) -> None:
    python = _locked_python()
    freeze(bundle, lambda arguments: run([python, *arguments], cwd=ROOT))


def check_self_test(output: str) -> None:
    if "All is right." not in output:
        raise Failure(f"The self-test did not pass:\n{output}")


def self_test(program: Path) -> None:
    with step("Run the bundle's self-test"):
        check_self_test(run([program, "self-test"], cwd=program.parent))
