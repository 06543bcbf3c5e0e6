"""The model as a table from which any prediction can be worked out again, with the instructions for doing so."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from string import ascii_uppercase

import numpy as np

from engine.advice.results.analysis import Analysis
from engine.advice.results.predictor import Link, Member, Scale, Term
from engine.advice.results.preparation import DERIVATIVES, RANK_LEVELS, Preparation, Step
from engine.advice.several.answers import require_own_model
from engine.base.csv_output import Cell
from engine.presentation.text import ranges

_STEPS = {
    Step.SHARES: "raise negative values to 0, and divide by the sum of these features",
    Step.LOG: "raise negative values to 0, add the offset, and take the natural logarithm",
    Step.CENTRE: "subtract the mean of these features",
    Step.SNV: "subtract the mean of these features, and divide by their standard deviation (over n, not n − 1)",
    Step.RANKS: (
        "replace each value by its level, on straight lines between its knots and constant beyond them, where equal "
        "knots share the mean of their levels"
    ),
}


def coefficient_table(analysis: Analysis) -> list[tuple[Cell, ...]]:
    """In the original units. A model that is linear in the raw features has two columns and no instructions.

    Those two give the prediction of every sample that is not marked as unusual, as one at a member's bounds is.
    """
    return [*_linear_table(analysis), *(("(note)", note) for note in linear_notes(analysis))]


def linear_notes(analysis: Analysis) -> Iterator[str]:
    if curvature := analysis.curvature:
        name, errors = analysis.measure.error_name, (curvature.linear_rmse, analysis.recommendation.rmse)
        line, whole = (ranges.with_range(each, ranges.telling_apart(each.low, each.high)) for each in errors)
        yield (
            f"The coefficients are those of the linear model, whose {name} is {line}. The model in use is curved, and "
            f"has no such equation. Its {name} is {whole}, and its predictions differ."
        )


def _linear_table(analysis: Analysis) -> list[tuple[Cell, ...]]:
    predictor = require_own_model(analysis).linear
    names, plain = [column.name for column in predictor.columns], all(map(_is_straight, predictor.members))
    members = _merged([_summed(predictor.members)] if plain else predictor.members)
    if plain and len((first := members[0]).terms) == 1:
        values = np.r_[first.terms[0].coefficients, first.on_covariates] + 0.0
        return [("Feature", "Coefficient"), ("(intercept)", first.intercept), *zip(names, values.tolist(), strict=True)]
    columns: dict[str, Sequence[Cell]] = {"Feature": ["(intercept)", *names]}
    how, parts = [], []
    letters = ("".join(each) for size in (1, 2) for each in product(ascii_uppercase, repeat=size))
    for member in members:
        own = [next(letters) for _ in member.terms]
        for letter, term in zip(own, member.terms, strict=True):
            lead = letter == own[0]
            values = np.r_[member.intercept * lead, term.coefficients, member.on_covariates * lead] + 0.0
            columns |= {f"Coefficient {letter}": values.tolist()} | _settings(term.preparation, letter, len(names))
            how.append(f"Score {letter}: {_instructions(term.preparation, letter)}")
        parts.append(f"{member.weight!r} × {_formula(member.link, ' + '.join(own))}")
    classes = analysis.measure.classes
    how.append(f"{f'The probability of {classes.event}' if classes else 'The prediction'} is {' + '.join(parts)}")
    return [tuple(columns), *zip(*columns.values(), strict=True), *(("(how)", line) for line in how)]


def _is_straight(member: Member) -> bool:
    link, steps = member.link, any(term.preparation.recipe.steps for term in member.terms)
    return link.scale is Scale.PLAIN and link.lowest != 0 and not steps


def _summed(members: Sequence[Member]) -> Member:
    terms = tuple(replace(t, coefficients=m.weight * t.coefficients) for m in members for t in m.terms)
    on_covariates = np.sum([m.weight * m.on_covariates for m in members], axis=0)
    return Member(1.0, Link(), sum(m.weight * m.intercept for m in members), terms, on_covariates)


def _merged(members: Sequence[Member]) -> list[Member]:
    """Terms with one preparation add up to one."""
    merged = []
    for member in members:
        alike: dict[object, Term] = {}
        for term in member.terms:
            earlier = alike.get(key := (term.preparation.recipe.steps, term.preparation.family))
            alike[key] = replace(term, coefficients=term.coefficients + earlier.coefficients) if earlier else term
        merged.append(replace(member, terms=tuple(alike.values())))
    return merged


def _settings(preparation: Preparation, letter: str, count: int) -> dict[str, Sequence[Cell]]:
    """Columns for the features that the steps act on, blank for the others."""

    def column(values: Sequence[float]) -> list[Cell]:
        cells = dict(zip(preparation.family, values, strict=True))
        return ["", *(cells.get(place, "") for place in range(count))]

    found: dict[str, Sequence[Cell]] = {}
    if preparation.recipe.steps:
        found[f"Place {letter}"] = column(range(1, len(preparation.family) + 1))
    if preparation.offsets is not None:
        found[f"Offset {letter}"] = column(preparation.offsets.tolist())
    for level, knots in zip(RANK_LEVELS, () if preparation.knots is None else preparation.knots, strict=False):
        found[f"Knot {letter} at {level:.5g}"] = column(knots.tolist())
    return found


def _instructions(preparation: Preparation, letter: str) -> str:
    steps = "; then ".join(_steps(preparation))
    prepare = f"take the features that have a Place {letter}, in that order; {steps}. Then " if steps else ""
    return f"{prepare}multiply each feature by its Coefficient {letter}, sum, and add that column's intercept."


def _steps(preparation: Preparation) -> Iterator[str]:
    for step in preparation.recipe.steps:
        if order := DERIVATIVES.get(step):
            yield (
                f"take the Savitzky-Golay derivative of order {order} (window {preparation.window(order)}, polynomial "
                "of degree 2, spacing 1, with the end values repeated beyond the ends)"
            )
        else:
            yield _STEPS[step]


def _formula(link: Link, score: str) -> str:
    if link.scale is Scale.LOGIT:
        top = f"{link.strays * link.usual!r} + {1 - link.strays!r}" if link.strays else "1"
        return f"({top}/(1 + exp(−({score}))))"
    value = f"exp({score}){f' − {link.offset!r}' * bool(link.offset)}" if link.scale is Scale.LOG else score
    value = f"max({value}, {link.lowest!r})" if math.isfinite(link.lowest) else f"({value})"
    return f"min({value}, {link.highest!r})" if math.isfinite(link.highest) else value
