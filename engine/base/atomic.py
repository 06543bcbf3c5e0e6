"""Writing that loses nothing: a file is replaced whole or not at all, and an input is never replaced."""

import errno
import os
import secrets
import shutil
import time
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from engine.base.errors import InputError
from engine.base.inputs import Input

_REMEDIES = {
    errno.ENOSPC: "The disk is full. Free some space, or choose another disk.",
    errno.EACCES: "The file or its folder is read-only, or another program has the file open.",
    errno.EROFS: "The disk is read-only. Choose another folder.",
    errno.ENOENT: "Its folder does not exist.",
}
_PAUSES = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 1.6)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yields a stream to a new file beside `path`, which takes its place once it is complete and on the disk."""
    real = Path(os.path.realpath(path))
    draft = real.with_name(f".poolwise-{secrets.token_hex(6)}.part")
    require_writable(path)
    with _explained(path):
        try:
            with draft.open("xb") as stream:
                if real.exists():
                    with suppress(OSError):  # Memory sticks and network shares may have no modes to set.
                        shutil.copymode(real, draft)
                yield stream
                stream.flush()
                _sync(stream)
            _rename(draft, real)
        finally:
            with suppress(OSError):
                draft.unlink()


def _sync(stream: BinaryIO) -> None:
    try:
        os.fsync(stream.fileno())
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # Some shares cannot be asked.
            raise


def _rename(draft: Path, real: Path) -> None:
    """Renames with patience, since on Windows a virus scanner or OneDrive holds a new file for a moment."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            draft.replace(real)
            return
        time.sleep(pause)
    draft.replace(real)


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as stream:
        stream.write(content)


def require_writable(path: Path) -> None:
    """Refuses a path that cannot be written. A rename would replace a device or a read-only file."""
    with _explained(path):
        if not path.parent.is_dir():
            raise OSError(errno.ENOENT, "")
        if path.exists() and not path.is_file():
            raise OSError(errno.EISDIR, "It is a folder or a device")
        if path.exists() and not os.access(path, os.W_OK):
            raise OSError(errno.EACCES, "")


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {path}: {error.strerror}.") from error


def protect_inputs(destinations: Iterable[Path], inputs: Iterable[Input]) -> None:
    """Refuses to replace an input under any name, or a file of an input's name, which may be its original."""
    inputs = tuple(inputs)
    for path in destinations:
        with _explained(path):
            if path.is_file() and any(_is_input(path, source) for source in inputs):
                raise InputError(
                    f"{path} is one of your inputs or has the name of one, and Poolwise never overwrites those. "
                    "Choose another name."
                )


def _is_input(path: Path, source: Input) -> bool:
    if _folded(source.name) in (_folded(path.name), _folded(path.resolve().name)):
        return True
    if source.path and source.path.exists() and path.samefile(source.path):
        return True
    held = source.origin
    return isinstance(held, bytes) and path.stat().st_size == len(held) and path.read_bytes() == held


def _folded(name: str) -> str:
    """Returns one spelling for all the names that Windows and macOS take for the same."""
    return unicodedata.normalize("NFC", name).casefold()


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = _REMEDIES.get(error.errno or 0, f"{error.strerror}.")
        raise InputError(f"Cannot write {path}. {cause} Any earlier file of that name is unchanged.") from error
