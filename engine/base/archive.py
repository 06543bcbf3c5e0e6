"""The container of projects and summaries: a zip of one JSON manifest, arrays of floats and plain bytes."""

import io
import json
import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from tokenize import TokenError
from typing import Any, TypeVar
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import numpy as np
import psutil

from engine.base.arrays import Floats
from engine.base.atomic import replacing
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.progress import Progress

T = TypeVar("T")

PROJECT_SUFFIX = ".poolwise"
SUMMARY_SUFFIX = ".poolwise-summary"

_MANIFEST = "manifest.json"
_LARGEST_MANIFEST = 256 << 20
_MOST_INFLATION = 300
"""The quick compression that is used here stays below this even for a run of one byte."""
_CHUNK = 4 << 20
_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(ValueError, TypeError, LookupError, OverflowError, MemoryError, SyntaxError, TokenError),
)


@dataclass(frozen=True)
class Format:
    noun: str
    version: int

    @property
    def tag(self) -> str:
        return f"poolwise-{self.noun}"


def write_archive(path: Path, kind: Format, manifest: dict[str, Any], progress: Progress) -> None:
    """Each array in `manifest`, and each `Attachment`, becomes a member, whose name takes its place."""
    members: dict[str, bytes] = {}
    head = {"format": kind.tag, "version": kind.version, "written_by": version("poolwise")}
    text = json.dumps(head | _plain(manifest, "arrays", members), indent=1, allow_nan=False)
    members = {_MANIFEST: text.encode()} | members
    done, total = 0, sum(map(len, members.values()))
    with replacing(path) as stream, ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            with archive.open(name, "w", force_zip64=len(content) > 1 << 30) as member:
                for start in range(0, len(content), _CHUNK):
                    progress.report(done / total, f"Saving {path.name}")
                    done += member.write(memoryview(content)[start : start + _CHUNK])


@dataclass(frozen=True)
class Attachment:
    member: str
    content: bytes


def _plain(value: Any, place: str, members: dict[str, bytes]) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item, f"{place}/{key}", members) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, f"{place}/{i}", members) for i, item in enumerate(value)]
    if isinstance(value, np.ndarray):
        np.save(buffer := io.BytesIO(), np.ascontiguousarray(value, "<f8"), allow_pickle=False)
        value = Attachment(f"{place}.npy", buffer.getvalue())
    if isinstance(value, Attachment):
        members[value.member] = value.content
        return value.member
    if isinstance(value, np.generic):
        value = value.item()
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


class Fields:
    """One JSON object of a manifest. A field that is absent or of another kind raises what counts as damage."""

    def __init__(self, values: object, archive: ZipFile, loaded: dict[str, bytes]) -> None:
        self.values: dict[str, Any] = _checked(values, dict)
        self._archive, self._loaded = archive, loaded

    def has(self, key: str) -> bool:
        return self.values.get(key) is not None

    def get(self, key: str, kind: type[T]) -> T:
        return _checked(self.values[key], kind)

    def optional(self, key: str, kind: type[T]) -> T | None:
        return self.get(key, kind) if self.has(key) else None

    def number(self, key: str) -> float:
        value = self.values[key]
        return float(value if value in ("inf", "-inf", "nan") or type(value) is int else _checked(value, float))

    def texts(self, key: str) -> tuple[str, ...]:
        return tuple(_checked(each, str) for each in self.get(key, list))

    def part(self, key: str) -> "Fields":
        return Fields(self.values[key], self._archive, self._loaded)

    def parts(self, key: str) -> list["Fields"]:
        return [Fields(each, self._archive, self._loaded) for each in self.get(key, list)]

    def attachment(self, key: str) -> bytes:
        if (name := self.get(key, str)) not in self._loaded:
            self._loaded[name] = _member(self._archive, name)
        return self._loaded[name]

    def array(self, key: str, *shape: int | None) -> Floats:
        """None in `shape` stands for any length but 0."""
        values = np.lib.format.read_array(io.BytesIO(self.attachment(key)), allow_pickle=False)
        fits = all(wanted in (None, length) for wanted, length in zip(shape, values.shape, strict=True))
        require(fits and values.size and values.dtype == "<f8")
        return values


def require(condition: object) -> None:
    """For what every intact file satisfies."""
    if not condition:
        raise ValueError


def _checked(value: Any, kind: type[T]) -> T:
    require(type(value) is kind)
    return value


@contextmanager
def read_archive(source: Input, kind: Format) -> Iterator[Fields]:
    """The manifest. Whatever is found amiss inside the `with` block is reported as damage."""
    try:
        with source.open() as stream, ZipFile(stream) as archive:
            _check_sizes(archive, stream.seek(0, io.SEEK_END), source.name)
            manifest = Fields(json.loads(_member(archive, _MANIFEST)), archive, {})
            if manifest.values.get("format") != kind.tag:
                raise InputError(f"{source.name} is not a Poolwise {kind.noun}.")
            if (found := manifest.get("version", int)) > kind.version:
                raise InputError(
                    f"{source.name} was saved by a newer Poolwise, in format {found}, and this one reads up to "
                    f"format {kind.version}. Update Poolwise to open it."
                )
            require(found >= 1)
            yield manifest
    except _DAMAGE as error:
        raise InputError(
            f"{source.name} is damaged, or is not a Poolwise {kind.noun}. Copy it again from where it came, "
            "or use a backup."
        ) from error


def _check_sizes(archive: ZipFile, size: int, name: str) -> None:
    members = archive.infolist()
    inflated = sum(each.file_size for each in members)
    require(inflated <= _MOST_INFLATION * size and archive.getinfo(_MANIFEST).file_size <= _LARGEST_MANIFEST)
    require(all(each.compress_type in (ZIP_STORED, ZIP_DEFLATED) for each in members))
    if inflated > psutil.virtual_memory().available / 2:
        raise InputError(f"There is not enough free memory for the {inflated / 1e9:.1f} GB that {name} holds.")


def _member(archive: ZipFile, name: str) -> bytes:
    with archive.open(name) as member:
        # With no limit, a member that understates its size would be inflated in full before it is cut.
        return member.read(archive.getinfo(name).file_size + 1)
