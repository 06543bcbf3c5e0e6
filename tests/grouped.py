"""Simulated studies whose rows come in groups, and whose true SNR is known."""

from typing import NamedTuple

import numpy as np

from engine.advice.analyse import analyse
from engine.advice.sample_size.goal import error_band
from engine.data.studies import Study
from tests.known_truth import together


class Grouping(NamedTuple):
    groups: int
    each: int
    features: int
    alike: float
    """The intraclass correlation of the features."""
    shared_noise: float
    """Likewise of the noise."""
    snr: float
    true_within: bool = True
    """If not, a group's features differ only by errors of measurement."""


GROUPINGS = {
    "Families": Grouping(30, 6, 300, 0.36, 0.33, 1.5),
    "Trios": Grouping(40, 3, 100, 0.5, 0.3, 3),
    "Cages": Grouping(20, 5, 100, 0.1, 0.5, 2),
    "Visits": Grouping(30, 4, 60, 0.8, 0.5, 3),
    "Visits that differ only by error": Grouping(30, 4, 60, 0.8, 0.5, 3, true_within=False),
    "Plates": Grouping(8, 15, 100, 0.3, 0.3, 2),
    "Three batches": Grouping(3, 60, 20, 0.3, 0.3, 3),
    "Cages with no signal": Grouping(16, 5, 300, 0.5, 0.8, 0),
}


class Growth(NamedTuple):
    """Of a pilot to four times its groups. The ratios are of the RMSE then to that today."""

    forecast_ratio: float
    measured_ratio: float
    band_held: bool
    snr_covered: bool


def grow(design, seed):
    rng = np.random.default_rng(seed)
    coefficients = rng.normal(size=design.features)
    coefficients *= np.sqrt(design.snr / (1 if design.true_within else design.alike)) / np.linalg.norm(coefficients)

    def study(groups):
        labels = np.arange(groups * design.each) // design.each

        def parts(share, *width):
            between = rng.normal(size=(groups, *width))[labels]
            return np.sqrt(share) * between, np.sqrt(1 - share) * rng.normal(size=between.shape)

        shared, own = parts(design.alike, design.features)
        outcome = (shared + design.true_within * own) @ coefficients + sum(parts(design.shared_noise))
        return Study("target", shared + own, outcome, groups=tuple(map(str, labels)))

    test = study(400)
    pilot, later = (analyse(together(study(times * design.groups), group="group")) for times in (1, 4))
    now, then = (np.sqrt(np.mean((a.predictor.predict(test.features) - test.outcome) ** 2)) for a in (pilot, later))
    value, low, high = error_band(pilot, np.array([later.target.used]))[:, 0]
    # Features that are measured with error explain only their true share of the signal.
    seen = design.snr * (1 if design.true_within else design.alike)
    covered = pilot.snr.low <= seen / (1 + design.snr - seen) <= pilot.snr.high
    return Growth(value / pilot.recommendation.rmse.value, then / now, low <= then <= high, covered)
