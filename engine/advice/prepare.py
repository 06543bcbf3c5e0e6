"""Step 2: the matrices for each way to prepare the data that is worth fitting.

The target is prepared twice: on its own, so that no source has a say in a model that does not borrow from it, and
together with the sources that have rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from engine.advice import pictures, priors
from engine.advice.bayes.penalty_posterior import log_sum
from engine.advice.bayes.principal_axes import damp_dominant_axes
from engine.advice.bayes.problem import Models, Problem, build_problem, slots_of
from engine.advice.clean import Cleaned
from engine.advice.outcome import Outcome, outcomes_for
from engine.advice.preparing.curvature import TARGET_ROWS, Curve, best_curve
from engine.advice.preparing.gains import with_matched_gains
from engine.advice.preparing.populations import chance_of_one_population
from engine.advice.preparing.recognise import fit_preparation, fit_preparations, typical_rows
from engine.advice.preparing.standardise import Standardised, standardise
from engine.advice.preparing.weights import WeighedWay, weigh
from engine.advice.results.analysis import FirstLook
from engine.advice.results.options import AUTO
from engine.advice.results.pictures import Pictures
from engine.advice.results.predictor import Scale, Term
from engine.advice.results.preparation import RECIPES, FeatureKind
from engine.advice.selection import Selection
from engine.base.arrays import Floats
from engine.base.blas import threads_for
from engine.base.errors import InputError
from engine.base.parallel import in_parallel, side_by_side
from engine.base.progress import Progress
from engine.data.studies import FittedModel


@dataclass(frozen=True, eq=False)
class PreparedWay(WeighedWay):
    standardised: Standardised
    problem: Problem
    spread: float
    """The unit of the problem's outcome."""
    models: dict[str, Term]
    """The sources that are known by their models."""
    one_population: float
    """The probability that all the studies with rows are samples of one, as far as their means show."""
    curve: Curve | None = None
    """Only the curved way has one. Its standardised features are the kernel's."""

    def term(self, coefficients: Floats, line: Term | None = None) -> Term:
        """Returns a fit in the data's own units. Beyond the training rows, a curve goes on as the `line` does."""
        values = self.spread * coefficients * self.standardised.multipliers
        if not (self.curve and line):
            return Term(self.preparation, values)
        kernel = self.curve.nystrom.kernel
        slopes = line.coefficients / np.where(kernel.multipliers > 0, kernel.multipliers, np.inf)
        return Term(self.preparation, np.r_[self.curve.nystrom.whitening @ values, slopes], kernel)

    @property
    def target(self) -> Selection:
        return self.standardised.selections[0]

    @property
    def source_names(self) -> list[str]:
        """Returns the sources' names, in the order in which the problem numbers them."""
        return [*(source.study.name for source in self.standardised.selections[1:]), *self.models]


@dataclass(frozen=True, eq=False)
class Prepared:
    cleaned: Cleaned
    own: Sequence[PreparedWay]
    """The ways for the target alone: the linear ones, the weightiest first, and then any curved one."""
    joint: Sequence[PreparedWay]
    """Likewise the ways for all the studies together. There are none where no source has rows."""
    pictures: Pictures


class _Offer(NamedTuple):
    """Some studies, with the preparations and the outcome's scales that are to be weighed for them."""

    selections: Sequence[Selection]
    preparations: Sequence[str]
    outcomes: Sequence[Outcome]


def prepare(cleaned: Cleaned, preparation: str, outcome_scale: str, linear: bool, progress: Progress) -> Prepared:
    """Returns the ways that are worth fitting. `preparation` and `outcome_scale` are the user's choices, or `AUTO`."""
    offers = _offers(cleaned, preparation, outcome_scale)
    size = len(cleaned.compared[1].eigenvalues)
    may_curve = not linear and len(cleaned.usable) <= priors.WIDEST_CURVED

    def weighed(offer: _Offer) -> list[WeighedWay]:
        studies = [selection.study for selection in offer.selections[: cleaned.observed]]
        usable = cleaned.usable_in(offer.selections)
        preparations = fit_preparations(offer.preparations, cleaned.family, studies, usable)
        # The last offer takes longest, so it alone reports its progress.
        part = progress.part(0, 0.6) if offer is offers[-1] else Progress(cancelled=progress.cancelled)
        return weigh(offer.selections, preparations, offer.outcomes, usable, part)

    with threads_for(0):
        ways = side_by_side(weighed, offers, size)
        drawn = pictures.pictures(cleaned, ways[-1][0].preparation, progress)
    progress.publish(FirstLook(drawn, cleaned.measure, ways[0][0].trial_error))

    def with_matrices(place: int) -> list[PreparedWay]:
        return _prepared(cleaned, offers[place].selections, ways[place], may_curve, progress.part(0.6, 0.6))

    # A kernel's matrices are as large as its rows are many, however few the features.
    largest = max(size, min(len(cleaned.selections[0].rows), TARGET_ROWS)) if may_curve else size
    alone, *joint = side_by_side(with_matrices, range(len(offers)), largest)
    return Prepared(cleaned, alone, joint[0] if joint else [], drawn)


def _offers(cleaned: Cleaned, preparation: str, outcome_scale: str) -> list[_Offer]:
    """Returns the offer for the target alone, and then that for all the studies if any source has rows."""
    target = cleaned.selections[0]
    names = cleaned.family.offered if preparation == AUTO else (preparation,)
    outcomes = outcomes_for(cleaned.given, target, slots_of(cleaned.held_out, target.labels), outcome_scale)
    alone = _Offer(cleaned.selections[:1], names, outcomes)
    if len(cleaned.selections) == 1:
        return [alone]
    has_synthetic_rows = cleaned.observed < len(cleaned.selections)
    if has_synthetic_rows:
        names = tuple(name for name in names if RECIPES[name].linear)
        outcomes = [outcome for outcome in outcomes if outcome.link.scale is not Scale.LOG]
    if not (names and outcomes):
        raise InputError(
            "An exact summary holds cross-products of the raw values, and cannot be prepared that way. "
            "Ask its maker for a summary that holds a model, which is the default."
        )
    return [alone, _Offer(cleaned.selections, names, outcomes)]


def _prepared(
    cleaned: Cleaned, selections: Sequence[Selection], ways: list[WeighedWay], may_curve: bool, progress: Progress
) -> list[PreparedWay]:
    """Returns the linear ways with their matrices, and then any curved one."""

    def line_and_curve(way: WeighedWay) -> list[PreparedWay]:
        line = _linear(cleaned, way, selections, progress)
        if may_curve and way is ways[0] and (curved := _curved(cleaned, line, ways, progress)):
            return [line, curved]
        return [line]

    (lead, *curved), *others = in_parallel(line_and_curve, ways, len(cleaned.compared[1].eigenvalues))
    return [lead, *chain(*others), *curved]


def _curved(cleaned: Cleaned, lead: PreparedWay, ways: list[WeighedWay], progress: Progress) -> PreparedWay | None:
    """Returns the weightiest way with a kernel, if that likely helps. It takes its share from all the `ways` alike."""
    selections = lead.standardised.selections
    # Synthetic rows have a study's cross-products, and none of its curvature.
    if len(selections) > cleaned.observed or len(lead.target.rows) < priors.LEAST_TO_JUDGE:
        return None
    outcomes = lead.standardised.outcomes(lead.outcome.working)[0]
    if not (found := _likeliest_curve(cleaned, lead, outcomes, progress)):
        return None
    curve, shares = found
    standardised = _kernel_features(curve, lead)
    design = standardised.design(outcomes, progress, _slope_ratios(lead, selections))
    problem = build_problem(design, lead.problem.labels, progress, lead.problem.models, cleaned.held_out)
    log_weights = log_sum(np.array([way.log_weights for way in ways]), axis=0) + np.log(shares / (1 - shares))
    return replace(lead, log_weights=log_weights, standardised=standardised, problem=problem, curve=curve)


def _likeliest_curve(
    cleaned: Cleaned, lead: PreparedWay, outcomes: list[Floats], progress: Progress
) -> tuple[Curve, Floats] | None:
    """Returns the better of a kernel that weighs all features alike and, for few features, one with learnt weights."""
    rows, design = lead.standardised, lead.problem.design
    if any(selection.baseline.covariates for selection in rows.selections):
        unadjusted = [selection.without_covariates() for selection in rows.selections]
        rows = standardise(unadjusted, lead.preparation, cleaned.usable_in(unadjusted), progress)
    with threads_for(0):
        curves = [Curve.even(rows, design)]
        if rows.count <= priors.WIDEST_WEIGHTED and cleaned.family.kind is not FeatureKind.SPECTRA:
            curves.append(Curve.learnt(rows, outcomes))
        return best_curve(curves, lead.standardised, design, lead.outcome, progress)


def _kernel_features(curve: Curve, lead: PreparedWay) -> Standardised:
    """Returns each study's features of the kernel, less its baseline, with a mean square of 1 over all studies."""
    selections = lead.standardised.selections
    features = [curve.nystrom.features(rows) for rows in curve.rows.features]
    for selection, rows in zip(selections, features, strict=True):
        selection.baseline.remove_from(rows)
    multiplier = (sum(np.vdot(rows, rows) for rows in features) / sum(rows.size for rows in features)) ** -0.5
    for rows in features:
        rows *= multiplier
    return Standardised(selections, lead.preparation, tuple(features), np.full(features[0].shape[1], multiplier))


def _linear(cleaned: Cleaned, way: WeighedWay, selections: Sequence[Selection], progress: Progress) -> PreparedWay:
    """Returns a way with its matrices. Those in which the samples were compared serve again where they can."""
    earlier, design = cleaned.compared
    if _serves_again(earlier, way, selections):
        standardised = replace(earlier, selections=tuple(selections))
    else:
        standardised = standardise(selections, way.preparation, cleaned.usable_in(selections), progress)
    standardised = with_matched_gains(standardised)
    outcomes, spread = standardised.outcomes(way.outcome.working)
    ratios = _slope_ratios(way, selections)
    if standardised.features is not earlier.features or way.outcome.link.scale is Scale.LOG or set(ratios) != {1}:
        design = standardised.design(outcomes, progress, ratios)
    terms, models = _source_models(cleaned, way.outcome, spread)
    labels = [selection.labels for selection in selections]
    return PreparedWay(
        preparation=way.preparation,
        outcome=way.outcome,
        log_weights=way.log_weights,
        trial_error=way.trial_error,
        standardised=standardised,
        problem=build_problem(damp_dominant_axes(design), labels, progress, models, cleaned.held_out),
        spread=spread,
        models=terms,
        one_population=chance_of_one_population(standardised, design.eigenvalues),
    )


def _serves_again(earlier: Standardised, way: WeighedWay, selections: Sequence[Selection]) -> bool:
    """Returns whether the rows, their baselines and their preparation are still those of the `earlier` matrices."""
    before = [selection.baseline.dof for selection in earlier.selections]
    now = [selection.baseline.dof for selection in selections]
    return before == now and way.preparation.name == earlier.preparation.name and not way.preparation.unshared


def _slope_ratios(way: WeighedWay, selections: Sequence[Selection]) -> list[float]:
    return [way.outcome.slope_ratio(study.outcome) for study in selections]


def _source_models(cleaned: Cleaned, outcome: Outcome, spread: float) -> tuple[dict[str, Term], Models]:
    """Returns the sources that are known by their models: as terms, and by their predictions of the target's rows."""
    target = cleaned.selections[0]
    models = [source for source in cleaned.given.sources if isinstance(source, FittedModel)]
    terms = {model.name: _term(cleaned, model, outcome) for model in models}
    scores = np.array([term.score(target.study.features)[target.rows] for term in terms.values()]) / spread
    return terms, Models(
        predictions=scores.reshape(len(models), len(target.rows)).T,
        learnt=np.array([model.learnt for model in models]),
        scaled=np.array([bool(model.scale) for model in models]),
    )


def _term(cleaned: Cleaned, model: FittedModel, outcome: Outcome) -> Term:
    """Returns a source's model on the outcome's working scale."""
    if model.preparation not in RECIPES:
        raise InputError("A summary is damaged, or prepares its features in a way that needs a newer Poolwise.")
    usable, rows = cleaned.usable_in(cleaned.selections[:1]), typical_rows([cleaned.selections[0].study])
    preparation = fit_preparation(model.preparation, cleaned.family, rows, usable)
    coefficients = model.coefficients * outcome.factor_from(model.scale)
    if preparation.recipe.steps:
        # A feature that is not used here is not prepared either, so a coefficient for its prepared values must go.
        coefficients = np.where(usable, coefficients, 0.0)
    return Term(preparation, coefficients)
