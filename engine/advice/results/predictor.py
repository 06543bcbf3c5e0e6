"""The recommended model, with every fitted step between a table of new samples and its predictions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from math import inf

import numpy as np

from engine.advice.results.kernel import GaussianKernel, WeightedKernel
from engine.advice.results.preparation import Preparation
from engine.base.arrays import Flags, Floats, Ints
from engine.base.distributions import logistic
from engine.data.cells.table import blocks
from engine.data.columns.coding import Feature

_BY_CHANCE, _MOST_OF_A_BATCH = 3, 200
"""A batch lies far off in a feature beyond one standard deviation and so many standard errors."""
_AXES_OF_A_PLACE = 10
_LEAST_SHIFTED, _MANY_SHIFTED = 3, 0.1
"""Another cohort may well be older or heavier, so it takes so many columns, and this share of all."""


class Scale(StrEnum):
    """The scale on which the model is linear."""

    PLAIN = "plain"
    LOG = "log"
    LOGIT = "logit"


@dataclass(frozen=True)
class Link:
    scale: Scale = Scale.PLAIN
    offset: float = 0.0
    """Added to the outcome before its logarithm, where it has zeros."""
    lowest: float = -inf
    highest: float = inf
    """Predictions stay between the two. A lowest of 0 is the outcome's own limit, and any other is the model's."""
    ceiling: float = inf
    """The outcome's own upper limit, as the horizon is of a time."""
    strays: float = 0.0
    """For two classes, the chance that the score says nothing of a sample, which then has the `usual` probability."""
    usual: float = 0.5

    def working(self, outcome: Floats) -> Floats:
        """Returns what is fitted. Two values are fitted as 0 and 1, and the fit is turned into log odds afterwards."""
        return np.log(np.maximum(outcome + self.offset, 1e-300)) if self.scale is Scale.LOG else outcome

    def prediction(self, scores: Floats) -> Floats:
        if self.scale is Scale.LOGIT:
            return self.strays * self.usual + (1 - self.strays) * logistic(scores)
        values = np.exp(np.minimum(scores, 700)) - self.offset if self.scale is Scale.LOG else scores
        return np.clip(values, self.lowest, self.highest)

    def held_back(self, predictions: Floats) -> Flags:
        """Returns which predictions lie at a bound that is the model's, and not the outcome's own."""
        return np.isin(predictions, [self.lowest or -inf, self.highest if self.highest < self.ceiling else inf])


@dataclass(frozen=True, eq=False)
class Term:
    preparation: Preparation
    coefficients: Floats
    kernel: GaussianKernel | WeightedKernel | None = None
    """If there is one, the coefficients are for the columns that it gives."""

    def score(self, features: Floats) -> Floats:
        parts = blocks(len(features), max(features.shape[1], len(self.coefficients)))
        prepared = (self.preparation.apply(features[part]) for part in parts)
        columns = map(self.kernel.apply, prepared) if self.kernel else prepared
        return np.concatenate([part @ self.coefficients for part in columns])


@dataclass(frozen=True, eq=False)
class Member:
    """One model of the average."""

    weight: float
    link: Link
    intercept: float
    terms: tuple[Term, ...]
    on_covariates: Floats

    @property
    def curved(self) -> bool:
        return self.terms[0].kernel is not None

    def predict(self, features: Floats, covariates: Floats) -> Floats:
        scores = sum(term.score(features) for term in self.terms) + covariates @ self.on_covariates
        return self.link.prediction(self.intercept + scores)


@dataclass(frozen=True, eq=False)
class Envelope:
    """Where the training rows lie: on and around their leading principal axes."""

    preparation: Preparation
    centre: Floats
    multipliers: Floats
    axes: Floats
    """[axis, feature], of length 1."""
    spreads: Floats
    most_leverage: float = inf
    most_residual: float = inf
    least_spread: float = 0.0
    """The least standard deviation of a raw row. Taking shares or SNV can make a blank look like any sample."""
    usual_distances: tuple[float, ...] = ()
    """The mean T² and Q of the target's rows, when held out."""

    def distances(self, standardised: Floats) -> tuple[Floats, Floats]:
        """Returns Hotelling's T² along the axes, and Q, the squared distance from their span."""
        scores = standardised @ self.axes.T
        return ((scores / self.spreads) ** 2).sum(axis=1), ((standardised - scores @ self.axes) ** 2).sum(axis=1)

    def places(self, features: Floats) -> Floats:
        """Returns the rows' scores on the leading axes, in standard deviations."""
        return (self._standardised(features) @ self.axes.T / self.spreads)[:, :_AXES_OF_A_PLACE]

    def remoteness(self, features: Floats) -> Floats:
        """Returns the mean of a row's two distances, each over the usual one."""
        both = self.distances(self._standardised(features))
        # Where the axes span all the features, Q is 0 and has no say.
        ratios = [distance / usual for distance, usual in zip(both, self.usual_distances, strict=False) if usual > 1e-6]
        return np.mean(ratios, axis=0) if ratios else np.ones(len(features))

    def shifts(self, features: Floats) -> Floats:
        """Returns how far each feature's mean in these rows lies from the target's, in its standard deviations."""
        means = self._standardised(features).mean(axis=0)
        # A feature's variance is what the axes hold of it, and an even share of what they leave.
        left = self.usual_distances[1] / (np.count_nonzero(self.multipliers) or 1) if self.usual_distances else 1
        return np.abs(means) / np.sqrt(np.square(self.spreads) @ np.square(self.axes) + left + 1e-300)

    def outside(self, features: Floats) -> Flags:
        leverage, residual = self.distances(self._standardised(features))
        blank = features.std(axis=1) < self.least_spread
        return (leverage > self.most_leverage) | (residual > self.most_residual) | blank

    def _standardised(self, features: Floats) -> Floats:
        return (self.preparation.apply(features) - self.centre) * self.multipliers


@dataclass(frozen=True, eq=False)
class RiskCurve:
    """The probability of the event by a time, for each predicted mean time without it."""

    time: float
    mean_times: Floats
    risks: Floats

    def at(self, predictions: Floats) -> Floats:
        return np.interp(predictions, self.mean_times, self.risks)


@dataclass(frozen=True, eq=False)
class Measured:
    """What the sources' measurements of some samples add to the predictions of those very samples."""

    sources: tuple[str, ...]
    ids: tuple[str, ...]
    corrections: Floats
    """For each id, on the first member's scale."""
    error_ratio: float
    """The RMSE of such a prediction, over that of another."""
    places: Floats
    """[id, axis]: where each should lie on the envelope's leading axes. A sample elsewhere only has the same name."""
    reach: float
    """The furthest that it may lie from there."""

    def rows_of(self, ids: Sequence[str], places: Floats) -> Ints:
        """Returns each sample's place among its own, or -1."""
        known = {name: row for row, name in enumerate(self.ids)}
        rows = np.array([known.get(name, -1) for name in ids], int)
        return np.where(np.linalg.norm(places - self.places[rows], axis=1) <= self.reach, rows, -1)


@dataclass(frozen=True, eq=False)
class Predictor:
    """Its methods take rows of `columns`, with NaN for gaps."""

    features: tuple[Feature, ...]
    covariates: tuple[Feature, ...]
    fill: Floats
    """The target's means, which stand in for gaps."""
    members: tuple[Member, ...]
    envelope: Envelope
    margin: float
    """Half the width of a prediction interval, on the first member's scale."""
    avoidable: float = 0.0
    """The share of the squared error that is the fit's own and no noise, and so grows with a sample's distance."""
    risk: RiskCurve | None = None
    """For a time to an event, if the user has asked for the risk by some time."""
    level_unknown: bool = False
    """Whether it is the sources' model for a study with no outcomes, which may lie above or below all of them."""
    measured: Measured | None = None

    @property
    def columns(self) -> tuple[Feature, ...]:
        return self.features + self.covariates

    @property
    def linear(self) -> "Predictor":
        """Returns the predictor without its curved member."""
        straight = [member for member in self.members if not member.curved]
        total = sum(member.weight for member in straight) if len(straight) < len(self.members) else 1
        return replace(self, members=tuple(replace(member, weight=member.weight / total) for member in straight))

    def predict(self, rows: Floats, ids: Sequence[str] | None = None) -> Floats:
        """Returns the predictions. With `ids`, a sample that a source has measured also uses that measurement."""
        filled = self._filled(rows)
        predictions = np.sum([member.weight * member.predict(*filled) for member in self.members], axis=0)
        places = self._measured_rows(rows, ids)
        if self.measured and (found := places >= 0).any():
            link = self.members[0].link
            corrected = link.working(predictions[found]) + self.measured.corrections[places[found]]
            predictions[found] = link.prediction(corrected)
        return predictions

    def is_measured(self, rows: Floats, ids: Sequence[str] | None) -> Flags:
        """Returns which of the samples a source has measured."""
        return self._measured_rows(rows, ids) >= 0

    def widths(self, rows: Floats, ids: Sequence[str] | None = None) -> Floats:
        """Returns each row's RMSE, over the usual one."""
        widths = np.sqrt(1 - self.avoidable + self.avoidable * self.envelope.remoteness(self._filled(rows)[0]))
        if self.measured:
            widths[self.is_measured(rows, ids)] *= self.measured.error_ratio
        return widths

    def interval(self, predictions: Floats, widths: Floats | float = 1.0) -> tuple[Floats, Floats]:
        """Returns the two ends of each prediction's interval, for a numeric outcome."""
        link = self.members[0].link
        lowest = 0.0 if link.lowest == 0 or link.scale is Scale.LOG else -inf
        link = Link(link.scale, link.offset, lowest, link.ceiling)
        centre = link.working(predictions)
        return link.prediction(centre - widths * self.margin), link.prediction(centre + widths * self.margin)

    def unusual(self, rows: Floats) -> Flags:
        """Returns the rows that are unlike the training rows, are mostly gaps, or take a member to its bounds."""
        filled = self._filled(rows)
        bounded = [member.link.held_back(member.predict(*filled)) for member in self.members]
        return np.any([self.envelope.outside(filled[0]), np.isnan(rows).mean(axis=1) > 0.5, *bounded], axis=0)

    def shifted(self, rows: Floats) -> list[str]:
        """Returns the columns that lie far off in a whole batch, the furthest first, if there are many."""
        if len(self.envelope.centre) != len(self.features) or len(rows) < _LEAST_SHIFTED:
            return []
        shifts = self.envelope.shifts(self._filled(rows[:: 1 + len(rows) // _MOST_OF_A_BATCH])[0])
        far = np.flatnonzero(shifts > 1 + _BY_CHANCE / np.sqrt(min(len(rows), _MOST_OF_A_BATCH)))
        names = list(dict.fromkeys(self.features[place].column_name for place in far[np.argsort(-shifts[far])]))
        return names if len(names) >= max(_LEAST_SHIFTED, _MANY_SHIFTED * len(shifts)) else []

    def _measured_rows(self, rows: Floats, ids: Sequence[str] | None) -> Ints:
        if not (self.measured and ids):
            return np.full(len(rows), -1)
        return self.measured.rows_of(ids, self.envelope.places(self._filled(rows)[0]))

    def _filled(self, rows: Floats) -> list[Floats]:
        return np.hsplit(np.where(np.isnan(rows), self.fill, rows), [len(self.features)])
