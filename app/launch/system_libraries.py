"""Names the system libraries that a Linux window needs and lacks. Qt's own error always blames the same one."""

import ctypes
import os
import sys

from engine.base.errors import InputError

DEBIAN_PACKAGES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def missing_packages(*, on_screen: bool = True) -> list[str]:
    if sys.platform != "linux":
        return []
    missing = []
    for library, package in DEBIAN_PACKAGES.items():
        try:
            if on_screen or not library.startswith("libxcb"):
                ctypes.CDLL(library)
        except OSError:
            missing.append(package)
    return missing


def require_qt_libraries(*, on_screen: bool) -> None:
    if missing := missing_packages(on_screen=on_screen):
        raise InputError(
            "Some system libraries are missing. On Debian or Ubuntu, install them with:\n"
            f"    sudo apt-get install {' '.join(missing)}"
        )


def require_window_libraries() -> None:
    require_qt_libraries(on_screen=os.environ.get("QT_QPA_PLATFORM") != "offscreen")
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise InputError(
            "There is no display to open a window on. `poolwise --help` lists the commands that need none."
        )


if __name__ == "__main__":
    print(*missing_packages())
