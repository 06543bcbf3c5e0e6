"""A virtual screen, and the eyes and hands to use a window on it."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from installer.acceptance.expectations import eventually, says
from installer.shell import Failure, require_programs, run

SOCKETS = Path("/tmp/.X11-unix")
_DISPLAY_NUMBERS = range(74, 99)


@dataclass(frozen=True)
class Screen:
    display: str

    def await_words(self, passage: str, screenshot: Path) -> None:
        def is_shown() -> bool:
            self._run("import", "-window", "root", screenshot)
            return says(read_picture(screenshot), passage)

        eventually(is_shown, f"The screen never said “{passage}”. See {screenshot}.")

    def await_window(self, title: str) -> str:
        def find() -> str | None:
            with suppress(Failure):
                return self._run("xdotool", "search", "--onlyvisible", "--name", title).split()[-1]
            return None

        return eventually(find, f"No window named {title} appeared.")

    def press(self, window: str, keys: str) -> None:
        self._run("xdotool", "windowfocus", "--sync", window, "sleep", "1", "key", keys)

    def _run(self, *command: str | Path) -> str:
        return run(command, env={"DISPLAY": self.display})


def read_picture(picture: Path) -> str:
    """Returns the picture's text. Screen type is too small to be read without enlarging it."""
    enlarged = picture.with_suffix(".enlarged.pgm")
    run(["convert", picture, "-alpha", "remove", "-colorspace", "Gray", "-trim", "-resize", "200%", enlarged])
    text = run(["tesseract", enlarged, "-", "--psm", "11"], env={"OMP_THREAD_LIMIT": "1"})
    enlarged.unlink()
    return text


@contextmanager
def virtual_screen() -> Iterator[Screen]:
    require_programs("Xvfb", "xdotool", "import", "convert", "tesseract")
    number = next(free for free in _DISPLAY_NUMBERS if not (SOCKETS / f"X{free}").exists())
    ready, announcement = os.pipe()
    command = ["Xvfb", f":{number}", "-screen", "0", "1366x768x24", "-noreset", "-displayfd", str(announcement)]
    with subprocess.Popen(command, pass_fds=[announcement], stderr=subprocess.DEVNULL) as server:
        os.close(announcement)
        try:
            with os.fdopen(ready) as pipe:
                if not pipe.readline():
                    raise Failure(f"Xvfb did not start on display :{number}.")
            yield Screen(f":{number}")
        finally:
            server.terminate()
