"""Simulated data as instruments write them. Each maker gives the features, the outcome and the features' names."""

import numpy as np


def spectra(size, seed=0, *, scatter=0.0, noise=0.3, wavelengths=120):
    """Overlapping bands on a wandering baseline, times a factor for scatter. The outcome is one band's amount."""
    rng, grid = np.random.default_rng(seed), np.linspace(1100, 2290, wavelengths).round()
    bands = np.exp(-(((grid - np.linspace(1150, 2250, 12)[:, None]) / 80) ** 2))
    amounts = 1 + 0.1 * rng.normal(size=(size, 12))
    baseline = 0.5 + rng.normal(size=(size, 2)) @ [np.full(wavelengths, 0.1), (grid - 1700) / 10_000]
    rows = (amounts @ bands + baseline) * np.exp(scatter * rng.normal(size=(size, 1)))
    outcome = 12 * amounts[:, 4] + noise * rng.normal(size=size)
    return rows + 0.004 * rng.normal(size=rows.shape), outcome, [f"{each:.0f}" for each in grid]


def counts(size, seed=0, *, taxa=150):
    """Reads of taxa, many of them rare, at unequal depths. The outcome follows hidden factors of their logarithms."""
    rng = np.random.default_rng(seed)
    factors = rng.normal(size=(size, 8))
    logs = (
        2 + 2 * rng.normal(size=taxa) + 0.3 * factors @ rng.normal(size=(8, taxa)) + 0.6 * rng.normal(size=(size, taxa))
    )
    reads = rng.poisson(np.exp(logs + 0.8 * rng.normal(size=(size, 1)))) * 1.0
    return reads, factors[:, :4].sum(axis=1) / 2 + 0.5 * rng.normal(size=size), [f"taxon_{j + 1}" for j in range(taxa)]
