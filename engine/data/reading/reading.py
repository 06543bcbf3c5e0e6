"""The result of reading: what each column holds and what it is used for, as the studies' files showed together."""

from dataclasses import dataclass, field

from engine.base.decisions import Finding
from engine.data.choices.request import ImportRequest
from engine.data.columns.coding import Feature
from engine.data.columns.column import Apart, Column
from engine.data.columns.outcomes import Classes
from engine.data.matching.matching import Matching
from engine.data.rows.dataset import Dataset
from engine.data.rows.split_studies import StudyRows
from engine.data.studies import Survival

Offered = dict[Dataset, dict[str, Column]]
"""The columns of each table that serve as features, by the target's keys. The target's table comes first."""


@dataclass(frozen=True, eq=False)
class Reading:
    """It holds no cell, so it serves new samples as it serves the studies."""

    request: ImportRequest
    """A copy of the user's choices in which every role is filled, and whose precedent has the kinds and gap codes."""
    features: tuple[Feature, ...]
    covariates: tuple[Feature, ...] = ()
    classes: Classes | None = None
    """Those of the outcome, unless it is a number or a time."""
    survival: Survival | None = None
    set_apart: dict[str, Apart] = field(default_factory=dict)
    confounded: tuple[str, ...] = ()
    shared_groups: bool = True
    """Whether one label in two studies is one group, or each study has numbered its own."""
    mixed: bool = False
    findings: tuple[Finding, ...] = ()
    every_class: tuple[str, ...] = ()
    """All the outcome's classes, where each is to be set against the rest."""

    @property
    def columns(self) -> tuple[Feature, ...]:
        return self.features + self.covariates


@dataclass(frozen=True, eq=False)
class StudyTables:
    """Where a reading finds the studies' own cells."""

    rows: list[StudyRows]
    """The target's come first."""
    offered: Offered
    matchings: tuple[Matching, ...]
