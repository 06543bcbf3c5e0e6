"""What to import: the inputs, and whatever the user has chosen about them. `None` always means "work it out"."""

import hashlib
import io
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, BinaryIO, Self

from engine.errors import InputError

NO_COLUMN = ""
"""For `study` and `id`: there is no such column, so none is to be guessed."""
NO_HEADER = 0
SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "spaces": " "}
DECIMAL_MARKS = {"point": ".", "comma": ","}


@dataclass(frozen=True)
class ReadOptions:
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    """Counted from 1, as an editor shows it, or `NO_HEADER`."""
    sheet: str | None = None
    samples_in_columns: bool | None = None


@dataclass(frozen=True)
class Input:
    """A table's bytes, on disk or in memory, with the choices on how to read them."""

    name: str
    origin: Path | bytes = field(repr=False)
    options: ReadOptions = ReadOptions()

    @classmethod
    def from_path(cls, path: Path | str) -> Self:
        return cls(Path(path).name, Path(path))

    @classmethod
    def from_text(cls, name: str, text: str) -> Self:
        return cls(name, text.encode(errors="replace"), ReadOptions(encoding="utf-8"))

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
            raise InputError(f"Cannot open {self.origin}: {error.strerror}.") from error

    def read_bytes(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    def sha256(self) -> str:
        digest = hashlib.sha256()
        with self.open() as stream:
            while block := stream.read(1 << 20):
                digest.update(block)
        return digest.hexdigest()


@dataclass(frozen=True)
class ImportRequest:
    files: tuple[Input, ...]
    samples: tuple[Input, ...] = ()
    """Sample sheets: tables that describe the samples of `files`."""
    outcome: str | None = None
    study: str | None = None
    target: str | None = None
    id: str | None = None
    ignore: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    """Columns to use as features that would otherwise be left out."""
    by_row_order: bool = False

    @classmethod
    def of(cls, *paths: Path | str) -> Self:
        return cls(tuple(map(Input.from_path, paths)))

    @property
    def inputs(self) -> tuple[Input, ...]:
        return self.files + self.samples

    def to_dict(self) -> dict[str, Any]:
        """The choices and the inputs' names, ready for JSON. The inputs' bytes are not part of it."""
        record = {each.name: getattr(self, each.name) for each in fields(self)}
        for name in ("files", "samples"):
            record[name] = [{"name": each.name, **asdict(each.options)} for each in record[name]]
        return record | {"ignore": list(self.ignore), "features": list(self.features)}

    @classmethod
    def from_dict(cls, record: dict[str, Any], origins: list[Path | bytes]) -> Self:
        """Undo `to_dict`. `origins` holds each input's path or bytes, in the order of `inputs`."""
        try:
            inputs = tuple(
                Input(entry["name"], origin, ReadOptions(**{k: v for k, v in entry.items() if k != "name"}))
                for entry, origin in zip(record["files"] + record["samples"], origins, strict=True)
            )
            count = len(record["files"])
            lists = {name: tuple(record[name]) for name in ("ignore", "features")}
            choices: dict[str, Any] = record | lists | {"files": inputs[:count], "samples": inputs[count:]}
            request = cls(**choices)
            if request._is_well_formed():
                return request
        except (AttributeError, KeyError, TypeError, ValueError):
            pass
        raise InputError("The saved import settings are damaged.")

    def _is_well_formed(self) -> bool:
        options = [each.options for each in self.inputs]
        names = [*self.ignore, *self.features, *(each.name for each in self.inputs)]
        optional = [self.outcome, self.study, self.target, self.id]
        optional += [text for each in options for text in (each.encoding, each.separator, each.sheet)]
        return (
            all(isinstance(name, str) for name in names)
            and all(isinstance(text, str | None) for text in optional)
            and all(each.separator is None or len(each.separator) == 1 for each in options)
            and all(
                each.decimal in (None, ".", ",") and each.samples_in_columns in (None, True, False) for each in options
            )
            and all(isinstance(each.header_row, int | None) for each in options)
        )
