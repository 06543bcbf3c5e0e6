"""Runs the programs that a build relies on."""

import shlex
import shutil
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import environ
from pathlib import Path

Command = Sequence[str | Path]


class Failure(Exception):
    """A build or a check went wrong, and the message says enough without a traceback."""


def require_programs(*names: str) -> None:
    if missing := [name for name in names if not shutil.which(name)]:
        raise Failure(f"Not on the PATH: {', '.join(missing)}. docs/building.md lists what to install.")


def run(command: Command, *, cwd: Path | None = None, env: Mapping[str, str] | None = None, status: int = 0) -> str:
    """Returns standard output, and fails with all that was printed unless the exit status is `status`."""
    done = subprocess.run(
        command,
        cwd=cwd,
        env={**environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode != status:
        words = shlex.join(map(str, command))
        raise Failure(f"{words}\n{done.stdout}{done.stderr}\nThe exit status was {done.returncode}, not {status}.")
    return done.stdout


@contextmanager
def step(title: str) -> Iterator[None]:
    print(f"{title} ... ", end="", flush=True)
    start = time.monotonic()
    try:
        yield
    except BaseException:
        print("FAILED", flush=True)
        raise
    print(f"ok ({time.monotonic() - start:.0f} s)", flush=True)


def emptied(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return folder


@contextmanager
def assembling(folder: Path) -> Iterator[Path]:
    """Yields a draft that becomes `folder` only when complete, so that an interruption leaves no broken cache."""
    draft = emptied(folder.with_name(f"{folder.name}.partial"))
    yield draft
    draft.rename(folder)
