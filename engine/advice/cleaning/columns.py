"""Finds the features that cannot be used, which are constants and copies of the outcome, and an order for the rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from engine.advice import priors
from engine.base.arrays import Flags, Floats, Ints
from engine.base.decisions import Decision, DecisionKind, Finding, Undo
from engine.base.errors import InputError
from engine.base.phrases import counted, listed, quoted
from engine.data.cells.table import blocks
from engine.data.columns.coding import Feature
from engine.data.studies import Study


@dataclass(frozen=True, eq=False)
class Moments:
    spread: Floats
    """Each feature's standard deviation."""
    correlation: Floats
    """Each feature's correlation with the outcome."""

    @classmethod
    def of(cls, study: Study) -> "Moments":
        mean, outcome = study.features.mean(axis=0), study.outcome - study.outcome.mean()
        squares, with_outcome = np.zeros((2, len(mean)))
        for block in blocks(*study.features.shape):
            centred = study.features[block] - mean
            squares += np.einsum("ij,ij->j", centred, centred)
            with_outcome += outcome[block] @ centred
        # A constant feature has only the rounding error of its mean left.
        squares[squares <= study.size * (1e-11 * mean) ** 2] = 0
        lengths = np.sqrt(squares) * np.linalg.norm(outcome)
        return cls(np.sqrt(squares / (study.size - 1)), with_outcome / np.where(lengths > 0, lengths, np.inf))


def canonical_order(study: Study, moments: Moments, usable: Flags) -> Ints:
    """Orders the rows by outcome, and then by a projection of the features that their order and units do not change."""
    weights = np.where(usable, moments.correlation, 0) / np.where(moments.spread > 0, moments.spread, 1)
    return np.lexsort((study.features @ weights, study.outcome))


def usable_features(
    studies: Sequence[Study], moments: Sequence[Moments], features: Sequence[Feature], insisted: Flags
) -> tuple[Flags, list[Finding]]:
    """Returns the features that vary and are no copy of the outcome, unless the user has `insisted` on such a copy."""
    varying, copies, close = np.zeros((3, len(features)), bool)
    for study, study_moments in zip(studies, moments, strict=True):
        varying |= study_moments.spread > 0
        if study.size >= priors.ROWS_FOR_COPIES or len(np.unique(study.outcome)) >= priors.VALUES_FOR_COPIES:
            correlations = np.abs(study_moments.correlation)
            close |= correlations > priors.NEARLY_COPY
            copies[_computed_from_outcome(study, np.flatnonzero(correlations > priors.MAY_BE_DERIVED))] = True
    # What follows the outcome exactly, with nothing else to predict from, is a calibration.
    is_calibration = not (varying & ~copies).any()
    left_out = np.zeros_like(copies) if is_calibration else copies & ~insisted
    if not (varying & ~left_out & (moments[0].spread > 0)).any():
        raise InputError(
            f"No usable feature varies in {quoted(studies[0].name)}: each is constant there or a copy of the outcome."
        )
    return varying & ~left_out, list(_findings(features, varying, left_out, (close | copies) & ~left_out & ~insisted))


def _computed_from_outcome(study: Study, candidates: Ints) -> list[int]:
    """Returns the candidates that are a line in the outcome, or its log, root, square or inverse, but for rounding."""
    rows = np.argsort(study.outcome, kind="stable")[:: 1 + study.size // 300]
    outcome, values = study.outcome[rows], study.features[np.ix_(rows, candidates)]
    # A few round values are exact, as the concentrations of standards are.
    exact = len(np.unique(outcome)) < len(rows) / 2 or not np.any(outcome % 0.5)
    outcome_steps = np.zeros_like(outcome) if exact else _last_digits(outcome)
    found = []
    with np.errstate(all="ignore"):
        forms = [(form, values, False) for form in (np.positive, np.log, np.sqrt, np.square, np.reciprocal)]
        for form, columns, logged in [*forms, (np.positive, np.log(values), True)]:
            line, centred = form(outcome) - form(outcome).mean(), columns - columns.mean(axis=0)
            products = line @ centred
            for place in np.flatnonzero(products**2 > priors.COPY**2 * (line @ line) * (centred**2).sum(axis=0)):
                slope, steps = products[place] / (line @ line), _last_digits(values[:, place])
                if logged:
                    steps = steps / values[:, place]
                # Rounding to a step h leaves a variance of h²/12.
                rounding = np.mean(steps**2 + (slope * (form(outcome + outcome_steps) - form(outcome))) ** 2) / 12
                if np.mean((centred[:, place] - slope * line) ** 2) <= priors.ROUNDING**2 * rounding:
                    found.append(int(candidates[place]))
    return found


def _last_digits(values: Floats) -> Floats:
    """Returns the step to which each value was rounded, whether to so many decimals or significant digits."""
    parts = [f"{abs(value):.11e}".split("e") for value in values.tolist()]
    digits, powers = np.array([(len(head.rstrip("0")) - 2, int(power)) for head, power in parts]).T
    return 10.0 ** np.maximum((powers - digits).min(), np.where(values == 0, -np.inf, powers - digits.max()))


def _findings(features: Sequence[Feature], varying: Flags, copies: Flags, close: Flags) -> Iterator[Finding]:
    names = [feature.name for feature in features]
    if suspects := list(compress(names, close)):
        yield (
            f"These features follow the outcome almost exactly, as in a good calibration: {listed(suspects)}. If one "
            "was computed from the outcome instead, leave it out."
        )
    if constant := list(compress(names, ~varying)):
        text = (
            f"Left out {counted(len(constant), 'feature')} for being constant within every study: {listed(constant)}."
        )
        yield Decision(DecisionKind.UNUSED_COLUMN, text, tuple(constant[:5]))
    for name in dict.fromkeys(feature.column_name for feature in compress(features, copies)):
        text = f"Left out {quoted(name)}, since it is a copy of the outcome to its last digit."
        yield Decision(DecisionKind.SET_APART, text, (name,), 0, (Undo("--feature", name),), weighty=True)
