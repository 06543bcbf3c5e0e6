"""The headline of a scenario that came from the user's data."""

from collections.abc import Mapping

import numpy as np

from engine.base.phrases import counted, listed, number
from engine.base.strategies import Strategy
from engine.theory.origin import ESTIMATED, Origin
from engine.theory.parameters import Parameter
from engine.theory.scenario import Scenario, Tuning

_NOTICEABLE = 0.002
"""The least share of the error by which a change is worth a word."""
_MOST_NAMED = 2


def own_data_headline(scenario: Scenario, origin: Origin, risks: Mapping[Strategy, float]) -> str:
    """Returns the headline. `risks` holds those of the target alone and of `scenario.pooling`."""
    alone, pooled = origin.rmse([risks[Strategy.TARGET_ONLY], risks[scenario.pooling]]).tolist()
    subject, used = f"the {origin.error_name} of {origin.outcome}", origin.recommended_sources
    setting = [scenario.value(parameter) for parameter in ESTIMATED]
    as_answered = np.allclose(setting, origin.setting) and scenario.penalty is Tuning.BEST
    if origin.scale and as_answered and np.isclose(pooled, origin.error_of(origin.recommended).rmse, rtol=_NOTICEABLE):
        sources = listed(used) if len(used) <= _MOST_NAMED else counted(len(used), "source")
        text = f"As in your answer, {subject} is {number(pooled)}"
        if used:
            text += f" with {sources}"
            if number(alone) != number(pooled):
                text += f", and {number(alone)} without"
        elif scenario.sources[0].name:
            text += " and no source is used. Raise Source samples to see what theory expects of pooling"
        return f"{text}."
    opening = f"In theory, at this setting and with {counted(scenario.target_size, 'sample')} of your own,"
    if not scenario.value(Parameter.SOURCE_SIZE) or np.isnan(pooled):
        return f"{opening} {subject} is {number(alone)}."
    if np.isclose(pooled, alone, rtol=_NOTICEABLE, atol=0) or number(pooled) == number(alone):
        return f"{opening} pooling leaves {subject} near {number(pooled)}."
    change = "lowers" if pooled < alone else "raises"
    return f"{opening} pooling {change} {subject} from {number(alone)} to {number(pooled)}."
