"""The studies, as every analysis receives them: numbers only, with the same features in the same order."""

from dataclasses import dataclass, field, replace

import numpy as np

from engine.base.arrays import Flags, Floats
from engine.base.decisions import Finding
from engine.base.notes import Note, import_note
from engine.data.columns.coding import Feature
from engine.data.columns.column import Apart
from engine.data.matching.matching import Matching
from engine.data.names import study_key


@dataclass(frozen=True)
class Survival:
    """Of an outcome that is a time. What is fitted and predicted is the mean time before the event, up to `horizon`."""

    status: str
    event: str
    """The value of that column which says that the event happened."""
    horizon: float
    horizons: tuple[float, ...] = ()
    """Round times within the target's follow-up, to offer instead."""


@dataclass(frozen=True)
class StudyGaps:
    name: str
    no_outcome: int
    """Rows, which were therefore not fitted."""
    filled: int
    """Values of features and covariates."""
    share: float
    lacking: int
    """Columns in which it has no value at all."""


@dataclass(frozen=True)
class ColumnGaps:
    name: str
    in_target: int
    in_sources: int
    is_category: bool


@dataclass(frozen=True)
class Gaps:
    """What the files were missing."""

    studies: tuple[StudyGaps, ...]
    columns: tuple[ColumnGaps, ...]
    """Those with the most values filled."""
    other_columns: int


@dataclass(frozen=True, eq=False)
class Study:
    """A study whose rows are at hand."""

    name: str
    features: Floats
    """One row a sample. Every value is finite."""
    outcome: Floats
    ids: tuple[str, ...] | None = None
    """One a row, empty where a row has none. Equal ids are one sample, within a study or across studies."""
    groups: tuple[str, ...] | None = None
    """Likewise one a row. Rows of one group, such as a cage, are held out together."""
    covariates: Floats | None = None
    """[row, covariate]"""
    lacks: Flags | None = None
    """The features that a source has no values for. Their columns hold the target's means."""
    places: tuple[str, ...] | None = None
    """Where each row stands in its file, such as "row 17", if some have no id."""
    follow_up: Floats | None = None
    """[row, 2]: for an outcome that is a time, that time, and 1 if the event ended it."""

    @property
    def size(self) -> int:
        return len(self.outcome)

    @property
    def mostly_whole(self) -> bool:
        return self.lacks is None or bool(self.lacks.mean() < 0.5)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(map(self.name_of, range(self.size)))

    def name_of(self, row: int) -> str:
        """Returns a name by which the user can find it, whatever has been sorted or dropped since it was read."""
        return (self.ids[row] if self.ids else "") or (self.places[row] if self.places else f"row {row + 1}")


@dataclass(frozen=True, eq=False)
class CrossProducts:
    """A study known only by its means and cross-products."""

    name: str
    size: int
    synthetic: Study
    """Made-up rows that have them. They serve any linear fit, and no check on rows."""


@dataclass(frozen=True, eq=False)
class FittedModel:
    """A study known only by a linear model that was fitted to it."""

    name: str
    coefficients: Floats
    """One for each feature, and 0 where the model has none."""
    size: int = 0
    """Of its study, where that is known."""
    preparation: str = "none"
    """How the features are prepared for these coefficients."""
    learnt: float = 1.0
    """The share of its own study's signal that the model has learnt."""
    scale: str = ""
    """On which it predicts: "plain", "log" or "logit". It is empty where that is not known."""
    error: float | None = None
    """Its study's own held-out squared error: in the outcome's units or, for classes and times, over their variance."""
    ranking: float | None = None
    """Likewise its AUC or C."""


Source = Study | CrossProducts | FittedModel


@dataclass(frozen=True, eq=False)
class Studies:
    outcome_name: str
    features: tuple[Feature, ...]
    target: Study
    sources: tuple[Source, ...] = ()
    notes: tuple[Note, ...] = ()
    """What the import set aside or filled in, in sentences for the user."""
    classes: tuple[str, str] | None = None
    """The values of a two-valued outcome that 0 and 1 stand for. The second is the event."""
    covariates: tuple[Feature, ...] = ()
    group: str = ""
    """The column that gave the groups."""
    set_apart: dict[str, Apart] = field(default_factory=dict)
    insisted: tuple[str, ...] = ()
    """The keys of the columns that the user has asked for as features."""
    unmeasured: Study | None = None
    """The target's samples that have features and no outcome, with NaN for it and for each gap.

    Where too few have an outcome for an analysis, those few are here too, and the target itself has no rows.
    """
    rescanned: tuple[Study, ...] = ()
    """Likewise each source's rows with no outcome, if they have the id of one of those."""
    confounded: tuple[str, ...] = ()
    """Columns of batches that coincide with the outcome."""
    mixed: bool = False
    """Whether the features are unlike columns, as in a clinical table, so that no step may combine them."""
    survival: Survival | None = None
    matchings: tuple[Matching, ...] = ()
    """For each file of a source."""
    gaps: Gaps | None = None

    @property
    def all(self) -> tuple[Source, ...]:
        return (self.target, *self.sources)

    @property
    def with_rows(self) -> tuple[Study, ...]:
        return tuple(study for study in self.all if isinstance(study, Study))

    def with_source(self, source: Source, matching: Matching, *notes: Finding) -> "Studies":
        sources = tuple(sorted([*self.sources, source], key=lambda study: study_key(study.name)))
        said = (*self.notes, *map(import_note, [*notes, *matching.notes()]))
        return replace(self, sources=sources, matchings=(*self.matchings, matching), notes=said)

    @property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)


@dataclass(frozen=True, eq=False)
class NewSamples:
    """Target rows to predict, with NaN for each gap."""

    features: Floats
    ids: tuple[str, ...] | None = None
    notes: tuple[Note, ...] = ()
    outcome: Floats | None = None
    """Where the file has it, with NaN for each gap."""
    seen: Flags | np.bool_ = np.False_
    """The rows with an outcome that the studies already hold."""
    unseen: Flags | np.bool_ = np.False_
    """The rows with a level that no study had."""
    events: Flags | None = None
    """Where the outcome is a time, whether the event ended it."""
    file: str = ""
