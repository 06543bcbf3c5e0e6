"""The studies, as every analysis receives them: numbers only, with the same features in the same order."""

from dataclasses import dataclass

from engine.base.arrays import Floats
from engine.base.notes import Note
from engine.data.columns.coding import Feature


@dataclass(frozen=True, eq=False)
class Study:
    """A study whose rows are at hand."""

    name: str
    features: Floats
    """One row a sample. Every value is finite."""
    outcome: Floats
    ids: tuple[str, ...] | None = None
    """One a row, empty where a row has none. Equal ids are one sample, within a study or across studies."""

    @property
    def size(self) -> int:
        return len(self.outcome)


@dataclass(frozen=True, eq=False)
class CrossProducts:
    """A study known only by its means and cross-products."""

    name: str
    size: int
    stand_ins: Study
    """Made-up rows that have them. They serve any linear fit, and no check on rows."""


Source = Study | CrossProducts


@dataclass(frozen=True, eq=False)
class Studies:
    outcome_name: str
    features: tuple[Feature, ...]
    target: Study
    sources: tuple[Source, ...] = ()
    notes: tuple[Note, ...] = ()
    """What the import set aside or filled in, in sentences for the user."""

    @property
    def all(self) -> tuple[Source, ...]:
        return (self.target, *self.sources)

    @property
    def with_rows(self) -> tuple[Study, ...]:
        return tuple(study for study in self.all if isinstance(study, Study))

    @property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)


@dataclass(frozen=True, eq=False)
class NewSamples:
    """Target rows to predict, with NaN for each gap."""

    features: Floats
    ids: tuple[str, ...] | None = None
    notes: tuple[Note, ...] = ()
