"""A study without its rows: its size, its means, and a factor of its centred cross-products."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from engine.base.archive import Format, read_archive, require, write_archive
from engine.base.arrays import Floats
from engine.base.inputs import Input
from engine.base.progress import SILENT, Progress
from engine.data.columns.coding import Coding, Feature
from engine.data.columns.profile import Kind
from engine.data.names import column_key
from engine.data.reading import limits

SUMMARY = Format("summary", 1)
_CodingName = Literal["number", "genotype", "category"]
_CODINGS: dict[_CodingName, Kind] = {"number": Kind.NUMBER, "genotype": Kind.GENOTYPE, "category": Kind.CATEGORY}
_CODING_NAMES = {kind: name for name, kind in _CODINGS.items()}


@dataclass(frozen=True, eq=False)
class Summary:
    study: str
    outcome: str
    features: tuple[Feature, ...]
    size: int
    means: Floats
    """Of each feature, and last of the outcome."""
    factor: Floats
    """F, with FᵀF = ZᵀZ for the centred Z = [X y]. It has fewer rows than the study, and no more than columns."""

    def stand_ins(self) -> Floats:
        """Made-up rows [X y], as many as the study's, with its means and cross-products."""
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


def write_summary(summary: Summary, path: Path, progress: Progress = SILENT) -> None:
    features = [
        _SavedFeature(f.name, f.column_name, _CODING_NAMES[f.coding.kind], f.coding.level, f.coding.levels)
        for f in summary.features
    ]
    write_archive(path, SUMMARY, vars(summary) | {"features": features}, progress)


def read_summary(source: Input) -> Summary:
    with read_archive(source, SUMMARY) as saved:
        features = tuple(
            Feature(
                f.name,
                column_key(f.column or f.name),
                f.column or f.name,
                Coding(_CODINGS[f.coding], f.level, f.levels),
            )
            for f in saved.read(saved.values["features"], list[_SavedFeature])
        )
        summary = replace(saved.read(saved.values | {"features": []}, Summary), features=features)
        means, factor = summary.means, summary.factor
        require(means.shape == factor.shape[1:] == (len(features) + 1,) and 0 < len(factor) < summary.size)
        require(all(np.all(np.abs(each) < 1e110) for each in (means, factor)))
        limits.check_size(source.name, summary.size, len(means))
        limits.check_memory(source.name, 2 * summary.size * len(means))
        return summary
