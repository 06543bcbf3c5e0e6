"""The target, given a source that is known only by its model.

The model's predictions f on the target's rows, standardised, become one more column √g·f, which adds g·ffᵀ to the
Gram matrix. The fit is the average over g. It cares nothing for the source's units, and its errors need no source rows.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from engine.advice import priors
from engine.advice.bayes.eigenbasis import Eigenbasis, diagonalise
from engine.advice.bayes.leave_out import Fit, average
from engine.advice.bayes.posterior_draws import DRAWS, SEED, Draws, draw_signal, mix
from engine.advice.bayes.problem import Problem
from engine.advice.bayes.ridge import fit_ridge, fit_ridge_by_errors
from engine.base.arrays import Floats


class ModelSource:
    def __init__(self, problem: Problem, mixture: Floats) -> None:
        """`mixture` combines the problem's models into this one."""
        design = problem.design
        predictions = design.baselines[0].removed_from(problem.models.predictions @ mixture)
        self._learnt = float(problem.models.learnt @ np.abs(mixture) / np.abs(mixture).sum())
        spread = float(np.sqrt(predictions @ predictions / problem.target.dof)) or 1.0
        self._row_length = float(problem.target.eigenvalues.sum() / problem.target.dof)
        self._studies, fits = [], []
        for root in np.sqrt(priors.MODEL_VARIANCES):
            rows = np.column_stack([design.coordinates[0], root * predictions / spread])
            self._studies.append(diagonalise(rows, design.outcomes[0], problem.slots[0], design.baselines[0])[0])
            fit = (fit_ridge_by_errors if problem.grouped else fit_ridge)(self._studies[-1], problem.target_slots)
            on_models = fit.coefficients[-1] * root / spread * mixture
            fits.append(replace(fit, coefficients=np.r_[fit.coefficients[:-1], on_models]))
        self.fit: Fit
        self.fit, self._weights = average(fits, np.ones(len(fits)))

    def draws(self) -> Draws:
        return mix([partial(self._draw, each) for each in self._studies], self._weights)

    def _draw(self, study: Eigenbasis) -> Draws:
        """In the learning curve, the model acts as a noiseless source whose ρ² is the share of signal that it gives."""
        draws, signals = draw_signal(study)
        column, variances = study.rows[:, -1], study.eigenvalues + (draws.noise / draws.signal)[:, None]
        # Its coefficient is b | y ~ N(cᵀ(D + λ)⁻¹Uᵀy, τ²(1 − cᵀ(D + λ)⁻¹c)), for its column c.
        unsure = np.sqrt(draws.signal * np.maximum(1 - (1 / variances) @ column**2, 0))
        slope = (1 / variances) @ (column * study.outcome) + unsure * np.random.default_rng(SEED + 1).standard_normal(
            DRAWS
        )
        known = slope**2 * (column @ column) / study.dof / self._row_length
        # A model that has learnt a share r² of its study's signal shows a correlation of rρ, and SSR = 2(1 − ρ).
        alike = signals @ column / np.maximum(np.linalg.norm(signals, axis=1) * np.linalg.norm(column), 1e-300)
        return replace(
            draws,
            ssr=2 * (1 - np.clip(alike / np.sqrt(self._learnt), -1, 1)),
            signal=draws.signal + known,
            correlation=np.sign(slope) * np.sqrt(known / (draws.signal + known)),
            source_penalty=np.full(DRAWS, 1e-6),
            source_noise=draws.noise,
            source_size=np.full(DRAWS, 1e7),
        )
