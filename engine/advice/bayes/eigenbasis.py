"""A study in the eigenbasis of its own rows, where a ridge fit at any penalty is a division.

The baseline has been removed. Beside the outcome, every rotation is applied to an indicator column for each
row that is ever held out. Holding a row out is the same as fitting its indicator, so exact leave-out errors follow
from these columns alone, whatever has been merged or rescaled on the way.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.advice.bayes.baseline import Baseline
from engine.base.arrays import Flags, Floats, Ints

_RANK_CUTOFF = 1e-12
"""Relative to the largest eigenvalue."""


def leading_eigenpairs(gram: Floats) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(gram)
    kept = values > _RANK_CUTOFF * values.max(initial=0)
    return values[kept], vectors[:, kept]


def left_basis(rows: Floats) -> tuple[Floats, Floats]:
    """The nonzero eigenvalues of rows·rowsᵀ and their eigenvectors, through the smaller Gram matrix."""
    if len(rows) <= rows.shape[1]:
        return leading_eigenpairs(rows @ rows.T)
    values, vectors = leading_eigenpairs(rows.T @ rows)
    return values, rows @ (vectors / np.sqrt(values))


def by_sample(responses: Floats, samples: int) -> Floats:
    """Regroup columns [outcome, slot 0 of each sample, slot 1, …] as [sample, outcome and slots, row]."""
    outcome = np.broadcast_to(responses[:, 0], (samples, 1, len(responses)))
    slots = responses[:, 1:].T.reshape((responses.shape[1] - 1) // samples, samples, len(responses))
    return np.concatenate([outcome, slots.transpose(1, 0, 2)], axis=1)


def sample_products(grouped: Floats, weights: Floats | None = None) -> Floats:
    """For each sample, the inner products of the outcome and its indicators; with weights, under each row of them."""
    samples, width, length = grouped.shape
    if weights is None:
        return grouped @ grouped.mT
    if width > len(weights):
        return np.array([(grouped * each) @ grouped.mT for each in weights])
    pairs = (grouped[:, :, None] * grouped[:, None]).reshape(samples * width**2, length)
    return (weights @ pairs.T).reshape(-1, samples, width, width)


def join_products(parts: Sequence[Floats]) -> Floats:
    """The products of independent studies: they share the outcome's place and each keeps its own slots."""
    size = 1 + sum(part.shape[1] - 1 for part in parts)
    joined, start = np.zeros((len(parts[0]), size, size)), 1
    for part in parts:
        places = np.r_[0, start : start + part.shape[1] - 1]
        joined[:, places[:, None], places] += part
        start += part.shape[1] - 1
    return joined


def join_responses(parts: Sequence[Floats]) -> list[Floats]:
    """Widen each study's responses to the slots of all, in the order of `join_products`."""
    width, start, widened = 1 + sum(part.shape[1] - 1 for part in parts), 1, []
    for part in parts:
        wide = np.zeros((len(part), width))
        wide[:, 0], wide[:, start : start + part.shape[1] - 1] = part[:, 0], part[:, 1:]
        widened.append(wide)
        start += part.shape[1] - 1
    return widened


@dataclass(frozen=True, eq=False)
class Eigenbasis:
    eigenvalues: Floats
    """D"""
    rows: Floats
    """UᵀX"""
    responses: Floats
    """Uᵀ[y E], laid out as `by_sample` reads them."""
    residual_products: Floats
    """The `sample_products` of what lies outside the basis, where no feature reaches."""
    dof: int
    """The number of rows, less one for each unpenalised column."""
    present: Flags
    """[sample, slot]: whether the sample has a row in that slot."""

    @property
    def outcome(self) -> Floats:
        return self.responses[:, 0]

    @property
    def residual_dof(self) -> int:
        return self.dof - len(self.eigenvalues)

    @property
    def residual_squares(self) -> float:
        return max(float(self.residual_products[0, 0, 0]), 0.0)

    def coefficients(self, penalties: Floats, weights: Floats) -> Floats:
        """The weighted average over these penalties of β = XᵀU(D + λ)⁻¹Uᵀy."""
        return self.rows.T @ (self.outcome * (weights @ (1 / (self.eigenvalues + penalties[:, None]))))

    def precisions(self, penalties: Floats) -> Floats:
        """For each penalty, the `sample_products` under U(D + λ)⁻¹Uᵀ + (I − UUᵀ)/λ, which is (XXᵀ + λI)⁻¹."""
        products = sample_products(self._by_sample, 1 / (self.eigenvalues + penalties[:, None]))
        return products + self.residual_products / penalties[:, None, None, None]

    @cached_property
    def _by_sample(self) -> Floats:
        return by_sample(self.responses, len(self.present))

    def reweighted(self, noise: Floats, loading: float) -> "Eigenbasis":
        """Rows for `merge`: the signal times `loading`, with noise of this variance in each direction made 1."""
        scale = 1 / np.sqrt(noise)[:, None]
        rows = self.rows * (loading * scale)
        return replace(self, eigenvalues=(rows**2).sum(axis=1), rows=rows, responses=self.responses * scale)

    def rescaled(self, factor: float) -> "Eigenbasis":
        """The same study with its outcome multiplied by `factor`. Indicators follow, to stay in the old units."""
        return replace(self, responses=self.responses * factor, residual_products=self.residual_products * factor**2)


def diagonalise(
    rows: Floats, outcome: Floats, slots: Ints, baseline: Baseline | None = None, *, complete: bool = False
) -> tuple[Eigenbasis, Floats]:
    """One study, from rows and outcome less their baseline, which by default is an intercept; and the basis U.

    `slots[sample]` lists the rows of each held-out sample, padded with -1. With `complete`, the basis also spans
    the directions that no feature reaches.
    """
    baseline, present = baseline or Baseline.of(np.arange(len(rows))), slots >= 0
    eigenvalues, basis = left_basis(rows)
    if complete:
        known = np.column_stack([basis, baseline.basis])
        rest = np.linalg.qr(known, mode="complete")[0][:, known.shape[1] :]
        eigenvalues, basis = np.r_[eigenvalues, np.zeros(rest.shape[1])], np.hstack([basis, rest])
    # A fixed sign makes seeded draws in this basis the same for any order of the features.
    basis *= np.where(outcome @ basis < 0, -1, 1)
    indicators = (basis[slots.T] * present.T[..., None]).reshape(slots.size, len(eigenvalues)).T
    responses = np.column_stack([outcome @ basis, indicators])
    # The products outside the basis are those under I − QQᵀ, less those inside it.
    whole = np.empty((len(slots), 1 + slots.shape[1], 1 + slots.shape[1]))
    own = baseline.basis[slots] * present[..., None]
    whole[:, 0, 0] = outcome @ outcome
    whole[:, 0, 1:] = whole[:, 1:, 0] = outcome[slots] * present
    whole[:, 1:, 1:] = np.eye(slots.shape[1]) * present[:, None] - own @ own.mT
    residual_products = (whole - sample_products(by_sample(responses, len(slots)))) * (len(eigenvalues) < baseline.dof)
    return Eigenbasis(eigenvalues, basis.T @ rows, responses, residual_products, baseline.dof, present), basis


def merge(studies: Sequence[Eigenbasis], eigenvalues: Floats | None = None) -> Eigenbasis:
    """The studies stacked into one, each with its own intercept. Slots keep the studies' order.

    Where the columns are already the principal axes of the stack, give their `eigenvalues` to save a decomposition.
    """
    rows = np.vstack([study.rows for study in studies])
    stacked = np.vstack(join_responses([study.responses for study in studies]))
    present = np.hstack([study.present for study in studies])
    if eigenvalues is None:
        eigenvalues, basis = left_basis(rows)
        basis *= np.where(stacked[:, 0] @ basis < 0, -1, 1)
        rotated = basis.T @ rows
    else:
        basis, rotated = rows / np.sqrt(eigenvalues), np.diag(np.sqrt(eigenvalues))
    responses = basis.T @ stacked
    residual_products = join_products([study.residual_products for study in studies])
    if len(eigenvalues) < len(rows):
        residual_products += sample_products(by_sample(stacked - basis @ responses, len(present)))
    return Eigenbasis(eigenvalues, rotated, responses, residual_products, sum(study.dof for study in studies), present)
