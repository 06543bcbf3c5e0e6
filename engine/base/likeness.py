"""Tests whether the rows that share a label are more alike than chance would make them.

Notation: Y is n × p, Q an orthonormal basis of what is not to count (each study's mean, and any trend), M = I − QQᵀ,
and P the projection on the labels' means.
"""

from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Floats, Ints


@dataclass(frozen=True)
class Likeness:
    z: float = 0.0
    """This score is standard normal where the labels mean nothing."""
    correlation: float = 0.0
    """This is the intraclass correlation, that of two rows with one label."""


def ranked_within(values: Floats, studies: Ints) -> Floats:
    """Returns each column's centred ranks within each study, so that no wild value decides. A gap is 0."""
    ranks = np.zeros_like(values)
    for study in np.unique(studies):
        rows = np.flatnonzero(studies == study)
        for place, column in enumerate(values[rows].T):
            known = np.isfinite(column)
            _, inverse, counts = np.unique(column[known], return_inverse=True, return_counts=True)
            ranks[rows[known], place] = (np.cumsum(counts) - counts / 2)[inverse] / max(1, known.sum()) - 0.5
    return ranks


def likeness(values: Floats, labels: Ints, nuisance: Floats) -> Likeness:
    """Runs Dempster's test, which is one-way analysis of variance where `values` has one column."""
    vectors, singular_values, _ = np.linalg.svd(nuisance, full_matrices=False)
    basis = vectors[:, singular_values > 1e-8 * singular_values[0]]
    residuals = values - basis @ (basis.T @ values)
    spreads = np.linalg.norm(residuals, axis=0)
    residuals = residuals[:, spreads > 1e-9] / spreads[spreads > 1e-9]
    _, label_of_row, counts = np.unique(labels, return_inverse=True, return_counts=True)
    order, starts = np.argsort(label_of_row), np.cumsum(counts) - counts

    def between(columns: Floats) -> float:
        """Returns tr(AᵀPA), the sum of squares between the labels."""
        return float((np.square(np.add.reduceat(columns[order], starts)) / counts[:, None]).sum())

    # Degrees of freedom: m = tr(M) in all, q = tr(PM) between the labels, and the rest within them.
    total, width = len(values) - basis.shape[1], residuals.shape[1]
    among = len(counts) - between(basis)
    within = total - among
    if not width or among < 0.5 or within < 2:
        return Likeness()
    explained = between(residuals)
    ratio = (explained / among) / (max(width - explained, 1e-12) / within)
    # Correlated columns count as d = tr(Σ)² / tr(Σ²), with Srivastava's estimate of tr(Σ²) from R = YᵀMY.
    squares = (np.square(residuals.T @ residuals).sum() - width**2 / total) * total**2 / ((total - 1) * (total + 2))
    effective = width**2 / max(squares, width)
    # Paulson's normal approximation to F on qd and (m − q)d degrees of freedom.
    a, b, root = 2 / (9 * among * effective), 2 / (9 * within * effective), ratio ** (1 / 3)
    z = ((1 - b) * root - (1 - a)) / np.sqrt(b * root**2 + a)
    return Likeness(float(z), (ratio - 1) / (ratio - 1 + len(values) / len(counts)))
