"""Runs Windows programs on Linux. Debian 12's Wine is too old for Qt, so this one lives in a Debian 13 folder."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from installer.bundle import LOCKED_PACKAGES
from installer.debian_root import cached_root, inside
from installer.project import BUILD, CACHE, PYTHON_VERSION, ROOT
from installer.shell import Command, assembling, require_programs, run, step

_PACKAGES = (
    *("wine", "wine64", "fonts-wine", "fonts-liberation"),
    *("libfreetype6", "libfontconfig1", "libxrandr2", "libxrender1", "libxi6", "libxcursor1"),
)
_SETTINGS = {
    "WINEARCH": "win64",
    "WINEDEBUG": "-all",
    # No offers to download Mono or Gecko, no Linux menu entries, no debugger that waits after a crash,
    # and Microsoft's C runtime, since Wine's lacks functions that numpy calls.
    "WINEDLLOVERRIDES": "mscoree,mshtml=;winemenubuilder.exe,winedbg.exe=d;ucrtbase=n,b",
}
# conda-forge's packages whose libraries end up in the bundle.
_SHIPPED_WITH_PYTHON = ("python", "bzip2", "libexpat", "libffi", "liblzma", "libzlib", "vc14_runtime")


@dataclass(frozen=True)
class Wine:
    prefix: Path
    entry: Command

    def command(self, *words: str | Path, cwd: Path | None = None) -> Command:
        return [*self.entry, "--chdir", cwd or self.prefix, "wine", *words]

    def run(self, *words: str | Path, cwd: Path | None = None, status: int = 0) -> str:
        return run(self.command(*words, cwd=cwd), status=status)

    def windows_path(self, path: Path) -> str:
        drive = self.prefix / "drive_c"
        return str(PureWindowsPath("C:/", path.relative_to(drive))) if path.is_relative_to(drive) else host_path(path)


def host_path(path: Path) -> str:
    """Returns a Linux path as Wine shows it, on drive Z."""
    return str(PureWindowsPath("Z:", path))


@contextmanager
def clean_wine(env: Mapping[str, str], readable: Sequence[Path] = (), writable: Sequence[Path] = ()) -> Iterator[Wine]:
    """Yields a new, empty Windows that is thrown away afterwards."""
    root, runtime = cached_root("wine", "trixie", _PACKAGES), windows_python() / "ucrtbase.dll"
    with tempfile.TemporaryDirectory(prefix="poolwise-wine-") as folder:
        prefix = Path(folder)
        wine = Wine(prefix, inside(root, {**_SETTINGS, "WINEPREFIX": folder, **env}, readable, [prefix, *writable]))

        def service(*words: str) -> None:
            # These leave processes behind that would hold a pipe open for ever.
            quiet = subprocess.DEVNULL
            subprocess.run([*wine.entry, *words], stdin=quiet, stdout=quiet, stderr=quiet, check=True)

        service("wineserver", "--persistent")
        try:
            with step("Make a clean Wine prefix"):
                service("wine", "wineboot", "--init")
                shutil.copy(runtime, prefix / "drive_c/windows/system32")
            yield wine
        finally:
            service("wineserver", "--kill")
            service("wineserver", "--wait")


def windows_python() -> Path:
    folder = CACHE / f"windows-python-{PYTHON_VERSION}"
    if not folder.exists():
        require_programs("micromamba")
        with step(f"Set up Python for Windows in {folder} (once)"), assembling(folder) as draft:
            draft.rmdir()
            source = ["--platform", "win-64", "--override-channels", "--channel", "conda-forge"]
            run(["micromamba", "create", "--yes", "--prefix", draft, *source, f"python={PYTHON_VERSION}"])
            shutil.rmtree(draft / "lib")  # pip, laid out for Linux. Wine would confuse it with Lib.
            _gather_licences(draft)
    return folder


def install_locked_packages(python: Path) -> None:
    require_programs("uv")
    with step("Install the locked packages for Windows"):
        requirements = BUILD / "requirements.txt"
        run(["uv", "export", *LOCKED_PACKAGES, "--no-emit-project", "--output-file", requirements], cwd=ROOT)
        target = ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON_VERSION]
        rules = ["--require-hashes", "--only-binary", ":all:", "--link-mode", "copy"]
        run(["uv", "pip", "sync", *target, *rules, "--target", python / "Lib/site-packages", requirements])


def _gather_licences(python: Path) -> None:
    """Writes one LICENSE.txt that also covers the libraries that Python links to, as other Windows builds have."""
    texts = []
    for name in _SHIPPED_WITH_PYTHON:
        (record,) = (python / "conda-meta").glob(f"{name}-[0-9]*.json")
        package = json.loads(record.read_text(encoding="utf-8"))
        for file in sorted(Path(package["extracted_package_dir"], "info/licenses").rglob("*")):
            if file.is_file() and file.suffix.lower() not in (".rtf", ".docx"):
                texts.append(f"--- {name} {package['version']}\n\n{file.read_text(encoding='utf-8', errors='replace')}")
    (python / "LICENSE.txt").write_text("\n\n".join(texts), encoding="utf-8")
