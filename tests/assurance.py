"""Simulated pilots that are asked for the size with an 80% chance of a goal, and then collect it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from scipy.stats import rankdata

from engine.advice.analyse import analyse
from engine.advice.results.measure import Goal
from engine.advice.sample_size.goal import plan
from engine.data.studies import Study
from tests.known_truth import together

MOST_COLLECTED = 1500


@dataclass(frozen=True)
class Pilot:
    features: int
    size: int
    source_size: int
    active: int = 0
    two_valued: bool = False
    snr: float = 4.0
    ssr: float = 0.2
    left: tuple[float, float] = (0.25, 0.75)
    """The goal leaves between these shares of the pilot's true removable error."""
    relative: bool = False


PILOTS = {
    "Dense": Pilot(80, 50, 150),
    "Dense, no source": Pilot(40, 60, 0),
    "Dense, a relative goal": Pilot(80, 50, 150, relative=True),
    "Sparse": Pilot(500, 80, 0, active=8),
    "Sparse, with a source": Pilot(300, 50, 100, active=6),
    "Two-valued": Pilot(80, 80, 100, two_valued=True, snr=9),
    "Two-valued, no source": Pilot(30, 60, 0, two_valued=True, snr=6),
}


class Population:
    def __init__(self, pilot, seed):
        self.pilot, rng = pilot, np.random.default_rng(seed)
        support = rng.permutation(pilot.features) < (pilot.active or pilot.features)
        own, shift = (each * support for each in rng.normal(size=(2, pilot.features)))
        own = np.sign(own) if pilot.active else own
        self.coefficients = own * np.sqrt(pilot.snr) / np.linalg.norm(own)
        shifted = self.coefficients + shift * np.sqrt(pilot.snr * pilot.ssr) / np.linalg.norm(shift)

        def study(name, size, coefficients):
            rows = rng.normal(size=(size, pilot.features))
            if pilot.two_valued:
                return Study(name, rows, 1.0 * (rng.random(size) < expit(rows @ coefficients - 0.7)))
            return Study(name, rows, rows @ coefficients + rng.normal(size=size))

        self._own, self._fresh = (
            study("target", MOST_COLLECTED, self.coefficients),
            study("fresh", 6000, self.coefficients),
        )
        self._sources = [study("source", pilot.source_size, shifted)] if pilot.source_size else []
        self.share = rng.uniform(*pilot.left)

    def studies(self, size):
        target = Study("target", self._own.features[:size], self._own.outcome[:size])
        return together(target, *self._sources, classes=("no", "yes") if self.pilot.two_valued else None)

    def loss(self, predictions):
        """The true mean squared error, or 1 less the AUC."""
        if not self.pilot.two_valued:
            return 1 + np.mean((predictions - self._fresh.features @ self.coefficients) ** 2)
        events = self._fresh.outcome > 0
        return 1 - (rankdata(predictions)[events].mean() - (events.sum() + 1) / 2) / (~events).sum()

    def loss_of(self, analysis):
        return self.loss(analysis.predictor.predict(self._fresh.features))

    def goal(self, today):
        least = self.loss(self._fresh.features @ self.coefficients)
        wanted = least + self.share * (today - least)
        if self.pilot.relative:
            return wanted, Goal("gain", 100 * (1 - np.sqrt(wanted / today)))
        return wanted, Goal("auc", 1 - wanted) if self.pilot.two_valued else Goal("rmse", np.sqrt(wanted))


def collect(pilot, seed):
    """The assured size, or None; and whether that size, once collected, reached the goal."""
    population = Population(pilot, seed)
    first = analyse(population.studies(pilot.size))
    wanted, goal = population.goal(population.loss_of(first))
    size = plan(first, goal).assured
    if size is None or size > MOST_COLLECTED:
        return None, None
    return size, population.loss_of(analyse(population.studies(max(size, pilot.size)))) <= wanted
