"""Step 2: the matrices for each way to prepare the data that is worth fitting.

The target is prepared twice: on its own, so that no source has a say in a model that does not borrow from it, and
together with the sources that have rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from engine.advice import pictures, priors
from engine.advice.bayes.penalty_posterior import log_sum
from engine.advice.bayes.principal_axes import damp_dominant_axes
from engine.advice.bayes.problem import Models, Problem, build_problem, slots_of
from engine.advice.clean import Cleaned
from engine.advice.outcome import Outcome, outcomes_for
from engine.advice.preparing.curvature import Curve, best_curve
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
    """Of the curved way, whose standardised features are the kernel's."""

    def term(self, coefficients: Floats, line: Term | None = None) -> Term:
        """In the data's own units. Beyond the training rows, a curve goes on as the `line` does."""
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
        """As the problem numbers them."""
        return [*(each.study.name for each in self.standardised.selections[1:]), *self.models]


@dataclass(frozen=True, eq=False)
class Prepared:
    cleaned: Cleaned
    own: Sequence[PreparedWay]
    """The linear ways, the weightiest first, and then any curved one."""
    joint: Sequence[PreparedWay]
    """Empty where no source has rows."""
    pictures: Pictures


def prepare(cleaned: Cleaned, preparation: str, outcome_scale: str, linear: bool, progress: Progress) -> Prepared:
    target, names = cleaned.selections[0], cleaned.family.offered if preparation == AUTO else (preparation,)
    slots = slots_of(cleaned.held_out, target.labels)
    outcomes = outcomes_for(cleaned.given, target, slots, outcome_scale)
    offers = [(cleaned.selections[:1], names, outcomes)]
    if len(cleaned.selections) > 1:
        if cleaned.observed < len(cleaned.selections):
            names = tuple(name for name in names if RECIPES[name].linear)
            outcomes = [each for each in outcomes if each.link.scale is not Scale.LOG]
        if not (names and outcomes):
            raise InputError(
                "An exact summary holds cross-products of the raw values, and cannot be prepared that way. "
                "Ask its maker for a summary that holds a model, which is the default."
            )
        offers.append((cleaned.selections, names, outcomes))
    size = len(cleaned.compared[1].eigenvalues)

    def weighed(offer: tuple[Sequence[Selection], Sequence[str], Sequence[Outcome]]) -> list[WeighedWay]:
        selections, names, outcomes = offer
        studies, usable = [each.study for each in selections[: cleaned.observed]], cleaned.usable_in(selections)
        part = progress.part(0, 0.6) if offer is offers[-1] else Progress(cancelled=progress.cancelled)
        return weigh(selections, fit_preparations(names, cleaned.family, studies, usable), outcomes, usable, part)

    with threads_for(0):
        ways = side_by_side(weighed, offers, size)
        drawn = pictures.pictures(cleaned, ways[-1][0].preparation, progress)
    progress.publish(FirstLook(drawn, cleaned.measure, ways[0][0].trial_error))
    curves = not linear and len(cleaned.usable) <= priors.WIDEST_CURVED
    jobs = [(offer[0], own) for offer, own in zip(offers, ways, strict=True)]
    own, *joint = side_by_side(lambda job: _prepared(cleaned, *job, curves, progress.part(0.6, 0.6)), jobs, size)
    return Prepared(cleaned, own, joint[0] if joint else [], drawn)


def _prepared(
    cleaned: Cleaned, selections: Sequence[Selection], ways: list[WeighedWay], curves: bool, progress: Progress
) -> list[PreparedWay]:
    def prepared(way: WeighedWay) -> list[PreparedWay]:
        line = _matrices(cleaned, way, selections, progress)
        return [line, *(_curved(cleaned, line, ways, progress) if curves and way is ways[0] else ())]

    (lead, *curved), *others = in_parallel(prepared, ways, len(cleaned.compared[1].eigenvalues))
    return [lead, *chain(*others), *curved]


def _curved(cleaned: Cleaned, lead: PreparedWay, ways: list[WeighedWay], progress: Progress) -> list[PreparedWay]:
    """One way or none. The kernel is put on the weightiest way, and takes its share from all of them alike."""
    rows, design = lead.standardised, lead.problem.design
    # Stand-in rows have a study's cross-products, and none of its curvature.
    if len(selections := rows.selections) > cleaned.observed or len(selections[0].rows) < priors.LEAST_TO_JUDGE:
        return []
    if any(each.baseline.covariates for each in selections):
        apart = [Selection.of(replace(each.study, covariates=None), each.rows, each.labels) for each in selections]
        rows = standardise(apart, lead.preparation, cleaned.usable_in(selections), progress)
    outcomes = lead.standardised.outcomes(lead.outcome.working)[0]
    narrow = rows.count <= priors.WIDEST_WEIGHTED and cleaned.family.kind is not FeatureKind.SPECTRA
    with threads_for(0):
        curves = [Curve.even(rows, design)]
        if narrow:
            curves.append(Curve.learnt(rows, outcomes))
        found = best_curve(curves, lead.standardised, design, lead.outcome, progress)
    if not found:
        return []
    curve, shares = found
    features = list(map(curve.nystrom.features, curve.rows.features))
    for selection, each in zip(selections, features, strict=True):
        selection.baseline.remove_from(each)
    multiplier = (sum(np.vdot(x, x) for x in features) / sum(x.size for x in features)) ** -0.5
    for each in features:
        each *= multiplier
    curved = Standardised(selections, lead.preparation, tuple(features), np.full(features[0].shape[1], multiplier))
    design, labels = curved.design(outcomes, progress, _slope_ratios(lead, selections)), lead.problem.labels
    problem = build_problem(design, labels, progress, lead.problem.models, cleaned.held_out)
    logs = log_sum(np.array([way.log_weights for way in ways]), axis=0) + np.log(shares / (1 - shares))
    return [replace(lead, log_weights=logs, standardised=curved, problem=problem, curve=curve)]


def _matrices(cleaned: Cleaned, way: WeighedWay, selections: Sequence[Selection], progress: Progress) -> PreparedWay:
    earlier, design = cleaned.compared
    # What served to compare the samples serves again, if the rows and their baselines are still the same.
    same = [each.baseline.dof for each in earlier.selections] == [each.baseline.dof for each in selections]
    if same and way.preparation.name == earlier.preparation.name and not way.preparation.unshared:
        standardised = replace(earlier, selections=tuple(selections))
    else:
        standardised = standardise(selections, way.preparation, cleaned.usable_in(selections), progress)
    standardised = with_matched_gains(standardised)
    outcomes, spread = standardised.outcomes(way.outcome.working)
    ratios = _slope_ratios(way, selections)
    if standardised.features is not earlier.features or way.outcome.link.scale is Scale.LOG or set(ratios) != {1}:
        design = standardised.design(outcomes, progress, ratios)
    target, models = selections[0], [each for each in cleaned.given.sources if isinstance(each, FittedModel)]
    terms = {model.name: _term(cleaned, model, way.outcome) for model in models}
    scores = np.array([term.score(target.study.features)[target.rows] for term in terms.values()]) / spread
    learnt, scaled = np.array([model.learnt for model in models]), np.array([bool(model.scale) for model in models])
    lent = Models(scores.reshape(len(models), len(target.rows)).T, learnt, scaled)
    labels = [each.labels for each in selections]
    problem = build_problem(damp_dominant_axes(design), labels, progress, lent, cleaned.held_out)
    alike = chance_of_one_population(standardised, design.eigenvalues)
    return PreparedWay(
        way.preparation, way.outcome, way.log_weights, way.trial_error, standardised, problem, spread, terms, alike
    )


def _slope_ratios(way: WeighedWay, selections: Sequence[Selection]) -> list[float]:
    return [way.outcome.slope_ratio(study.outcome) for study in selections]


def _term(cleaned: Cleaned, model: FittedModel, outcome: Outcome) -> Term:
    """A feature that is not used here is not prepared either, so a coefficient for its prepared values must go."""
    if model.preparation not in RECIPES:
        raise InputError("A summary is damaged, or prepares its features in a way that needs a newer Poolwise.")
    usable, rows = cleaned.usable_in(cleaned.selections[:1]), typical_rows([cleaned.selections[0].study])
    preparation = fit_preparation(model.preparation, cleaned.family, rows, usable)
    coefficients = model.coefficients * outcome.factor_from(model.scale)
    return Term(preparation, coefficients * usable if preparation.recipe.steps else coefficients)
