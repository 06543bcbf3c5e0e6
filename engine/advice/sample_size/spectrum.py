"""The spectrum of the population's feature covariance, from the far more spread-out spectrum of the sample."""

import numpy as np

from engine.advice.bayes.problem import Problem
from engine.advice.results.analysis import Spectrum
from engine.base.arrays import Floats
from engine.base.nnls import nnls

_PENALTIES = np.geomspace(1e-5, 3e3, 50)
_CONSTRAINT_WEIGHT = 30.0


def estimate_spectrum(problem: Problem, features: int) -> tuple[Spectrum, float]:
    """Returns the spectrum, and the mean squared length of a row in the problem's coordinates."""
    eigenvalues, dof = _distinct_eigenvalues(problem)
    if not eigenvalues.any():  # A rare feature can be constant in the rows that stand for the groups.
        eigenvalues = problem.design.eigenvalues[-dof:]
    return fit_spectrum(eigenvalues, dof, features), float(eigenvalues.sum() / dof)


def fit_spectrum(eigenvalues: Floats, dof: int, features: int) -> Spectrum:
    """Matches ridge's degrees of freedom at many penalties. `eigenvalues` are the Gram matrix's nonzero ones."""
    eigenvalues = eigenvalues * dof / eigenvalues.sum()
    shifted = eigenvalues + _PENALTIES[:, None]
    degrees = (eigenvalues / shifted).sum(axis=1)
    effective = dof / ((1 / shifted).sum(axis=1) + (dof - len(eigenvalues)) / _PENALTIES)
    values = np.geomspace(1e-9, 1, 70)
    response = values / (values + effective[:, None] / dof) / degrees[:, None]
    system = np.vstack([response, np.full(70, _CONSTRAINT_WEIGHT / features), _CONSTRAINT_WEIGHT * values])
    lengths = np.linalg.norm(system, axis=0)
    wanted = np.r_[np.ones(len(degrees)), _CONSTRAINT_WEIGHT, _CONSTRAINT_WEIGHT]
    counts = nnls(system / lengths, wanted) / lengths
    values, counts = values[counts > 0], counts[counts > 0] * features / counts.sum()
    return Spectrum(values * features / (values @ counts), counts)


def _distinct_eigenvalues(problem: Problem) -> tuple[Floats, int]:
    """Returns the eigenvalues and dof of one row a sample. A second would read as low rank, and understate the size."""
    design, labels = problem.design, np.concatenate(problem.labels)
    first = np.zeros(len(labels), bool)
    first[np.unique(labels, return_index=True)[1]] = True
    if first.all():
        return design.eigenvalues, len(labels) - len(problem.labels)
    flags = np.split(first, np.cumsum([len(study_labels) for study_labels in problem.labels])[:-1])
    parts = [rows[is_first] for rows, is_first in zip(design.coordinates, flags, strict=True) if is_first.sum() > 1]
    rows = np.vstack([part - part.mean(axis=0) for part in parts])
    eigenvalues = np.linalg.eigvalsh(rows @ rows.T if len(rows) < rows.shape[1] else rows.T @ rows)
    dof = len(rows) - len(parts)
    return np.maximum(eigenvalues[-dof:], 0), dof
