"""A scenario's settings in words, for a caption from which a figure can be drawn again."""

from collections.abc import Collection, Iterable, Iterator

from engine.base.phrases import counted
from engine.base.strategies import Strategy
from engine.explore.wording import penalty_words
from engine.theory.parameters import Parameter
from engine.theory.scenario import Distribution, Scenario

_MOST_LISTED = 8
_DRAWN_FROM = {
    Distribution.GAUSSIAN: "normal features",
    Distribution.HEAVY_TAILED: "heavy-tailed features",
    Distribution.GENOTYPE: "genotypes",
}


def settings(scenario: Scenario, varied: Collection[Parameter]) -> str:
    """Lists all settings but those that the figure varies, and those that are as in the papers' plain model."""
    several = len(scenario.sources) > 1
    plural = "s" if several else ""
    shown = set(Parameter) - {parameter.sets for parameter in varied}
    sizes = _numbers(source.size for source in scenario.sources)
    ssrs = _numbers(source.ssr for source in scenario.sources)
    parts = {
        Parameter.FEATURES: f"{scenario.features:,} features",
        Parameter.TARGET_SIZE: f"target size {scenario.target_size:,}",
        Parameter.SOURCE_SIZE: f"source size{plural} {sizes}",
        Parameter.SNR: f"SNR {_numbers([scenario.snr])}",
        Parameter.SSR: f"SSR{plural} {ssrs}",
        Parameter.PENALTY: penalty_words(scenario),
    }
    words = [text for parameter, text in parts.items() if parameter in shown]
    for parameter in (Parameter.SOURCE_SIZE, Parameter.SSR):
        if several and parameter not in shown:
            words.append(f"{parts[parameter]} in proportion")
    words += [*_sources(scenario), *_spectra(scenario), *_means(scenario, shown), *_strategies(scenario)]
    return f"Settings: {'; '.join(words)}."


def simulation(scenario: Scenario, replicates: int) -> str:
    drawn = f"({_DRAWN_FROM[scenario.distribution]}, seed {scenario.seed})"
    if replicates == 1:
        return f"Points are from one simulated data set {drawn}."
    return f"Points are means of {replicates:,} simulated data sets {drawn}, with 95% intervals."


def _numbers(values: Iterable[float]) -> str:
    listed = [f"{value:.10g}" for value in values]
    return ", ".join(listed) if len(listed) <= _MOST_LISTED else f"as in the scenario file ({len(listed)} values)"


def _sources(scenario: Scenario) -> Iterator[str]:
    if any(source.noise != 1 for source in scenario.sources):
        yield f"source noise {_numbers(source.noise for source in scenario.sources)}"
    if len(scenario.sources) > 1:
        yield f"shifts {scenario.shift_angle:g}° apart"
    if scenario.shift_signal_angle != 90:
        yield f"shift at {scenario.shift_signal_angle:g}° to the signal"


def _spectra(scenario: Scenario) -> Iterator[str]:
    by_source = {f"source {number} variances": source.variances for number, source in enumerate(scenario.sources, 1)}
    columns = {
        "band shares": scenario.band_shares if len(scenario.band_shares) > 1 else None,
        "target variances": scenario.target_variances if set(scenario.target_variances) != {1} else None,
        **(by_source if len(set(by_source.values())) > 1 else {"source variances": scenario.sources[0].variances}),
        "test variances": scenario.test_variances,
        "signal shares": scenario.signal_shares,
        "shift shares": scenario.shift_shares,
    }
    if len(scenario.band_shares) > _MOST_LISTED or sum(map(len, filter(None, columns.values()))) > 3 * _MOST_LISTED:
        yield f"a spectrum of {counted(len(scenario.band_shares), 'band')}, as in the scenario file"
    else:
        yield from (f"{name} {_numbers(column)}" for name, column in columns.items() if column)


def _means(scenario: Scenario, shown: Collection[Parameter]) -> Iterator[str]:
    if scenario.has_means or Parameter.SOURCE_MEAN not in shown:
        yield f"target mean {scenario.target_mean:g}"
        if Parameter.SOURCE_MEAN in shown:
            yield f"source mean {_numbers(source.mean for source in scenario.sources)}"
        if Parameter.MEAN_ANGLE in shown:
            yield f"means {scenario.mean_angle:g}° apart"
        angle = scenario.signal_mean_angle
        yield "random effects" if angle is None else f"fixed effects at {angle:g}° to the target's mean"


def _strategies(scenario: Scenario) -> Iterator[str]:
    if scenario.source_weight is None:
        yield "the best source weight"
    elif scenario.source_weight != 1:
        yield f"source weight {scenario.source_weight:g}"
    if Strategy.ENSEMBLE in scenario.strategies:
        if scenario.ensemble_weights:
            yield f"ensemble weights {_numbers(scenario.ensemble_weights)}"
        elif scenario.equal_ensemble_weights:
            yield "equal ensemble weights"
        else:
            yield "the best ensemble weights"
        if scenario.ensemble_penalties:
            yield f"ensemble penalties {_numbers(scenario.ensemble_penalties)}"
        if scenario.random_partition:
            yield "samples split at random"
