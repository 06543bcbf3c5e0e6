"""Rows with a value so far from the rest that it must be a slip."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.advice import priors
from engine.base.arrays import Flags, Floats
from engine.base.notes import Note, check_note
from engine.base.phrases import counted, joined, number, quoted
from engine.data.reading.table import blocks
from engine.data.studies import Study


def plausible_outcomes(study: Study) -> tuple[Flags, list[Note]]:
    """Marks all rows but the few whose outcome is so far out that it must be a slip or a code for missing."""
    outcome = study.outcome
    if study.size < 8:
        return np.ones(study.size, bool), []
    outlying = _isolated(outcome)
    rest = outcome[~outlying]
    if outlying.any() and rest.min() >= 0:
        # A long right tail is ordinary for concentrations and counts, and vanishes on a log scale.
        logs = np.log(np.maximum(outcome, rest[rest > 0].min(initial=np.inf) / 2))
        outlying &= (outcome < rest.min()) | (_distances(logs) > priors.FAR_IN_LOGS)
    if not outlying.any():
        return ~outlying, []
    names, rest = [_id_of(study, i) for i in np.flatnonzero(outlying).tolist()], outcome[~outlying]
    values = joined(sorted(number(v, 6) + name for v, name in zip(outcome[outlying], names, strict=True)))
    note = check_note(
        f"In {quoted(study.name)}, {counted(len(names), 'outlying outcome')} set aside: {values}. All others lie "
        f"from {number(rest.min())} to {number(rest.max())}. Check for a typing slip or a code for missing."
    )
    return ~outlying, [note]


def _distances(values: Floats) -> Floats:
    """From each column's median, in robust standard deviations; 0 in a column that is nearly all one value."""
    deviations = np.abs(values - np.median(values, axis=0))
    spread = np.maximum(1.4826 * np.median(deviations, axis=0), np.quantile(deviations, 0.8, axis=0) / 1.2816)
    return deviations / np.where(spread > 0, spread, np.inf)


def _isolated(values: Floats) -> Flags:
    distances = _distances(values)
    ranked = np.sort(distances)[::-1][: max(2, len(values) // 20) + 1]
    gaps = np.flatnonzero((ranked[:-1] > priors.FAR) & (ranked[:-1] > priors.ISOLATED * ranked[1:]))
    return distances >= ranked[gaps[-1]] if len(gaps) else np.zeros(len(values), bool)


def plausible_features(study: Study, names: Sequence[str]) -> tuple[Flags, list[Note]]:
    """Marks all rows but the few with an impossible feature value, which would set that feature's scale."""
    kept = np.ones(study.size, bool)
    if study.size < 8:
        return kept, []
    cells = sorted(_outlying_cells(study.features), key=lambda cell: (names[cell[1]], study.features[cell]))
    if not cells:
        return kept, []
    rows = list({row for row, _ in cells})
    shown = [f"{number(study.features[i, j], 6)} in {quoted(names[j])}{_id_of(study, i)}" for i, j in cells[:3]]
    examples = joined(shown + [f"{len(cells) - 3:,} more"] * (len(cells) > 3))
    if len(rows) <= max(2, study.size // 20):
        kept[rows] = False
        note = check_note(
            f"In {quoted(study.name)}, set aside {counted(len(rows), 'row')} with an outlying feature value: "
            f"{examples}. Check for a typing slip."
        )
    else:
        note = check_note(
            f"In {quoted(study.name)}, {len(rows):,} rows have outlying feature values, too many to be slips, and were "
            f"kept: {examples}."
        )
    return kept, [note]


def _outlying_cells(features: Floats) -> Iterator[tuple[int, int]]:
    size, centre = len(features), features.mean(axis=0)
    reach = np.maximum(features.max(axis=0) - centre, centre - features.min(axis=0))
    squares = np.sum([((features[part] - centre) ** 2).sum(axis=0) for part in blocks(*features.shape)], axis=0)
    # An outlier inflates the ordinary deviation too, so this only spares most columns the sorting.
    suspects = np.flatnonzero(reach**2 * size > min(36, size / 5) * squares)
    for part in blocks(len(suspects), size):
        values = features[:, suspects[part]]
        distances = _distances(values)
        far = distances > priors.FAR_FEATURE
        # A long right tail is ordinary for concentrations and counts, and vanishes on a log scale.
        tailed = far.any(axis=0) & (values.min(axis=0) >= 0)
        least = np.where(values > 0, values, np.inf)[:, tailed].min(axis=0)
        far[:, tailed] &= _distances(np.log(np.maximum(values[:, tailed], least / 2))) > priors.FAR_FEATURE_IN_LOGS
        # Zeros, and values that many rows have, mean that something is absent or of another kind.
        far &= (values != 0) & (far.sum(axis=0) <= max(2, size // 50))
        far &= distances > priors.ISOLATED_FEATURE * np.where(far, 0, distances).max(axis=0)
        yield from ((int(row), int(suspects[part][column])) for row, column in np.argwhere(far))


def _id_of(study: Study, row: int) -> str:
    return f" ({study.ids[row]})" if study.ids and study.ids[row] else ""
