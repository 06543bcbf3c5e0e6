"""Takes Setup.exe from installation to removal, in a clean Wine prefix."""

import re
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

from installer.acceptance.expectations import eventually, expect, expect_equal, expect_listing, listing
from installer.acceptance.screen import SOCKETS, Screen, virtual_screen
from installer.acceptance.usage import PROJECT, Data, Installation, expect_no_error_log, open_window, use_command_line
from installer.bundle import check_self_test
from installer.project import DIST, RUNTIME_FOLDER, VERSION
from installer.shell import step
from installer.windows import BUNDLE, PORTABLE, SETUP, pack_setup
from installer.wine import Wine, clean_wine

ARTEFACTS = (SETUP, PORTABLE)

_UNINSTALLER = "Uninstall Poolwise.exe"
_CURRENT_VERSION_KEY = r"HKCU\Software\Microsoft\Windows\CurrentVersion"
_APPS_KEY = rf"{_CURRENT_VERSION_KEY}\Uninstall\Poolwise"
_EXIT_RUNNING, _EXIT_FOLDER = 3, 4
# One lies among the libraries, and one has a name that a careless uninstaller would take for its own.
_OWN_FILES = ("my results.csv", "uninstall.exe", f"{RUNTIME_FOLDER}/my notes.txt")


def check(data: Data, evidence: Path) -> None:
    with zipfile.ZipFile(PORTABLE) as archive:
        shipped = {name.removeprefix("Poolwise/").rstrip("/") for name in archive.namelist()} - {""}
    with step("The bundle carries the C++ runtime, which Wine has built in and a fresh Windows lacks"):
        expect(f"{RUNTIME_FOLDER}/msvcp140.dll".lower() in map(str.lower, shipped), "MSVCP140.dll is missing.")
    with virtual_screen() as screen, clean_wine({"DISPLAY": screen.display}, readable=[DIST, SOCKETS]) as wine:
        drive = wine.prefix / "drive_c"
        (profile,) = (path for path in (drive / "users").iterdir() if path.name != "Public")
        shortcut = profile / "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Poolwise.lnk"
        folder, documents = drive / "Équipe Müller/Mes outils", drive / "Équipe Müller/Mes données"
        documents.mkdir(parents=True)

        with step("The wizard installs into the user's profile"):
            default_folder = profile / "AppData/Local/Programs/Poolwise"
            _follow_wizard(wine, screen, evidence)
            expect_listing(default_folder, shipped | {_UNINSTALLER})
        with step("It asks for no elevation, and leaves the machine's registry alone"):
            for program in (SETUP, *default_folder.glob("*.exe")):
                expect(b'level="asInvoker"' in program.read_bytes(), f"{program.name} may ask for elevation.")
            expect_equal(_registry_mentions(wine, "HKLM"), [], "In the machine's registry")
        with step("A folder that cannot be written is refused, and the installed copy is kept"):
            (drive / "file").touch()
            for impossible in (drive / "file/Poolwise", DIST / "Poolwise"):
                _install(wine, SETUP, impossible, status=_EXIT_FOLDER)
            expect_listing(default_folder, shipped | {_UNINSTALLER})
        with step("An older version installs silently among the user's files, in a path with spaces and accents"):
            for name in _OWN_FILES:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_text(name)
            _install(wine, _older_setup(drive), folder)
            expect((folder / RUNTIME_FOLDER / "dropped/stale.dll").exists(), "The older version is not there.")
            expect(not default_folder.exists(), "The copy in the other folder was left behind.")
        with step("A silent upgrade finds that folder, and leaves no stale library"):
            wine.run(SETUP, "/S")
            expect_listing(folder, {*shipped, _UNINSTALLER, *_OWN_FILES})
            expect_equal(_registry_value(wine, _APPS_KEY, "DisplayVersion"), VERSION, "The version under Apps")
        with step("The Start menu's entry opens the window"):
            _start_from_menu(wine, screen, shortcut, evidence)

        installation = Installation(folder, documents, wine.command(folder / "poolwise-cli.exe", cwd=documents))
        recommendation = use_command_line(installation, data, evidence)
        with step("A double-click on an exported model would start the installed program"):
            command = wine.run("reg", "query", r"HKCU\Software\Classes\Poolwise.Model\shell\open\command", "/ve")
            expect('Poolwise.exe" "%1"' in command, f"A model is opened by {command}.")
            file_type = wine.run("reg", "query", r"HKCU\Software\Classes\.poolwise-model", "/ve")
            expect("Poolwise.Model" in file_type, f"A model's type is {file_type}.")
        _share_file_types(wine)
        double_click = wine.command("start", "/wait", wine.windows_path(documents / PROJECT))
        with open_window(double_click, screen, recommendation, evidence / "window.png"):
            expect_no_error_log(profile / "AppData/Roaming")
            with step("Setup and the uninstaller refuse to touch a running Poolwise"):
                wine.run(SETUP, "/S", status=_EXIT_RUNNING)
                in_place = _unquoted(f"_?={wine.windows_path(folder)}")
                wine.run(folder / _UNINSTALLER, "/S", *in_place, status=_EXIT_RUNNING)
                expect_listing(folder, {*shipped, _UNINSTALLER, *_OWN_FILES})

        with step("The uninstaller removes what was installed, and nothing else"):
            work = listing(documents)
            wine.run(folder / _UNINSTALLER, "/S")
            # It hands over to a copy of itself and returns at once. This key is the last thing to go.
            eventually(lambda: not _registry_mentions(wine, _CURRENT_VERSION_KEY), "Poolwise is still under Apps.")
            expect_listing(folder, {*_OWN_FILES, RUNTIME_FOLDER})
            expect(all((folder / name).read_text() == name for name in _OWN_FILES), "A user's file was changed.")
            expect_listing(documents, work)
            expect(not shortcut.exists(), "The Start menu's entry was left behind.")
            expect_equal(_registry_mentions(wine, r"HKCU\Software\Classes"), [], "Among the file types")
        with step("The portable zip passes its self-test"):
            shutil.unpack_archive(PORTABLE, drive / "Clé USB")
            check_self_test(wine.run(drive / "Clé USB/Poolwise/poolwise-cli.exe", "self-test"))


def _install(wine: Wine, setup: Path, folder: Path, status: int = 0) -> None:
    wine.run(setup, "/S", *_unquoted(f"/D={wine.windows_path(folder)}"), status=status)


def _unquoted(option: str) -> list[str]:
    """NSIS wants its folder without quotes, and Wine would quote a word that holds spaces."""
    return option.split(" ")


def _older_setup(folder: Path) -> Path:
    """Today's install script around a few files, one of which today's version does not have."""
    setup = folder / "Older-Setup.exe"
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("Poolwise.exe", f"{RUNTIME_FOLDER}/dropped/stale.dll"):
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).write_text("old")
        pack_setup(Path(scratch), BUNDLE.icons, "0.0.1", setup)
    return setup


def _start(wine: Wine, *words: str | Path) -> subprocess.Popen[bytes]:
    quiet = subprocess.DEVNULL
    return subprocess.Popen(wine.command(*words), stdin=quiet, stdout=quiet, stderr=quiet)


def _follow_wizard(wine: Wine, screen: Screen, evidence: Path) -> None:
    setup = _start(wine, SETUP)
    window = screen.await_window("Poolwise Setup")
    screen.await_words("installed for you alone, which needs no administrator rights", evidence / "setup-start.png")
    screen.press(window, "Return")
    screen.await_words("Completing. You will find it in the Start menu", evidence / "setup-finish.png")
    screen.press(window, "Return")
    expect_equal(setup.wait(timeout=120), 0, "Setup's exit status")
    screen.press(screen.await_window("Poolwise$"), "ctrl+q")  # The last page offers to run it, and that is ticked.
    eventually(lambda: "Poolwise.exe" not in wine.run("tasklist"), "Poolwise did not quit.")


def _start_from_menu(wine: Wine, screen: Screen, shortcut: Path, evidence: Path) -> None:
    process = _start(wine, "start", wine.windows_path(shortcut))
    window = screen.await_window("Poolwise$")
    screen.await_words("Should you pool other studies with yours? Try an example", evidence / "welcome.png")
    screen.press(window, "ctrl+q")
    process.wait(timeout=120)
    eventually(lambda: "Poolwise.exe" not in wine.run("tasklist"), "Poolwise did not quit.")


def _share_file_types(wine: Wine) -> None:
    """Windows merges the user's file types into HKCR. Wine does not, so copy what Setup wrote."""
    for key in (".poolwise", "Poolwise.Project"):
        wine.run("reg", "copy", rf"HKCU\Software\Classes\{key}", rf"HKCR\{key}", "/s", "/f")


def _registry_value(wine: Wine, key: str, name: str) -> str:
    return wine.run("reg", "query", key, "/v", name).partition("REG_SZ")[2].strip()


def _registry_mentions(wine: Wine, key: str) -> list[str]:
    """Returns the keys under `key` that are named after Poolwise."""
    export = wine.prefix / "drive_c/export.reg"
    wine.run("reg", "export", key, wine.windows_path(export), "/y")
    return re.findall(r"(?im)^\[.*poolwise.*\]", export.read_text(encoding="utf-16"))
