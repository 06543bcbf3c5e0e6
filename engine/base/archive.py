"""The container of projects and summaries: a zip of one JSON manifest, arrays of floats and plain bytes."""

import io
import json
import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from operator import is_
from pathlib import Path
from tokenize import TokenError
from typing import Any, TypeVar
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import numpy as np

from engine.base.arrays import Floats
from engine.base.atomic import replacing
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.memory import require_memory
from engine.base.progress import Progress

T = TypeVar("T")

PROJECT_SUFFIX = ".poolwise"
SUMMARY_SUFFIX = ".poolwise-summary"
MODEL_SUFFIX = ".poolwise-model"

_MANIFEST = "manifest.json"
_LARGEST_MANIFEST = 256 << 20
_MOST_INFLATION = 300
"""The quick compression that is used here stays below this even for a run of one byte."""
_CHUNK, _SAMPLE = 4 << 20, 1 << 18
_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(ValueError, TypeError, AttributeError, LookupError, OverflowError, MemoryError, SyntaxError, TokenError),
)


@dataclass(frozen=True)
class Format:
    noun: str
    version: int

    @property
    def tag(self) -> str:
        return f"poolwise-{self.noun}"


def write_archive(path: Path, kind: Format, content: object, progress: Progress) -> None:
    """Saves a dataclass or a dict. Each array or bytes in it becomes a member, whose name takes its place."""
    from cattrs import Converter  # It is slow to import, and most analyses save nothing.

    members: dict[str, bytes] = {}
    head = {"format": kind.tag, "version": kind.version, "written_by": version("poolwise")}
    text = json.dumps(head | _plain(Converter().unstructure(content), "arrays", members), allow_nan=False)
    members = {_MANIFEST: text.encode()} | members
    done, total = 0, sum(map(len, members.values()))
    with replacing(path) as stream, ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in members.items():
            archive.compression = ZIP_DEFLATED if _worth_deflating(data) else ZIP_STORED
            with archive.open(name, "w", force_zip64=len(data) > 1 << 30) as member:
                for start in range(0, len(data), _CHUNK):
                    progress.report(done / total, f"Saving {path.name}")
                    done += member.write(memoryview(data)[start : start + _CHUNK])


def _worth_deflating(content: bytes) -> bool:
    """Returns whether to compress. Measured numbers shrink little, and a large table of them takes long."""
    sample = memoryview(content)[len(content) // 2 :][:_SAMPLE]
    return len(content) < _CHUNK or len(zlib.compress(sample, 1)) < _SAMPLE / 4


def _plain(value: Any, place: str, members: dict[str, bytes]) -> Any:
    """Returns `value` as JSON can hold it, and moves its arrays and bytes to `members`."""
    if isinstance(value, dict):
        return {key: _plain(item, f"{place}/{key}", members) for key, item in value.items()}
    if isinstance(value, list | tuple | frozenset):
        items = sorted(value) if isinstance(value, frozenset) else value
        return [_plain(item, f"{place}/{index}", members) for index, item in enumerate(items)]
    if isinstance(value, np.ndarray):
        np.save(buffer := io.BytesIO(), np.ascontiguousarray(value, "<f8"), allow_pickle=False)
        members[name := f"{place}.npy"] = buffer.getvalue()
        return name
    if isinstance(value, bytes):
        members[name := f"inputs/{len(members)}"] = value
        return name
    if isinstance(value, np.generic):
        value = value.item()
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


class Manifest:
    """An open archive. A value that is absent or of another kind than its field raises what counts as damage."""

    def __init__(self, archive: ZipFile) -> None:
        from cattrs import Converter

        self.values: dict[str, Any] = _checked(json.loads(_member(archive, _MANIFEST)), dict)
        member = cache(partial(_member, archive))
        self._converter = converter = Converter(detailed_validation=False)
        for kind in (str, int, bool):
            converter.register_structure_hook_func(partial(is_, kind), _checked)
        converter.register_structure_hook(float, lambda value, _: _number(value))
        converter.register_structure_hook(bytes, lambda name, _: member(name))
        converter.register_structure_hook_func(lambda kind: kind == Floats, lambda name, _: _array(member(name)))

    def read(self, values: object, kind: type[T]) -> T:
        return self._converter.structure(values, kind)


def _number(value: Any) -> float:
    if value in ("inf", "-inf", "nan") or type(value) is int:
        return float(value)
    return _checked(value, float)


def _array(content: bytes) -> Floats:
    values = np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    require(values.dtype == "<f8")
    return values


def require(condition: object) -> None:
    """Raises what counts as damage, unless a condition that every intact file satisfies is true."""
    if not condition:
        raise ValueError


def _checked(value: Any, kind: type[T]) -> T:
    require(type(value) is kind)
    return value


@contextmanager
def read_archive(source: Input, kind: Format) -> Iterator[Manifest]:
    """Yields the manifest. Whatever is found amiss inside the `with` block is reported as damage."""
    try:
        with source.open() as stream, ZipFile(stream) as archive:
            _check_sizes(archive, stream.seek(0, io.SEEK_END), source.name)
            manifest = Manifest(archive)
            if manifest.values.get("format") != kind.tag:
                raise InputError(f"{source.name} is not a Poolwise {kind.noun}.")
            if (found := _checked(manifest.values["version"], int)) > kind.version:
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
    inflated = sum(member.file_size for member in members)
    require(inflated <= _MOST_INFLATION * size and archive.getinfo(_MANIFEST).file_size <= _LARGEST_MANIFEST)
    require(all(member.compress_type in (ZIP_STORED, ZIP_DEFLATED) for member in members))
    require_memory(name, 2 * inflated)


def _member(archive: ZipFile, name: str) -> bytes:
    with archive.open(name) as member:
        # With no limit, a member that understates its size would be inflated in full before it is cut.
        return member.read(archive.getinfo(name).file_size + 1)
