"""A scenario's covariances and directions as arrays whose size does not depend on the number of features.

All covariances share their eigenvectors, which fall into J bands. The coefficients, shifts and means span
only d axes, which are at right angles within every band. So a vector is given by d coordinates: first those that the
means span, then the signal's own, then the shifts'. Study 0 is the target.
"""

from dataclasses import dataclass
from math import cos, radians

import numpy as np

from engine.base.arrays import Flags, Floats, Ints
from engine.theory.scenario import Scenario


@dataclass(frozen=True)
class Geometry:
    shares: Floats
    """Each band's share of the features, of shape (J)."""
    spread: Floats
    """The share of each axis's squared length that lies in each band, of shape (J, d)."""
    variances: Floats
    """The variances in each group of studies whose features have one distribution, of shape (G, J)."""
    means: Floats
    """Each group's mean, of shape (G, mean_axes)."""
    group: Ints
    """Each study's group, of shape (K)."""
    test_variances: Floats
    noise: Floats
    signal_direction: Floats
    """The direction of the target's coefficients, of shape (d) and of length 1 under the test covariance."""
    shift_directions: Floats
    """The direction of each study's shift, likewise, of shape (K, d). The target's is zero."""
    signal_follows_means: bool
    """Whether the coefficients have a fixed part along the means."""

    @property
    def mean_axes(self) -> int:
        return self.means.shape[1]

    @property
    def uneven(self) -> Flags:
        """Returns, for each of the d axes, whether it favours some bands."""
        return (self.spread != self.shares[:, None]).any(0)

    @property
    def test_scales(self) -> Floats:
        """Returns the (J, d) factors that turn coordinates into a vector whose squared length is a risk."""
        return np.sqrt(self.spread * self.test_variances[:, None])

    @property
    def uncorrelated(self) -> bool:
        """Returns whether all features of all studies, and of the test, have one variance."""
        return bool(np.ptp(np.vstack([self.variances, self.test_variances])) == 0)

    @classmethod
    def of(cls, scenario: Scenario) -> "Geometry":
        sources, target_variances = scenario.sources, scenario.target_variances
        shares = np.array(scenario.band_shares, float) / sum(scenario.band_shares)
        test_variances = np.array(scenario.test_variances or target_variances, float)

        lengths = np.array([scenario.target_mean, *(source.mean for source in sources)])
        axes = _equiangular(len(lengths), scenario.mean_angle) if scenario.has_means else np.zeros((len(lengths), 0))
        studies = np.hstack(
            [[target_variances, *(source.variances or target_variances for source in sources)], lengths[:, None] * axes]
        )
        groups: dict[tuple[float, ...], int] = {}
        group = np.array([groups.setdefault(tuple(study), len(groups)) for study in studies.tolist()])
        variances, means = np.hsplit(np.array(list(groups)), [len(shares)])

        along, across = _cosine_and_sine(90 if scenario.signal_mean_angle is None else scenario.signal_mean_angle)
        shift_axes = _equiangular(len(sources), scenario.shift_angle)
        follows = scenario.has_means and along != 0
        signal = np.concatenate([along * axes[0], [across if follows else 1], np.zeros(shift_axes.shape[1])])
        along, across = _cosine_and_sine(scenario.shift_signal_angle)
        shifts = np.zeros((len(lengths), len(signal)))
        shifts[1:] = along * signal
        shifts[1:, -shift_axes.shape[1] :] = across * shift_axes

        masses = [scenario.band_shares] * axes.shape[1] + [scenario.signal_shares or scenario.band_shares]
        masses += [scenario.shift_shares or scenario.band_shares] * shift_axes.shape[1]
        spread = np.column_stack([np.array(mass, float) / sum(mass) for mass in masses])
        unit = np.sqrt(test_variances @ spread)
        noise = np.array([1.0, *(source.noise for source in sources)])
        return cls(
            shares, spread, variances, means, group, test_variances, noise, signal / unit, shifts / unit, follows
        )


def _cosine_and_sine(degrees: float) -> tuple[float, float]:
    """Returns the cosine and sine, exact at right angles."""
    cosine = round(cos(radians(degrees)), 15)
    return cosine, (1 - cosine**2) ** 0.5


def _equiangular(count: int, degrees: float) -> Floats:
    """Returns `count` unit rows, each two at the given angle, in as few columns as they need."""
    cosine, _ = _cosine_and_sine(degrees)
    values, vectors = np.linalg.eigh((1 - cosine) * np.eye(count) + cosine)
    needed = values > 1e-9
    return vectors[:, needed] * np.sqrt(values[needed])
