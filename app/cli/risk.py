"""`poolwise risk`: the theoretical and simulated risks of a scenario, as a table or as JSON."""

import argparse
import math
import sys
from collections.abc import Iterator
from dataclasses import asdict, replace
from decimal import Decimal, DecimalException
from itertools import zip_longest
from pathlib import Path
from typing import Any

from app.cli import export_options
from app.cli.output import print_json
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.progress import SILENT, Progress
from engine.base.strategies import Strategy
from engine.explore import wording
from engine.explore.exploration import explore, with_sweep
from engine.explore.maps import best_subsample
from engine.explore.presets import preset, presets
from engine.explore.scenario_file import read_scenario, to_dict
from engine.presentation.figures.explore_figures import ScenarioFigures
from engine.presentation.figures.figure import Figure
from engine.simulation.results import SimulatedRisks
from engine.simulation.run import simulate
from engine.theory import closed_forms
from engine.theory.budget import SampleBudget
from engine.theory.cases import Cases
from engine.theory.parameters import BASICS, Parameter
from engine.theory.risks import expected_risks
from engine.theory.scenario import MOST_VALUES, SIMULATED_ONLY, STRATEGIES, Scenario, Source, Sweep, Tuning

_SCENARIO_REPLICATES = object()
_DEFAULT_REPLICATES = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Any one number may be a range START:STOP:STEP, with both ends included. Numbers given with a preset or a "
        f"scenario replace its own. Presets: {', '.join(ready.name for ready in presets())}."
    )
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--preset", metavar="NAME", help="start from a ready-made scenario")
    start.add_argument("--scenario", metavar="FILE", type=Path, help="start from a scenario file")
    for parameter in BASICS:
        if parameter is Parameter.PENALTY:
            metavar, text = "L|best|leave-one-out", f"{parameter.meaning} Default: 0."
        else:
            metavar, text = "N" if parameter.limits.whole else "X", parameter.meaning
        parser.add_argument(_option(parameter), metavar=metavar, help=text)
    parser.add_argument(
        "--spectrum", metavar="FILE", type=Path, help="a table of eigenvalues, which also sets the number of features"
    )
    parser.add_argument(
        "--budget",
        metavar=("TOTAL", "TARGET_COST", "SOURCE_COST"),
        type=float,
        nargs=3,
        help="also find the best split of this total, at these costs for one sample",
    )
    parser.add_argument(
        "--simulate",
        metavar="REPLICATES",
        type=int,
        nargs="?",
        default=0,
        const=_SCENARIO_REPLICATES,
        help=f"also simulate; with no number, as often as the scenario says, or else {_DEFAULT_REPLICATES} times",
    )
    parser.add_argument("--seed", metavar="S", type=int, help="the simulation's random seed (default: 0)")
    parser.add_argument("--json", action="store_true", help="print JSON alone")
    export_options.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    scenario, options = scenario_from(arguments), export_options.figure_options(arguments)
    simulated = _simulate(scenario) if scenario.replicates else ()
    points = [point for pair in zip_longest(scenario.variants(), simulated) for point in _points(*pair)]
    # A sweep or a comparison has no one setting to sum up.
    headline = None if scenario.sweep or scenario.compare else wording.headline(scenario)
    best = best_subsample(scenario) if scenario.budget else None
    if arguments.plots:
        inputs = [Input.from_path(path) for path in (arguments.scenario, arguments.spectrum) if path]
        export_options.write_plots(_figures(arguments, scenario, simulated), arguments.plots, options, inputs)
    if arguments.json:
        print_json(
            {"points": points, "summary": headline, "best_split": best and asdict(best), "scenario": to_dict(scenario)}
        )
    else:
        split = wording.best_sizes(scenario, best) if best else ""
        print("\n\n".join(filter(None, [headline, split, _table(scenario, points), _footnote(scenario)])))
    return 0


def scenario_from(arguments: argparse.Namespace) -> Scenario:
    given = {parameter: text for parameter in BASICS if (text := getattr(arguments, parameter.value)) is not None}
    optional = {Parameter.PENALTY, Parameter.FEATURES} if arguments.spectrum else {Parameter.PENALTY}
    if arguments.preset is not None or arguments.scenario:
        scenario = read_scenario(arguments.scenario) if arguments.scenario else preset(arguments.preset).scenario
    elif missing := [
        _option(parameter) for parameter in BASICS if parameter not in given and parameter not in optional
    ]:
        raise InputError(f"Give {', '.join(missing)}, or else --preset or --scenario.")
    else:
        scenario = Scenario(features=2, target_size=0, snr=0, sources=(Source(0, 0),))
    if len(ranges := [_option(parameter) for parameter, text in given.items() if ":" in text]) > 1:
        raise InputError(f"Only one number may be a range, not {' and '.join(ranges)}.")

    # A number that is given is no longer varied.
    if scenario.sweep and scenario.sweep.parameter.sets in given:
        scenario = replace(scenario, sweep=None)
    if scenario.compare and scenario.compare.parameter.sets in given:
        scenario = replace(scenario, compare=None)
    if arguments.spectrum:
        from engine.explore.spectrum_file import with_spectrum_from  # The table reader is slow to import.

        scenario = with_spectrum_from(scenario, Input.from_path(arguments.spectrum), SILENT)
    if arguments.budget:
        total, target_cost, source_cost = arguments.budget
        scenario = replace(scenario, budget=SampleBudget(target_cost, source_cost, total))
    for parameter, text in given.items():
        scenario = _with_option(scenario, parameter, text)

    own_count = scenario.replicates or _DEFAULT_REPLICATES
    return replace(
        scenario,
        strategies=tuple(strategy for strategy in STRATEGIES if strategy in (*STRATEGIES[:3], *scenario.strategies)),
        replicates=own_count if arguments.simulate is _SCENARIO_REPLICATES else arguments.simulate,
        seed=scenario.seed if arguments.seed is None else arguments.seed,
    )


def _option(parameter: Parameter) -> str:
    return f"--{parameter.value.replace('_', '-')}"


def _with_option(scenario: Scenario, parameter: Parameter, text: str) -> Scenario:
    if parameter is Parameter.PENALTY and (word := text.strip().lower().replace("-", "_")) in list(Tuning):
        return replace(scenario, penalty=Tuning(word))
    values = _values(parameter, text)
    for value in values:
        parameter.limits.check(value, _option(parameter))
    if ":" not in text:
        return scenario.with_value(parameter, values[0])
    # The last value keeps the sources' proportions, which a first value of 0 would lose.
    return replace(scenario.with_value(parameter, values[-1]), sweep=Sweep(parameter, values))


def _values(parameter: Parameter, text: str) -> tuple[float, ...]:
    """Returns the number or the range. The arithmetic is decimal, so that 0:1:0.1 holds 0.3 and ends at 1."""
    try:
        if ":" not in text:
            return (float(text),)
        start, stop, step = map(Decimal, text.split(":"))
        if not step > 0 or stop < start:
            raise InputError(f"{_option(parameter)} {text}: STEP must be above 0, and STOP at least START.")
        # Compared as a decimal: a whole number with a million digits takes minutes to make.
        if (steps := (stop - start) / step) > MOST_VALUES - 1:
            raise InputError(f"{_option(parameter)} {text} has more than {MOST_VALUES:,} values. Use a larger STEP.")
        return (*(float(start + place * step) for place in range(math.ceil(steps))), float(stop))
    except (ValueError, OverflowError, DecimalException):
        words = ", best, leave-one-out" if parameter is Parameter.PENALTY else ""
        raise InputError(f'{_option(parameter)} must be a number{words} or START:STOP:STEP, not "{text}".') from None


def _simulate(scenario: Scenario) -> tuple[SimulatedRisks, ...]:
    if not (sys.stderr and sys.stderr.isatty()):
        return simulate(scenario, SILENT)
    try:
        return simulate(scenario, Progress(lambda _, stage: print(f"\r{stage}", end="", file=sys.stderr, flush=True)))
    finally:
        print(f"\r{'':40}\r", end="", file=sys.stderr)


def _figures(arguments: argparse.Namespace, scenario: Scenario, simulated: tuple[SimulatedRisks, ...]) -> list[Figure]:
    """Returns the figures. A single setting is drawn along a default range, and a preset as in the window."""
    swept = with_sweep(scenario)
    if swept != scenario and scenario.replicates:
        simulated = _simulate(swept)
    if arguments.preset is None:
        return ScenarioFigures(explore(swept), simulated).every()
    chosen = preset(arguments.preset)
    shown = replace(swept, strategies=chosen.scenario.strategies)
    return ScenarioFigures(explore(shown), simulated, log_y=chosen.log_error).every()


def _points(scenario: Scenario, simulated: SimulatedRisks | None) -> Iterator[dict[str, Any]]:
    cases = Cases.swept(scenario)
    risks, best_sizes = expected_risks(cases), closed_forms.best_target_size(cases)
    means = {strategy: simulated.risk(strategy) for strategy in risks} if simulated else {}
    for case in range(len(cases)):
        point: dict[str, Any] = {parameter.value: scenario.value(parameter) for parameter in Parameter}
        point |= {
            "features": cases.features[case],
            "features_per_sample": cases.features[case] / max(cases.sizes[case].sum(), 1),
        }
        if scenario.sweep:
            point[scenario.sweep.parameter.value] = scenario.sweep.values[case]
        point |= {parameter.value: int(point[parameter.value]) for parameter in Parameter if parameter.limits.whole}
        point["best_target_size"] = best_sizes[case]
        for strategy, risk in risks.items():
            point[strategy.value] = {
                "risk": risk.bias[case] + risk.variance[case],
                "bias": risk.bias[case],
                "variance": risk.variance[case],
                "simulated": means[strategy].mean[case] if means else math.nan,
                "standard_error": means[strategy].standard_error[case] if means else math.nan,
            }
            if risk.mixture is not None:
                point[strategy.value]["weights"] = list(risk.mixture[case])
            elif risk.learners:
                point[strategy.value]["penalty"] = risk.learners[0].penalty[case]
        point["pooled"]["source_weight"] = risks[Strategy.POOLED].learners[0].weights[case, 1]
        yield point


def _table(scenario: Scenario, points: list[dict[str, Any]]) -> str:
    varied = [sweep.parameter for sweep in (scenario.compare, scenario.sweep) if sweep]
    columns = [[parameter.label, *(f"{point[parameter.value]:,.10g}" for point in points)] for parameter in varied]
    for strategy in scenario.strategies:
        risks = [point[strategy.value] for point in points]
        name, has_theory = wording.strategy_name(scenario, strategy), strategy not in SIMULATED_ONLY
        if has_theory:
            columns.append([name, *(wording.number(risk["risk"]) for risk in risks)])
        if scenario.replicates:
            title = "simulated" if has_theory else f"{name}, simulated"
            columns.append([title, *(_with_error(risk["simulated"], risk["standard_error"]) for risk in risks)])
    columns.append(["Best target size", *(wording.number(round(point["best_target_size"], 0)) for point in points)])
    padded = [[cell.rjust(max(map(len, column))) for cell in column] for column in columns]
    return "\n".join("  ".join(row) for row in zip(*padded, strict=True))


def _with_error(mean: float, error: float) -> str:
    return wording.number(mean) + (f" ± {wording.number(float(f'{error:.2g}'))}" if math.isfinite(error) else "")


def _footnote(scenario: Scenario) -> str:
    lines = ["Excess error is the mean squared prediction error beyond the noise, whose variance is 1."]
    if scenario.replicates:
        lines.append(f"Simulated: the mean ± one standard error; replicates: {scenario.replicates:,}.")
    elif set(scenario.strategies) & set(SIMULATED_ONLY):
        lines.append("The Lasso and Song's rule have no theory. Add --simulate to see them.")
    lines.append("The best target size is for pooling with no penalty. With a tuned penalty, more samples help.")
    return "\n".join(lines)
