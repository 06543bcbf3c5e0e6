"""A file or pasted text, with the choices on how to read it. `None` always means "work it out"."""

import hashlib
import io
import re
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import Any, BinaryIO, Self

from engine.base.errors import InputError
from engine.base.memory import require_memory

NO_HEADER = 0
SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "spaces": " "}
DECIMAL_MARKS = {"point": ".", "comma": ","}


@dataclass(frozen=True)
class ReadOptions:
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    """The row is counted from 1, as an editor shows it, or is `NO_HEADER`."""
    sheet: str | None = None
    samples_in_columns: bool | None = None
    use_hidden: bool | None = None
    """Whether a worksheet's hidden and filtered rows and columns count."""
    assays: str | None = None
    """In a long table, the column that says what each row measures. It is "" for a table that is not long."""
    values: str | None = None
    """In a long table, the column that holds the measurements."""
    signal: str | None = None
    """What a JCAMP-DX file's spectra are read as, such as absorbance."""


@dataclass(frozen=True)
class Input:
    """A table's bytes, on disk or in memory, with the choices on how to read them."""

    name: str
    origin: Path | bytes = field(repr=False)
    options: ReadOptions = ReadOptions()
    path: Path | None = None
    """The file that it came from, also once its bytes are in memory."""
    folder: str = ""
    """The name of that file's folder, which names its study among files of one name."""
    checksum: str = ""
    """The original's SHA-256, where this is a project's copy, which may hold less."""
    added_to: str = ""
    """The study that it was added to, as further samples or as a list of outcomes."""

    @classmethod
    def from_path(cls, path: Path | str) -> Self:
        return cls(Path(path).name, Path(path), path=Path(path), folder=Path(path).absolute().parent.name)

    @classmethod
    def from_text(cls, name: str, text: str) -> Self:
        return cls(name, text.encode(errors="replace"), ReadOptions(encoding="utf-8"))

    @property
    def stem(self) -> str:
        return PurePath(re.sub(r"\.gz$", "", self.name, flags=re.IGNORECASE)).stem

    def with_options(self, **changes: Any) -> Self:
        return replace(self, options=replace(self.options, **changes))

    def open(self) -> BinaryIO:
        if isinstance(self.origin, bytes):
            return io.BytesIO(self.origin)
        try:
            if self.origin.exists() and not self.origin.is_file():
                raise InputError(f"{self.origin} is not a file. Choose a table, such as a .csv or .xlsx file.")
            return self.origin.open("rb")
        except OSError as error:
            raise self._refusal("open", error) from error

    def read_bytes(self) -> bytes:
        if isinstance(self.origin, bytes):
            return self.origin
        with self.open() as stream:
            try:
                require_memory(self.name, 2 * self.origin.stat().st_size)
                return stream.read()
            except MemoryError:
                raise InputError(f"{self.name} is too large for the memory that is free.") from None
            except OSError as error:
                raise self._refusal("read", error) from error

    def _refusal(self, verb: str, error: OSError) -> InputError:
        message = f"Cannot {verb} {self.path or self.name}: {error.strerror}."
        # Windows reports a file that another program has locked as one that the user may not read.
        if isinstance(error, PermissionError):
            message += " If it is open in Excel or another program, close it there and try again."
        return InputError(message)

    def sha256(self) -> str:
        return self.checksum or hashlib.sha256(self.read_bytes()).hexdigest()
