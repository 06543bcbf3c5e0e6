"""The studies, as every analysis receives them: numbers only, with the same features in the same order."""

from dataclasses import dataclass

from engine.base.arrays import Floats


@dataclass(frozen=True, eq=False)
class Study:
    name: str
    features: Floats
    """One row a sample. Every value is finite."""
    outcome: Floats
    ids: tuple[str, ...] | None = None
    """One a row, empty where a row has none. Equal ids are one sample, within a study or across studies."""
    has_rows: bool = True
    """False where the rows are stand-ins that have only a summary's means and cross-products."""

    @property
    def size(self) -> int:
        return len(self.outcome)


@dataclass(frozen=True, eq=False)
class Studies:
    outcome_name: str
    feature_names: tuple[str, ...]
    target: Study
    sources: tuple[Study, ...] = ()
    notes: tuple[str, ...] = ()
    """What the import set aside or filled in, in sentences for the user."""

    @property
    def all(self) -> tuple[Study, ...]:
        return (self.target, *self.sources)


@dataclass(frozen=True, eq=False)
class NewSamples:
    """Target rows to predict, with the columns of `Studies.feature_names`."""

    features: Floats
    ids: tuple[str, ...] | None = None
    notes: tuple[str, ...] = ()
