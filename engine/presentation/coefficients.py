"""The model as a table from which any prediction can be worked out again, with the instructions for doing so."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from string import ascii_uppercase

import numpy as np
from numpy.typing import ArrayLike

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
    """Returns the model in the original units.

    One that is linear in the raw features has two columns and no instructions. Those two give the prediction of every
    sample that is not marked as unusual, as one at a member's bounds is.
    """
    return [*_linear_table(analysis), *(("(note)", note) for note in linear_notes(analysis))]


def linear_notes(analysis: Analysis) -> Iterator[str]:
    if curvature := analysis.curvature:
        name, errors = analysis.measure.error_name, (curvature.linear_rmse, analysis.recommendation.rmse)
        line, whole = (ranges.with_range(error, ranges.telling_apart(error.low, error.high)) for error in errors)
        yield (
            f"The coefficients are those of the linear model, whose {name} is {line}. The model in use is curved, and "
            f"has no such equation. Its {name} is {whole}, and its predictions differ."
        )


def _linear_table(analysis: Analysis) -> list[tuple[Cell, ...]]:
    predictor = require_own_model(analysis).linear
    names = [column.name for column in predictor.columns]
    is_straight = all(map(_is_straight, predictor.members))
    members = _merged([_summed(predictor.members)] if is_straight else predictor.members)
    first = members[0]
    if is_straight and len(first.terms) == 1:
        values = _cells(first.terms[0].coefficients, first.on_covariates)
        return [("Feature", "Coefficient"), ("(intercept)", first.intercept), *zip(names, values, strict=True)]
    classes = analysis.measure.classes
    return _table_of_scores(members, names, f"The probability of {classes.event}" if classes else "The prediction")


def _table_of_scores(members: Sequence[Member], names: Sequence[str], predicted: str) -> list[tuple[Cell, ...]]:
    """Returns a lettered column for each term, and the instructions that turn their scores into a prediction."""
    columns: dict[str, Sequence[Cell]] = {"Feature": ["(intercept)", *names]}
    instructions, formulas = [], []
    alphabet = ("".join(letters) for size in (1, 2) for letters in product(ascii_uppercase, repeat=size))
    for member in members:
        letters = [next(alphabet) for _ in member.terms]
        for letter, term in zip(letters, member.terms, strict=True):
            # A member's intercept and covariates are counted once, with its first term.
            if letter == letters[0]:
                values = _cells([member.intercept], term.coefficients, member.on_covariates)
            else:
                values = _cells([0.0], term.coefficients, np.zeros_like(member.on_covariates))
            columns[f"Coefficient {letter}"] = values
            columns |= _settings(term.preparation, letter, len(names))
            instructions.append(f"Score {letter}: {_instructions(term.preparation, letter)}")
        formulas.append(f"{member.weight!r} × {_formula(member.link, ' + '.join(letters))}")
    instructions.append(f"{predicted} is {' + '.join(formulas)}")
    return [tuple(columns), *zip(*columns.values(), strict=True), *(("(how)", line) for line in instructions)]


def _cells(*parts: ArrayLike) -> list[float]:
    """Returns the numbers in one list. Adding 0 turns any −0 into 0."""
    values: list[float] = (np.concatenate(parts) + 0.0).tolist()
    return values


def _is_straight(member: Member) -> bool:
    has_steps = any(term.preparation.recipe.steps for term in member.terms)
    return member.link.scale is Scale.PLAIN and member.link.lowest != 0 and not has_steps


def _summed(members: Sequence[Member]) -> Member:
    """Returns the one member that predicts the weighted sum of these straight ones."""
    terms = [
        replace(term, coefficients=member.weight * term.coefficients) for member in members for term in member.terms
    ]
    intercept = sum(member.weight * member.intercept for member in members)
    on_covariates = np.sum([member.weight * member.on_covariates for member in members], axis=0)
    return Member(1.0, Link(), intercept, tuple(terms), on_covariates)


def _merged(members: Sequence[Member]) -> list[Member]:
    """Returns the members, in each of which the terms with the same preparation are added up."""
    merged = []
    for member in members:
        alike: dict[object, Term] = {}
        for term in member.terms:
            key = term.preparation.recipe.steps, term.preparation.family
            earlier = alike.get(key)
            alike[key] = replace(term, coefficients=term.coefficients + earlier.coefficients) if earlier else term
        merged.append(replace(member, terms=tuple(alike.values())))
    return merged


def _settings(preparation: Preparation, letter: str, count: int) -> dict[str, Sequence[Cell]]:
    """Returns the columns that the steps need. They are blank for the features that the steps leave alone."""

    def column(values: Sequence[float]) -> list[Cell]:
        cells = dict(zip(preparation.family, values, strict=True))
        return ["", *(cells.get(place, "") for place in range(count))]

    found: dict[str, Sequence[Cell]] = {}
    if preparation.recipe.steps:
        found[f"Place {letter}"] = column(range(1, len(preparation.family) + 1))
    if preparation.offsets is not None:
        found[f"Offset {letter}"] = column(preparation.offsets.tolist())
    if preparation.knots is not None:
        for level, knots in zip(RANK_LEVELS, preparation.knots, strict=False):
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
    value = score
    if link.scale is Scale.LOG:
        value = f"exp({score}) − {link.offset!r}" if link.offset else f"exp({score})"
    value = f"max({value}, {link.lowest!r})" if math.isfinite(link.lowest) else f"({value})"
    return f"min({value}, {link.highest!r})" if math.isfinite(link.highest) else value
