"""Random features and directions."""

import numpy as np
from numpy.random import Generator

from engine.base.arrays import Floats
from engine.theory.scenario import Distribution

# The fewest that leave a finite fourth moment, which the theory needs.
DEGREES_OF_FREEDOM = 5
ALLELE_FREQUENCIES = (0.1, 0.5)


def standard_features(rng: Generator, distribution: Distribution, rows: int, frequencies: Floats) -> Floats:
    """Draws independent entries of mean 0 and variance 1, with a column for each allele frequency."""
    shape = rows, len(frequencies)
    if distribution is Distribution.HEAVY_TAILED:
        return rng.standard_t(DEGREES_OF_FREEDOM, shape) * np.sqrt(1 - 2 / DEGREES_OF_FREEDOM)
    if distribution is Distribution.GENOTYPE:
        # Hardy–Weinberg proportions, from one uniform number.
        uniform = rng.random(shape)
        copies = np.add(uniform < frequencies**2, uniform < frequencies * (2 - frequencies), dtype=np.int8)
        return (copies - 2 * frequencies) / np.sqrt(2 * frequencies * (1 - frequencies))
    return rng.standard_normal(shape)


def orthonormal(columns: Floats) -> Floats:
    """Applies Gram–Schmidt, which turns Gaussian columns into uniformly random directions.

    More columns than rows cannot be orthonormal; scaled as here, they are so on average.
    """
    rows, count = columns.shape[-2:]
    if rows < count:
        return columns / np.sqrt(rows)
    q, r = np.linalg.qr(columns)
    return q * np.sign(np.einsum("...ii->...i", r))[..., None, :]


def bartlett(rng: Generator, rows: Floats, columns: int) -> Floats:
    """Draws, for each entry of `rows`, the R of the QR factorisation of a Gaussian matrix with that many rows.

    Bartlett's decomposition gives its distribution. It is padded with zero rows to be square.
    """
    freedom = np.maximum(rows[:, None] - np.arange(columns), 0)
    factor = np.triu(rng.standard_normal((len(rows), columns, columns)), 1)
    factor[freedom == 0] = 0
    factor[:, range(columns), range(columns)] = np.sqrt(chi_square(rng, freedom))
    return factor


def chi_square(rng: Generator, freedom: Floats) -> Floats:
    """Draws χ² variables. Unlike numpy's, it allows no degrees of freedom, and then gives 0."""
    return 2 * rng.standard_gamma(freedom / 2)
