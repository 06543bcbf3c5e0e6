"""The large-sample risk of any weighted ridge fit, under model shift, covariate shift and unequal noise.

The fit is (Σ w_k X_kᵀX_k + λI)⁻¹ Σ w_k X_kᵀy_k. With S_k the second moment of study k's features, its
resolvent behaves like

    Q = (Σ n_k e_k S_k + λI)⁻¹,    1/e_k = 1/w_k + t_k,    t_k = tr(S_k Q).

This contains the covariate-shift result of Song, Bhattacharya and Sur, and Theorems 2.3 to 2.5 of
Ramchandran and Mukherjee. docs/theory.md has the rest of the formulas; `Geometry` explains the shapes.
"""

from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Flags, Floats
from engine.theory.cases import Cases

# The fit without a penalty is the limit as the penalty falls; this is near enough, relative to any variance.
_VANISHING_PENALTY = 1e-11
# Newton's method doubles the digits each step, so a step this small leaves an error of about its square.
_TOLERANCE = 1e-5
_MOST_STEPS = 200


@dataclass(frozen=True)
class FitError:
    """The error of one fit, in each case. Its parts are infinite at the peak where rows match features."""

    offset: Floats
    """The mean fit less the target's coefficients, of shape (P, J, d), scaled so that its squared length is a risk."""
    scatter: Floats
    """The risk from the randomness of the features, which the papers count as bias."""
    variance: Floats
    """The risk from the noise."""
    held_out: Floats | None = None
    """The mean squared error on a left-out training row."""
    traces: Floats | None = None
    """The solution t, of shape (P, G)."""

    @property
    def bias(self) -> Floats:
        return np.einsum("pjd,pjd->p", self.offset, self.offset) + self.scatter


def solve(cases: Cases, sizes: Floats, penalty: Floats, weights: Floats, bound: Floats | None = None) -> FitError:
    """Returns the error of the fit to `sizes` rows of each study, which need not be whole.

    A known upper `bound` on t saves steps.
    """
    geometry, group = cases.geometry, cases.geometry.group
    count = len(geometry.variances)
    membership = np.eye(count)[group]
    at_peak = np.zeros(len(penalty), bool) if penalty.all() else (penalty == 0) & _at_peak(cases, sizes)
    least = _VANISHING_PENALTY * geometry.variances[geometry.variances > 0].min()
    penalty = np.where(at_peak, 1.0, np.maximum(penalty, least))
    resolvent = _Resolvent(cases, penalty)

    # t ↦ tr(S Q) is increasing and concave, so Newton's steps from an upper bound fall straight to the root.
    # They are written as sums of positive terms, since t can fall by twenty orders of magnitude.
    moments = np.outer(cases.features, geometry.variances @ geometry.shares) + (geometry.means**2).sum(1)
    traces, change = np.minimum(moments / penalty[:, None], np.inf if bound is None else bound), np.inf
    for _ in range(_MOST_STEPS):
        e = 1 / (1 / weights + traces[:, group])
        effective_rows, noise_gains = sizes * e, sizes * e * e
        resolvent.update(effective_rows @ membership)
        pairs = resolvent.pair_traces()
        between, with_test, with_identity = pairs[:, :count], pairs[:, count], pairs[:, count + 1]
        feedback = np.eye(count) - between * (noise_gains @ membership)[:, None]
        if change < _TOLERANCE:
            break
        constant = penalty[:, None] * with_identity + np.matvec(between, (noise_gains / weights) @ membership)
        step = _solve(feedback, constant[..., None])[..., 0]
        traces, change = step, np.abs(step / traces - 1).max()

    error = resolvent.mean_error(effective_rows, membership)
    # A study's residual is its noise, its distance from the mean fit, and the fit's own fluctuation.
    causes = np.stack([np.broadcast_to(geometry.noise, sizes.shape), _distances(cases, error)], axis=-1)
    fluctuation = _solve(feedback, between @ (membership.T @ (noise_gains[..., None] * causes)))
    residuals = causes + fluctuation[:, group]
    variance, scatter = np.vecmat(with_test[:, group] * noise_gains, residuals).T
    rows = sizes * weights
    return FitError(
        error * geometry.test_scales,
        np.where(at_peak, np.inf, scatter),
        np.where(at_peak, np.inf, variance),
        np.vecdot(rows, residuals.sum(-1)) / np.maximum(rows.sum(1), 1e-300),
        traces,
    )


class _Resolvent:
    """Q: a diagonal matrix, constant on each band, less a term of low rank from the means (Woodbury)."""

    def __init__(self, cases: Cases, penalty: Floats) -> None:
        geometry = cases.geometry
        self._cases, self._penalty = cases, penalty
        self._shares, self._variances, self._means = geometry.shares, geometry.variances, geometry.means
        self._probes = np.vstack([geometry.variances, geometry.test_variances, np.ones_like(geometry.shares)])
        self._products = (self._probes[:, None] * self._variances * self._shares).reshape(-1, len(self._shares)).T

    def update(self, effective_rows: Floats) -> None:
        """Sets Σ n_k e_k for each group of studies."""
        self._diagonal = 1 / (effective_rows @ self._variances + self._penalty[:, None])
        if self._means.size:
            moment = (self._means.T * effective_rows[:, None]) @ self._means
            self._average = (self._diagonal @ self._shares)[:, None, None]
            self._damping = np.linalg.inv(np.eye(moment.shape[-1]) + self._average * moment)
            self._low_rank = moment @ self._damping

    def pair_traces(self) -> Floats:
        """Returns tr(A Q S_g Q), of shape (P, G + 2, G).

        A is in turn each group's second moment, the test covariance and the identity.
        """
        count, squared = len(self._variances), self._diagonal**2
        shape = (len(squared), count + 2, count)
        traces = (self._cases.features[:, None] * (squared @ self._products)).reshape(shape)
        if self._means.size:
            probed = squared @ (self._probes * self._shares).T
            of_groups = probed[:, None, :count]
            damped = self._means @ self._damping
            lengths = (damped**2).sum(-1)
            cubed = ((squared * self._diagonal) @ self._products).reshape(shape)
            traces -= 2 * cubed * np.einsum("pii->p", self._low_rank)[:, None, None]
            traces += probed[..., None] * (
                of_groups * (self._low_rank**2).sum((1, 2), keepdims=True) + lengths[:, None]
            )
            traces[:, :count] += lengths[..., None] * of_groups + (self._average * damped @ self._means.T) ** 2
        return traces

    def mean_error(self, effective_rows: Floats, membership: Floats) -> Floats:
        """Returns Q (Σ n_k e_k S_k δ_k − λβ), the mean fit less the target's coefficients β, of shape (P, J, d)."""
        axes = self._means.shape[1]
        drift = membership.T @ (effective_rows[..., None] * self._cases.shifts)
        common = -self._penalty[:, None] * self._cases.signal
        common[:, :axes] += np.vecdot(drift[..., :axes], self._means) @ self._means
        error = self._variances.T @ drift
        error += common[:, None]
        error *= self._diagonal[..., None]
        if axes:
            correction = np.matvec(self._low_rank, self._shares @ error[..., :axes])
            error[..., :axes] -= self._diagonal[..., None] * correction[:, None]
        return error


def _distances(cases: Cases, error: Floats) -> Floats:
    """Returns the (P, K) squared distances from the mean fit to each study's coefficients, under its second moment."""
    geometry, shifts, group = cases.geometry, cases.shifts, cases.geometry.group
    mass, axes = geometry.variances[:, :, None] * geometry.spread, geometry.mean_axes
    weighted = error * geometry.spread
    distances = (np.einsum("pjd,pjd->pj", weighted, error) @ geometry.variances.T)[:, group]
    distances += np.vecdot(mass.sum(1)[group] * shifts - 2 * (geometry.variances @ weighted)[:, group], shifts)
    if axes:
        gap = (geometry.shares @ error[..., :axes])[:, None] - shifts[..., :axes]
        distances += np.vecdot(gap, geometry.means[group]) ** 2
    return np.maximum(distances, 0)


def _at_peak(cases: Cases, sizes: Floats) -> Flags:
    """Returns the cases in which the rows are within one of the number of features that vary."""
    geometry, rows = cases.geometry, sizes.sum(1)
    varying = cases.features * geometry.shares[geometry.variances[0] > 0].sum()
    return (rows > 0) & (np.abs(rows - varying) < 1 + 1e-6)


def _solve(matrices: Floats, right: Floats) -> Floats:
    # Most scenarios have one group of studies, and dividing is many times quicker than LAPACK.
    return np.asarray(right / matrices if matrices.shape[-1] == 1 else np.linalg.solve(matrices, right))
