"""The measures in which an answer can be given. Every figure of the tiles, plots and tables comes from one of them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.advice.results.analysis import PLANNED_SIZE, Analysis
from engine.advice.results.estimate import Estimate
from engine.advice.sample_size.curves import rmse_alone, unexplained_band
from engine.advice.sample_size.goal import Plan, auc_band, error_band, errors_at
from engine.base.arrays import Floats
from engine.base.strategies import Strategy
from engine.presentation.text import ranges


@dataclass(frozen=True)
class Metric(ABC):
    """One measure of one analysis."""

    analysis: Analysis

    key = ""
    name = ""
    noun = ""
    """The name as it stands in a sentence."""
    phrase = ""
    """The name before "of" and a value."""
    rises = True
    """Whether it is higher for a better model."""

    @abstractmethod
    def of(self, rmse: float) -> float:
        """Returns the value that goes with this error."""

    def write(self, value: float) -> str:
        """Returns the value with the digits that it has everywhere in the answer."""
        return self._writer(value)

    def band(self, sizes: Floats) -> Floats:
        """Returns rows of the median, low and high forecast for the model in use."""
        return self._from_errors(error_band(self.analysis, sizes))

    @property
    def axis_label(self) -> str:
        return self.name

    @property
    def moves_to(self) -> str:
        return "reach" if self.rises else "fall to"

    @cached_property
    def today(self) -> Estimate:
        return self._forecast(self.analysis.target.used or self.analysis.forecast.sizes[0])

    def at(self, size: float) -> Estimate:
        return self.today if size == self.analysis.target.used else self._forecast(size)

    def best(self, plan: Plan) -> Estimate:
        """Returns what unlimited samples would give."""
        return self.converted(plan.best_rmse)

    def of_strategy(self, strategy: Strategy) -> float | None:
        """Returns a strategy's held-out value, if it is known."""
        return self.of(self.analysis.strategies[strategy].value)

    def converted(self, rmse: Estimate) -> Estimate:
        return ranges.mapped(rmse, self.of)

    def from_record(self, recorded: Estimate) -> Estimate:
        """Returns a figure of another analysis of the same outcome, as that one quotes it, in this measure."""
        return self.converted(recorded)

    def from_milestone(self, forecast: Estimate) -> Estimate:
        return self.from_record(forecast)

    def beside(self, size: float, rmse: float) -> float:
        """Returns the value of another model, whose error at this size is `rmse`."""
        return self.of(rmse)

    def alone(self, size: float) -> float:
        """Returns the one figure for the user's data alone: that of the method in use, without its sources."""
        return self.beside(size, float(rmse_alone(self.analysis, np.array([size]))[0]))

    def as_written(self, value: float) -> float:
        """Returns the value as it is shown, so that a difference of two is the one that a reader would work out."""
        return float(self.write(value).replace("−", "-").replace(",", ""))

    def with_range(self, estimate: Estimate) -> str:
        return ranges.with_range(estimate, self.write)

    def said(self, estimate: Estimate) -> str:
        return f"{self.name} {self.with_range(estimate)}"

    @property
    def _later(self) -> float:
        """Gives the value for a far larger study, which the digits must serve too."""
        return self.at(10 * (self.analysis.target.used or PLANNED_SIZE)).value

    @cached_property
    def _writer(self) -> ranges.Writer:
        return ranges.to_decimals(ranges.decimals_of_share(self._later))

    def _forecast(self, size: float) -> Estimate:
        return Estimate(*self.band(np.array([size], float))[:, 0].tolist())

    def _from_errors(self, band: Floats) -> Floats:
        values = np.vectorize(self.of, otypes=[float])(band)
        return values[[0, 2, 1]] if self.rises else values


class Rmse(Metric):
    key, name, noun, phrase, rises = "rmse", "RMSE", "the RMSE", "an RMSE", False

    def of(self, rmse: float) -> float:
        return rmse

    @property
    def axis_label(self) -> str:
        return f"Error in {self.analysis.outcome_name} (RMSE)"

    @cached_property
    def _writer(self) -> ranges.Writer:
        """Returns a writer whose digits tell today's ends apart, and leave two for a far larger study's error."""
        return ranges.to_digits_of(
            min(self.today.low, self._later), ranges.digits_apart(self.today.low, self.today.high)
        )


class Brier(Rmse):
    key, name, noun, phrase = "brier", "Brier score", "the Brier score", "a Brier score"

    def of(self, rmse: float) -> float:
        return rmse**2

    @property
    def axis_label(self) -> str:
        return self.name


class RSquared(Metric):
    """A model that does worse than the average is given 0."""

    key, name, noun, phrase = "r2", "R²", "R²", "an R²"

    def of(self, rmse: float) -> float:
        return max(self.analysis.measure.r2(rmse), 0)

    def band(self, sizes: Floats) -> Floats:
        # With covariates, the variance's draws go with what those leave unexplained, which would hide their own error.
        if self.analysis.shaping.covariates:
            return super().band(sizes)
        return self._from_errors(np.sqrt(unexplained_band(self.analysis, sizes) * self.analysis.measure.variance))

    def best(self, plan: Plan) -> Estimate:
        if self.analysis.shaping.covariates:
            return super().best(plan)
        forecast = self.analysis.forecast
        errors = np.sqrt(forecast.floor / forecast.variance * self.analysis.measure.variance)
        drawn, value = self.converted(Estimate.of(errors, self.analysis.level)), self.of(plan.best_rmse.value)
        return Estimate(value, min(drawn.low, value), max(drawn.high, value))


class Correlation(RSquared):
    key, name, noun, phrase = "r", "Correlation", "the correlation", "a correlation"

    def of(self, rmse: float) -> float:
        return self.analysis.measure.r(rmse)


class Auc(Metric):
    key, name, noun, phrase = "auc", "AUC", "the AUC", "an AUC"

    def of(self, rmse: float) -> float:
        return self.analysis.measure.auc(rmse)

    def band(self, sizes: Floats) -> Floats:
        forecast = self.analysis.forecast
        return auc_band(self.analysis, errors_at(forecast.sizes, forecast.recommended, sizes))

    @cached_property
    def today(self) -> Estimate:
        return self.analysis.recommendation.ranking or super().today

    def best(self, plan: Plan) -> Estimate:
        return plan.best_auc or super().best(plan)

    def of_strategy(self, strategy: Strategy) -> float | None:
        if strategy is Strategy.MEAN_ONLY and not self.analysis.shaping.covariates:
            return 0.5  # One prediction for all ranks nothing.
        ranking = self.analysis.rankings.get(strategy)
        return ranking.value if ranking else None

    def from_record(self, recorded: Estimate) -> Estimate:
        return recorded

    def beside(self, size: float, rmse: float) -> float:
        # The ranks were measured for the model in use, so the other's follow from the difference of their errors.
        in_use = float(error_band(self.analysis, np.array([size]))[0, 0])
        return float(np.clip(self.at(size).value + self.of(rmse) - self.of(in_use), 0, 1))

    @cached_property
    def _writer(self) -> ranges.Writer:
        return ranges.to_decimals(ranges.decimals_of_auc(self._later))


class Concordance(Auc):
    key, name, noun, phrase = "c", "C", "C", "a C"

    @property
    def axis_label(self) -> str:
        return "Harrell's C"

    def from_milestone(self, forecast: Estimate) -> Estimate:
        """Converts an earlier forecast, which for a time is kept as an error."""
        return self.converted(forecast)


METRICS: dict[str, type[Metric]] = {
    metric.key: metric for metric in (RSquared, Correlation, Rmse, Auc, Brier, Concordance)
}
