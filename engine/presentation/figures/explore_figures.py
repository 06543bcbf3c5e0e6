"""A scenario's figures. Along its sweep they are the risk, its two parts, and the ratio of ensemble to pooled."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest

import numpy as np

from engine.base.arrays import Floats
from engine.base.strategies import Strategy
from engine.explore import settings_words, wording
from engine.explore.curves import RiskCurves, is_logarithmic
from engine.explore.exploration import Exploration
from engine.presentation.figures.explore_maps import pooling_figure, rmse_label, size_figure
from engine.presentation.figures.explore_measured import in_rmse, measured_note, measured_points, rmse_limits, style_of
from engine.presentation.figures.explore_r2 import R2_AXIS, in_r2, r2_limits
from engine.presentation.figures.figure import Axis, Figure, Line, Mark, Points, Rule
from engine.presentation.figures.style import DOTTED_GUIDE, GUIDE, INK, Style
from engine.simulation.results import RunningMean, SimulatedRisks
from engine.theory.parameters import BASICS, Parameter
from engine.theory.risks import Risk
from engine.theory.scenario import STRATEGIES, Scenario, Tuning

ERROR_AXIS = "Excess error (noise = 1)"
_BIAS = "The error that would remain with no noise: signal that the fit misses, and the sources' shift."
_VARIANCE = "The error that comes from fitting the noise. Bias and variance add up to the whole error."
_RULE = "Song's rule chooses between the two fits by each data set's estimates, and the oracle by the true numbers."
_PEAK = "Where samples match features, a fit with\nno penalty chases noise, and goes off the chart."
_BELOW_ZERO = 0.005
_SYMBOLS = ("t", "o", "s", "d")
_PIN_STROKES = ((1.2, 0.55), (3.0, 0.4), (5.0, 0.25))
"""The width and opacity of each pin's lines."""
MOST_PINS = len(_PIN_STROKES)
_SWEEPS_WITH_PEAKS = (Parameter.FEATURES, Parameter.TARGET_SIZE, Parameter.SOURCE_SIZE)
_NOTHING = np.empty(0), np.empty(0)
_STAR_SIZE = 11
_ORACLE = replace(GUIDE, dashes=())


@dataclass(frozen=True)
class _Series:
    """One set of curves, and how it is told from the others."""

    curves: RiskCurves
    simulated: SimulatedRisks | None = None
    label: str = ""
    width: float = 2.0
    opacity: float = 1.0
    symbol: str | None = None
    pinned: bool = False

    def marks(self, name: str, style: Style, theory: Floats, simulated: RunningMean | None = None) -> Iterator[Mark]:
        """Yields a strategy's marks.

        The legend names each strategy once and each set of curves once, and not every pair of them.
        """
        full_name = f"{name}, {self.label}" if self.label else name
        drawn = replace(style, symbol=self.symbol or style.symbol)
        has_theory = np.isfinite(theory).any()
        if has_theory:
            yield Line(full_name, self.curves.values, theory, drawn, self.width, self.opacity, listed=not self.label)
            if self.label and not self.pinned:
                yield Line(name, *_NOTHING, style)
        if simulated:
            x, interval = np.array(self.curves.sweep.values, float), simulated.interval
            size = _STAR_SIZE if drawn.symbol == "star" else Points.size
            yield Points(full_name, x, simulated.mean, drawn, None, interval, size, self.opacity, listed=not self.label)
            if self.label and not has_theory:
                yield Points(name, *_NOTHING, style)

    def legend_entry(self) -> Iterator[Mark]:
        if name := self.label[:1].upper() + self.label[1:]:
            yield Line(name, *_NOTHING, INK, self.width, self.opacity)
            if self.simulated and self.symbol:
                yield Points(name, *_NOTHING, replace(INK, symbol=self.symbol), opacity=self.opacity)


@dataclass(frozen=True)
class ScenarioFigures:
    exploration: Exploration
    simulated: Sequence[SimulatedRisks] = ()
    pinned: Sequence[Exploration] = ()
    log_x: bool | None = None
    """None follows the spacing of the sweep."""
    log_y: bool = False
    r2: bool = False
    """Whether the error is shown as R², where the scenario has one."""

    def every(self) -> list[Figure]:
        return [*self.risk(), *self.bias_and_variance(), *self.ratio(), *self.pooling_map(), *self.size_map()]

    def pooling_map(self) -> list[Figure]:
        return [pooling_figure(found)] if (found := self.exploration.pooling_map) else []

    def size_map(self) -> list[Figure]:
        return [size_figure(found)] if (found := self.exploration.size_map) else []

    def risk(self) -> list[Figure]:
        as_r2 = self.r2 and wording.has_r2(self.exploration.scenario)
        marks = self._strategy_marks(lambda risk: risk.total, with_points=True, as_r2=as_r2)
        title, label, better = "Prediction error in the target study", ERROR_AXIS, "Lower"
        if as_r2:
            title, label, better = "How well new samples of your study are predicted", R2_AXIS, "Higher"
        caption = f"{better} is better. Lines are theory. {self._simulation_note()}"
        if Strategy.SONG_RULE in self.exploration.scenario.strategies:
            for curves in self.exploration.curves:
                oracle = Line("Oracle", curves.values, curves.oracle, _ORACLE, 9, 0.25)
                marks.insert(0, in_r2(oracle, curves) if as_r2 else oracle)
            caption = f"{caption.strip()} {_RULE}"
        if origin := self.exploration.scenario.origin:
            marks, label = [*(in_rmse(mark, origin) for mark in marks), *self._measured], rmse_label(origin)
            if self._measured:
                caption = f"{caption.strip()} {measured_note(origin)}"
        return [self._figure("risk", title, label, marks, caption)]

    def bias_and_variance(self) -> list[Figure]:
        """Returns two figures on one scale."""
        bias, variance = self._strategy_marks(lambda risk: risk.bias), self._strategy_marks(lambda risk: risk.variance)
        return [
            self._figure("bias", "Bias", ERROR_AXIS, bias, _BIAS, beside=variance),
            self._figure("variance", "Variance", ERROR_AXIS, variance, _VARIANCE, beside=bias),
        ]

    def ratio(self) -> list[Figure]:
        """Returns the figure of the ratio, if the scenario has both strategies."""
        pair = Strategy.ENSEMBLE, Strategy.POOLED
        if not set(pair) <= set(self.exploration.scenario.strategies):
            return []
        marks: list[Mark] = []
        for series in self._series:
            if set(pair) <= set(series.curves.risks):
                with np.errstate(divide="ignore", invalid="ignore"):
                    ratio = series.curves.risks[pair[0]].total / series.curves.risks[pair[1]].total
                simulated = series.simulated.ratio(*pair) if series.simulated else None
                marks += series.marks("Ensemble ÷ pooled", INK, ratio, simulated)
        first = self.exploration.curves[0]
        if np.isfinite(first.limiting_ratio).any() and all(
            np.array_equal(first.limiting_ratio, other.limiting_ratio, equal_nan=True)
            for other in self.exploration.curves
        ):
            name = "Corollary 2.6, best penalty" if first.scenario.penalty else "Corollary 2.6"
            marks.insert(0, Line(name, first.values, first.limiting_ratio, _ORACLE, 7, 0.3))
        thresholds = sorted(filter(None, {curves.ensemble_threshold for curves in self.exploration.curves}))
        marks += [Rule("Threshold of 2.6(3b)", value, True, replace(INK, dashes=(6, 3))) for value in thresholds]
        marks.append(Rule("Equal error", 1.0, vertical=False, listed=False))
        caption = "Above 1, one pooled fit beats averaging separate fits. Lines are theory. " + self._simulation_note()
        return [self._figure("ensemble-ratio", "Ensemble against pooled", "Ratio of excess errors", marks, caption)]

    @cached_property
    def _measured(self) -> list[Points]:
        return list(measured_points(self.exploration.scenario, self.exploration.curves[0].sweep.parameter))

    @cached_property
    def _series(self) -> list[_Series]:
        """Lists the sets of curves with the pinned ones first, so that those lie underneath."""
        current, series = self.exploration, []
        parameter = current.curves[0].sweep.parameter
        for number, (pin, (width, opacity)) in enumerate(zip(self.pinned, _PIN_STROKES, strict=False), 1):
            for curves in pin.curves:
                if curves.sweep.parameter is parameter and _same_units(pin.scenario, current.scenario):
                    label = f"pin {number}{_differences(curves.scenario, current.scenario, parameter)}"
                    series.append(_Series(curves, None, label, width, opacity, pinned=True))
        compare, count = current.scenario.compare, len(current.curves)
        for place, (curves, simulated) in enumerate(zip_longest(current.curves, self.simulated)):
            if compare:
                label, rank = wording.setting(compare.parameter, compare.values[place]), (place + 1) / count
                series.append(_Series(curves, simulated, label, 0.8 + 1.8 * rank, 0.4 + 0.6 * rank, _SYMBOLS[place]))
            else:
                series.append(_Series(curves, simulated))
        return series

    def _strategy_marks(
        self, quantity: Callable[[Risk], Floats], *, with_points: bool = False, as_r2: bool = False
    ) -> list[Mark]:
        marks: list[Mark] = []
        for strategy in STRATEGIES:
            for series in self._series:
                if strategy in series.curves.risks:
                    name = wording.strategy_name(series.curves.scenario, strategy)
                    simulated = series.simulated.risk(strategy) if series.simulated and with_points else None
                    theory = quantity(series.curves.risks[strategy])
                    for mark in series.marks(name, style_of(series.curves.scenario, strategy), theory, simulated):
                        marks.append(in_r2(mark, series.curves) if as_r2 else mark)
        return marks

    def _simulation_note(self) -> str:
        if not self.simulated:
            return ""
        replicates = min(risks.replicates for risks in self.simulated)
        return settings_words.simulation(self.exploration.scenario, replicates)

    def _figure(
        self, key: str, title: str, y_label: str, marks: list[Mark], caption: str, beside: Sequence[Mark] = ()
    ) -> Figure:
        scenario, curves = self.exploration.scenario, self.exploration.curves
        sweep = curves[0].sweep
        log_x = is_logarithmic(sweep) if self.log_x is None else self.log_x
        # The error of predicting zero, or a ratio of 1, is never part of a peak.
        ordinary = max(curve.scenario.snr for curve in curves) if y_label == ERROR_AXIS else 1.0
        limits = self._y_limits([*marks, *beside], ordinary if sweep.parameter.sets in _SWEEPS_WITH_PEAKS else np.inf)
        if scenario.origin and key == "risk":
            limits = rmse_limits(marks, self._measured)
        if y_label == R2_AXIS:
            limits = r2_limits(marks)
        note = _why_off_the_chart(scenario, sweep.parameter, marks, limits, y_label) if key != "bias" else ""
        if scenario.penalty is Tuning.LEAVE_ONE_OUT and sweep.parameter is not Parameter.PENALTY:
            caption = f"{caption.strip()} At a step, the tuning moves to its next penalty."
        peaks = {curve.peak for curve in curves if curve.peak is not None}
        varied = [sweep.parameter, *([scenario.compare.parameter] if scenario.compare else [])]
        caption = f"{caption.strip()} {settings_words.settings(scenario, varied)}"
        entries = [mark for series in self._series for mark in series.legend_entry()]
        guides = [Rule("Samples = features", peak, True, DOTTED_GUIDE) for peak in sorted(peaks)]
        if not scenario.compare and sweep.values[0] <= (now := scenario.value(sweep.parameter)) <= sweep.values[-1]:
            guides.append(Rule("Current setting", now, True, replace(GUIDE, dashes=())))
        x_limits = None
        if shown := [value for value in curves[0].values.tolist() if value > 0 or not log_x]:
            low, high = shown[0], shown[-1]
            pad = 0.015 * (high - low)
            x_limits = (low / 1.05, high * 1.05) if log_x else (low - pad, high + pad)
        x_axis = Axis(sweep.parameter.axis_label, log_x, x_limits)
        y_axis = Axis(y_label, self.log_y and y_label != R2_AXIS, limits)
        return Figure(key, title, x_axis, y_axis, (*guides, *marks, *entries), caption, note)

    def _y_limits(self, marks: list[Mark], ordinary: float) -> tuple[float, float] | None:
        """Takes the limits from the theory, so that arriving points do not move the frame. A peak is cut off."""
        drawn = {mark.name for mark in marks if isinstance(mark, Line)}
        shown: list[Line | Points] = [mark for mark in marks if isinstance(mark, Line)]
        shown += [mark for mark in marks if isinstance(mark, Points) and mark.name not in drawn]
        lines = [mark.y[np.isfinite(mark.y) & (mark.y > 0)] for mark in shown]
        if not (lines := [line for line in lines if line.size]):
            return None
        lowest, highest = min(line.min() for line in lines), max(line.max() for line in lines)
        typical = max(np.sort(line)[len(line) // 2] for line in lines)
        ceiling = max(2.2 * typical, 1.2 * ordinary) * (10 if self.log_y else 1)
        unbounded = any(np.isinf(mark.y).any() for mark in marks if isinstance(mark, Line))
        cut_above = (1.5 if unbounded else 4) * ceiling
        top = ceiling if highest > cut_above else 1.12 * highest
        return (float(max(lowest / 1.2, top * 1e-6)) if self.log_y else 0.0), float(top)


def _why_off_the_chart(
    scenario: Scenario, swept: Parameter, marks: list[Mark], limits: tuple[float, float] | None, y_label: str
) -> str:
    """Returns the words for a plot that a curve leaves, or "" if none does."""
    lines = [mark.y for mark in marks if isinstance(mark, Line)]
    if not limits or not any(((y < -_BELOW_ZERO) if y_label == R2_AXIS else (y > limits[1])).any() for y in lines):
        return ""
    if swept.sets in _SWEEPS_WITH_PEAKS and not isinstance(scenario.penalty, Tuning):
        return _PEAK if scenario.penalty == 0 else _PEAK.replace("no penalty", "so small a penalty")
    if y_label == R2_AXIS:
        return "Below 0, the fit does worse\nthan guessing the mean."
    return "The peak is cut off.\nA log axis shows more of it."


def _same_units(one: Scenario, other: Scenario) -> bool:
    return (one.origin and one.origin.noise_sd) == (other.origin and other.origin.noise_sd)


def _differences(pinned: Scenario, current: Scenario, swept: Parameter) -> str:
    """Returns the pinned scenario's basic numbers that are not the current ones, in brackets."""
    words = []
    for parameter in BASICS:
        value = pinned.value(parameter)
        if parameter is not swept and np.isfinite(value) and value != current.value(parameter):
            words.append(wording.setting(parameter, value))
    if pinned.penalty != current.penalty and isinstance(pinned.penalty, Tuning):
        words.append(f"{pinned.penalty.replace('_', '-')} penalty")
    return f" ({', '.join(words[:2])})" if words else ""
