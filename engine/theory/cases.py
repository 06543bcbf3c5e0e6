"""Many settings of one scenario side by side, so that a whole curve or map is one array computation."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from engine.base.arrays import Floats
from engine.theory.geometry import Geometry
from engine.theory.parameters import BASICS, Parameter
from engine.theory.scenario import Scenario, Tuning


@dataclass(frozen=True)
class Cases:
    """Arrays have one row for each of P cases, and one column for each of K studies where they differ by study."""

    scenario: Scenario
    geometry: Geometry
    features: Floats
    sizes: Floats
    snr: Floats
    ssr: Floats
    penalty: Floats | Tuning

    @classmethod
    def of(cls, scenario: Scenario, varied: Mapping[Parameter, ArrayLike] | None = None) -> "Cases":
        """Returns the scenario with some parameters replaced by arrays, which are broadcast together and flattened."""
        varied = dict(varied or {})
        if Parameter.FEATURES_PER_SAMPLE in varied:
            varied[Parameter.FEATURES] = scenario.features_at(varied[Parameter.FEATURES_PER_SAMPLE])
        given = [np.asarray(varied.get(parameter, scenario.value(parameter)), float) for parameter in BASICS]
        features, target_size, source_size, snr, ssr, penalty = (array.ravel() for array in np.broadcast_arrays(*given))
        tuning = scenario.penalty if Parameter.PENALTY not in varied else None
        return cls(
            scenario,
            Geometry.of(scenario),
            features,
            np.column_stack([target_size, scenario.source_sizes(source_size)]),
            snr,
            np.column_stack([np.zeros_like(ssr), scenario.source_ssrs(ssr)]),
            tuning if isinstance(tuning, Tuning) else penalty,
        )

    @classmethod
    def swept(cls, scenario: Scenario) -> "Cases":
        """Returns a case for each value of the scenario's sweep, or one case if it has none."""
        return cls.of(scenario, {scenario.sweep.parameter: scenario.sweep.values} if scenario.sweep else None)

    def __len__(self) -> int:
        return len(self.features)

    def part(self, rows: slice) -> "Cases":
        return replace(
            self,
            features=self.features[rows],
            sizes=self.sizes[rows],
            snr=self.snr[rows],
            ssr=self.ssr[rows],
            penalty=self.penalty if isinstance(self.penalty, Tuning) else self.penalty[rows],
        )

    @property
    def unpenalised(self) -> bool:
        return not isinstance(self.penalty, Tuning) and not self.penalty.any()

    @cached_property
    def signal(self) -> Floats:
        """Returns the target's coefficients, of shape (P, d)."""
        return np.sqrt(self.snr)[:, None] * self.geometry.signal_direction

    @cached_property
    def shifts(self) -> Floats:
        """Returns each study's coefficients less the target's, of shape (P, K, d)."""
        return np.sqrt(self.snr[:, None] * self.ssr)[:, :, None] * self.geometry.shift_directions

    @cached_property
    def coefficients(self) -> Floats:
        return self.signal[:, None] + self.shifts
