"""Takes the .deb from installation to removal, on a bare Debian 12 that has only what the package asks for."""

import shutil
import tempfile
from pathlib import Path

from installer.acceptance.expectations import expect, expect_equal, expect_listing, listing
from installer.acceptance.screen import SOCKETS, virtual_screen
from installer.acceptance.usage import (
    MODEL,
    PROJECT,
    Data,
    Installation,
    expect_no_error_log,
    open_window,
    use_command_line,
)
from installer.bundle import check_self_test
from installer.debian_root import cached_root, inside
from installer.linux import BUNDLE, DEB, INSTALLED_FOLDER, PORTABLE, pack_deb
from installer.project import DIST, RUNTIME_FOLDER, VERSION
from installer.shell import Command, run, step

ARTEFACTS = (DEB, PORTABLE)

_USER = "scientist"
_DOCUMENTS = Path(f"home/{_USER}/Mes données")
_STALE_FILE = Path(RUNTIME_FOLDER, "dropped/stale.so")
_INSTALL = ("apt-get", "install", "--yes", "--no-install-recommends", "-o", "Dpkg::Options::=--force-unsafe-io")


def check(data: Data, evidence: Path) -> None:
    bare = cached_root("bare", "bookworm")
    with virtual_screen() as screen, tempfile.TemporaryDirectory(prefix="poolwise-debian-") as scratch:
        root = Path(scratch, "root")
        folder, documents = root / INSTALLED_FOLDER, root / _DOCUMENTS
        as_root = inside(root, {"DEBIAN_FRONTEND": "noninteractive"}, readable=[DIST])
        as_user: Command = [
            *inside(root, {"DISPLAY": screen.display, "HOME": f"/home/{_USER}"}, readable=[SOCKETS]),
            *("--chdir", "/" / _DOCUMENTS, "setpriv", f"--reuid={_USER}", f"--regid={_USER}", "--clear-groups"),
        ]

        with step("Make a bare Debian 12 with an ordinary user"):
            run(["cp", "--archive", bare, root])
            shutil.copy("/etc/resolv.conf", root / "etc")
            run([*as_root, "useradd", "--create-home", _USER])
            run([*as_root, "install", "--directory", f"--owner={_USER}", "/" / _DOCUMENTS])
            run([*as_root, "apt-get", "update"])
        with step("An older version installs"):
            _pack_older_deb(root / "tmp/older.deb")
            run([*as_root, *_INSTALL, "/tmp/older.deb"])
            expect((folder / _STALE_FILE).exists(), "The older version is not there.")
        with step("The upgrade leaves no stale library, and brings in no Python"):
            run([*as_root, *_INSTALL, "--auto-remove", DEB])
            expect_equal(run([*as_root, "dpkg-query", "--show", "poolwise"]).split(), ["poolwise", VERSION], "dpkg")
            expect(not (folder / _STALE_FILE).parent.exists(), "A stale library was left behind.")
            expect_equal(run([*as_root, "dpkg", "--verify", "poolwise"]), "", "Damaged files")
            expect("python" not in run([*as_root, "dpkg-query", "--show"]), "The system has a Python package.")

        installation = Installation(folder, documents, [*as_user, "poolwise"])
        recommendation = use_command_line(installation, data, evidence)
        with open_window([*installation.program, PROJECT], screen, recommendation, evidence / "window.png"):
            expect_no_error_log(documents.parent / ".config")

        # Only now, so that a desktop's packages cannot stand in for a missing dependency.
        with step("A desktop knows the menu entry, the icon and the file type"):
            run([*as_root, *_INSTALL, "desktop-file-utils", "shared-mime-info", "libglib2.0-bin"])
            complaints = run([*as_user, "desktop-file-validate", "/usr/share/applications/poolwise.desktop"])
            expect_equal(complaints, "", "Complaints about the menu entry")
            for file, wanted in ((PROJECT, "application/x-poolwise"), (MODEL, "application/x-poolwise-model")):
                file_type = run([*as_user, "gio", "info", "--attributes=standard::content-type", file]).split()[-1]
                expect_equal(file_type, wanted, f"The type of {file}")
                expect("poolwise.desktop" in run([*as_user, "gio", "mime", wanted]), f"Poolwise does not open {file}.")
            expect((root / "usr/share/icons/hicolor/48x48/apps/poolwise.png").is_file(), "There is no icon.")
        with step("Removal takes what was installed, and nothing else"):
            work = listing(documents)
            (folder / "my notes.txt").touch()
            run([*as_root, "apt-get", "purge", "--yes", "poolwise"])
            expect_listing(folder, {"my notes.txt"})
            expect_listing(documents, work)
            expect_equal([name for name in listing(root / "usr") if "poolwise" in name], [], "Left in /usr")
        with step("The portable archive passes its self-test"):
            run(["tar", "-xf", PORTABLE, "-C", documents])
            check_self_test(run([*as_user, "Poolwise/poolwise", "self-test"]))


def _pack_older_deb(deb: Path) -> None:
    """Today's packaging around the program alone, and one file that today's version does not have."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "Poolwise")
        shutil.copytree(BUNDLE.folder, folder, ignore=shutil.ignore_patterns(RUNTIME_FOLDER))
        (folder / _STALE_FILE).parent.mkdir(parents=True)
        (folder / _STALE_FILE).write_text("old")
        pack_deb(folder, BUNDLE.icons, "0.0.1", deb)
