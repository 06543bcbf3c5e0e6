"""The target, given a source that is known only by its model.

With f the model's predictions on the target's rows, the outcome is b·f plus a ridge regression on the features. If the
model's scale is known, b is most likely near 1, as a source's rows would be most likely alike. Otherwise, and in case
its units differ, f becomes one more column √g·f, whose coefficient has a mean of 0. The fit averages over b and g.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.advice import priors
from engine.advice.bayes.eigenbasis import Eigenbasis, diagonalise
from engine.advice.bayes.leave_out import Fit, average
from engine.advice.bayes.penalty_posterior import LOG_GRID, reference_prior
from engine.advice.bayes.posterior_draws import DRAWS, SEED, Draws, draw_signal, mix
from engine.advice.bayes.problem import Problem
from engine.advice.bayes.ridge import fit_ridge, fit_ridge_by_errors
from engine.base.arrays import Floats


@dataclass(frozen=True, eq=False)
class _Setting:
    study: Eigenbasis
    """The outcome less b·f, on the features and a last column √g·f."""
    slope: float
    """The slope b of the outcome on the model's predictions."""
    column_scale: float
    """√g over the spread of f."""
    given: Floats
    """f, in the study's basis."""
    penalty_prior: Floats | None


class ModelSource:
    def __init__(self, problem: Problem, mixture: Floats, alone: Fit) -> None:
        """Fits the model that `mixture` makes of the problem's models. `alone` is the target's own fit."""
        design, models = problem.design, problem.models
        predictions = design.baselines[0].removed_from(models.predictions @ mixture)
        self._learnt = float(models.learnt @ np.abs(mixture) / np.abs(mixture).sum())
        self._variance = float(predictions @ predictions / problem.target.dof)
        self._row_length = float(problem.target.eigenvalues.sum() / problem.target.dof)
        priors_of = {(0.0, variance): 1 / len(priors.MODEL_VARIANCES) for variance in priors.MODEL_VARIANCES}
        if models.scaled[mixture != 0].all():
            priors_of = {setting: (1 - priors.ON_ITS_SCALE) * mass for setting, mass in priors_of.items()}
            priors_of |= {(slope, 0.0): priors.ON_ITS_SCALE * mass for slope, mass in priors.MODEL_SLOPES.items()}
        self._settings, fits = [], []
        for slope, variance in priors_of:
            column_scale = float(np.sqrt(variance / (self._variance or 1.0)))
            rows = np.column_stack([design.coordinates[0], column_scale * predictions])
            remainder = design.outcomes[0] - slope * predictions
            study, basis = diagonalise(rows, remainder, problem.slots[0], design.baselines[0])
            prior = self._penalty_prior(study, remainder) if slope else None
            self._settings.append(_Setting(study, slope, column_scale, predictions @ basis, prior))
            fit = (fit_ridge_by_errors if problem.grouped else fit_ridge)(study, problem.target_slots, prior)
            on_models = (slope + fit.coefficients[-1] * column_scale) * mixture
            fits.append(replace(fit, coefficients=np.r_[fit.coefficients[:-1], on_models]))
        fit, self._weights = average(fits, np.array(list(priors_of.values())))
        # A posterior mean expects to gain as much as it departs from another fit.
        departure = np.square(fit.residuals - alone.residuals).sum() / (np.square(fit.residuals).sum() + 1e-300)
        self.fit = replace(fit, gain=float(np.log1p(departure)))

    def draws(self) -> Draws:
        return mix([partial(self._draw, setting) for setting in self._settings], self._weights)

    def _penalty_prior(self, study: Eigenbasis, remainder: Floats) -> Floats:
        """Returns the penalty's prior, for a study with about the source's signal less what its model has learnt."""
        # signal left = Var f·(1/learnt − ρ²), and λ = noise·(row length)/(signal left)
        signal = self._variance * (1 / self._learnt - priors.USUAL_LIKENESS**2) + 1e-12
        variance = remainder @ remainder / study.dof
        centre = np.log(max(variance - signal, variance / 2) * self._row_length / signal + 1e-12)
        tied = np.exp(-(((LOG_GRID - centre) / priors.LEFT_DOUBT) ** 2) / 2) / (priors.LEFT_DOUBT * np.sqrt(2 * np.pi))
        return np.log(priors.TIED * tied + (1 - priors.TIED) * np.exp(reference_prior(study)))

    def _draw(self, setting: _Setting) -> Draws:
        """Draws for the learning curve.

        There the model acts as a noiseless source, whose ρ² is the share of the signal that it gives.
        """
        study, given = setting.study, setting.given
        draws, rest = draw_signal(study, setting.penalty_prior)
        column, precisions = study.rows[:, -1], 1 / (study.eigenvalues + (draws.noise / draws.signal)[:, None])
        # The column's coefficient is N(cᵀ(D + λ)⁻¹Uᵀy, τ²(1 − cᵀ(D + λ)⁻¹c)), for its values c.
        unsure = np.sqrt(draws.signal * np.maximum(1 - precisions @ column**2, 0))
        on_column = precisions @ (column * study.outcome)
        on_column += unsure * np.random.default_rng(SEED + 1).standard_normal(DRAWS)
        slope = setting.slope + setting.column_scale * on_column
        known, signals = slope**2 * self._variance / self._row_length, rest + setting.slope * given
        lengths = np.linalg.norm(signals, axis=1)
        # A model that has learnt a share r² of its study's signal shows a correlation of rρ, and SSR = 2(1 − ρ).
        alike = signals @ given / np.maximum(lengths * np.linalg.norm(given), 1e-300)
        return replace(
            draws,
            snr=draws.snr * lengths**2 / np.maximum(np.square(rest).sum(axis=1), 1e-300),
            ssr=2 * (1 - np.clip(alike / np.sqrt(self._learnt), -1, 1)),
            signal=draws.signal + known,
            correlation=np.sign(slope) * np.sqrt(known / (draws.signal + known)),
            source_penalty=np.full(DRAWS, 1e-6),
            source_noise=draws.noise,
            source_size=np.full(DRAWS, 1e7),
        )
