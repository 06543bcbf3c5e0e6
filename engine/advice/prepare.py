"""Step 2: the matrices for each way to prepare the data that is worth fitting.

The target is prepared twice: on its own, so that no source has a say in a model that does not borrow from it, and
together with the sources that have rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.advice import pictures
from engine.advice.bayes.principal_axes import damp_dominant_axes
from engine.advice.bayes.problem import Models, Problem, build_problem, slots_of
from engine.advice.clean import Cleaned
from engine.advice.outcome import outcomes_for
from engine.advice.preparing.gains import with_matched_gains
from engine.advice.preparing.recognise import fit_preparation, fit_preparations, typical_rows
from engine.advice.preparing.standardise import Selection, Standardised, standardise
from engine.advice.preparing.weights import WeighedWay, weigh
from engine.advice.results.analysis import FirstLook
from engine.advice.results.options import AUTO
from engine.advice.results.pictures import Pictures
from engine.advice.results.predictor import Scale, Term
from engine.advice.results.preparation import RECIPES
from engine.base.blas import threads_for
from engine.base.errors import InputError
from engine.base.parallel import in_parallel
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
    joint: Sequence[PreparedWay]
    """Empty where no source has rows."""
    pictures: Pictures


def prepare(cleaned: Cleaned, preparation: str, outcome_scale: str, progress: Progress) -> Prepared:
    target, names = cleaned.selections[0], cleaned.family.offered if preparation == AUTO else (preparation,)
    slots = slots_of(cleaned.held_out, target.labels)
    two_valued = bool(cleaned.given.classes)
    horizon = survival.horizon if (survival := cleaned.given.survival) else None
    outcomes = outcomes_for(target.outcome, slots, outcome_scale, two_valued=two_valued, horizon=horizon)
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
    with threads_for(0):
        weighed: list[list[tuple[WeighedWay, Sequence[Selection]]]] = []
        for selections, names, outcomes in offers:
            studies, usable = [each.study for each in selections[: cleaned.observed]], cleaned.usable_in(selections)
            preparations = fit_preparations(names, cleaned.family, studies, usable)
            part = progress.part(0.2, 0.6) if weighed else progress.part(0, 0.2)
            weighed.append([(way, selections) for way in weigh(selections, preparations, outcomes, usable, part)])
        drawn = pictures.pictures(cleaned, weighed[-1][0][0].preparation, progress)
    progress.publish(FirstLook(drawn, cleaned.measure, weighed[0][0][0].trial_error))
    progress = progress.part(0.6, 0.6)
    size = len(cleaned.compared[1].eigenvalues)
    own, *joint = (in_parallel(lambda job: _matrices(cleaned, *job, progress), jobs, size) for jobs in weighed)
    return Prepared(cleaned, own, joint[0] if joint else [], drawn)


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
    if standardised.features is not earlier.features or way.outcome.link.scale is Scale.LOG:
        design = standardised.design(outcomes, progress)
    target, models = selections[0], [each for each in cleaned.given.sources if isinstance(each, FittedModel)]
    terms = {model.name: _term(cleaned, model) for model in models}
    scores = np.array([term.score(target.study.features)[target.rows] for term in terms.values()])
    lent = Models(scores.reshape(len(models), len(target.rows)).T, np.array([model.learnt for model in models]))
    labels = [each.labels for each in selections]
    problem = build_problem(damp_dominant_axes(design), labels, progress, lent, cleaned.held_out)
    return PreparedWay(**vars(way), standardised=standardised, problem=problem, spread=spread, models=terms)


def _term(cleaned: Cleaned, model: FittedModel) -> Term:
    """A feature that is not used here is not prepared either, so a coefficient for its prepared values must go."""
    if model.preparation not in RECIPES:
        raise InputError("A summary is damaged, or prepares its features in a way that needs a newer Poolwise.")
    usable, rows = cleaned.usable_in(cleaned.selections[:1]), typical_rows([cleaned.selections[0].study])
    preparation = fit_preparation(model.preparation, cleaned.family, rows, usable)
    return Term(preparation, model.coefficients * (usable if preparation.recipe.steps else 1))
