"""The headline of a scenario that came from the user's data. What was measured comes first, and theory after it."""

from collections.abc import Mapping

import numpy as np

from engine.base.phrases import counted, listed, number
from engine.base.strategies import Strategy
from engine.theory.origin import ESTIMATED, Origin
from engine.theory.parameters import Parameter
from engine.theory.scenario import Scenario, Tuning

_POOLING = {
    Strategy.POOLED: "pooling",
    Strategy.POOLED_WITH_SHIFT: "shift-corrected pooling",
    Strategy.ENSEMBLE: "the ensemble",
}
# Shares of the RMSE: the least change that is worth a word, and the least gap between two gains that is.
_NOTICEABLE, _APART = 0.01, 0.1
_MOST_NAMED = 2


def own_data_headline(scenario: Scenario, origin: Origin, risks: Mapping[Strategy, float]) -> str:
    """`risks` holds those of the target alone and of `origin.pooling`."""
    alone, pooled = origin.rmse([risks[Strategy.TARGET_ONLY], risks[origin.pooling]]).tolist()
    has_sources = scenario.value(Parameter.SOURCE_SIZE) > 0
    if not (scenario.penalty is Tuning.BEST and np.allclose([scenario.value(p) for p in ESTIMATED], origin.setting)):
        opening = f"In theory, at this setting and with {counted(scenario.target_size, 'sample')} of your own,"
        if not has_sources or np.isnan(pooled):
            return f"{opening} the RMSE of {origin.outcome} is {number(alone)}."
        return f"{opening} {_POOLING[origin.pooling]} {_change(f'the RMSE of {origin.outcome}', alone, pooled)}."
    if origin.recommended_sources:
        return _with_sources(origin, alone, pooled)

    measured = origin.error_of(origin.recommended)
    advice = ", and the recommended model uses no source" * has_sources
    text = f"On your own samples the RMSE of {origin.outcome} is {number(measured.rmse)}{advice}."
    if has_sources and pooled < (1 - _APART) * alone:
        return f"{text} Theory expects a gain from the sources that your data do not show: go by your data."
    return f"{text} Theory expects {number(alone)}{_against(origin, alone)}."


def _with_sources(origin: Origin, alone: float, pooled: float) -> str:
    before, after = origin.error_of(Strategy.TARGET_ONLY).rmse, origin.error_of(origin.recommended).rmse
    names = origin.recommended_sources
    sources = listed(names) if len(names) <= _MOST_NAMED else counted(len(names), "source")
    way = _POOLING.get(origin.recommended, f'"{origin.recommended.label}"')
    # The advice weighs more than the held-out errors, which are noisy, so they need not favour it.
    measured = _change("the RMSE", before, after)
    if after > (1 + _NOTICEABLE) * before:
        measured = f"gives an RMSE of {number(after)}, against {number(before)} with no source"
    text = f"For {origin.outcome} the advice is {way}, with {sources}. On your data it {measured}."
    if origin.recommended not in _POOLING:
        return f"{text} Theory has no curve for it, and shows {_POOLING[origin.pooling]} instead."
    if pooled > (1 + _NOTICEABLE) * alone:
        return f"{text} Theory expects no gain, so here theory and your data part: go by your data."
    # The two gains are cross-multiplied, since a measured error can be 0.
    if abs(pooled * before - after * alone) > _APART * before * alone:
        size = "larger" if pooled * before < after * alone else "smaller"
        return f"{text} Theory expects a {size} gain ({number(alone)} to {number(pooled)}): go by your data."
    return f"{text} Theory expects {number(pooled)}{_against(origin, pooled)}."


def _against(origin: Origin, expected: float) -> str:
    measured = origin.error_of(origin.recommended)
    if measured.low <= expected <= measured.high:
        return ", which is within the measured range"
    return f", which is {'below' if expected < measured.low else 'above'} the measured range: go by your data"


def _change(subject: str, before: float, after: float) -> str:
    if np.isclose(after, before, rtol=_NOTICEABLE, atol=0) or number(after) == number(before):
        return f"leaves {subject} near {number(after)}"
    return f"{'lowers' if after < before else 'raises'} {subject} from {number(before)} to {number(after)}"
