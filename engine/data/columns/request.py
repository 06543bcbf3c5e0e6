"""What to import: the inputs, and whatever the user has chosen about them. `None` always means "work it out"."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from engine.base.inputs import Input

NO_COLUMN = ""
"""For `study` and `id`: there is no such column, so none is to be guessed."""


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
    summaries: tuple[Input, ...] = ()
    """Other studies' summaries. The import moves here any that it finds among `files`."""

    @classmethod
    def of(cls, *paths: Path | str) -> Self:
        return cls(tuple(map(Input.from_path, paths)))

    @property
    def inputs(self) -> tuple[Input, ...]:
        return self.files + self.samples + self.summaries

    def with_each(self, change: Callable[[tuple[Input, ...]], tuple[Input, ...]]) -> Self:
        return replace(self, files=change(self.files), samples=change(self.samples), summaries=change(self.summaries))

    def held(self) -> Self:
        """With every input's bytes in memory, so that what is analysed, saved and checksummed is one and the same."""
        contents = {origin: each.read_bytes() for origin, each in {i.origin: i for i in self.inputs}.items()}
        return self.with_each(lambda inputs: tuple(replace(each, origin=contents[each.origin]) for each in inputs))
