"""Builds Poolwise.app, in a disk image, for this Mac's own processor."""

import platform
from pathlib import Path

from installer.bundle import Bundle, freeze_natively, self_test
from installer.project import DIST, NOTICES_FILE, VERSION
from installer.shell import emptied, run, step

BUNDLE = Bundle("macos")
DISK_IMAGE = DIST / f"Poolwise-{VERSION}-macos-{platform.machine()}.dmg"


def build() -> list[Path]:
    freeze_natively(BUNDLE)
    application = BUNDLE.output / "Poolwise.app"
    self_test(application / "Contents/MacOS/poolwise")
    with step(f"Pack {DISK_IMAGE.name}"):
        volume = emptied(BUNDLE.output / "volume")
        run(["ditto", application, volume / application.name])  # Unlike a plain copy, it keeps the signature.
        run(["ditto", BUNDLE.folder / NOTICES_FILE, volume])
        (volume / "Applications").symlink_to("/Applications")
        run(["hdiutil", "create", "-ov", "-format", "ULMO", "-volname", "Poolwise", "-srcfolder", volume, DISK_IMAGE])
    return [DISK_IMAGE]
