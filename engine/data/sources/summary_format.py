"""A study without its rows: a blurred model of it or, if its maker so chose, its exact cross-products."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from engine.base.archive import Format, read_archive, require, write_archive
from engine.base.arrays import Floats
from engine.base.inputs import Input
from engine.base.progress import SILENT, Progress
from engine.data.cells import limits
from engine.data.cells.identity import UNKNOWN, Identity
from engine.data.columns.coding import Coding, Feature
from engine.data.columns.column import Kind
from engine.data.names import column_key

SUMMARY = Format("summary", 2)
_CodingName = Literal["number", "genotype", "category"]
_CODINGS: dict[_CodingName, Kind] = {"number": Kind.NUMBER, "genotype": Kind.GENOTYPE, "category": Kind.CATEGORY}
_CODING_NAMES = {kind: name for name, kind in _CODINGS.items()}


@dataclass(frozen=True, eq=False)
class SharedModel:
    preparation: str
    coefficients: Floats
    """The coefficients of the prepared features."""
    learnt: float
    """The share of the study's signal that it has learnt."""
    scale: Literal["", "plain", "log", "logit"] = ""
    error: float | None = None
    ranking: float | None = None
    """These three are as in `FittedModel`, and a summary from 0.3.0 or earlier lacks them."""


@dataclass(frozen=True, eq=False)
class Summary:
    """A study without its rows. It has either a model, or the means and the factor."""

    study: str
    outcome: str
    features: tuple[Feature, ...]
    size: int
    classes: tuple[str, str] | None = None
    model: SharedModel | None = None
    means: Floats | None = None
    """The mean of each feature, and last that of the outcome."""
    factor: Floats | None = None
    """F, with FᵀF = ZᵀZ for the centred Z = [X y]. It has fewer rows than the study, and no more than columns."""
    horizon: float | None = None
    """For a time to an event, that up to which the mean time was counted."""

    def synthetic_rows(self) -> Floats:
        """Returns synthetic rows [X y], as many as the study's, with its means and cross-products."""
        assert self.factor is not None
        mixing = np.random.default_rng(0).standard_normal((self.size, len(self.factor) + 1))
        mixing[:, 0] = 1  # The other columns come out orthogonal to this one, and so have mean 0.
        return self.means + np.linalg.qr(mixing)[0][:, 1:] @ self.factor


@dataclass(frozen=True)
class _SavedFeature:
    name: str
    column: str | None = None
    coding: _CodingName = "number"
    level: str = ""
    levels: frozenset[str] = frozenset()
    merged: frozenset[str] = frozenset()
    identity: Identity = UNKNOWN


def write_summary(summary: Summary, path: Path, progress: Progress = SILENT) -> None:
    def saved(feature: Feature) -> object:
        coding, name = feature.coding, feature.name
        if coding.kind is Kind.NUMBER:
            return {"name": name} | ({"identity": feature.identity} if feature.identity != UNKNOWN else {})
        kind = _CODING_NAMES[coding.kind]
        return _SavedFeature(
            name, feature.column_name, kind, coding.level, coding.levels, coding.merged, feature.identity
        )

    write_archive(path, SUMMARY, vars(summary) | {"features": list(map(saved, summary.features))}, progress)


def _restored(saved: _SavedFeature) -> Feature:
    column, coding = saved.column or saved.name, Coding(_CODINGS[saved.coding], saved.level, saved.levels, saved.merged)
    return Feature(saved.name, column_key(column), column, coding, identity=saved.identity)


def read_summary(source: Input) -> Summary:
    with read_archive(source, SUMMARY) as saved:
        features = tuple(map(_restored, saved.read(saved.values["features"], list[_SavedFeature])))
        summary = replace(saved.read(saved.values | {"features": []}, Summary), features=features)
        model, means, factor = summary.model, summary.means, summary.factor
        require(summary.horizon is None or 0 < summary.horizon < 1e110)
        if model:
            require(model.error is None or 0 < model.error < 1e220)
            require(model.ranking is None or 0 <= model.ranking <= 1)
            require(model.coefficients.shape == (len(features),) and np.all(np.abs(model.coefficients) < 1e110))
            require(0 < model.learnt <= 1 and summary.size > 0)
            return summary
        if means is None or factor is None:
            raise ValueError
        require(means.shape == factor.shape[1:] == (len(features) + 1,) and 0 < len(factor) < summary.size)
        require(all(np.all(np.abs(values) < 1e110) for values in (means, factor)))
        limits.check_size(source.name, summary.size, len(means))
        limits.check_memory(source.name, 2 * summary.size * len(means))
        return summary
