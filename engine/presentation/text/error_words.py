"""How well the model predicts."""

from dataclasses import dataclass

import numpy as np

from engine.advice import priors
from engine.advice.results.analysis import Analysis, Estimate, FirstLook
from engine.advice.sample_size.goal import Plan, auc_of, errors_with
from engine.base.phrases import counted, number
from engine.presentation.text import ranges
from engine.presentation.text.blocks import Tile, sentences

_NO_BETTER = 0.005
"""A smaller R² would read as 0, or less."""


@dataclass(frozen=True)
class Reading:
    """An error as people quote it: the RMSE or, for two values, the AUC."""

    name: str
    estimate: Estimate

    @classmethod
    def of(cls, rmse: Estimate, auc: Estimate | None = None) -> "Reading":
        return cls("AUC", auc) if auc else cls("RMSE", rmse)

    @property
    def write(self) -> ranges.Writer:
        return ranges.auc if self.name == "AUC" else ranges.telling_apart(self.estimate.low, self.estimate.high)

    @property
    def value(self) -> str:
        return f"{self.name} {self.write(self.estimate.value)}"

    @property
    def span(self) -> str:
        return ranges.span(self.estimate, self.write)

    def __str__(self) -> str:
        return sentences(self.value, self.span)


def today(analysis: Analysis) -> Reading:
    advice = analysis.recommendation
    return Reading.of(advice.rmse, advice.auc)


def error_alone(analysis: Analysis, size: int) -> Estimate:
    """The RMSE of the same method without the sources."""
    return Estimate.of(np.sqrt(errors_with(analysis.forecast, size, alone=True)), analysis.level)


def reading_alone(analysis: Analysis, size: int) -> Reading:
    errors = errors_with(analysis.forecast, size, alone=True)
    return Reading.of(Estimate.of(np.sqrt(errors), analysis.level), auc_of(analysis, errors))


def baseline(analysis: Analysis) -> str:
    return "the covariates alone" if analysis.shaping.covariates else "the average"


def brier(rmse: Estimate) -> str:
    return f"Brier score {ranges.with_range(ranges.mapped(rmse, lambda value: value**2))}"


def is_faint(analysis: Analysis) -> bool:
    """Whether the advised model uses features that have shown no sure signal, and predict next to nothing."""
    advice = analysis.recommendation
    if analysis.planned or analysis.no_signal or analysis.snr.low > 0 or (advice.auc and advice.auc.low > 0.5):
        return False
    if advice.beyond_covariates:
        return advice.strategy is advice.advised and advice.beyond_covariates.value < priors.FAINT
    return analysis.measure.r2(analysis.strategies[advice.advised].value) < priors.FAINT


def error_tile(analysis: Analysis, plan: Plan) -> Tile:
    if analysis.planned and analysis.standards:
        reading = Reading.of(analysis.standards.rmse)
        detail = "Inferred from the source's own error and the standards. Five assays of yours would test it."
        return Tile("Error today", reading.value, reading.span, detail)
    if analysis.no_signal:
        return _without_signal(analysis)
    if is_faint(analysis):
        detail = f"No model does much better than {baseline(analysis)}. The one in use gives {today(analysis)}."
        return Tile("Error today", "No clear signal yet", "", sentences(detail, _too_small(analysis)))
    curved = bool(analysis.curvature and analysis.curvature.matters)
    snr = f"SNR {number(analysis.snr.value, 2)}{' for a straight line' * curved}."
    if analysis.planned:
        step = plan.advised or plan.steps[-1]
        reading = Reading.of(step.rmse, step.auc)
        detail = f"With {counted(step.size, 'sample')} of your own: {_quality(analysis, step.rmse, step.size)}"
        return Tile("Error to expect", reading.value, reading.span, sentences(detail, snr))
    reading, quality = today(analysis), _quality(analysis, analysis.recommendation.rmse, analysis.target.used)
    order = analysis.recommendation.concordance
    extra = f"Harrell's C {ranges.with_range(order, ranges.auc)}." if order else snr
    detail = sentences(quality[0].upper() + quality[1:], _beyond_covariates(analysis), extra, _too_small(analysis))
    return Tile("Error today", reading.value, reading.span, detail)


def first_error(look: FirstLook) -> str:
    error = brier(look.own_error) if look.measure.classes else Reading.of(look.own_error)
    return f"A first look at your data alone gives {error}. The full answer will replace it."


def _without_signal(analysis: Analysis) -> Tile:
    if analysis.planned:
        detail = f"In no source does a model clearly beat {baseline(analysis)}."
        return Tile("Error to expect", "No usable signal yet", "", detail)
    advice = analysis.recommendation
    error = brier(advice.rmse) if analysis.measure.classes else today(analysis)
    covariates = bool(analysis.shaping.covariates)
    whose = "They give" if covariates else "It gives"
    whose = "Your chosen model gives" if advice.strategy is not advice.advised else whose
    detail = f"No model clearly beats {baseline(analysis)}. {whose} {error}."
    answer = "The features add nothing yet" if covariates else "No usable signal yet"
    return Tile("Error today", answer, "", sentences(detail, _beyond_covariates(analysis), _too_small(analysis)))


def _quality(analysis: Analysis, rmse: Estimate, size: int) -> str:
    measure, lent = analysis.measure, len(analysis.recommendation.sources)
    alone, without = error_alone(analysis, size).value, f"without the source{'s' * (lent > 1)}"
    if measure.classes:
        write = ranges.telling_apart(rmse.low**2, rmse.high**2)
        own, other, text = write(rmse.value**2), write(alone**2), brier(rmse)
    elif measure.r2(rmse.value) < _NO_BETTER:
        return "no better than predicting the average."
    else:
        own, other = (ranges.r2(max(measure.r2(each), 0)) for each in (rmse.value, alone))
        text = f"R² {own}"
    return f"{text}, against {other} {without}." if lent and own != other else f"{text}."


def _beyond_covariates(analysis: Analysis) -> str:
    if not (added := analysis.recommendation.beyond_covariates):
        return ""
    if analysis.no_signal or added.value < _NO_BETTER:
        # Without a signal, the features may be said to add no more than something, but not to add it.
        most = f"at most R² {ranges.r2(added.high)}" if added.high >= _NO_BETTER else "nothing"
        return f"The features add {most} to the covariates." * (not analysis.no_signal or added.high >= _NO_BETTER)
    return f"The features add R² {ranges.with_range(added, ranges.r2)} to the covariates."


def _too_small(analysis: Analysis) -> str:
    few = analysis.measure.too_few(analysis.target.groups or analysis.target.used, analysis.target.used)
    return "Your study is so small that every figure is a rough guess." * bool(few)
