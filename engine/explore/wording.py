"""What a scenario's current setting means, in one sentence. The window and the command line both use it."""

import math
from collections.abc import Mapping
from typing import TypeVar

from engine.base.arrays import Floats
from engine.base.phrases import counted
from engine.base.progress import SILENT, Progress
from engine.base.strategies import Strategy
from engine.explore.maps import Subsample
from engine.explore.own_data_wording import own_data_headline
from engine.theory.cases import Cases
from engine.theory.parameters import Parameter
from engine.theory.risks import expected_risks
from engine.theory.scenario import Scenario, Tuning

Number = TypeVar("Number", float, Floats)
_ALTERNATIVES = {Strategy.ENSEMBLE: "the ensemble", Strategy.POOLED_WITH_SHIFT: "correcting for the shift"}
# Smaller differences in risk than this share are not worth a word.
_NOTICEABLE = 0.005


def number(value: float) -> str:
    """Writes three significant digits, or every digit before the point."""
    if not math.isfinite(value):
        return "infinite" if value > 0 else "-"
    return f"{value:,.0f}" if abs(value) >= 999.5 else f"{value:.3g}"


def strategy_name(scenario: Scenario, strategy: Strategy) -> str:
    if strategy is Strategy.SPARSE:
        return "Lasso, pooled"
    if strategy is Strategy.POOLED_WITH_SHIFT and scenario.origin and scenario.origin.scale:
        return "With sources"  # Its curve is the forecast for whichever strategy is recommended.
    return "Pooled, weighted" if strategy is Strategy.POOLED and scenario.source_weight != 1 else strategy.label


def setting(parameter: Parameter, value: float) -> str:
    """Writes a parameter with its value, as in "SNR 5" or "target size 100"."""
    name = parameter.label if parameter.label.isupper() else parameter.label.lower()
    return f"{name} {number(value)}{'°' if parameter is Parameter.MEAN_ANGLE else ''}"


def has_r2(scenario: Scenario) -> bool:
    """Returns whether the excess error gives R², as it does where new samples vary as the target's do."""
    return not (scenario.origin or scenario.test_variances)


def r2_of(risk: Number, snr: Floats | float) -> Number:
    """Returns R². The outcome's variance is the SNR plus the noise's 1, and the squared error is the risk plus 1."""
    return (snr - risk) / (snr + 1)  # type: ignore[return-value]


def headline_risks(
    scenario: Scenario, progress: Progress = SILENT, known: Mapping[Strategy, float] | None = None
) -> dict[Strategy, float]:
    """Returns the risks that the headline speaks of. `known` holds any that have been computed already."""
    wanted = [
        Strategy.TARGET_ONLY,
        Strategy.POOLED,
        *(strategy for strategy in _ALTERNATIVES if strategy in scenario.strategies),
    ]
    if scenario.origin:
        wanted = [Strategy.TARGET_ONLY, scenario.pooling]
    risks = dict(known or {})
    if missing := [strategy for strategy in wanted if strategy not in risks]:
        for strategy, risk in expected_risks(Cases.of(scenario), missing, progress).items():
            risks[strategy] = float(risk.total[0])
    return risks


def headline(
    scenario: Scenario,
    progress: Progress = SILENT,
    known: Mapping[Strategy, float] | None = None,
    *,
    in_r2: bool = False,
) -> str:
    risks = headline_risks(scenario, progress, known)
    if scenario.origin:
        return own_data_headline(scenario, scenario.origin, risks)

    def written(risk: float) -> str:
        return f"{r2_of(risk, scenario.snr):.2f}".replace("-", "−") if in_r2 else number(risk)

    measure, improves, worsens = ("R²", "raises", "lowers") if in_r2 else ("the excess error", "lowers", "raises")
    alone, pooled = risks.pop(Strategy.TARGET_ONLY), risks.pop(Strategy.POOLED)
    borrowed = scenario.value(Parameter.SOURCE_SIZE)
    if not borrowed:
        error = "is unbounded, as samples match features" if math.isinf(alone) else f"is {written(alone)}"
        subject = "the excess error" if math.isinf(alone) else measure
        return f"With {counted(scenario.target_size, 'sample')} of your own and nothing to pool, {subject} {error}."

    adding = f"adding {counted(int(borrowed), 'source sample')} to your {scenario.target_size:,.0f}"
    if math.isinf(pooled):
        verdict = f"pooling fails: {adding} gives about as many samples as features, where the error is unbounded"
    elif math.isinf(alone):
        result = f"{measure.removeprefix('the ')} {written(pooled)}"
        verdict = f"pooling helps: {adding} avoids the peak at samples = features ({result})"
    elif abs(pooled - alone) <= _NOTICEABLE * alone or written(pooled) == written(alone):
        verdict = f"pooling makes little difference: {adding} leaves {measure} near {written(alone)}"
    else:
        effect, change = ("helps", improves) if pooled < alone else ("hurts", worsens)
        verdict = f"pooling {effect}: {adding} {change} {measure} from {written(alone)} to {written(pooled)}"

    better = {strategy: risk for strategy, risk in risks.items() if risk < (1 - _NOTICEABLE) * min(alone, pooled)}
    if better:
        best = min(better, key=better.__getitem__)
        verdict += f"; {_ALTERNATIVES[best]} does best, at {written(better[best])}"
    if in_r2 and scenario.penalty is Tuning.BEST:
        return f"{verdict[0].upper()}{verdict[1:]}."
    return f"With {penalty_words(scenario)}, {verdict}."


def penalty_words(scenario: Scenario) -> str:
    if isinstance(scenario.penalty, Tuning):
        return "the best penalty" if scenario.penalty is Tuning.BEST else "a cross-validated penalty"
    return f"a penalty of {number(scenario.penalty)}" if scenario.penalty else "no penalty"


def best_sizes(scenario: Scenario, best: Subsample) -> str:
    """Says which of the samples at hand are best used or, with a budget, which are best bought."""
    origin, budget = scenario.origin, scenario.budget
    if origin:
        error = f"{origin.error_name} {number(float(origin.rmse(best.risk)))}"
    else:
        error = f"excess error {number(best.risk)}"
    split = f"{best.target_size:,} from the target and {best.source_size:,} from the sources ({error})"
    if budget:
        text = (
            f"At {budget.target_cost:,.15g} for a target sample and {budget.source_cost:,.15g} for a source sample, a "
            f"budget of {budget.total:,.15g} is best spent on {split}."
        )
        cost = budget.cost(best.target_size, best.source_size)
        forgoes_targets = budget.total - cost >= budget.target_cost
        if forgoes_targets:
            text += f" That costs only {cost:,.15g}."
    else:
        text = f"Of the samples at hand, the pooled fit does best with {split}."
        forgoes_targets = best.target_size < scenario.target_size
    if forgoes_targets and scenario.penalty == 0:
        text += " Doing without target samples helps only because this fit has no penalty."
    return text
