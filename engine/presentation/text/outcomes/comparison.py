"""Pooling against not pooling, in the answer's measure. Every sentence, table and plot takes both figures from here."""

from dataclasses import dataclass

import numpy as np

from engine.advice.results.analysis import PLANNED_SIZE
from engine.advice.results.estimate import Estimate
from engine.advice.sample_size.curves import rmse_stacked
from engine.advice.sample_size.goal import error_band
from engine.base.strategies import Strategy
from engine.presentation.text.outcomes.metrics import Metric

ALONE, STACKED = "Your data alone", "All studies pooled"


@dataclass(frozen=True)
class Comparison:
    metric: Metric

    @property
    def pools(self) -> bool:
        """Says whether the model in use is the pooled one.

        If not, it is set against one fit to the rows of all studies.
        """
        return bool(self.metric.analysis.recommendation.sources)

    @property
    def size(self) -> int:
        """Gives the size at which the gain is quoted."""
        return self.metric.analysis.target.used or PLANNED_SIZE

    @property
    def pooled_name(self) -> str:
        lenders = len(self.metric.analysis.recommendation.sources)
        return {0: STACKED, 1: "With the source"}.get(lenders, "With the sources")

    @property
    def other_name(self) -> str:
        return ALONE if self.pools else self.pooled_name

    def alone(self, size: float) -> float:
        return self.metric.alone(size) if self.pools else self.metric.at(size).value

    def pooled(self, size: float) -> float:
        metric = self.metric
        if self.pools:
            return metric.at(size).value
        return metric.beside(size, float(rmse_stacked(metric.analysis, np.array([size]))[0]))

    def other(self, size: float) -> float:
        """Returns the value of whichever of the two is not in use."""
        return self.alone(size) if self.pools else self.pooled(size)

    @property
    def change(self) -> float:
        """Gives what pooling adds to the measure, as the difference of the two figures that are shown."""
        return self.metric.as_written(self.pooled(self.size)) - self.metric.as_written(self.alone(self.size))

    @property
    def change_range(self) -> Estimate | None:
        """Gives the change with its interval, which is known for the advised way to pool."""
        advice = self.metric.analysis.recommendation
        if not self.pools or advice.strategy is not advice.advised:
            return None
        low, high = possible_changes(self.metric)
        return Estimate(self.change, min(low, self.change), max(high, self.change))


def comparison_of(metric: Metric) -> Comparison | None:
    """Returns None where there is nothing to pool, or no signal that pooling could change."""
    analysis = metric.analysis
    advice = analysis.recommendation
    if analysis.no_signal or advice.strategy is Strategy.MEAN_ONLY:
        return None
    return Comparison(metric) if advice.sources or Strategy.POOLED in analysis.strategies else None


def possible_changes(metric: Metric) -> list[float]:
    """Returns the two ends of what the advised way to pool adds to the measure."""
    analysis = metric.analysis
    assert analysis.pooling
    rmse = float(error_band(analysis, np.array([analysis.target.used or PLANNED_SIZE]))[0, 0])
    gains = analysis.pooling.gain.low, analysis.pooling.gain.high
    return sorted(metric.of(rmse) - metric.of(rmse / (1 - gain)) for gain in gains)
