"""Simulated studies whose SNR, SSR and prediction errors are known exactly."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import toeplitz
from scipy.special import ndtr

from engine.data.columns.coding import Feature
from engine.data.studies import Studies, Study


@dataclass(frozen=True)
class Setting:
    features: int = 300
    target_size: int = 60
    source_size: int = 150
    snr: float = 4.0
    ssr: float = 0.2
    neighbour_correlation: float = 0.0
    active: int = 0
    """How many features carry the signal; 0 for all."""
    heavy_tails: bool = False
    source_noise: float = 1.0
    shared: str = ""
    """The source also holds the target's samples, with their outcome "repeated" or "remeasured"."""
    form: str = ""
    """The studies are seen only as "counts", as "spectra" on a wandering baseline, or with "two values"."""


class World:
    """One draw of the coefficients, from which any number of studies can be sampled. The target's noise is 1."""

    def __init__(self, setting, seed):
        self.setting, self.rng = setting, np.random.default_rng(seed)
        self.covariance = toeplitz(setting.neighbour_correlation ** np.arange(setting.features))
        self._root = np.linalg.cholesky(self.covariance) if setting.neighbour_correlation else None
        self.coefficients = self.direction(setting.snr)

    def direction(self, variance):
        count = self.setting.features
        values = self.rng.standard_normal(count)
        if self.setting.active:
            values = np.sign(values) * (self.rng.permutation(count) < self.setting.active)
        if self.setting.form in ("counts", "spectra"):  # Depth and baseline hide these directions from any model.
            values -= np.polyval(np.polyfit(np.arange(count), values, 1), np.arange(count))
        return values * np.sqrt(variance / (values @ self.covariance @ values))

    def noise(self, *shape):
        return (
            self.rng.standard_t(5, shape) * np.sqrt(3 / 5) if self.setting.heavy_tails else self.rng.normal(size=shape)
        )

    def study(self, name, size, coefficients, noise=1.0):
        features = self.noise(size, self.setting.features)
        features = features if self._root is None else features @ self._root.T
        outcome = features @ coefficients + noise * self.noise(size)
        return Study(name, features, outcome, tuple(f"{name}{i}" for i in range(size)))

    def shifted(self):
        return self.coefficients + self.direction(self.setting.ssr * self.setting.snr)

    def studies(self):
        setting, coefficients = self.setting, self.shifted()
        target = self.study("target", setting.target_size, self.coefficients)
        source = self.study("source", setting.source_size, coefficients, setting.source_noise)
        if setting.shared:
            size, features, outcome = target.size, source.features.copy(), source.outcome.copy()
            features[:size], outcome[:size] = target.features, target.outcome
            if setting.shared == "repeated":
                features[:size] += 0.1 * self.noise(size, setting.features)
            else:
                own_noise = target.outcome - target.features @ self.coefficients
                outcome[:size] = target.features @ coefficients + 0.5 * own_noise + np.sqrt(0.75) * self.noise(size)
            source = Study("source", features, outcome, target.ids + source.ids[size:])
        self.snr, self.ssr = self._ratios(coefficients)
        names = [str(1100 + 2 * j) for j in range(setting.features)] if setting.form == "spectra" else None
        classes = ("no", "yes") if setting.form == "two values" else None
        return together(self._seen(target), self._seen(source), names=names, classes=classes)

    def _seen(self, study):
        rows, form, size = study.features, self.setting.form, study.size
        if form == "counts":
            rows = 1.0 * self.rng.poisson(np.exp(6 + rows + 0.8 * self.rng.normal(size=(size, 1))))
        if form == "spectra":
            baseline = self.rng.normal(size=(size, 2)) @ np.vander(np.linspace(-1, 1, rows.shape[1]), 2).T
            rows = 1 + 0.02 * rows + 0.1 * baseline
        return replace(
            study, features=rows, outcome=1.0 * (study.outcome > 0) if form == "two values" else study.outcome
        )

    def _ratios(self, lent):
        """The true SNR and SSR. Those of two values are for the best linear fit to 0 and 1."""
        snr, own = self.setting.snr, self.coefficients
        if self.setting.form != "two values":
            return snr, self.setting.ssr
        # The sign of a normal outcome with variance v has the slopes β·√(2/(πv)).
        shift = lent * np.sqrt((1 + snr) / (1 + lent @ self.covariance @ lent)) - own
        explained = 2 / np.pi * snr / (1 + snr)
        return explained / (1 - explained), shift @ self.covariance @ shift / snr

    @cached_property
    def _fresh(self):
        study = self.study("fresh", 4000, self.coefficients)
        return self._seen(study).features, study.features @ self.coefficients

    def error(self, predictor):
        """The mean squared error on new target samples, from the true signal of 4,000 of them."""
        predictions, signal = predictor.predict(self._fresh[0]), self._fresh[1]
        if self.setting.form == "two values":
            return np.mean((predictions - ndtr(signal)) ** 2 + ndtr(signal) * ndtr(-signal))
        return 1 + np.mean((predictions - signal) ** 2)


def together(target, *sources, names=None, **more):
    names = names or [f"x{j}" for j in range(target.features.shape[1])]
    return Studies("y", tuple(map(Feature.numeric, map(str, names))), target, sources, **more)


def narrowed(study, target, kept):
    lacks = np.arange(study.features.shape[1]) >= kept
    return replace(study, features=np.where(lacks, target.features.mean(axis=0), study.features), lacks=lacks)


SETTINGS = {
    "Independent features": Setting(),
    "The first paper's sizes": Setting(features=600, target_size=100, source_size=200, snr=5),
    "Correlated features": Setting(neighbour_correlation=0.9),
    "Weak signal": Setting(snr=0.5, neighbour_correlation=0.5),
    "No shift": Setting(ssr=0, neighbour_correlation=0.5),
    "Large shift": Setting(ssr=2, neighbour_correlation=0.5),
    "Five active features": Setting(active=5),
    "Five active, correlated": Setting(active=5, neighbour_correlation=0.8),
    "Heavy tails": Setting(heavy_tails=True, neighbour_correlation=0.5),
    "Source three times noisier": Setting(source_noise=3, neighbour_correlation=0.5),
    "Shared, outcome repeated": Setting(shared="repeated", ssr=0, neighbour_correlation=0.9),
    "Shared, outcome remeasured": Setting(shared="remeasured", ssr=0.5, neighbour_correlation=0.9),
    "Fewer features than rows": Setting(features=20),
    "Small target": Setting(target_size=20, neighbour_correlation=0.95),
    "Pure noise": Setting(snr=0, ssr=0, neighbour_correlation=0.5),
    "Raw counts": Setting(features=150, neighbour_correlation=0.7, form="counts"),
    "Raw spectra": Setting(neighbour_correlation=0.97, form="spectra"),
    "Two-valued outcome": Setting(features=100, target_size=80, neighbour_correlation=0.7, form="two values"),
}
