"""A study in the eigenbasis of its own rows, where a ridge fit at any penalty is a division.

The baseline has been removed. Beside the outcome, every rotation is applied to an indicator column for each
row that is ever held out. Holding a row out is the same as fitting its indicator, so exact leave-out errors follow
from these columns alone, whatever has been merged or rescaled on the way.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from engine.advice.bayes.baseline import Baseline
from engine.base.arrays import Flags, Floats, Ints

_RANK_CUTOFF = 1e-12
"""An eigenvalue below this share of the largest counts as 0."""
_LEAST_NOISE = 1e-8
_FEW_SLOTS = 8
"""With more, a matrix product for each sample is quicker than one for each pair of slots."""


def leading_eigenpairs(gram: Floats) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(gram)
    kept = values > _RANK_CUTOFF * values.max(initial=0)
    return values[kept], vectors[:, kept]


def left_basis(rows: Floats) -> tuple[Floats, Floats]:
    """Returns the nonzero eigenvalues of rows·rowsᵀ and their eigenvectors, through the smaller Gram matrix."""
    if len(rows) <= rows.shape[1]:
        return leading_eigenpairs(rows @ rows.T)
    values, vectors = leading_eigenpairs(rows.T @ rows)
    return values, rows @ (vectors / np.sqrt(values))


def by_slot(responses: Floats, samples: int) -> Floats:
    """Returns the indicators among the columns [outcome, slot 0 of each sample, slot 1, …], as [row, slot, sample]."""
    return responses[:, 1:].reshape(len(responses), (responses.shape[1] - 1) // samples, samples)


def indicator_products(indicators: Floats, weights: Floats) -> Floats:
    """Returns EᵀWE for each row of `weights` and each sample. `indicators` is indexed as `by_slot` gives them."""
    _, slots, samples = indicators.shape
    if slots > _FEW_SLOTS:
        grouped = np.ascontiguousarray(indicators.T)
        return np.array([(grouped * diagonal) @ grouped.mT for diagonal in weights])
    products = np.empty((len(weights), samples, slots, slots))
    for first, second in combinations_with_replacement(range(slots), 2):
        products[..., first, second] = products[..., second, first] = weights @ (
            indicators[:, first] * indicators[:, second]
        )
    return products


def sample_products(responses: Floats, samples: int, weights: Floats | None = None) -> Floats:
    """Returns [y E]ᵀW[y E] for each row of `weights` and each sample. By default there is one row, of ones."""
    weights = np.ones((1, len(responses))) if weights is None else weights
    indicators, with_outcome = by_slot(responses, samples), (weights * responses[:, 0]) @ responses
    products = np.empty((len(weights), samples, 1 + indicators.shape[1], 1 + indicators.shape[1]))
    products[..., 0, 0] = with_outcome[:, :1]
    products[..., 0, 1:] = products[..., 1:, 0] = by_slot(with_outcome, samples).mT
    products[..., 1:, 1:] = indicator_products(indicators, weights)
    return products


def join_products(parts: Sequence[Floats]) -> Floats:
    """Returns the products of independent studies: they share the outcome's place and each keeps its own slots."""
    size = 1 + sum(part.shape[1] - 1 for part in parts)
    joined, start = np.zeros((len(parts[0]), size, size)), 1
    for part in parts:
        slots = slice(start, start + part.shape[1] - 1)
        joined[:, 0, 0] += part[:, 0, 0]
        joined[:, 0, slots], joined[:, slots, 0], joined[:, slots, slots] = (
            part[:, 0, 1:],
            part[:, 1:, 0],
            part[:, 1:, 1:],
        )
        start += part.shape[1] - 1
    return joined


@dataclass(frozen=True, eq=False)
class Eigenbasis:
    eigenvalues: Floats
    """D"""
    rows: Floats
    """UᵀX"""
    responses: Floats
    """Uᵀ[y E], laid out as `by_slot` reads them."""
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
        """Returns the sum of squares outside the basis. A floor keeps a noiseless outcome's penalty within its grid."""
        least = _LEAST_NOISE * float(self.outcome @ self.outcome) if self.residual_dof > 0 else 0.0
        return max(float(self.residual_products[0, 0, 0]), least)

    def coefficients(self, penalties: Floats, weights: Floats) -> Floats:
        """Returns the weighted average over these penalties of β = XᵀU(D + λ)⁻¹Uᵀy."""
        return self.rows.T @ (self.outcome * (weights @ (1 / (self.eigenvalues + penalties[:, None]))))

    def precisions(self, penalties: Floats) -> Floats:
        """Returns the `sample_products` under (XXᵀ + λI)⁻¹ = U(D + λ)⁻¹Uᵀ + (I − UUᵀ)/λ, for each penalty."""
        products = sample_products(self.responses, len(self.present), 1 / (self.eigenvalues + penalties[:, None]))
        return products + self.residual_products / penalties[:, None, None, None]

    def rescaled(self, gain: float, factor: float) -> "Eigenbasis":
        """Multiplies the rows by `gain` and the outcome by `factor`.

        The indicators follow, to stay in the old units.
        """
        rows, responses, products = self.rows * gain, self.responses * factor, self.residual_products * factor**2
        return Eigenbasis(self.eigenvalues * gain**2, rows, responses, products, self.dof, self.present)


def diagonalise(
    rows: Floats,
    outcome: Floats,
    slots: Ints,
    baseline: Baseline | None = None,
    *,
    complete: bool = False,
    errors_only: bool = False,
) -> tuple[Eigenbasis, Floats]:
    """Returns one study's eigenbasis and U, from rows and outcome less their baseline, by default an intercept.

    `slots[sample]` lists the rows of each held-out sample, padded with -1. With `complete`, the basis also spans
    the directions that no feature reaches. With `errors_only`, it keeps no features, so its fits have no coefficients.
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
    held_basis = baseline.basis[slots] * present[..., None]
    whole[:, 0, 0] = outcome @ outcome
    whole[:, 0, 1:] = whole[:, 1:, 0] = outcome[slots] * present
    whole[:, 1:, 1:] = np.eye(slots.shape[1]) * present[:, None] - held_basis @ held_basis.mT
    complete = len(eigenvalues) >= baseline.dof
    residual_products = np.zeros_like(whole) if complete else whole - sample_products(responses, len(slots))[0]
    rotated = np.empty((len(eigenvalues), 0)) if errors_only else basis.T @ rows
    return Eigenbasis(eigenvalues, rotated, responses, residual_products, baseline.dof, present), basis


def merge(studies: Sequence[Eigenbasis], eigenvalues: Floats | None = None) -> Eigenbasis:
    """Returns the studies stacked into one, each with its own intercept. Slots keep the studies' order.

    Where the columns are already the principal axes of the stack, give their `eigenvalues` to save a decomposition.
    """
    rows, samples = np.vstack([study.rows for study in studies]), len(studies[0].present)
    outcome = np.concatenate([study.outcome for study in studies])
    present = np.hstack([study.present for study in studies])
    if eigenvalues is None:
        eigenvalues, basis = left_basis(rows)
        basis *= np.where(outcome @ basis < 0, -1, 1)
        rotated = basis.T @ rows
    else:
        basis, rotated = rows / np.sqrt(eigenvalues), np.diag(np.sqrt(eigenvalues))
    # A study's indicators are 0 on the other studies' rows.
    parts = zip(np.split(basis, np.cumsum([len(study.rows) for study in studies])[:-1]), studies, strict=True)
    responses = np.column_stack([outcome @ basis, *(part.T @ study.responses[:, 1:] for part, study in parts)])
    residual_products = join_products([study.residual_products for study in studies])
    if len(eigenvalues) < len(rows):
        residual_products += join_products([sample_products(study.responses, samples)[0] for study in studies])
        residual_products -= sample_products(responses, samples)[0]
    return Eigenbasis(eigenvalues, rotated, responses, residual_products, sum(study.dof for study in studies), present)
