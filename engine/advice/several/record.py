"""The study's record: every forecast and every validation, each with the model that it was for."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from engine.advice.losses import Score, area_under_curve, concordance
from engine.advice.priors import PRIOR_SAMPLES
from engine.advice.results.analysis import Analysis, HeldOut, Validation
from engine.advice.results.estimate import Estimate, middle_and_ends
from engine.advice.results.identity import ModelIdentity
from engine.advice.results.options import Milestone, Options
from engine.advice.sample_size.goal import auc_band, error_band
from engine.advice.several.answers import Answer, Answers, Claim, subject_of
from engine.base.distributions import student_quantile
from engine.data.names import id_key


@dataclass(frozen=True, eq=False)
class ValidationRecord:
    """It holds all that its report needs, and so outlives its model."""

    validation: Validation
    date: str
    sha256: str
    """Of the file of new samples. This and the date are empty for one that an older project holds."""
    model: ModelIdentity
    claim: Claim
    known: int = 0
    """The file's samples that the studies already held, which were therefore left out."""
    unusual: tuple[str, ...] = ()
    """Its samples that are unlike those that the model has seen."""

    @property
    def size(self) -> int:
        return len(self.validation.samples.observed)

    @property
    def contradicts(self) -> bool:
        return contradicts(self.validation.samples, self.claim)

    def is_for(self, answer: Answer) -> bool:
        return (self.model.subject, self.model.code) == (answer.subject, answer.code)


Validations = tuple[ValidationRecord, ...]
"""The oldest first."""


def with_validations(kept: Validations, new: Iterable[ValidationRecord]) -> Validations:
    """Returns them all. To predict the same file again with the same model is no further validation."""

    def key(record: ValidationRecord) -> tuple[object, ...]:
        return record.sha256, record.model.subject, record.model.code

    known = set(map(key, kept))
    return (*kept, *(record for record in new if key(record) not in known))


def newest(kept: Validations) -> Validations:
    """Returns the validations on the file that came last, with the latest one for each outcome and target."""
    last = {record.model.subject: record for record in kept if record.sha256 == kept[-1].sha256}
    return tuple(last.values())


def deciding(records: Iterable[ValidationRecord]) -> ValidationRecord | None:
    """Returns the validation that speaks for a model: the largest, unless a later one contradicts the claim.

    A few check samples can thus raise an alarm, but it takes as many samples as raised one to silence it.
    """
    chosen = None
    for record in records:
        if not chosen or record.size >= chosen.size or (record.contradicts and not chosen.contradicts):
            chosen = record
    return chosen


def in_force(answers: Answers, kept: Validations) -> Validations:
    """Returns the validation that speaks for each model or, if none of them has one, the newest."""
    records = (deciding(record for record in kept if record.is_for(answer)) for answer in answers)
    return tuple(filter(None, records)) or newest(kept)


def validated(answers: Answers, kept: Validations) -> Answers:
    """Returns the answers, each with the validation that speaks for its model."""
    changed = []
    for answer in answers:
        record = deciding(record for record in kept if record.is_for(answer))
        if record and record.validation is not answer.analysis.validation:
            answer = replace(answer, analysis=replace(answer.analysis, validation=record.validation))
        changed.append(answer)
    return tuple(changed)


def measured(samples: HeldOut, claim: Claim) -> Estimate | None:
    """Returns the new samples' RMSE or, where the claim is an AUC or a C, that. It is None if they are too few."""
    independent, observed = independent_samples(samples), samples.observed
    if independent < 2:
        return None
    if claim.measure.classes:
        both = 0 < observed.sum() < len(observed)
        return area_under_curve(observed > 0, samples.predicted, independent, claim.level, 1.0) if both else None
    if claim.measure.times:
        if samples.follow_up is None or not samples.follow_up[:, 1].any():
            return None
        times, events = samples.follow_up.T
        return concordance(times, events > 0, samples.predicted, independent, claim.level, 1.0)
    return _rmse(samples, claim.level)


def _rmse(samples: HeldOut, level: int) -> Estimate:
    squares = np.square(samples.predicted - samples.observed)
    if samples.ids:
        # Repeat scans of one sample share its error, and count once towards the interval.
        places = np.unique([id_key(name) or f"\t{row}" for row, name in enumerate(samples.ids)], return_inverse=True)[1]
        by_sample = np.bincount(places, squares) / np.bincount(places)
    else:
        by_sample = squares
    score, rmse = Score.of_rows(np.sqrt(by_sample)), float(np.sqrt(squares.mean()))
    # The spread of a few squares is mostly taken from the prior, so its samples count among the degrees of freedom.
    # Without them, two or three check samples could be ten times as far off as was claimed, and raise no alarm.
    deviations = student_quantile(len(by_sample) - 1 + PRIOR_SAMPLES, middle_and_ends(level)[1:])
    low, high = np.sqrt(score.mse * np.exp(score.log_error**2 / 2 + score.log_error * deviations)).tolist()
    return Estimate(rmse, min(low, rmse), max(high, rmse))


def independent_samples(samples: HeldOut) -> int:
    """Returns their number, with the rows of one id as one sample."""
    named = [id_key(name) for name in samples.ids if name]
    return len(samples.observed) - len(named) + len(set(named))


def contradicts(samples: HeldOut, claim: Claim) -> bool:
    """Returns whether the new samples did so much worse than was claimed that the two intervals do not meet."""
    if not (claim.is_made and (found := measured(samples, claim))):
        return False
    if claim.measure.ranking:
        return claim.ranking is not None and bool(found.high < claim.ranking.low)
    return bool(found.low > claim.rmse.high)


def with_forecasts(options: Options, answers: Answers) -> Options:
    """Returns the options with these forecasts kept, to be set beside the results once samples have been added."""
    earlier = options.earlier
    for answer in answers:
        new = _milestone(answer)
        # Until samples are added, a later forecast for the same thing only revises the one before.
        others = (old for old in earlier if not (old.size == new.size and old.is_for(answer.subject)))
        earlier = (*others, new)
    return replace(options, earlier=earlier)


def _milestone(answer: Answer) -> Milestone:
    analysis, forecast = answer.analysis, answer.analysis.forecast
    band = (
        auc_band(analysis, forecast.recommended) if analysis.measure.classes else error_band(analysis, forecast.sizes)
    )
    sizes, rows = tuple(forecast.sizes.tolist()), tuple(map(tuple, band.tolist()))
    return Milestone(analysis.computed_on, analysis.target.used, sizes, rows, answer.identity)


def outgrown(analysis: Analysis) -> list[Milestone]:
    """Returns the forecasts for this outcome and target that were made from fewer samples."""
    subject, size = subject_of(analysis), analysis.target.used
    return [old for old in analysis.shaping.options.earlier if old.is_for(subject) and old.size < size]
