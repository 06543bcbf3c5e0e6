from engine.advice.bayes.principal_axes import damp_dominant_axes
from engine.advice.bayes.problem import build_problem
from engine.advice.clean import Exemptions, clean
from engine.advice.preparing.standardise import standardise
from engine.advice.results.preparation import Preparation
from engine.base.progress import SILENT
from tests.known_truth import together


def cleaned_from(*studies, **more):
    return clean(together(*studies, **more), Exemptions(), SILENT)


def problem_from(*studies, **more):
    """On the standardised features."""
    cleaned = cleaned_from(*studies, **more)
    standardised = standardise(cleaned.selections, Preparation(), cleaned.usable, SILENT)
    design = standardised.design(standardised.outcomes()[0], SILENT)
    return build_problem(damp_dominant_axes(design), [each.labels for each in cleaned.selections], SILENT)
