"""The inputs and the import's choices, as a project keeps them."""

from collections import Counter
from dataclasses import dataclass

from engine.base.archive import require
from engine.base.inputs import Input, ReadOptions
from engine.data.columns.request import ImportRequest
from engine.data.columns.roles import ROLES

_KEYS = {key: key for key in ROLES} | {"features": "extra_features"}


@dataclass(frozen=True)
class SavedInput:
    name: str
    folder: str
    content: bytes
    encoding: str | None
    separator: str | None
    decimal: str | None
    header_row: int | None
    worksheet: str | None
    samples_in_columns: bool | None

    def restored(self) -> Input:
        require(self.decimal in (None, ".", ",") and (self.separator is None or len(self.separator) == 1))
        name, folder, content, *options = vars(self).values()
        return Input(name, content, ReadOptions(*options), folder=folder)


@dataclass(frozen=True)
class SavedRequest:
    tables: tuple[SavedInput, ...]
    sample_sheets: tuple[SavedInput, ...]
    summaries: tuple[SavedInput, ...]
    outcome: str | None
    study: str | None
    target: str | None
    id: str | None
    ignore: tuple[str, ...]
    extra_features: tuple[str, ...]
    by_row_order: bool

    @classmethod
    def of(cls, r: ImportRequest) -> "SavedRequest":
        # A folder's name can be a person's, so it is kept only where it may be what names a study.
        namesakes = Counter(each.stem.casefold() for each in r.files)

        def saved(source: Input) -> SavedInput:
            folder = source.folder if namesakes[source.stem.casefold()] > 1 else ""
            return SavedInput(source.name, folder, source.read_bytes(), *vars(source.options).values())

        files, sheets, summaries = (tuple(map(saved, each)) for each in (r.files, r.samples, r.summaries))
        roles = {saved: getattr(r, key) for key, saved in _KEYS.items()}
        return cls(files, sheets, summaries, by_row_order=r.by_row_order, **roles)

    def restored(self) -> ImportRequest:
        inputs = self.tables, self.sample_sheets, self.summaries
        files, sheets, summaries = (tuple(map(SavedInput.restored, each)) for each in inputs)
        roles = {key: getattr(self, saved) for key, saved in _KEYS.items()}
        return ImportRequest(files, sheets, summaries=summaries, by_row_order=self.by_row_order, **roles)
