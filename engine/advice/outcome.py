"""The kinds of outcome: a number, a logged number, two classes and a time. Each owns its link, loss and ranking.

Every fit is a linear one to the outcome's `working` values. Held-out values are laid out by [sample, slot].
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from engine.advice import priors
from engine.advice.bayes.penalty_posterior import normalised
from engine.advice.losses import Score, area_under_curve, concordance
from engine.advice.results.estimate import Estimate
from engine.advice.results.options import AUTO, LEVEL
from engine.advice.results.predictor import Link, RiskCurve, Scale
from engine.advice.risk_curve import risk_curve
from engine.advice.selection import Selection
from engine.base.arrays import Flags, Floats, Ints
from engine.base.distributions import logistic, logit, student_quantile
from engine.base.errors import InputError
from engine.data.studies import Studies

_STRAYS = np.geomspace(1e-4, 0.8, 24)


class Calibration(NamedTuple):
    """What takes a fit to a prediction: link(slope·fit + shift)."""

    held_out: Floats
    link: Link
    slope: float = 1.0
    shift: float = 0.0


@dataclass(frozen=True, eq=False)
class Outcome:
    """A number, fitted as it was measured."""

    selection: Selection
    """The rows that are judged, which are the target's unless `on` has given others."""
    slots: Ints
    """The rows of each held-out sample, padded with -1."""
    link: Link

    def on(self, selection: Selection, slots: Ints) -> Self:
        """Returns the same kind of outcome in other rows, as those of a source."""
        return replace(self, selection=selection, slots=slots)

    @cached_property
    def values(self) -> Floats:
        return self.selection.outcome

    @property
    def present(self) -> Flags:
        return self.slots >= 0

    @property
    def observed(self) -> Floats:
        return self.values[self.slots]

    @property
    def mean_without_each(self) -> Floats:
        return self._mean_of_others(self.observed, self.values)

    @property
    def usable_spread(self) -> float:
        """Returns the share of the mean's error that a model must remove to be of use."""
        return priors.USABLE_SPREAD

    def working(self, values: Floats) -> Floats:
        """Returns any study's outcome, on the scale of the fit."""
        return values

    def slope_ratio(self, values: Floats) -> float:
        """Returns by how much the slopes of a study with these outcomes exceed the target's, for the same effects."""
        return 1.0

    def factor_from(self, scale: str) -> float:
        """Returns what takes a model's coefficients from this scale to the working one, near the target's mean."""
        return abs(float(self.values.mean())) if scale == Scale.LOG else 1.0

    def calibrate(self, residuals: Floats, known: Floats) -> Calibration:
        """Returns a fit's link and held-out predictions, from its residuals and the outcomes it has learnt from."""
        link = self._bounded(residuals, known)
        return Calibration(link.prediction(self.observed - residuals), link)

    def misses(self, residuals: Floats) -> Floats:
        """Returns what is left of a fit's held-out residuals once the link has done its part."""
        return residuals

    def score(self, predictions: Floats) -> Score:
        return Score.of(np.where(self.present, self.observed - predictions, 0.0), self.present)

    def margin(self, predictions: Floats, level: int = LEVEL) -> float:
        """Returns half the width of a prediction interval: by the residuals' ranks, or Student's t for few."""
        fitted = np.maximum(predictions, self.values.min()) if self.link.scale is Scale.LOG else predictions
        misses = np.abs(self.link.working(self.observed) - self.link.working(fitted))[self.present]
        count, fewest = len(misses), priors.TAIL_RANKS * 100 / (100 - level)
        if count < fewest:
            return float(student_quantile(count - 1, (100 + level) / 200) * np.sqrt(np.mean(misses**2)))
        return float(np.sort(misses)[int(np.ceil(level / 100 * (count + 1))) - 1])

    def ranking(self, predictions: Floats, level: int = LEVEL) -> tuple[Floats, Estimate] | None:
        """Returns the scores that order the rows, with their AUC or C, if the outcome is judged by that."""
        return None

    def risk_curve(self, predictions: Floats, time: float) -> RiskCurve:
        raise InputError("A risk by a time needs an outcome that is a time to an event, with a column for its status.")

    @property
    def _independent(self) -> int:
        """Returns how many rows count as independent: the geometric mean of the numbers of samples and of rows."""
        return round(np.sqrt(len(self.slots) * self.present.sum()))

    def _bounded(self, residuals: Floats, known: Floats) -> Link:
        """Returns the link with bounds on its predictions.

        A fit may pass the known outcomes by the usual gap between two, and further as its held-out R² earns it.
        """
        # margin = range·(1/(n − 1) + R²/2)
        explained = max(1 - np.mean(residuals[self.present] ** 2) / self.working(self.values).var(), 0)
        margin = np.ptp(known) * (1 / (len(known) - 1) + priors.EXTRAPOLATION * explained)
        lowest, highest = float(known.min() - margin), float(known.max() + margin)
        return replace(self.link, lowest=max(self.link.lowest, lowest), highest=min(highest, self.link.ceiling))

    def _mean_of_others(self, held_out: Floats, whole: Floats) -> Floats:
        """Returns, for each held-out sample, the mean of `whole` without its own values."""
        total = whole.sum() - np.where(self.present, held_out, 0.0).sum(axis=1)
        count = len(whole) - self.present.sum(axis=1)
        return (total / count)[:, None]


class LoggedNumber(Outcome):
    def working(self, values: Floats) -> Floats:
        if not is_positive(values):
            return values
        lifted = values + self.link.offset
        return np.log(np.maximum(lifted, lifted[lifted > 0].min() / 2))

    def factor_from(self, scale: str) -> float:
        return 1 / (float(self.values.mean()) + self.link.offset) if scale == Scale.PLAIN else 1.0

    def calibrate(self, residuals: Floats, known: Floats) -> Calibration:
        # The exponential of a mean log is a median. Times Σy/Σexp(fit), the predictions have the outcome's own mean.
        link, present = self._bounded(residuals, known), self.present
        logs = self.working(self.values)[self.slots]
        scores = np.minimum(logs - residuals, np.log(link.highest + link.offset))
        lifted, medians = np.exp(logs), np.exp(scores)
        factors = self._mean_of_others(lifted, lifted[present]) / self._mean_of_others(medians, medians[present])
        shift = float(np.log(lifted[present].sum() / medians[present].sum()))
        return Calibration(link.prediction(scores + np.log(factors)), link, 1.0, shift)


class TwoClasses(Outcome):
    """Fitted as 0 and 1, and turned into a probability by the linear discriminant's link."""

    @property
    def usable_spread(self) -> float:
        # The same AUC removes a share of the error that is in proportion to m(1 − m), for a share m of events.
        return priors.USABLE_SPREAD * 4 * _class_variance(self.values)

    def slope_ratio(self, values: Floats) -> float:
        # Equal odds ratios give slopes, and a noise variance, in proportion to m(1 − m) for a share m of events.
        return _class_variance(values) / _class_variance(self.values)

    def factor_from(self, scale: str) -> float:
        return _class_variance(self.values) if scale == Scale.LOGIT else 1.0

    def calibrate(self, residuals: Floats, known: Floats) -> Calibration:
        # With m the share of events and v the squared error: log odds = logit m + (fit − m − R²(1 − 2m)/2)/v
        share, share_of_others = self.values.mean(), self._share_of_others
        error = max(float(np.mean(residuals[self.present] ** 2)), priors.LEAST_CLASS_ERROR)
        explained = max(1 - error / (share * (1 - share)), 0)

        def shift(events: Floats) -> Floats:
            return logit(events) - (events + explained * (0.5 - events)) / error

        bold = logistic((self.observed - residuals) / error + shift(share_of_others))
        strays = self._strays(bold)
        return Calibration(
            held_out=bold + strays[:-1, None] * (share_of_others - bold),
            link=replace(self.link, strays=float(strays[-1]), usual=float(share)),
            slope=1 / error,
            shift=float(shift(share)),
        )

    def _strays(self, bold: Floats) -> Floats:
        """Returns the posterior mean of the share of samples that defy their score, without each and last with all.

        Few held-out samples cannot show that sure predictions never fail, so a small study claims no certainty.
        """
        chances = bold + _STRAYS[:, None, None] * (self._share_of_others - bold)
        logs = np.where(self.present, np.log(np.where(self.observed > 0, chances, 1 - chances)), 0.0).sum(axis=2)
        # The grid is even in the logarithm, which adds log ε to the density.
        whole = logs.sum(axis=1) + (priors.STRAY_PRIOR - 1) * np.log1p(-_STRAYS) + np.log(_STRAYS)
        return _STRAYS @ normalised(np.column_stack([whole[:, None] - logs, whole]), axis=0)

    def misses(self, residuals: Floats) -> Floats:
        return np.where(self.present, self.observed - self.calibrate(residuals, self.values).held_out, 0.0)

    def score(self, predictions: Floats) -> Score:
        """Returns the Brier losses. A few samples that were all classed rightly do not show that misses are rare."""
        measured = super().score(predictions)
        losses = measured.losses.copy()
        losses[losses.argmax()] += max(priors.UNSEEN_MISS - losses.sum(), 0)
        return replace(measured, losses=losses)

    def ranking(self, predictions: Floats, level: int = LEVEL) -> tuple[Floats, Estimate]:
        # Leaving a sample out moves the share of events against it, which would lower the AUC.
        scores = (logit(predictions.clip(1e-6, 1 - 1e-6)) - logit(self._share_of_others))[self.present]
        return scores, area_under_curve(self.observed[self.present] > 0, scores, self._independent, level)

    @property
    def _share_of_others(self) -> Floats:
        return self.mean_without_each.clip(0.5 / len(self.values), 1 - 0.5 / len(self.values))


class Time(Outcome):
    """Fitted as pseudo-values of the mean time up to a horizon, which is the link's ceiling."""

    def ranking(self, predictions: Floats, level: int = LEVEL) -> tuple[Floats, Estimate]:
        scores = self._scores(predictions)
        return scores, concordance(*self._follow_up, scores, self._independent, level)

    def risk_curve(self, predictions: Floats, time: float) -> RiskCurve:
        return risk_curve(*self._follow_up, self._scores(predictions), self.link.ceiling, time)

    @property
    def _follow_up(self) -> tuple[Floats, Flags]:
        assert self.selection.follow_up is not None
        times, events = self.selection.follow_up[self.slots[self.present]].T
        return times, events > 0

    def _scores(self, predictions: Floats) -> Floats:
        # Leaving a sample out moves the mean against it, which would lower C.
        return (predictions - self.mean_without_each)[self.present] + self.values.mean()


def _class_variance(events: Floats) -> float:
    share = float(events.sum() + 1) / (len(events) + 2)
    return share * (1 - share)


def _skewness(values: Floats) -> float:
    return float(np.mean((values - values.mean()) ** 3) / values.std() ** 3)


def is_positive(values: Floats) -> bool:
    """Returns whether a source's outcome is a positive quantity.

    A few values below 0 are blanks. With many, it has been given as logarithms already.
    """
    return bool(np.mean(values < 0) <= priors.MOST_BLANKS and values.max() > 0)


def may_log(values: Floats) -> bool:
    return bool(values.min() >= 0 and np.mean(values == 0) < 0.5 and len(np.unique(values)) > 2)


def outcomes_for(studies: Studies, target: Selection, slots: Ints, asked: str) -> list[Outcome]:
    """Returns the scales that are worth weighing, which the target's own values decide."""
    values = target.outcome
    if studies.survival:
        if asked == "log":
            raise InputError("A time to an event is fitted as it was measured, and not on the log scale.")
        return [Time(target, slots, Link(lowest=0.0, ceiling=studies.survival.horizon))]
    if asked == "log" and not may_log(values):
        raise InputError("The log scale needs an outcome with many values, none of them negative and most above 0.")
    if studies.classes:
        return [TwoClasses(target, slots, Link(Scale.LOGIT))]
    if asked == "plain" or not may_log(values):
        return [Outcome(target, slots, Link())]
    offset = float(np.quantile(values[values > 0], priors.OFFSET_QUANTILE)) if values.min() == 0 else 0.0
    logged = LoggedNumber(target, slots, Link(Scale.LOG, offset, 0.0))
    if asked != AUTO:
        return [logged]
    is_less_skewed = abs(_skewness(logged.working(values))) < _skewness(values)
    if is_less_skewed and values.std() > priors.VARIED_OUTCOME * values.mean():
        return [Outcome(target, slots, Link(lowest=0.0)), logged]
    return [Outcome(target, slots, Link())]
