"""Replicates for uncorrelated Gaussian features and a given penalty, at a cost free of the rows and the features.

The outcome depends on only d directions of feature space, so the other q = p − d features are pure noise.
Rotating the rows gathers the d features and the outcome into r = d + 1 `informative` rows; rotating the noise
features gathers what those rows hold of them into r columns. A fit's risk is unchanged by both, and Bartlett's
decomposition gives the exact distribution of what is left. So we draw that small data set, and fit it. A penalty
needs a few more rows and columns, which `banded` adds.
"""

import numpy as np
from numpy.random import Generator

from engine.base.arrays import Floats
from engine.base.progress import Progress
from engine.base.strategies import Strategy
from engine.simulation import banded
from engine.simulation.draws import bartlett, chi_square, orthonormal
from engine.theory.cases import Cases
from engine.theory.risks import Risk
from engine.theory.scenario import Distribution

_NUMBERS_PER_BATCH = 100_000


def applies(cases: Cases, plans: dict[Strategy, Risk]) -> bool:
    """Returns whether every penalty is given, and is either 0 or large enough for the banded form."""
    least = _least_penalty(cases)
    for plan in plans.values():
        for learner in plan.learners:
            if learner.leave_one_out or ((learner.penalty > 0) & (learner.penalty < least)).any():
                return False
    return has_noise_features(cases, plans)


def _least_penalty(cases: Cases) -> float:
    return banded.LEAST_PENALTY * cases.geometry.test_variances[0]


def has_noise_features(cases: Cases, plans: dict[Strategy, Risk]) -> bool:
    """Returns whether most features are Gaussian noise that every fit treats alike in every row."""
    return bool(
        cases.scenario.distribution is Distribution.GAUSSIAN
        and cases.geometry.uncorrelated
        and cases.features.min() > 2 * len(cases.geometry.signal_direction)
        and all(plan.learners for plan in plans.values())
        and all((learner.weights == 1).all() for plan in plans.values() for learner in plan.learners)
    )


def batch_size(cases: Cases) -> int:
    return max(1, _NUMBERS_PER_BATCH // numbers_per_replicate(cases))


def numbers_per_replicate(cases: Cases) -> int:
    studies, axes = cases.geometry.shift_directions.shape
    return len(cases) * studies * (axes + 2) ** 2


def replicates(cases: Cases, plans: dict[Strategy, Risk], count: int, rng: Generator, progress: Progress) -> Floats:
    """Returns the risk of each fitted model, by [replicate, case, strategy]. Every case has data of its own."""
    draws = _Draws(cases, count, rng, progress)
    sizes = np.tile(cases.sizes, (count, 1))
    studies = [draws.study(number, rows) for number, rows in enumerate(sizes.T)]
    risks = []
    for strategy, plan in plans.items():
        penalties = [np.tile(learner.penalty / cases.geometry.test_variances[0], count) for learner in plan.learners]
        if strategy is Strategy.POOLED:
            along, across = draws.fit(studies, sizes.sum(1), penalties[0])
        elif strategy is Strategy.TARGET_ONLY:
            along, across = draws.fit(studies[:1], sizes[:, 0], penalties[0])
        else:
            assert plan.mixture is not None
            members = draws.random_parts(sizes) if cases.scenario.random_partition else [[study] for study in studies]
            fits = list(map(draws.fit, members, sizes.T, penalties))
            along, across = draws.mix(fits, np.tile(plan.mixture, (count, 1)))
        risks.append(draws.risk(along, across))
    return np.stack(risks, axis=-1).reshape(count, len(cases), -1)


def fit_wide(informative: Floats, noise: Floats) -> Floats:
    """Returns the min-norm fit to rows [features, outcome] that also have the `noise` features.

    Zero rows are padding.
    """
    x = np.concatenate([informative[..., :-1], noise], axis=-1)
    padding = np.eye(x.shape[1]) * ~x.any(-1, keepdims=True)
    return (x.mT @ np.linalg.solve(x @ x.mT + padding, informative[..., -1:]))[..., 0]


def fit_tall(informative: Floats, noise: Floats, rest: Floats) -> Floats:
    """Returns the least-squares fit when further rows, `rest`, have only the noise features and an outcome of zero."""
    x = np.concatenate([informative[..., :-1], noise], axis=-1)
    gram, count = x.mT @ x, noise.shape[-1]
    gram[:, -count:, -count:] += rest.mT @ rest
    return np.linalg.solve(gram, x.mT @ informative[..., -1:])[..., 0]


def _gather(studies: list[Floats]) -> Floats:
    """Rotates the studies' rows so that all but the first r are zero."""
    return np.asarray(np.linalg.qr(np.concatenate(studies, axis=1), mode="r"))


class Truth:
    """The studies' coefficients and means in the d informative features, rescaled to features of variance 1.

    Arrays have a row for each case of each replicate. A fit is its d coordinates and the length of the rest of it.
    """

    def __init__(self, cases: Cases, count: int, rng: Generator) -> None:
        geometry, self._rng = cases.geometry, rng
        scale, axes = np.sqrt(geometry.test_variances[0]), geometry.mean_axes
        self._axes, self._noise = len(geometry.signal_direction), geometry.noise
        self._features = np.tile(cases.features, count)
        self.means = np.pad(geometry.means[geometry.group] / scale, ((0, 0), (0, self._axes - axes)))
        self.coefficients = np.tile(cases.coefficients * scale, (count, 1, 1))
        if axes and cases.scenario.signal_mean_angle is None:
            # Random effects: the coefficients point anywhere, and so a little along the means too.
            other_axes = self._axes - axes
            overlap = rng.standard_normal((len(self._features), axes, other_axes))
            frame = orthonormal(np.concatenate([overlap, bartlett(rng, self._features - axes, other_axes)], axis=1))
            self.coefficients = self.coefficients[..., axes:] @ frame.mT

    def mix(self, fits: list[tuple[Floats, Floats]], mixture: Floats) -> tuple[Floats, Floats]:
        """Returns a weighted sum of fits to separate rows. Among the noise features each points its own random way."""
        along, across = np.zeros_like(fits[0][0]), np.zeros(len(mixture))
        for (coordinates, length), share in zip(fits, mixture.T, strict=True):
            ahead = self._rng.standard_normal(len(share))
            aside = np.sqrt(chi_square(self._rng, self._features - self._axes - 1))
            step = share * length / np.hypot(ahead, aside)
            along, across = along + share[:, None] * coordinates, np.hypot(across + step * ahead, step * aside)
        return along, across

    def risk(self, along: Floats, across: Floats) -> Floats:
        return ((along - self.coefficients[:, 0]) ** 2).sum(1) + across**2


class _Draws(Truth):
    def __init__(self, cases: Cases, count: int, rng: Generator, progress: Progress) -> None:
        super().__init__(cases, count, rng)
        self._progress = progress

    def study(self, number: int, rows: Floats) -> Floats:
        """Draws a study's [features, outcome], rotated into d + 2 rows."""
        self._progress.check()
        # The columns are a constant, the d standard features and the standard noise.
        factor = bartlett(self._rng, rows, self._axes + 2)
        factor[:, 0, 0] = np.sqrt(rows)
        x = factor[..., 1:-1] + factor[..., :1] * self.means[number]
        outcome = np.matvec(x, self.coefficients[:, number]) + np.sqrt(self._noise[number]) * factor[..., -1]
        return np.concatenate([x, outcome[..., None]], axis=-1)

    def random_parts(self, sizes: Floats) -> list[list[Floats]]:
        """Deals all rows at random into parts of the studies' sizes, so that each has some rows of every study."""
        left, parts = sizes.astype(np.int64), []
        for wanted in sizes.astype(np.int64).T:
            part = []
            for study in range(left.shape[1]):
                taken = self._rng.hypergeometric(left[:, study], left[:, study + 1 :].sum(1), wanted)
                left[:, study] -= taken
                wanted = wanted - taken
                part.append(self.study(study, taken.astype(float)))
            parts.append([_gather(part)])
        return parts

    def fit(self, studies: list[Floats], rows: Floats, penalty: Floats) -> tuple[Floats, Floats]:
        self._progress.check()
        rng, d, r = self._rng, self._axes, self._axes + 1
        real = (np.arange(r) < rows[:, None])[..., None]
        informative = _gather(studies) * real
        others, q = np.maximum(rows - r, 0), self._features - d
        ridge = penalty > 0
        wide, tall = ~ridge & (rows <= self._features), ~ridge & (rows > self._features)
        fitted, stretch = np.zeros((len(rows), d + r)), np.ones(len(rows))

        # An interpolator must give each other row its outcome of zero, which uses up one noise feature.
        fitted[wide] = fit_wide(informative[wide], bartlett(rng, (q - others)[wide], r).mT * real[wide])

        # Least squares spends q − r of the other rows on the noise features that no informative row has.
        # Their coefficients are those of a regression of noise on noise, whose length has an F distribution.
        spare = (others - q + r)[tall]
        fitted[tall] = fit_tall(informative[tall], bartlett(rng, q[tall], r).mT, bartlett(rng, spare, r))
        stretch[tall] += chi_square(rng, q[tall] - r) / chi_square(rng, spare + 1)

        if ridge.any():
            rest = banded.blocks(rng, rows[ridge], q[ridge], penalty[ridge], r, self._progress)
            first = banded.block(rng, q[ridge], rows[ridge], r).mT
            fitted[ridge, :d], fitted[ridge, d] = banded.fit(informative[ridge], first, rest, penalty[ridge])
        return fitted[:, :d], np.sqrt(stretch * (fitted[:, d:] ** 2).sum(1))
