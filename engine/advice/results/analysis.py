"""The result of an analysis. It is plain data, and holds all that the window, the JSON and a report need."""

from dataclasses import dataclass, field
from enum import StrEnum
from math import nan

from engine.advice import priors
from engine.advice.results.equation import Equation
from engine.advice.results.estimate import Estimate
from engine.advice.results.measure import Measure
from engine.advice.results.options import Options
from engine.advice.results.pictures import Effects, Pictures
from engine.advice.results.predictor import Predictor
from engine.advice.results.preparation import FeatureKind
from engine.base.arrays import Floats
from engine.base.decisions import Decision
from engine.base.notes import Note, decisions_in
from engine.base.phrases import listed
from engine.base.strategies import Strategy
from engine.data.columns.column import Apart
from engine.data.studies import Gaps, Survival

PLANNED_SIZE = 50
"""For a study with no outcome yet, the gain from pooling and the sources' worth are those at this size."""


class Evidence(StrEnum):
    STRONG = "strong"
    MODERATE = "moderate"
    WEAK = "weak"


class Pool(StrEnum):
    YES = "yes"
    NO = "no"
    LITTLE_DIFFERENCE = "little_difference"
    TOO_EARLY = "too_early"


@dataclass(frozen=True)
class StudySize:
    name: str
    rows: int
    used: int
    """Rows left after the checks. For a source known by its model, the size of its study, or 0 if that is unknown."""
    groups: int = 0
    """Where several rows are held out together, how many such groups there are."""
    events: int | None = None
    """The number of events among the rows that are used, for two classes or a time."""
    mean: float = nan
    sd: float = nan
    """The mean and this are of the outcome as it was analysed or, for a time, of the follow-up."""


@dataclass(frozen=True)
class SourceAdvice:
    study: StudySize
    ssr: Estimate
    """It is NaN for a source that could not be used."""
    worth: Estimate
    """How many more target samples would lower the error as much as this source does alone."""
    noise_ratio: float
    """Its noise variance over the target's."""
    keep: bool
    opposed: bool
    """Whether its features surely relate to the outcome with the opposite sign."""
    is_model: bool = False
    repeated: int = 0
    """How many of its rows are the target's own samples, with the same outcome values."""
    likeness: float = nan
    """The correlation of its effects with the target's. Effects that are alike but far stronger give an SSR above 2."""


@dataclass(frozen=True)
class Recommendation:
    strategy: Strategy
    """The strategy whose model predicts, and whose error is given and forecast."""
    advised: Strategy
    """The strategy that the data suggest. It is the same, unless the user chose another."""
    sources: tuple[str, ...]
    rmse: Estimate
    probability: float
    """The probability that the advice is right, against the choice that it rejects."""
    evidence: Evidence
    auc: Estimate | None = None
    beyond_covariates: Estimate | None = None
    """The R² that the features add to that of the covariates alone."""
    concordance: Estimate | None = None
    """Harrell's C, for a time to an event."""
    measured_rmse: Estimate | None = None
    """The RMSE on the target's held-out samples alone, where `rmse` also leans on the sources' own errors."""
    measured_ranking: Estimate | None = None
    """The AUC or C on the target's held-out samples alone."""

    @property
    def ranking(self) -> Estimate | None:
        """Returns the AUC or C, if the outcome has one."""
        return self.auc or self.concordance


@dataclass(frozen=True)
class Pooling:
    """The advised method with its sources, against the same method without them."""

    verdict: Pool
    probability: float
    """The probability that pooling lowers the error."""
    gain: Estimate
    """The share by which it lowers the error."""
    worth: Estimate
    """The worth of the kept sources together, in target samples."""
    settled_at: int | None = None
    """Where it is too early to tell, the target size that should settle it."""


@dataclass(frozen=True)
class Way:
    """One of the fits that are averaged: a preparation of the features, with a scale for the outcome."""

    preparation: str
    log_outcome: bool
    weight: float
    unshared: int = 0
    """How many wavelengths it does without, since a source lacks them."""


@dataclass(frozen=True)
class Curvature:
    """What the curved member adds to the model in use."""

    weight: float
    gain: Estimate
    """The share by which it lowers the error."""
    linear_rmse: Estimate
    """The RMSE of the other members alone."""

    @property
    def matters(self) -> bool:
        """Returns whether the linear fit's SNR would seem to contradict the error."""
        return self.gain.value > priors.CURVATURE_MATTERS


@dataclass(frozen=True)
class Slip:
    """A row that was set aside for a value that looks mistyped."""

    study: str
    sample: str
    value: str


@dataclass(frozen=True)
class Shaping:
    """What was made of the data before fitting, all of which the user can overrule."""

    kind: FeatureKind
    ways: tuple[Way, ...]
    """The linear fits that are averaged. The weightiest comes first, and the SNR and SSR are for that one."""
    offered: tuple[str, ...]
    """The preparations that suit the features, and were weighed."""
    may_log: bool = False
    """Whether the outcome can be taken on the log scale."""
    group: str = ""
    covariates: tuple[str, ...] = ()
    set_apart: tuple[str, ...] = ()
    options: Options = field(default_factory=Options)
    slips: tuple[Slip, ...] = ()
    confounded: tuple[str, ...] = ()
    reasons: dict[str, Apart] = field(default_factory=dict)
    """Why each column was set apart."""
    converted: tuple[str, ...] = ()
    """The features that a source has in other units."""
    survival: Survival | None = None


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Each target row, predicted by the recommended strategy without its sample."""

    observed: Floats
    predicted: Floats
    ids: tuple[str, ...] = ()
    ranking: Floats | None = None
    """The scores that give the AUC or C: log odds or mean times, less the pull of leaving their sample out."""
    follow_up: Floats | None = None
    """[row, 2]: for a time, that time, and 1 if the event ended it. `observed` then holds pseudo-values."""


@dataclass(frozen=True, eq=False)
class Validation:
    """New samples with outcomes, which played no part in the model."""

    file: str
    samples: HeldOut


@dataclass(frozen=True)
class Standards:
    """Samples that were scanned on the target's instrument and on a source's, and so carry its calibration across."""

    count: int
    sources: tuple[str, ...]
    assays: int
    """The number of the target's own samples that have an outcome."""
    rmse: Estimate
    """Measured on those assays if they suffice for an analysis, and otherwise inferred."""


@dataclass(frozen=True)
class DebiasedLasso:
    snr: float
    ssr: dict[str, float]
    warnings: tuple[str, ...]

    @classmethod
    def of(cls, snr: float, ssr: dict[str, float], *, correlated: bool) -> "DebiasedLasso":
        """Returns the estimates, with one sentence on why they fail if they do."""
        cause = "it is a difference of two large numbers, which takes far more samples to settle"
        if correlated:
            cause = "it assumes uncorrelated features, and yours are correlated"
        failed = [name for name, value in ssr.items() if not value >= 0]
        where = f" for {listed(failed)}" if snr >= 0 and failed and not correlated else ""
        if correlated or failed or not snr >= 0:
            return cls(snr, ssr, (f"It fails here{where}, because {cause}.",))
        return cls(snr, ssr, ())


@dataclass(frozen=True)
class InterpolatorAdvice:
    pool: bool | None
    best_target_size: float | None
    reasons: tuple[str, ...]
    """Why an answer is missing, or should not be taken at face value."""


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The eigenvalues of the features' covariance, with mean 1."""

    values: Floats
    multiplicities: Floats


@dataclass(frozen=True, eq=False)
class Forecast:
    """Draws of the mean squared error, indexed [draw, target size]."""

    sizes: Floats
    recommended: Floats
    alone: Floats
    floor: Floats
    """For each draw, the error that no number of samples removes."""
    variance: Floats
    """For each draw, the outcome's. For two values it is what gives the draw its AUC."""
    fixed_luck: bool = True
    """Whether it was saved by 0.2.0 or earlier, whose sizes for a goal allow for a fixed amount of bad luck."""
    prices_r: bool = False
    """Whether its worthwhile size prices the correlation. That of a project of version 1 or 2 does not."""


@dataclass(frozen=True, eq=False)
class GainMap:
    snr: Floats
    ssr: Floats
    """Evenly spaced: on a log scale, like `snr`, unless it starts at 0."""
    gain: Floats
    """[ssr, snr]: the share by which pooling with a shift correction lowers the RMSE of tuned ridge."""


@dataclass(frozen=True, eq=False)
class FirstLook:
    """What is known early in an analysis."""

    pictures: Pictures
    measure: Measure
    own_error: Estimate
    """The RMSE of ridge regression on the target alone, or on a part of a large one."""


@dataclass(frozen=True, eq=False)
class Analysis:
    outcome_name: str
    features: int
    features_used: int
    target: StudySize
    """It has no rows for a study that is being planned, whose errors are for the least size of the forecast."""
    measure: Measure
    shaping: Shaping
    snr: Estimate
    sources: tuple[SourceAdvice, ...]
    strategies: dict[Strategy, Estimate]
    """The RMSE of each on new target samples. Empty for a planned study."""
    recommendation: Recommendation
    pooling: Pooling | None
    """None where there is no source."""
    forecast: Forecast
    spectrum: Spectrum
    notes: tuple[Note, ...]
    seed: int
    computed_by: str
    """The release of Poolwise."""
    # A planned study has no held-out samples, and a project from 0.1.0 has neither pictures nor effects.
    predictor: Predictor | None = None
    held_out: HeldOut | None = None
    effects: Effects | None = None
    pictures: Pictures | None = None
    gain_map: GainMap | None = None
    debiased_lasso: DebiasedLasso | None = None
    interpolator: InterpolatorAdvice | None = None
    curvature: Curvature | None = None
    to_measure: tuple[str, ...] = ()
    """The target's samples that have no outcome, the most useful first."""
    standards: Standards | None = None
    validation: Validation | None = None
    computed_on: str = ""
    """The date."""
    gaps: Gaps | None = None
    rankings: dict[Strategy, Estimate] = field(default_factory=dict)
    """The AUC or C of each strategy, if the outcome has one."""
    equation: Equation | None = None

    @property
    def decisions(self) -> list[Decision]:
        """Returns the decisions, with those that move the answer first."""
        return decisions_in(self.notes)

    @property
    def level(self) -> int:
        return self.shaping.options.level

    @property
    def planned(self) -> bool:
        return not self.target.used

    @property
    def no_signal(self) -> bool:
        return self.recommendation.advised is Strategy.MEAN_ONLY
