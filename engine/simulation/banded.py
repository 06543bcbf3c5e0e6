"""Ridge on a data set whose noise features have been rotated into a band, r rows and r columns at a time.

The r informative rows hold L₀ of the first r noise columns, and nothing of the rest. The next r rows hold U₀ of those
columns and L₁ of the next r, and so on, and all have an outcome of zero. Bartlett's decomposition gives each block.
With c_i the coefficients of column block i, all that lies further down adds c_iᵀP_i c_i to the loss, and the squared
length of c_i and all later coefficients is c_iᵀW_i c_i:

    c_{i+1} = −G c_i,    G = (P_{i+1} + L_{i+1}ᵀL_{i+1})⁻¹ L_{i+1}ᵀU_i
    P_i = λI + U_iᵀ(U_i − L_{i+1}G),    W_i = I + GᵀW_{i+1}G

Arrays have a leading axis of data sets.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.random import Generator

from engine.base.arrays import Floats
from engine.base.progress import Progress
from engine.simulation.draws import bartlett

LEAST_PENALTY = 1e-6
"""With a smaller penalty, rounding error would rival it in P."""
_NEGLIGIBLE = 1e-6


def fit(
    informative: Floats, first: Floats, rest: Iterable[tuple[Floats, Floats]], penalty: Floats
) -> tuple[Floats, Floats]:
    """Returns the informative features' coefficients, and the length of the others.

    `informative` is [features, outcome], `first` is L₀, and `rest` gives each (U_i, L_{i+1}), the last first.
    """
    r = first.shape[-1]
    identity = np.eye(r)
    loss, length = penalty[:, None, None] * identity, identity
    for upper, lower in rest:
        carried = np.linalg.solve(loss + lower.mT @ lower, lower.mT @ upper)
        loss = penalty[:, None, None] * identity + upper.mT @ (upper - lower @ carried)
        length = identity + carried.mT @ length @ carried
    x = np.concatenate([informative[..., :-1], first], axis=-1)
    gram = x.mT @ x
    gram[:, :-r, :-r] += penalty[:, None, None] * identity[1:, 1:]
    gram[:, -r:, -r:] += loss
    fitted = np.linalg.solve(gram, x.mT @ informative[..., -1:])[..., 0]
    return fitted[:, :-r], np.sqrt(np.vecdot(fitted[:, -r:], np.matvec(length, fitted[:, -r:])))


def block(rng: Generator, free: Floats, real: Floats, r: int) -> Floats:
    """Returns the triangle that `free` rows leave of r Gaussian columns, of which only `real` exist."""
    return np.where(np.arange(r) < real[:, None, None], bartlett(rng, free, r), 0)


def blocks(
    rng: Generator, rows: Floats, columns: Floats, penalty: Floats, r: int, progress: Progress
) -> Iterator[tuple[Floats, Floats]]:
    """Yields each (U_i, L_{i+1}) that matters, the last first."""
    # As in conjugate gradients, a block's effect falls by ((√κ − 1)/(√κ + 1))² < exp(−4/√κ) with each step down.
    highest, lowest = ((np.sqrt(rows) + sign * np.sqrt(columns)) ** 2 + penalty for sign in (1, -1))
    depth = np.minimum(2 - np.log(_NEGLIGIBLE) / 4 * np.sqrt(highest / lowest), np.minimum(rows, columns) / r)
    for i in reversed(range(int(np.ceil(depth.max())))):
        progress.check()
        below, beside = rows - (i + 1) * r, columns - (i + 1) * r
        yield block(rng, below, beside + r, r), block(rng, beside, below, r).mT
