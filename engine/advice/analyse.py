"""From studies to an analysis: clean, weigh the preparations, compare the strategies, and conclude."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import call
from typing import Any

from engine.advice import dropping, pictures
from engine.advice.bayes.principal_axes import Design
from engine.advice.clean import Cleaned, clean
from engine.advice.conclude import Examination, conclude, measure_of
from engine.advice.planned_study import plan_study
from engine.advice.preparing.gains import with_matched_gains
from engine.advice.preparing.links import links_for
from engine.advice.preparing.screening import WeighedWay, screen
from engine.advice.preparing.standardise import Standardised, standardise
from engine.advice.results.analysis import Analysis, FirstLook
from engine.advice.results.options import AUTO, Options
from engine.advice.results.predictor import Link, Scale, Term
from engine.advice.results.preparation import RECIPES, Preparation
from engine.advice.song import debiased_lasso
from engine.advice.strategies.compare import Comparison, PreparedWay
from engine.advice.strategies.scoring import Score
from engine.base.blas import threads_for
from engine.base.errors import InputError
from engine.base.parallel import in_parallel
from engine.base.progress import SILENT, Progress
from engine.data.studies import FittedModel, Studies


@dataclass(eq=False)
class Memo:
    """The last analysis's costly steps, each with what it depended on, so that a new choice repeats no other."""

    cleaned: tuple[object, Cleaned] | None = None
    examined: tuple[object, Examination] | None = None
    rest: "tuple[Studies, Memo] | None" = None
    """Of the analysis without the sources that `examined` has dropped."""


def analyse(
    studies: Studies, progress: Progress = SILENT, options: Options | None = None, memo: Memo | None = None
) -> Analysis:
    options, memo = options or Options(), memo or Memo()
    if not studies.target.size:
        return plan_study(studies, options, examine, progress)
    together = _examined(studies, options, progress.part(0, 0.8), memo)
    progress.report(0.8, "Forecasting other sample sizes")
    with threads_for(0):
        joint = conclude(studies, together, options)
    if not (fewer := dropping.without_dropped(studies, joint, together)):
        return joint
    fewer, inner = memo.rest = memo.rest or (fewer, Memo())
    # The first look stays that of all the studies.
    progress = replace(progress, on_partial=None)
    apart = _examined(fewer, options, progress.part(0.85, 0.97), inner)
    asked = options.strategy if options.strategy in apart.comparison.candidates else None
    rest = analyse(fewer, progress.part(0.97, 1), replace(options, strategy=asked), inner)
    return dropping.joined(studies, joint, together, rest, apart)


def _examined(studies: Studies, options: Options, progress: Progress, memo: Memo) -> Examination:
    rows, ways = (studies, options.left_out), (studies, options.left_out, options.prepare, options.outcome_scale)
    if not memo.examined or memo.examined[0] != ways:
        memo.examined = memo.rest = None
        memo.cleaned = memo.cleaned if memo.cleaned and memo.cleaned[0] == rows else None
        examination = examine(studies, options, progress, memo.cleaned[1] if memo.cleaned else None)
        memo.cleaned, memo.examined = (rows, examination.cleaned), (ways, examination)
    return memo.examined[1]


def examine(studies: Studies, options: Options, progress: Progress, cleaned: Cleaned | None = None) -> Examination:
    size = min(sum(study.size for study in studies.with_rows), len(studies.features))
    with threads_for(size):
        cleaned = cleaned or clean(studies, options.left_out, progress.part(0, 0.25))
    with threads_for(0):
        to_weigh = _to_weigh(studies, cleaned, options)
        screening = screen(cleaned.selections, *to_weigh, cleaned.usable, progress.part(0.25, 0.4))
        drawn = pictures.pictures(cleaned, screening.ways[0].preparation, progress)
    own_error = Score.of(screening.own_residuals, screening.present).rmse()
    progress.publish(FirstLook(drawn, measure_of(studies, cleaned), own_error))
    models = [source for source in studies.sources if isinstance(source, FittedModel)]
    terms = [(_term(cleaned, each), each.learnt) for each in models]

    def prepare(way: WeighedWay) -> PreparedWay:
        return PreparedWay(way, *_prepared(cleaned, way, progress.part(0.4, 0.4)), terms, progress.part(0.4, 0.4))

    jobs: list[Callable[[], Any]] = [partial(prepare, way) for way in screening.ways]
    jobs += [partial(debiased_lasso.estimate, cleaned, progress), partial(pictures.envelope, cleaned, progress)]
    with threads_for(size):
        *ways, published, envelope = in_parallel(call, jobs, size)
    with threads_for(min(len(cleaned.selections[0].rows), size)):
        comparison = Comparison(ways, progress.part(0.5, 1))
    return Examination(cleaned, comparison, tuple(models), drawn, envelope, *published)


def _term(cleaned: Cleaned, model: FittedModel) -> Term:
    """A feature that is not used here is not prepared either, so a coefficient for its prepared values must go."""
    preparation = cleaned.preparation(model.preparation)
    return Term(preparation, model.coefficients * (cleaned.usable if preparation.recipe.steps else 1))


def _to_weigh(studies: Studies, cleaned: Cleaned, options: Options) -> tuple[Sequence[Preparation], Sequence[Link]]:
    names = cleaned.family.offered if options.prepare == AUTO else (options.prepare,)
    outcomes = [each.outcome for each in cleaned.selections[: cleaned.observed]]
    links = links_for(outcomes, options.outcome_scale, two_valued=bool(studies.classes))
    if cleaned.observed < len(cleaned.selections):
        names = tuple(name for name in names if RECIPES[name].linear)
        if not (names and (links := [link for link in links if link.scale is not Scale.LOG])):
            raise InputError(
                "An exact summary holds cross-products of the raw values, and cannot be prepared that way. "
                "Ask its maker for a summary that holds a model, which is the default."
            )
    return cleaned.preparations(names), links


def _prepared(cleaned: Cleaned, way: WeighedWay, progress: Progress) -> tuple[Standardised, Design]:
    """What served to compare the samples serves again, if the rows and their baselines are still the same."""
    earlier, design = cleaned.compared
    pairs = zip(earlier.selections, cleaned.selections, strict=True)
    if way.preparation is earlier.preparation and all(old.baseline.dof == new.baseline.dof for old, new in pairs):
        plain = replace(earlier, selections=cleaned.selections)
    else:
        plain = standardise(cleaned.selections, way.preparation, cleaned.usable, progress)
    matched = with_matched_gains(plain)
    same = matched.features is earlier.features and way.link.scale is not Scale.LOG
    return matched, design if same else matched.design(way.link, progress)
