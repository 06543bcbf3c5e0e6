"""What to import: the inputs, and whatever the user has chosen about them. `None` always means "work it out"."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from engine.base.inputs import Input
from engine.data.cells.marks import LOW, AsWritten, Marks
from engine.data.columns.column import Kind
from engine.data.columns.gap_codes import GapCodes
from engine.data.columns.scales import Rescaling

NO_COLUMN = ""
"""For `study`, `id`, `group` and `status`: there is no such column, so none is to be guessed."""
NEW_STUDY = ""
"""For `target`: a study that is only planned, to which every study in the files is a source."""
SWITCHES = {
    "all_features": "use as features even the columns of numbers that stand apart from the others",
    "numbers_only": "use every column of numbers, whatever its gaps, and no category unless --feature names it",
    "by_row_order": "join sample sheets by row order, not by id",
    "each_class": "take each value of the outcome as a class, and set it against the rest",
    "each_target": "take each study in turn as the target, with the rest as its sources",
}
"""The fields that are on or off, with what each does."""


@dataclass(frozen=True)
class Precedent:
    """How an earlier import read the cells. It stands when a project is reopened, and when samples are added."""

    kinds: Mapping[str, Kind]
    """By key, for the columns outside the family of features."""
    gap_codes: GapCodes
    rescalings: Mapping[str, Rescaling] = field(default_factory=dict)
    outcome_unit: str = ""
    others: "Mapping[str, Precedent]" = field(default_factory=dict)
    """What was learnt with each further outcome, by its key."""
    status: str | None = None
    positive: str | None = None
    horizon: str | None = None
    """These three were settled for a further outcome. The request itself has those of the first."""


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
    models: tuple[Input, ...] = ()
    """Tables of features and their coefficients, which the import also finds among `files`."""
    positive: str | None = None
    """Which of the outcome's two values is the event, or "" to take two numbers as a measurement."""
    group: str | None = None
    covariates: tuple[str, ...] = ()
    all_features: bool = False
    """Whether even the columns that stand apart from a family of features are features."""
    below_limit: str | None = None
    """How to read a cell such as <LOD: as `LOW` or as a `GAP`."""
    block: str | None = None
    """Where a file has each sample several times, the wrapper of the names to use."""
    numbers_only: bool = False
    """Whether every column of numbers is a feature, whatever its gaps, and no category is unless it is asked for."""
    kinds: tuple[str, ...] = ()
    """Each is COLUMN=KIND."""
    only: tuple[str, ...] = ()
    """Each is COLUMN=VALUE. A row stays if it has one of the values given for each of the columns."""
    status: str | None = None
    """Where the outcome is a time, the column that says whether the event ended it."""
    horizon: str | None = None
    gaps: tuple[str, ...] = ()
    lows: tuple[str, ...] = ()
    reals: tuple[str, ...] = ()
    as_written: tuple[str, ...] = ()
    """These four are as in `Marks`."""
    precedent: Precedent | None = None
    more_outcomes: tuple[str, ...] = ()
    more_targets: tuple[str, ...] = ()
    """These two get answers of their own, after the first outcome and the first target."""
    each_target: bool = False
    each_class: bool = False
    """Whether each of the outcome's classes is set against the rest, beginning with `positive`."""
    cut: str | None = None
    """The lowest grade of the upper class, where an ordered outcome is cut in two."""
    corrections: tuple[str, ...] = ()
    """The names of the added files whose outcomes replace those that their samples had."""
    self_labelled: tuple[str, ...] = ()
    """The names of the files that were added while there were several targets, and say whose each row is."""
    untried: tuple[str, ...] = ()
    """The names of the added files that no import has taken in yet. One that brings nothing is refused."""

    @classmethod
    def of(cls, *paths: Path | str) -> Self:
        return cls(tuple(map(Input.from_path, paths)))

    @property
    def marks(self) -> Marks:
        return Marks(self.gaps, self.lows, self.reals, self.as_written)

    @property
    def below_limit_in_force(self) -> str | None:
        """Says how <LOD is read. Whoever names a word for a low value means it as one too."""
        return self.below_limit or (LOW if self.lows else None)

    @property
    def gap_codes(self) -> GapCodes:
        """Returns the codes of the precedent, less the numbers that the user calls real."""
        return self.precedent.gap_codes.without(self.reals) if self.precedent else GapCodes()

    @property
    def rescalings(self) -> Mapping[str, Rescaling]:
        return self.precedent.rescalings if self.precedent and AsWritten.SCALES not in self.as_written else {}

    @property
    def outcomes(self) -> tuple[str, ...]:
        return (self.outcome, *self.more_outcomes) if self.outcome else self.more_outcomes

    @property
    def additions(self) -> tuple[Input, ...]:
        """Returns the further samples and the lists of outcomes that were added to a study."""
        return tuple(source for source in self.inputs if source.added_to)

    @property
    def inputs(self) -> tuple[Input, ...]:
        return self.files + self.samples + self.summaries + self.models

    def with_each(self, change: Callable[[tuple[Input, ...]], tuple[Input, ...]]) -> Self:
        files, samples, summaries, models = map(change, (self.files, self.samples, self.summaries, self.models))
        return replace(self, files=files, samples=samples, summaries=summaries, models=models)

    def held(self) -> Self:
        """Returns the request with its inputs in memory, so that the same bytes are analysed, saved and checksummed."""
        distinct = {source.origin: source for source in self.inputs}
        contents = {origin: source.read_bytes() for origin, source in distinct.items()}
        return self.with_each(
            lambda inputs: tuple(replace(source, origin=contents[source.origin]) for source in inputs)
        )
