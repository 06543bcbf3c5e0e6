"""How each source's features vary beside the target's, eigenvalue by eigenvalue.

A sample's eigenvalues are far more spread out than its population's, and the more so the fewer its rows. So only
samples of one size are compared, and studies from one population get ratios near 1 whatever their sizes.
"""

import numpy as np

from engine.advice import priors
from engine.advice.preparing.standardise import standardise
from engine.advice.results.preparation import Preparation
from engine.advice.selection import Selection
from engine.base.arrays import Floats
from engine.base.progress import Progress
from engine.data.studies import Studies, Study

_ROWS_COMPARED, _MOST_ROWS = 200, 600


def relative_spectra(studies: Studies, preparation: Preparation, progress: Progress) -> dict[str, Floats]:
    """Returns each large enough source's variance over the target's along each axis, from the strongest down."""
    selections = [_selection(study) for study in studies.with_rows if study.size >= priors.LEAST_FOR_UNITS]
    if len(selections) < 2 or selections[0].study is not studies.target:
        return {}
    standardised = standardise(selections, preparation, np.ones(len(studies.features), bool), progress)
    target, *sources = standardised.features
    count = standardised.count
    ratios = {}
    for selection, rows in zip(selections[1:], sources, strict=True):
        progress.check()
        size = min(len(target), len(rows), _ROWS_COMPARED)
        both = np.array([_eigenvalues(study, size)[: min(size - 1, count)] for study in (rows, target)])
        both += 1e-9 * both.max() + 1e-100
        # The axes that so few rows cannot reach show together in the weaker half of those that they can.
        rest = np.divide(*both[:, both.shape[1] // 2 :].sum(axis=1))
        ratios[selection.study.name] = np.r_[np.divide(*both), np.full(count - both.shape[1], rest)]
    return ratios


def _selection(study: Study) -> Selection:
    rows = np.random.default_rng(0).permutation(study.size)[:_MOST_ROWS]
    return Selection.of(study, rows, np.arange(len(rows)))


def _eigenvalues(rows: Floats, size: int) -> Floats:
    """Returns the eigenvalues in falling order, averaged over as many samples of this size as the rows give."""
    samples = rows[: len(rows) // size * size].reshape(-1, size, rows.shape[1])
    samples = samples - samples.mean(axis=1, keepdims=True)
    return np.maximum(np.linalg.eigvalsh(samples @ samples.mT), 0).mean(axis=0)[::-1]
