"""Finds the new samples that the studies already hold. Predicting those is no validation."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.base.arrays import Flags, Floats
from engine.data.cells.table import blocks
from engine.data.columns.coding import Feature
from engine.data.names import id_key
from engine.data.studies import NewSamples, Studies, Study

_DIRECTIONS = 12
_ROUNDING = 0.02
"""Of the distance from a study's row to its nearest other row. What lies closer is that row, saved another way."""
_MOSTLY = 0.9


def with_seen_rows(new: NewSamples, columns: Sequence[Feature], studies: Studies) -> NewSamples:
    """Marks the samples that the studies hold. An old project has its `columns` in an order of its own."""
    if new.outcome is None:
        return new
    places = {column.name: place for place, column in enumerate(columns)}
    order = np.array([places.get(name, -1) for name in studies.feature_names])
    rows = replace(new, features=np.where(order < 0, np.nan, new.features[:, order]))
    found = [_by_values(rows, study) | _by_id(rows, study) for study in map(as_filed, studies.with_rows) if study.size]
    return replace(new, seen=np.isfinite(new.outcome) & np.any(found, axis=0))


def as_filed(study: Study) -> Study:
    return study if study.follow_up is None else replace(study, outcome=study.follow_up[:, 0])


def _by_id(new: NewSamples, study: Study) -> Flags:
    """Returns which were measured again. Ids count only if their outcomes agree, since every lab has an S001."""
    assert new.outcome is not None
    known = {id_key(name): value for name, value in zip(study.ids or (), study.outcome.tolist(), strict=False) if name}
    earlier = np.array([known.get(id_key(name), np.nan) for name in new.ids or [""] * len(new.outcome)])
    named, agree = np.isfinite(earlier + new.outcome), np.abs(earlier - new.outcome) <= _ROUNDING * study.outcome.std()
    return named & (agree.sum() >= _MOSTLY * named.sum())


def _by_values(new: NewSamples, study: Study) -> Flags:
    from scipy.spatial import KDTree  # The window opens without SciPy.

    assert new.outcome is not None
    width, centre = study.features.shape[1], study.features.mean(axis=0)
    ranges = np.ptp(study.features, axis=0)
    # A few random directions keep distances in proportion, whatever the number of features.
    directions = np.random.default_rng(0).standard_normal((width, _DIRECTIONS)) / np.sqrt(width * _DIRECTIONS)
    directions /= np.where(ranges > 0, ranges, np.inf)[:, None]

    def points(features: Floats, outcome: Floats) -> Floats:
        # The study's gaps were filled with its means.
        parts = [np.nan_to_num(features[part] - centre) @ directions for part in blocks(len(outcome), width)]
        return np.column_stack([np.vstack(parts), np.nan_to_num(outcome) / np.ptp(study.outcome)]).round(12)

    tree = KDTree(np.unique(points(study.features, study.outcome), axis=0))
    distances, nearest = tree.query(points(new.features, new.outcome))
    same = distances <= _ROUNDING * tree.query(tree.data[nearest], k=2)[0][:, 1]
    # With few levels of few features, new samples equal old ones by chance, though not all of the old ones.
    return same & (tree.n >= _MOSTLY * study.size or len(np.unique(nearest[same])) == tree.n)
