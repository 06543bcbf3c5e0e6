"""Rows of one group are alike in features and in noise, which a likelihood for independent rows reads as signal."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.advice import priors
from engine.advice.bayes.eigenbasis import diagonalise
from engine.advice.bayes.penalty_posterior import null_log_evidence, penalty_posterior
from engine.advice.bayes.posterior_draws import SEED, Draws
from engine.base.arrays import Floats, Ints


def is_grouped(labels: Ints) -> bool:
    """Returns whether many of a study's rows share their label."""
    return int(np.count_nonzero(np.bincount(labels))) < priors.GROUPED * len(labels)


def design_effect(rows: Floats, outcome: Floats, labels: Ints) -> float:
    """Returns how many of these centred rows tell as much about the coefficients as one independent row."""
    if not is_grouped(labels):
        return 1.0
    # For a slope it is 1 + (m − 1)·ρ_x·ρ_y, for groups of m rows and intraclass correlations ρ.
    contrasts, counts = _contrasts(np.column_stack([rows, outcome]), labels), np.unique(labels, return_counts=True)[1]
    alike = (1 - _within(contrasts[:, :-1], rows)) * (1 - _within(contrasts[:, -1], outcome))
    return float(1 + (counts @ counts / len(labels) - 1) * alike)


class IndependentRows(NamedTuple):
    rows: Floats
    outcome: Floats
    labels: Ints
    within: float | None = None
    """For contrasts, the share of the features' variance that they held before they were scaled up to all of it."""


def independent_rows(rows: Floats, outcome: Floats, labels: Ints, unused: int) -> IndependentRows:
    """Returns the contrasts within groups where those tell most, or else one row a group.

    Labels from `unused` up are free.
    """
    shuffled = np.random.default_rng(SEED).permutation(len(labels))
    both, labels, within = np.column_stack([rows, outcome])[shuffled], labels[shuffled], None
    first, contrasts = np.unique(labels, return_index=True)[1], _contrasts(both, labels)
    size, shares = len(labels) / len(first), (_within(contrasts[:, :-1], rows), _within(contrasts[:, -1], outcome))
    large = size >= priors.LARGE_GROUP and shares[1] > priors.VARIES_WITHIN
    telling = len(contrasts) >= priors.LEAST_TO_JUDGE and (size - 1) * min(shares) >= priors.TELLING_CONTRASTS
    # Where features differ within a group only by errors of measurement, the signal lies between the groups.
    if min(shares) > 1e-12 and (large or (telling and _shows_signal(contrasts))):
        both, labels, within = contrasts / np.sqrt(shares[0]), unused + np.arange(len(contrasts)), shares[0]
    elif len(first) >= priors.LEAST_ROWS and np.ptp(both[first, -1]) > 0 and np.ptp(both[first, :-1], axis=0).any():
        both, labels = both[first], labels[first]
    both = both - both.mean(axis=0)
    return IndependentRows(both[:, :-1], both[:, -1], labels, within)


def with_group_noise(draws: Draws, outcome: Floats, labels: Ints, contrasts: Floats, within: float) -> Draws:
    """Adds the noise that a group shares, which contrasts do not show: the rest of the outcome's variance."""
    variance, seen, groups = outcome.var(ddof=1), contrasts.var(ddof=1), len(np.unique(labels))
    between = max(variance - seen * within, 0)
    doubt = between * ((groups - 1) / np.random.default_rng(SEED).chisquare(groups - 1, len(draws.noise)) - 1)
    noise = np.maximum(draws.noise + variance - seen + doubt, draws.noise * within)
    return replace(draws, snr=draws.snr * draws.noise / noise, noise=noise)


def _contrasts(values: Floats, labels: Ints) -> Floats:
    _, first, groups, counts = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    means = np.zeros((len(counts), values.shape[1]))
    np.add.at(means, groups, values / counts[groups, None])
    # A reflection that takes a group's mean to its first row leaves independent contrasts in the others.
    roots = np.sqrt(counts)[:, None]
    return np.delete(values - ((roots * means + values[first]) / (roots + 1))[groups], first, axis=0)


def _shows_signal(contrasts: Floats) -> bool:
    centred = contrasts - contrasts.mean(axis=0)
    study = diagonalise(centred[:, :-1], centred[:, -1], np.zeros((1, 0), int), errors_only=True)[0]
    return penalty_posterior(study).log_evidence > null_log_evidence(study)


def _within(contrasts: Floats, values: Floats) -> float:
    """Returns the share of the variance of these centred values that lies within groups."""
    total = np.vdot(values, values) / (len(values) - 1)
    return min(float(np.vdot(contrasts, contrasts) / len(contrasts) / total), 1) if total and len(contrasts) else 0.0
