"""The part of a study's model that has no penalty: its intercept, and any covariates."""

from dataclasses import dataclass

import numpy as np

from engine.advice import priors
from engine.base.arrays import Floats, Ints
from engine.data.cells.table import blocks

_SINGULAR = 1e-8


@dataclass(frozen=True, eq=False)
class Baseline:
    basis: Floats
    """Q, the orthonormal basis of the intercept and the covariates."""
    covariates: tuple[int, ...] = ()
    """The places of the covariates that it holds."""

    @classmethod
    def of(cls, labels: Ints, covariates: Floats | None = None) -> "Baseline":
        """Builds the basis.

        A covariate is left out if others determine it, or if no sample but one shows its effect.
        """
        basis, kept = np.full((len(labels), 1), len(labels) ** -0.5), list[int]()
        samples = np.unique(labels, return_inverse=True)[1]
        for place, column in enumerate(() if covariates is None else covariates.T):
            centred = column - column.mean()
            new = centred - basis @ (centred @ basis)
            no_room = len(kept) >= len(labels) - priors.SPARE_ROWS
            if np.ptp(column) == 0 or new @ new <= _SINGULAR * (centred @ centred) or no_room:
                continue
            wider = np.column_stack([basis, new / np.linalg.norm(new)])
            leverages = np.zeros((samples.max() + 1, wider.shape[1], wider.shape[1]))
            np.add.at(leverages, samples, wider[:, :, None] * wider[:, None])
            if np.linalg.eigvalsh(leverages).max() < 1 - 1e-6:
                basis, kept = wider, [*kept, place]
        return cls(basis, tuple(kept))

    @property
    def dof(self) -> int:
        return self.basis.shape[0] - self.basis.shape[1]

    def removed_from(self, values: Floats) -> Floats:
        return values - self.basis @ (self.basis.T @ values)

    def remove_from(self, rows: Floats) -> Floats:
        """Removes the baseline in place, a few rows at a time, and returns Qᵀ·rows as they were."""
        fitted = self.basis.T @ rows
        for part in blocks(*rows.shape):
            rows[part] -= np.dot(self.basis[part], fitted)  # With one column in the basis, @ is five times slower.
        return fitted

    def refit(self, slots: Ints) -> Floats:
        """Returns W, with (I − Q_J Q_Jᵀ)⁻¹ = I + WᵀW, for each set J of rows along the last axis, padded with -1."""
        # By Woodbury's identity, W = (I − Q_JᵀQ_J)^(−1/2) Q_Jᵀ.
        held_basis = np.where((slots >= 0)[..., None], self.basis[slots], 0)
        values, vectors = np.linalg.eigh(np.eye(held_basis.shape[-1]) - held_basis.mT @ held_basis)
        return (held_basis @ vectors / np.sqrt(np.where(values > _SINGULAR, values, np.inf))[..., None, :]).mT

    def held_out(self, residuals: Floats, slots: Ints) -> Floats:
        """Returns what these residuals [set, slot] become when the baseline is fitted again without their set."""
        refit = self.refit(slots)
        return residuals + (refit.mT @ (refit @ residuals[..., None]))[..., 0]
