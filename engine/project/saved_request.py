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

_KEYS = {key: key for key in (*ROLES, *SWITCHES, "precedent", "corrections", "self_labelled")} | {
    "features": "extra_features"
}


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

    @classmethod
    def of(cls, source: Input, *, with_folder: bool) -> "SavedInput":
        folder = source.folder if with_folder else ""
        saved = cls(source.name, folder, source.read_bytes(), *vars(source.options).values())
        return replace(saved, sha256=source.sha256(), added_to=source.added_to)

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
    more_outcomes: tuple[str, ...] = ()
    more_targets: tuple[str, ...] = ()
    each_class: bool = False
    each_target: bool = False
    cut: str | None = None
    corrections: tuple[str, ...] = ()
    self_labelled: tuple[str, ...] = ()

    @classmethod
    def of(cls, request: ImportRequest, progress: Progress = SILENT, cache: TableCache | None = None) -> "SavedRequest":
        kept = with_only_what_is_used(request, progress, cache)
        # A folder's name can be a person's, so it is kept only where it may be what tells two files apart.
        namesakes = Counter(source.stem.casefold() for source in kept.files + kept.samples)

        def saved(sources: tuple[Input, ...]) -> tuple[SavedInput, ...]:
            return tuple(SavedInput.of(source, with_folder=namesakes[source.stem.casefold()] > 1) for source in sources)

        return replace(
            cls.without_inputs(kept),
            tables=saved(kept.files),
            sample_sheets=saved(kept.samples),
            summaries=saved(kept.summaries),
            models=saved(kept.models),
        )

    @classmethod
    def without_inputs(cls, request: ImportRequest) -> "SavedRequest":
        return cls((), (), (), **{saved: getattr(request, key) for key, saved in _KEYS.items()})

    def restored(self) -> ImportRequest:
        groups = self.tables, self.sample_sheets, self.summaries, self.models
        files, sheets, summaries, models = (tuple(map(SavedInput.restored, group)) for group in groups)
        choices = {key: getattr(self, saved) for key, saved in _KEYS.items()}
        return ImportRequest(files, sheets, summaries=summaries, models=models, **choices)

    def with_inputs_of(self, other: ImportRequest) -> ImportRequest:
        """Returns these choices for the inputs of another request, and for the rows that it keeps."""
        inputs = replace(self.restored(), files=other.files, samples=other.samples, only=other.only)
        return replace(inputs, summaries=other.summaries, models=other.models)
