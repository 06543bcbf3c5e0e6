"""One drawn data set that serves a run of cases: each uses its first rows and its first columns."""

import numpy as np
from numpy.random import Generator

from engine.base.arrays import Floats, Ints
from engine.base.cholesky import SINGLE_PRECISION_PENALTY
from engine.base.progress import Progress
from engine.simulation.draws import ALLELE_FREQUENCIES, orthonormal, standard_features
from engine.theory.bands import band_averages
from engine.theory.cases import Cases

# Numbers drawn, and multiplications made, between two looks at the cancel flag.
_DRAWN_AT_ONCE = 500_000
_PRODUCTS_AT_ONCE = 2 * 10**9


def can_share_columns(cases: Cases) -> bool:
    """Returns whether fewer features can be the first columns of more.

    Bands would need other variances for each count.
    """
    return len(cases.geometry.shares) == 1 and cases.features[0] >= len(cases.geometry.signal_direction)


class Sample:
    """Call `use_features` with rising counts; the other members then describe that many columns."""

    x: Floats
    frame: Floats
    """The directions that the coefficients' coordinates refer to, of shape (p, d)."""

    def __init__(self, cases: Cases, rng: Generator, progress: Progress, least_penalty: float = 0.0) -> None:
        """Draws the data.

        If no fit's penalty is below `least_penalty`, single precision may do for the row Gram matrix.
        """
        self._cases, self._rng, self._progress = cases, rng, progress
        geometry, sizes = cases.geometry, cases.sizes.astype(np.intp)
        fewest, most = int(cases.features[0]), int(cases.features[-1])
        added = np.diff(sizes, axis=0, prepend=0)
        self.study: Ints = np.repeat(np.tile(np.arange(sizes.shape[1]), len(sizes)), added.ravel())
        self._noise = rng.standard_normal(len(self.study)) * np.sqrt(geometry.noise)[self.study]

        edges = np.arange(most + 1.0)
        self.test_variances = band_averages(geometry.shares, geometry.test_variances, edges)
        scales = np.sqrt([band_averages(geometry.shares, variances, edges) for variances in geometry.variances])
        # The means lie in the columns that every case has.
        self._mean_axes = np.zeros((most, geometry.mean_axes))
        self._mean_axes[:fewest] = rng.standard_normal((fewest, geometry.mean_axes))
        means = geometry.means @ orthonormal(self._mean_axes[:fewest]).T
        self._all_columns = self._draw(geometry.group[self.study], scales, means)

        # Fits with more rows than features use no row Gram matrix, so it need not grow without bound.
        kept = min(len(self.study), 2 * most)
        longest = np.einsum("ij,ij->i", self._all_columns, self._all_columns).max(initial=0)
        precision = "f" if least_penalty > SINGLE_PRECISION_PENALTY * longest else "d"
        self._row_gram, self._row_gram_columns = np.zeros((kept, kept), precision), 0

    def _draw(self, group: Ints, scales: Floats, means: Floats) -> Floats:
        x = np.empty((len(group), scales.shape[1]))
        frequencies = self._rng.uniform(*ALLELE_FREQUENCIES, x.shape[1])
        step = max(1, _DRAWN_AT_ONCE // x.shape[1])
        for start in range(0, len(x), step):
            self._progress.check()
            block, groups = x[start : start + step], group[start : start + step]
            block[:] = standard_features(self._rng, self._cases.scenario.distribution, len(block), frequencies)
            if (scales != 1).any():
                block *= scales[groups]
            if means.any():
                block[:, : means.shape[1]] += means[groups]
        return x

    def use_features(self, count: int) -> None:
        self.x = self._all_columns[:, :count]
        directions = self._rng.standard_normal((count, len(self._cases.geometry.signal_direction)))
        if self._cases.scenario.signal_mean_angle is not None:
            directions[:, : self._mean_axes.shape[1]] = self._mean_axes[:count]
        self.frame, geometry = orthonormal(directions), self._cases.geometry
        for axis in np.flatnonzero(geometry.uneven):
            # Random signs give each band its exact share, which a band of a few features would otherwise miss by far.
            density = band_averages(geometry.shares, geometry.spread[:, axis] / geometry.shares, np.arange(count + 1.0))
            self.frame[:, axis] = np.copysign(np.sqrt(density / count), directions[:, axis])
        self._scores = self.x @ self.frame
        self._last_column_gram: tuple[Ints, Floats] | None = None

    def outcomes(self, rows: Ints, coefficients: Floats) -> Floats:
        """Returns a column for each of the (K, d) sets of coefficients."""
        return np.einsum("nd,cnd->nc", self._scores[rows], coefficients[:, self.study[rows]]) + self._noise[rows, None]

    def features(self, rows: Ints) -> Floats:
        return self.x[_as_slice(rows)]

    def row_gram(self, rows: Ints) -> Floats:
        """Returns xxᵀ for the rising `rows`, as a block of one matrix that grows as columns are added."""
        kept = len(self._row_gram)
        cheaper_alone = 4 * len(rows) < kept and self._row_gram_columns < self.x.shape[1]
        if rows[-1] >= kept or cheaper_alone:
            x = self.features(rows)
            return x @ x.T
        step = max(256, _PRODUCTS_AT_ONCE // kept**2)
        for start in range(self._row_gram_columns, self.x.shape[1], step):
            self._progress.check()
            added = self.x[:kept, start : start + step].astype(self._row_gram.dtype, copy=False)
            self._row_gram += added @ added.T
        self._row_gram_columns = self.x.shape[1]
        chosen = _as_slice(rows)
        return self._row_gram[chosen][:, chosen]

    def column_gram(self, rows: Ints) -> Floats:
        """Returns xᵀx for the rising `rows`, by an update if they extend those of the last call."""
        last = self._last_column_gram
        if last and np.array_equal(last[0], rows[: len(last[0])]):
            added = self.features(rows[len(last[0]) :])
            gram = last[1] + added.T @ added
        else:
            x = self.features(rows)
            gram = x.T @ x
        self._last_column_gram = rows, gram
        return gram


def _as_slice(rows: Ints) -> slice | Ints:
    """Returns a slice where the rows are consecutive, since indexing with one copies nothing."""
    return slice(rows[0], rows[-1] + 1) if len(rows) and rows[-1] - rows[0] + 1 == len(rows) else rows
