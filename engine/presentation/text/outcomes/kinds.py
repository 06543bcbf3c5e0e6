"""One class for each kind of outcome. `kind_of` chooses it, and nothing else that is shown asks which kind it is."""

import math
from dataclasses import dataclass
from enum import Enum, auto

from engine.advice import priors
from engine.advice.results.analysis import Analysis, FirstLook, HeldOut, StudySize
from engine.advice.results.preparation import FeatureKind
from engine.advice.sample_size.goal import Plan
from engine.base.phrases import joined, number
from engine.presentation.agreement import TimeAgreement
from engine.presentation.text import ranges
from engine.presentation.text.outcomes.metrics import (
    METRICS,
    Auc,
    Brier,
    Concordance,
    Correlation,
    Metric,
    Rmse,
    RSquared,
)


class Plot(Enum):
    """The ways to draw predictions against what was observed."""

    SCATTER = auto()
    ROC = auto()
    CALIBRATION = auto()
    THIRDS = auto()


@dataclass(frozen=True)
class NumberKind:
    analysis: Analysis

    summary_header = "Mean (SD)"

    @property
    def metrics(self) -> list[Metric]:
        """Lists the measures that the user may choose from, with the usual one first."""
        order = (Rmse, RSquared, Correlation) if self.is_calibration else (RSquared, Correlation, Rmse)
        return [metric(self.analysis) for metric in order]

    @property
    def loss(self) -> Metric:
        """Gives the error by which models are chosen."""
        return Rmse(self.analysis)

    @property
    def recorded(self) -> Metric:
        """Gives the measure in which the analysis itself quotes a result."""
        return Rmse(self.analysis)

    @property
    def is_calibration(self) -> bool:
        """Says whether it is judged as spectroscopists do, by RMSE, SEP and RPD."""
        return self.analysis.shaping.kind is FeatureKind.SPECTRA

    @property
    def known(self) -> str:
        """Says what the size that confirms a model serves to know."""
        return f"the RMSE to ±{priors.KNOWN_RMSE:.0%}"

    @property
    def observed_label(self) -> str:
        return f"Observed {self.analysis.outcome_name}"

    @property
    def predicted_label(self) -> str:
        return f"Predicted {self.analysis.outcome_name}"

    @property
    def effect_scale(self) -> str:
        name = self.analysis.outcome_name
        return f"log {name}" if self.analysis.shaping.ways[0].log_outcome else name

    def plots(self, samples: HeldOut) -> tuple[Plot, ...]:
        return (Plot.SCATTER,)

    def time_agreement(self, samples: HeldOut) -> TimeAgreement | None:
        return None

    def for_records(self, metric: Metric) -> Metric:
        """Returns this measure if recorded figures can be given in it, and otherwise their own."""
        return metric

    def counts(self, size: float) -> dict[str, int]:
        """Returns what a study of this size should hold, by the heading of its column."""
        return {}

    def makeup(self, size: float) -> str:
        counts = [f"{count:,} {name.lower()}" for name, count in self.counts(size).items()]
        return f"about {joined(counts)}" if counts else ""

    def summary(self, study: StudySize) -> str:
        if not math.isfinite(study.mean):
            return ""
        return f"{ranges.to_digits_of(study.sd, 2)(study.mean)} ({number(study.sd, 2)})"

    def write_bias(self, bias: float) -> str:
        return self.loss.write(bias)


class RankedKind(NumberKind):
    """What two classes and a time share. Both have events, and are judged by the order of their predictions."""

    @property
    def metrics(self) -> list[Metric]:
        return [self.recorded, self.loss]

    @property
    def is_calibration(self) -> bool:
        return False

    @property
    def known(self) -> str:
        return f"{self.recorded.noun} to ±{priors.KNOWN_AUC}"

    def for_records(self, metric: Metric) -> Metric:
        return self.recorded

    def counts(self, size: float) -> dict[str, int]:
        assert self.analysis.measure.ranking
        return {"Events": round(size * self.analysis.measure.ranking.share)}


class ClassKind(RankedKind):
    @property
    def loss(self) -> Metric:
        return Brier(self.analysis)

    @property
    def recorded(self) -> Metric:
        return Auc(self.analysis)

    @property
    def observed_label(self) -> str:
        return "Observed share"

    @property
    def predicted_label(self) -> str:
        assert self.analysis.measure.classes
        return f"Predicted probability of {self.analysis.measure.classes.event}"

    @property
    def effect_scale(self) -> str:
        return "log odds"

    def plots(self, samples: HeldOut) -> tuple[Plot, ...]:
        return Plot.ROC, Plot.CALIBRATION

    def counts(self, size: float) -> dict[str, int]:
        """Counts the events, and also the other class if it is the rarer one, since that sets the size."""
        assert self.analysis.measure.classes
        events = super().counts(size)
        return (
            events | {"Others": round(size) - events["Events"]} if self.analysis.measure.classes.share > 0.6 else events
        )

    def summary(self, study: StudySize) -> str:
        return ""

    def write_bias(self, bias: float) -> str:
        return ranges.slope(bias)


class TimeKind(RankedKind):
    summary_header = "Mean follow-up (SD)"

    @property
    def recorded(self) -> Metric:
        return Concordance(self.analysis)

    @property
    def observed_label(self) -> str:
        return f"Pseudo-value of {self.analysis.outcome_name}"

    def plots(self, samples: HeldOut) -> tuple[Plot, ...]:
        """Returns the plots that suit. An older project has pseudo-values, and not the times themselves."""
        return (Plot.SCATTER,) if samples.follow_up is None else (Plot.THIRDS,)

    def time_agreement(self, samples: HeldOut) -> TimeAgreement | None:
        survival, predictor, level = self.analysis.shaping.survival, self.analysis.predictor, self.analysis.level
        if not (survival and predictor) or samples.follow_up is None:
            return None
        return TimeAgreement.of(samples.follow_up, samples.predicted, survival.horizon, predictor.risk, level)

    def counts(self, size: float) -> dict[str, int]:
        events = super().counts(size)
        return events | {"Censored": round(size) - events["Events"]}


Kind = NumberKind


def kind_of(analysis: Analysis) -> Kind:
    if analysis.measure.times:
        return TimeKind(analysis)
    return ClassKind(analysis) if analysis.measure.classes else NumberKind(analysis)


def metric_of(analysis: Analysis, plan: Plan) -> Metric:
    """Returns the one measure of the answer: that of the goal, or else the user's choice, or else the usual one."""
    kind = kind_of(analysis)
    offered = {metric.key: metric for metric in kind.metrics}
    if not plan.goal:
        return offered.get(plan.budget.measure, kind.metrics[0])
    return METRICS[plan.goal.measure](analysis) if plan.goal.measure in METRICS else kind.loss


def first_figure(look: FirstLook) -> str:
    """Returns the error of a first look, which has no ranks yet."""
    if look.measure.classes:
        return f"a Brier score of {ranges.with_range(ranges.mapped(look.own_error, lambda rmse: rmse**2))}"
    return f"an RMSE of {ranges.with_range(look.own_error)}"
