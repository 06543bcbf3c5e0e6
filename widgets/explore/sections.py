"""Which controls the panel has, what each means, and the part of the scenario that it sets."""

import math
from dataclasses import replace
from functools import partial
from operator import attrgetter

from engine.base.strategies import Strategy
from engine.explore import edits
from engine.theory.budget import MONEY
from engine.theory.parameters import ANGLE, BASICS, SWEEPABLE, Limits, Parameter
from engine.theory.scenario import MOST_COMPARED, REPLICATES, SEED, STRATEGIES, WEIGHT, Distribution, Scenario, Tuning
from widgets.explore.controls import (
    Choice,
    LimitedBox,
    NumberList,
    NumberSlider,
    Tick,
    round_stops,
    typed_number,
    typed_rows,
)
from widgets.explore.section import Reader, Section, Writer
from widgets.explore.table import NumberTable, TableContent

_DEGREES = range(0, 181, 5)
_SIZES = round_stops(10, 20_000, zero=True, whole=True)
_LENGTHS = round_stops(0.1, 30, zero=True)
_STOPS = {
    Parameter.FEATURES: round_stops(10, 50_000, whole=True),
    Parameter.TARGET_SIZE: _SIZES,
    Parameter.SOURCE_SIZE: _SIZES,
    Parameter.SNR: round_stops(0.1, 1000),
    Parameter.SSR: round_stops(0.01, 4, zero=True),
    Parameter.PENALTY: round_stops(0.1, 100_000, zero=True),
    Parameter.SOURCE_MEAN: _LENGTHS,
    Parameter.MEAN_ANGLE: list(map(float, _DEGREES)),
}
_PLAIN_LABELS = {
    Parameter.TARGET_SIZE: "Your samples",
    Parameter.SOURCE_SIZE: "Source samples",
    Parameter.SNR: "Signal (SNR)",
    Parameter.SSR: "Shift (SSR)",
}
_STRATEGY_TIPS = {
    Strategy.TARGET_ONLY: "One fit to the target study alone.",
    Strategy.POOLED: "One fit to the samples of all studies together.",
    Strategy.ENSEMBLE: "A weighted average of separate fits, one to each study.",
    Strategy.POOLED_WITH_SHIFT: "Borrows from each source only as far as its shift warrants; it sets its own penalty.",
    Strategy.SPARSE: "One Lasso on all samples, tuned in each data set; it is simulated, and has no theory.",
    Strategy.SONG_RULE: "Estimates the SNR and SSR in each simulated data set, and pools only if they promise a gain.",
}


def label_of(parameter: Parameter) -> str:
    return _PLAIN_LABELS.get(parameter, parameter.label)


def basics() -> Section:
    section = Section("Basics", "The numbers that matter most.", folded=False)
    for parameter in BASICS:
        if parameter is not Parameter.PENALTY:
            _add_parameter(section, parameter)
    return section


def penalty() -> Section:
    section = Section("Penalty", "How hard each fit is held back from following noise.")
    _add_parameter(section, Parameter.PENALTY)
    section.add(
        "Tuning",
        "The penalty can be the number above, the best one for the true signal, or chosen from the data by "
        "leave-one-out cross-validation.",
        Choice([("Fixed penalty", None), ("Best penalty", Tuning.BEST), ("Leave-one-out", Tuning.LEAVE_ONE_OUT)]),
        lambda scenario: scenario.penalty if isinstance(scenario.penalty, Tuning) else None,
        edits.with_tuning,
    )
    return section


def axis() -> Section:
    section = Section("Horizontal axis", "Which number varies along the curves, and over what range.")
    start, stop = LimitedBox(Limits(0, 1)), LimitedBox(Limits(0, 1))

    def end(box: LimitedBox, index: int, scenario: Scenario) -> float:
        box.set_limits(edits.sweep_of(scenario).parameter.limits)
        return edits.sweep_of(scenario).values[index]

    section.add(
        "Vary",
        "The number that varies along the horizontal axis while the others stay as they are set.",
        Choice([(label_of(parameter), parameter) for parameter in SWEEPABLE]),
        lambda scenario: edits.sweep_of(scenario).parameter,
        edits.with_swept,
    )
    section.add("From", "Where the horizontal axis starts.", start, partial(end, start, 0), edits.with_range)
    section.add(
        "To", "Where the horizontal axis ends.", stop, partial(end, stop, -1), lambda s, v: edits.with_range(s, high=v)
    )
    return section


def strategies() -> Section:
    section = Section("Strategies", "Which ways of using the studies are compared, and how they weigh them.")
    for strategy in STRATEGIES:
        read = partial(lambda chosen, scenario: chosen in scenario.strategies, strategy)
        write = partial(lambda chosen, scenario, shown: edits.with_strategy(scenario, chosen, shown), strategy)
        section.add(strategy.label, _STRATEGY_TIPS[strategy], Tick(strategy.label), read, write)
    section.add(
        "Source weight",
        "How much a source's sample counts in the pooled fit, where one of yours counts 1; "
        "it has no effect on a fit that passes through every sample.",
        NumberSlider(WEIGHT, round_stops(0.01, 10)),
        *_field("source_weight"),
    )
    section.add(
        "Use the best source weight",
        "Gives the sources the weight at which the pooled fit has the least error.",
        Tick("Use the best source weight"),
        lambda scenario: scenario.source_weight is None,
        lambda scenario, best: replace(scenario, source_weight=None if best else 1.0),
    )
    return section


def ensemble() -> Section:
    section = Section("Ensemble", "How the ensemble splits the samples, and tunes and weighs its fits.")
    section.add(
        "Averaging",
        "The ensemble can weigh its fits so that its error is least, or give each the same weight.",
        Choice([("Best weights", False), ("Equal weights", True)], placeholder="As typed below"),
        lambda scenario: None if scenario.ensemble_weights else scenario.equal_ensemble_weights,
        lambda scenario, equal: replace(scenario, equal_ensemble_weights=equal, ensemble_weights=None),
    )
    section.add(
        "Weights",
        "The weight of each study's fit in the ensemble, your own first; they need not add up to 1.",
        NumberList("One for each study"),
        *_list_field("ensemble_weights"),
    )
    section.add(
        "Penalties",
        "The penalty of each study's fit in the ensemble, your own first; if this is empty, they are as under Penalty.",
        NumberList("As under Penalty"),
        *_list_field("ensemble_penalties"),
    )
    section.add(
        "Split",
        "The ensemble's fits can each take one study, or a random part of all samples that is as large.",
        Choice([("By study", False), ("At random", True)]),
        *_field("random_partition"),
    )
    return section


def sources() -> Section:
    section = Section("Sources", "Each source study's size, shift and noise.")
    columns = (
        ("Size", "How many samples this source has."),
        ("SSR", "This source's squared difference in coefficients from the target, over the target's signal."),
        ("Noise", "This source's noise variance, where the target's is 1."),
    )
    section.add(
        "Source studies",
        "One row for each source; double-click a number, or press F2, to change it.",
        NumberTable("source"),
        lambda scenario: TableContent(
            columns,
            [(source.size, source.ssr, source.noise) for source in scenario.sources],
            [source.name for source in scenario.sources],
        ),
        lambda scenario, rows: edits.with_sources(scenario, typed_rows(rows)),
    )
    section.add(
        "Shift angle",
        "The angle between any two sources' shifts: at 0° they err the same way, and at 90° in unrelated ways.",
        NumberSlider(ANGLE, _DEGREES),
        lambda scenario: scenario.shift_angle if len(scenario.sources) > 1 else None,
        _field("shift_angle")[1],
    )
    section.add(
        "Shift to signal",
        "The angle between each shift and the target's coefficients: 0° strengthens the effects and 180° weakens them.",
        NumberSlider(ANGLE, _DEGREES),
        *_field("shift_signal_angle"),
    )
    return section


def means() -> Section:
    section = Section("Feature means", "Lets the studies form clusters, each around its own average sample.")
    section.add(
        "Target mean",
        "How far the target study's average sample lies from zero; new samples are taken to have mean zero.",
        NumberSlider(Parameter.SOURCE_MEAN.limits, _LENGTHS),
        *_field("target_mean"),
    )
    _add_parameter(section, Parameter.SOURCE_MEAN)
    _add_parameter(section, Parameter.MEAN_ANGLE)
    section.add(
        "Effects",
        "Random effects point in any direction; fixed effects keep the angle below to the target's mean.",
        Choice([("Random", False), ("Fixed", True)]),
        lambda scenario: scenario.signal_mean_angle is not None,
        lambda scenario, fixed: replace(scenario, signal_mean_angle=45.0 if fixed else None),
    )
    section.add(
        "Signal angle",
        "The angle between the target's coefficients and its mean, for fixed effects.",
        NumberSlider(ANGLE, _DEGREES),
        *_field("signal_mean_angle"),
    )
    return section


def budget() -> Section:
    section = Section("Budget", "What samples cost, for the best split between the studies on the tab Sample sizes.")
    section.add(
        "Plan within a budget",
        "Shows the budget line and the best split on the tab Sample sizes.",
        Tick("Plan within a budget"),
        lambda scenario: scenario.budget is not None,
        edits.with_budget,
    )
    for name, tip, field in (
        ("Target cost", "What one sample of your own costs, in any currency.", "target_cost"),
        ("Source cost", "What one sample from the sources costs.", "source_cost"),
        ("Total", "What all samples together may cost, those at hand included.", "total"),
    ):
        read = partial(lambda key, scenario: getattr(scenario.budget, key, None), field)
        write = partial(lambda key, s, value: replace(s, budget=replace(s.budget, **{key: value})), field)
        section.add(name, tip, LimitedBox(MONEY, 12), read, write)
    return section


def comparison() -> Section:
    section = Section("Compare values", "Draws a set of curves for each of a few values of a second number.")
    section.add(
        "Compare",
        "The second number, which gets a set of curves for each of its values.",
        Choice([("Nothing", None), *((label_of(parameter), parameter) for parameter in Parameter)]),
        lambda scenario: scenario.compare and scenario.compare.parameter,
        edits.with_compared,
    )
    section.add(
        "Values",
        f"Up to {MOST_COMPARED} values, with spaces or semicolons between them.",
        NumberList(),
        lambda scenario: scenario.compare and scenario.compare.values,
        lambda scenario, words: edits.with_compared_values(scenario, [typed_number(word) for word in words]),
    )
    return section


def simulation() -> Section:
    section = Section("Simulation", "Checks the theory by drawing data sets and fitting them.")
    section.add(
        "Data sets",
        "How many data sets are drawn and fitted for each point; 0 turns the simulation off.",
        NumberSlider(REPLICATES, round_stops(10, 10_000, zero=True, whole=True)),
        *_field("replicates"),
    )
    section.add(
        "Drawn from",
        "The features can be normal, have outliers (Student's t), or be standardised counts of 0, 1 or 2 alleles.",
        Choice(list(zip(("Normal", "Heavy-tailed", "Genotypes (0/1/2)"), Distribution, strict=True))),
        *_field("distribution"),
    )
    section.add(
        "Points",
        "How many places along the horizontal axis are simulated.",
        LimitedBox(Limits(2, 200, whole=True)),
        lambda scenario: len(edits.sweep_of(scenario).values),
        lambda scenario, count: edits.with_range(scenario, count=count),
    )
    section.add("Seed", "The same seed gives the same simulated numbers.", LimitedBox(SEED), *_field("seed"))
    return section


def _field(name: str) -> tuple[Reader, Writer]:
    return attrgetter(name), lambda scenario, value: replace(scenario, **{name: value})


def _list_field(name: str) -> tuple[Reader, Writer]:
    def write(scenario: Scenario, words: list[str]) -> Scenario:
        return _field(name)[1](scenario, tuple(map(typed_number, words)) or None)

    return lambda scenario: getattr(scenario, name) or (), write


def _add_parameter(section: Section, parameter: Parameter) -> None:
    section.add(
        label_of(parameter),
        parameter.meaning,
        NumberSlider(parameter.limits, _STOPS[parameter]),
        partial(_shown_value, parameter),
        lambda scenario, value: edits.with_number(scenario, parameter, value),
    )


def _shown_value(parameter: Parameter, scenario: Scenario) -> float | None:
    value = scenario.value(parameter)
    if parameter is Parameter.SSR and len(scenario.sources) > 1:
        return float(f"{value:.3g}")  # It is their average, whose further digits nobody typed.
    return None if math.isnan(value) else value
