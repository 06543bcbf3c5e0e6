"""A study without its rows: its size, its means, and a factor of its centred cross-products."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from engine.base.archive import Fields, Format, read_archive, require, write_archive
from engine.base.arrays import Floats
from engine.base.inputs import Input
from engine.base.progress import SILENT, Progress
from engine.data.columns.coding import Coding, Feature
from engine.data.columns.profile import Kind
from engine.data.names import column_key
from engine.data.reading import limits

SUMMARY = Format("summary", 1)
_CODINGS = {"number": Kind.NUMBER, "genotype": Kind.GENOTYPE, "category": Kind.CATEGORY}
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


def write_summary(summary: Summary, path: Path, progress: Progress = SILENT) -> None:
    manifest = {
        "study": summary.study,
        "outcome": summary.outcome,
        "size": summary.size,
        "features": [_feature_record(feature) for feature in summary.features],
        "means": summary.means,
        "factor": summary.factor,
    }
    write_archive(path, SUMMARY, manifest, progress)


def read_summary(source: Input) -> Summary:
    with read_archive(source, SUMMARY) as saved:
        features, size = tuple(map(_feature, saved.parts("features"))), saved.get("size", int)
        means, factor = saved.array("means", len(features) + 1), saved.array("factor", None, len(features) + 1)
        require(len(factor) < size and all(np.all(np.abs(each) < 1e110) for each in (means, factor)))
        limits.check_size(source.name, size, len(means))
        limits.check_memory(source.name, 2 * size * len(means))
        return Summary(saved.get("study", str), saved.get("outcome", str), features, size, means, factor)


def _feature_record(feature: Feature) -> dict[str, Any]:
    coding = feature.coding
    if coding.kind is Kind.NUMBER:
        return {"name": feature.name}
    return {
        "name": feature.name,
        "column": feature.column_name,
        "coding": _CODING_NAMES[coding.kind],
        "level": coding.level,
        "levels": sorted(coding.levels),
    }


def _feature(saved: Fields) -> Feature:
    name = saved.get("name", str)
    if not saved.has("coding"):
        return Feature(name, column_key(name), name)
    coding = Coding(_CODINGS[saved.get("coding", str)], saved.get("level", str), frozenset(saved.texts("levels")))
    column = saved.get("column", str)
    return Feature(name, column_key(column), column, coding)
