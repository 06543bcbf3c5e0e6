"""The verdict and the forecast, which rest on the same draws."""

from dataclasses import replace

import numpy as np

from engine.advice import priors
from engine.advice.bayes.posterior_draws import Draws
from engine.advice.results.analysis import Estimate, Forecast
from engine.advice.results.predictor import Scale
from engine.advice.sample_size import forecast
from engine.advice.sample_size.curves import Curves, RidgeTheory, lasso_curves
from engine.advice.sample_size.spectrum import estimate_spectrum
from engine.advice.strategies.compare import Candidate, Comparison
from engine.advice.strategies.scoring import Score
from engine.advice.strategies.sparse import FOLDS
from engine.advice.strategies.table import CLEAR_WINS
from engine.advice.strategies.verdict import GAIN_DRAWS, decide, pooling_gain
from engine.base.arrays import Flags, Floats
from engine.base.errors import InputError
from engine.base.strategies import Strategy


class Outlook:
    def __init__(self, comparison: Comparison, variance: float, asked: Strategy | None) -> None:
        """`variance` is the outcome's, and `asked` a strategy to use in place of the advised one."""
        self._lead = lead = comparison.lead
        self.borrowing, self._problem = comparison.borrowing, lead.problem
        self.spectrum, row_length = estimate_spectrum(lead.problem, lead.standardised.count)
        self.theory = RidgeTheory(self.spectrum, row_length)
        self.sizes = forecast.forecast_sizes(rows := len(lead.target.rows))
        self.now = int(np.searchsorted(self.sizes, rows))
        # Theory counts independent rows, of which the intercept takes one.
        self.samples = np.maximum(self.sizes * lead.problem.effective_rows / rows, 2)
        measured = Score.of(self.borrowing.fit.residuals, lead.problem.present).mse if lead.problem.grouped else np.inf
        self.draws = self.theory.plausible(self.borrowing.draws, self.samples[self.now], GAIN_DRAWS, measured)
        self._expected = self.theory.gain(self.draws, self.samples[self.now])
        self.verdict = decide(comparison.candidates, CLEAR_WINS, self._expected, self.borrowing.draws.snr)
        if asked and asked not in comparison.candidates:
            raise InputError(f'The strategy "{asked}" needs a source of another kind than there is.')
        self.strategy = asked or self.verdict.strategy
        self.chosen = self.verdict.candidates[self.strategy]
        self.advised = self._forecast(self.verdict.strategy, variance)
        self.forecast = (
            self.advised if self.strategy is self.verdict.strategy else self._forecast(self.strategy, variance)
        )

    def error(self) -> Estimate:
        """Today's RMSE. Its interval is at least the held-out one, which assumes nothing of the model."""
        own, measured = Estimate.of(np.sqrt(self.forecast.recommended[:, self.now])), self.chosen.score.rmse()
        factor = own.value / measured.value
        return Estimate(own.value, min(own.low, measured.low * factor), max(own.high, measured.high * factor))

    def errors(self) -> dict[Strategy, Estimate]:
        """Each strategy's held-out error, moved as the model moves the chosen one's, since all share the same luck.

        The fit without sources is where the verdict's posterior has it, so that the table agrees with the verdict.
        """
        errors, own = {each: found.score.rmse() for each, found in self.verdict.candidates.items()}, self.error()
        factors = dict.fromkeys(errors, own.value / errors[self.strategy].value) | {Strategy.MEAN_ONLY: 1.0}
        if self.chosen.sources and not self.chosen.unpooled:
            alone = float(np.sqrt(np.median(self.forecast.alone[:, self.now])))
            factors[Strategy.TARGET_ONLY] = alone / errors[Strategy.TARGET_ONLY].value
        moved = {each: Estimate(*(factors[each] * end for end in vars(errors[each]).values())) for each in errors}
        return moved | {self.strategy: own}

    def worth(self, most: float) -> Estimate:
        """Of the advised sources together."""
        return forecast.worth(self.advised, self.now, self.verdict.gain, most)

    def source_worth(self, k: int, most: float) -> Estimate:
        """Its share of the gain is what theory expects of it alone, and nothing in the draws where it is of no use."""
        used, judgement = self.verdict.candidates[self.verdict.strategy].sources, self.borrowing.judgements[k]
        if used == (k,):
            return self.worth(most)
        own = self.theory.gain(judgement.draws, self.samples[self.now]) + 1e-9
        shares = np.minimum(own / max(self._expected.mean(), 1e-9), 1) * judgement.useful
        shares = np.quantile(shares, (np.arange(GAIN_DRAWS) + 0.5) / GAIN_DRAWS, method="inverted_cdf")
        gain = shares * np.maximum(self.verdict.gain, 0)
        # A source that the advised method cannot use is worth nothing to it today.
        return forecast.worth(self.advised, self.now, gain if k in used else gain - np.median(gain), most)

    def ridge_curves(self, draws: Draws, overlap: float = 0.0) -> Curves:
        """Further rows overlap with a source as today's do, so each replaces that much of a source's row."""
        return self.theory.curves(draws, self.samples, overlap * (self.samples - self.samples[self.now]))

    def _forecast(self, strategy: Strategy, variance: float) -> Forecast:
        candidates, problem = self.verdict.candidates, self._problem
        chosen, mean = candidates[strategy], candidates[Strategy.MEAN_ONLY]
        fitted = Score.of(chosen.fits[0].residuals, problem.present)
        with_rows = [k for k in chosen.sources if k < len(problem.sources)]
        overlap, power, unit = problem.overlap(with_rows), self._power(chosen, mean, fitted), self._unit(mean)
        curves = _raised(self.ridge_curves(self.draws, overlap), power)
        modelled = unit * (curves.pooled if chosen.sources else curves.alone)[:, self.now]
        described = strategy in (Strategy.TARGET_ONLY, Strategy.POOLED_WITH_SHIFT) and not (overlap or problem.grouped)
        described = described and self._lead.way.link.scale is Scale.PLAIN
        errors = forecast.todays_error(chosen.score, modelled if described else None, GAIN_DRAWS)
        if overlap or problem.grouped:
            curves = _with_more_noise(curves, self.now, errors / unit, bool(chosen.sources))
        if strategy is Strategy.SPARSE:
            lent = sum(problem.sources[k].study.dof for k in with_rows) - overlap * self.samples[self.now]
            features, working = self._lead.standardised.count, (errors / unit) ** (1 / power)
            in_a_fold, truly = self.samples[self.now] * (1 - 1 / FOLDS), self._truly_sparse(chosen)
            lasso = lasso_curves(
                chosen.fits[0].coefficients, features, working, self.samples, max(in_a_fold, 2), max(lent, 0)
            )
            curves, own = _mixed(_raised(lasso, power), curves, truly)
            # The folds had fewer rows than the model has, which matters on the Lasso's steep curve.
            errors = np.where(own, np.clip(unit * curves.pooled[:, self.now], errors * (1 - 1 / FOLDS), errors), errors)
        gain = self.verdict.gain if strategy is self.verdict.strategy else self._gain_of(chosen)
        variances = forecast.outcome_variances(variance, chosen.score, mean.score, errors)
        return forecast.anchor(curves, self.sizes, self.now, errors, gain if chosen.sources else None, variances, unit)

    def _truly_sparse(self, lasso: Candidate) -> float:
        """Its probability. A narrow win over ridge is often luck, and the error then falls as ridge's does."""
        candidates = self.verdict.candidates
        ridge = candidates[Strategy.POOLED_WITH_SHIFT if lasso.sources else Strategy.TARGET_ONLY].score
        # A win by z standard errors has a Bayes factor of about exp(z²/2).
        z = max(np.log(ridge.mse / lasso.score.mse) / lasso.score.paired_error(ridge), 0)
        return float(1 / (1 + (1 / priors.SPARSE_PRIOR - 1) * np.exp(-(z**2) / 2)))

    def _gain_of(self, chosen: Candidate) -> Floats:
        alone = chosen.unpooled or self.verdict.candidates[Strategy.TARGET_ONLY]
        return pooling_gain(chosen.score, alone.score, self._expected)

    def _unit(self, mean: Candidate) -> float:
        """The error with no features and a known baseline, in the outcome's own units."""
        return (
            self._lead.spread**2
            if self._lead.way.link.scale is not Scale.LOG
            else mean.score.mse / (1 + 1 / self._problem.target.dof)
        )

    def _power(self, chosen: Candidate, mean: Candidate, fitted: Score) -> float:
        """Takes the unexplained share on the scale of the fit to that in the outcome's own units, and keeps 1 at 1."""
        if self._lead.way.link.scale is Scale.PLAIN:
            return 1.0
        own, working = (
            chosen.score.mse / mean.score.mse,
            fitted.mse / Score.of(mean.fits[0].residuals, self._problem.present).mse,
        )
        # Near 1 the ratio of the logarithms is all noise, so both are lengthened a little.
        return float(np.clip((min(np.log(own), 0) - 0.3) / (min(np.log(working), 0) - 0.3), 0.5, 1.5))


def _raised(curves: Curves, power: float) -> Curves:
    return Curves(curves.pooled**power, curves.alone**power, curves.noise**power)


def _mixed(first: Curves, second: Curves, share: float) -> tuple[Curves, Flags]:
    """This share of the draws from the first, and which those are."""
    own = forecast.shuffled_quantiles(len(first.noise), 2) < share
    pairs = zip(vars(first).values(), vars(second).values(), strict=True)
    return Curves(*(np.where(own, a.T, b.T).T for a, b in pairs)), own


def _with_more_noise(curves: Curves, now: int, errors: Floats, pooled: bool) -> Curves:
    """Where rows are not independent, theory knows the least noise but not today's error.

    An error above theory's comes from differences between groups, which more rows do not remove. One below it comes
    from a source's copies of the samples, which help today but cannot lower the noise.
    """
    theory, noise = (curves.pooled if pooled else curves.alone)[:, now], curves.noise
    floor = np.clip(noise + np.maximum(errors - theory, 0), errors * noise / theory, errors * 0.97)
    stretch = ((errors - floor) / (theory - noise))[:, None]
    lifted = (floor[:, None] + stretch * (each - noise[:, None]) for each in (curves.pooled, curves.alone))
    return replace(curves, pooled=next(lifted), alone=next(lifted), noise=floor)
