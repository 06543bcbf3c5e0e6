"""Risk along a scenario's sweep, at enough points to draw a smooth line."""

from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Floats
from engine.base.progress import SILENT, Progress
from engine.base.strategies import Strategy
from engine.theory.cases import Cases
from engine.theory.ensemble_ratio import limiting_ratio, pooling_margin
from engine.theory.parameters import Parameter
from engine.theory.risks import Risk, expected_risks
from engine.theory.scenario import RULE_CHOICES, Scenario, Sweep, Tuning

POINTS, _FEW_POINTS = 200, 24
_AROUND_PEAK = np.array([-8, -4, -2, 0, 2, 4, 8])


@dataclass(frozen=True)
class RiskCurves:
    scenario: Scenario
    sweep: Sweep
    values: Floats
    risks: dict[Strategy, Risk]
    limiting_ratio: Floats
    """Ensemble over pooled risk by Corollary 2.6; NaN where it does not apply."""
    peak: float | None
    """The value at which the pooled rows match the features, if the fit has no penalty and the sweep gets there."""
    ensemble_threshold: float | None
    """The value at which, by Corollary 2.6(3b), the pooled interpolator and the ensemble change places."""

    @property
    def oracle(self) -> Floats:
        """Returns the risk of choosing between pooling and not with the true SNR and SSR in hand."""
        return np.minimum(*(self.risks[choice].total for choice in RULE_CHOICES))

    def current_risks(self) -> dict[Strategy, float]:
        """Returns the risks at the scenario's own value of the swept parameter, if the curves reach it."""
        here = np.flatnonzero(self.values == self.scenario.value(self.sweep.parameter))
        return {strategy: float(risk.total[index]) for strategy, risk in self.risks.items() for index in here}


def risk_curves(scenario: Scenario, sweep: Sweep, progress: Progress = SILENT) -> RiskCurves:
    parameter, low, high = sweep.parameter, sweep.values[0], sweep.values[-1]
    values = _spaced(scenario, sweep)
    if parameter.limits.whole:
        values = np.rint(values)
    peaks = _peaks(scenario, parameter)
    # Without points at each peak, a line would step over it at a height that depends on where the others fall.
    step = 1 if parameter.limits.whole else 1 / max(scenario.rows, 1)
    extra = np.append(np.add.outer(peaks, step * _AROUND_PEAK), scenario.value(parameter))
    values = np.unique(np.concatenate([values, sweep.values, extra[(extra >= low) & (extra <= high)]]))
    cases = Cases.of(scenario, {parameter: values})
    risks = expected_risks(cases, progress=progress)
    peak = None
    if scenario.penalty == 0 and Strategy.POOLED in risks and peaks and low <= peaks[0] <= high:
        peak = peaks[0]
    return RiskCurves(scenario, sweep, values, risks, limiting_ratio(cases), peak, _root(values, pooling_margin(cases)))


def _root(values: Floats, margin: Floats) -> float | None:
    """Returns the value at which a rising `margin` passes 0, if it does."""
    known = np.isfinite(margin)
    crosses = known.any() and margin[known][0] < 0 < margin[known][-1]
    return float(np.interp(0, margin[known], values[known])) if crosses else None


def is_logarithmic(sweep: Sweep) -> bool:
    """Returns whether the values are spaced by a constant factor."""
    values = np.array(sweep.values)
    if len(values) < 3 or values[0] <= 0 or values[-1] < 10 * values[0]:
        return False
    even = np.geomspace(values[0], values[-1], len(values))
    rounding = 0.5 if sweep.parameter.limits.whole else 0
    return bool(np.allclose(values, even, rtol=0.01, atol=rounding))


def default_sweep(scenario: Scenario, parameter: Parameter) -> Sweep:
    """Returns a range that holds the current value and, where it is within reach, the peak."""
    value, features, rows = scenario.value(parameter), scenario.features, scenario.rows
    match parameter:
        case Parameter.SNR:
            low, high = _round_up(min(0.1, value / 10) or 0.1), _round_up(max(100, 2 * value))
        case Parameter.PENALTY:
            low, high = 0.1, _round_up(max(100 * features, 2 * np.nan_to_num(value)))
        case Parameter.SSR:
            low, high = 0, _round_up(max(1, 2 * value))
        case Parameter.FEATURES:
            high = _round_up(max(1.5 * features, 2 * rows, 42))
            low = high / 21
        case Parameter.FEATURES_PER_SAMPLE:
            high = _round_up(max(1.5 * value, 3))
            low = high / 21
        case _:
            low, high = 0, _round_up(max(2 * value, min(1.6 * features, 10 * rows), 20))
    clip = parameter.limits.clip
    return Sweep.between(parameter, clip(low), clip(high), 21, parameter in (Parameter.SNR, Parameter.PENALTY))


def _spaced(scenario: Scenario, sweep: Sweep) -> Floats:
    """Returns the values to compute. A tuned fit has no peak and bends most at the start, so a costly one gets few."""
    low, high, count = sweep.values[0], sweep.values[-1], len(scenario.sources)
    few = scenario.penalty is Tuning.BEST and (count >= 10 or count * len(scenario.band_shares) > 60)
    if is_logarithmic(sweep):
        return np.geomspace(low, high, _FEW_POINTS if few else POINTS)
    if few:
        return low + (high - low) * np.linspace(0, 1, _FEW_POINTS)[:-1] ** 2
    return np.linspace(low, high, POINTS)


def _round_up(value: float) -> float:
    """Rounds up to one significant digit."""
    unit = 10 ** np.floor(np.log10(value))
    return float(f"{np.ceil(value / unit - 1e-9) * unit:.1g}")


def _peaks(scenario: Scenario, parameter: Parameter) -> list[float]:
    """Returns the values at which the pooled fit, and then each study's own, has as many rows as features."""
    if scenario.penalty != 0 and all(scenario.ensemble_penalties or ()):
        return []
    varying = np.average(np.array(scenario.target_variances) > 0, weights=scenario.band_shares)
    rank, target, sources = round(scenario.features * varying), scenario.target_size, scenario.sources
    source_rows = scenario.value(Parameter.SOURCE_SIZE)
    match parameter:
        case Parameter.SOURCE_SIZE:
            return [rank - target, rank]
        case Parameter.TARGET_SIZE:
            return [rank - source_rows, rank]
        case Parameter.FEATURES | Parameter.FEATURES_PER_SAMPLE:
            unit = 1 if parameter is Parameter.FEATURES else max(scenario.rows, 1)
            sizes = (scenario.rows, target, *(source.size for source in sources))
            return [round(size / varying) / unit for size in sizes]
    return []
