"""The inputs and the import's choices, as a project keeps them."""

from collections import Counter
from dataclasses import dataclass, replace
from hashlib import sha256

from engine.base.archive import require
from engine.base.inputs import Input, ReadOptions
from engine.base.progress import SILENT, Progress
from engine.data.choices.request import SWITCHES, ImportRequest, Precedent
from engine.data.choices.roles import ROLES
from engine.data.reading.table_cache import TableCache
from engine.project.kept_tables import with_only_what_is_used

_KEYS = {key: key for key in (*ROLES, *SWITCHES, "precedent")} | {"features": "extra_features"}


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
    use_hidden: bool | None = True
    assays: str | None = ""
    values: str | None = None
    signal: str | None = None
    sha256: str = ""
    """Of the original file. In version 1 the content is that file."""
    added_to: str = ""

    def restored(self) -> Input:
        require(self.decimal in (None, ".", ",") and (self.separator is None or len(self.separator) == 1))
        name, folder, content, *options, checksum, added_to = vars(self).values()
        checksum = checksum or sha256(content).hexdigest()
        return Input(name, content, ReadOptions(*options), folder=folder, checksum=checksum, added_to=added_to)


@dataclass(frozen=True)
class SavedRequest:
    """The defaults are for earlier versions, and import as their releases did."""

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
    models: tuple[SavedInput, ...] = ()
    all_features: bool = True
    positive: str | None = ""
    group: str | None = ""
    covariates: tuple[str, ...] = ()
    below_limit: str | None = None
    block: str | None = None
    numbers_only: bool = True
    kinds: tuple[str, ...] = ()
    only: tuple[str, ...] = ()
    status: str | None = ""
    horizon: str | None = None
    gaps: tuple[str, ...] = ()
    lows: tuple[str, ...] = ()
    reals: tuple[str, ...] = ()
    as_written: tuple[str, ...] = ()
    precedent: Precedent | None = None

    @classmethod
    def of(cls, request: ImportRequest, progress: Progress = SILENT, cache: TableCache | None = None) -> "SavedRequest":
        r = with_only_what_is_used(request, progress, cache)
        # A folder's name can be a person's, so it is kept only where it may be what tells two files apart.
        namesakes = Counter(each.stem.casefold() for each in r.files + r.samples)

        def saved(source: Input) -> SavedInput:
            folder = source.folder if namesakes[source.stem.casefold()] > 1 else ""
            options = vars(source.options).values()
            kept = SavedInput(source.name, folder, source.read_bytes(), *options)
            return replace(kept, sha256=source.sha256(), added_to=source.added_to)

        files, sheets, summaries, models = (tuple(map(saved, i)) for i in (r.files, r.samples, r.summaries, r.models))
        roles = {saved: getattr(r, key) for key, saved in _KEYS.items()}
        return cls(files, sheets, summaries, models=models, **roles)

    def restored(self) -> ImportRequest:
        inputs = self.tables, self.sample_sheets, self.summaries, self.models
        files, sheets, summaries, models = (tuple(map(SavedInput.restored, each)) for each in inputs)
        roles = {key: getattr(self, saved) for key, saved in _KEYS.items()}
        return ImportRequest(files, sheets, summaries=summaries, models=models, **roles)
