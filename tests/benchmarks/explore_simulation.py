"""Simulation against the papers' way: fresh data, and one `lstsq` or RidgeCV fit for each point.

Run `python tests/benchmarks/explore_simulation.py [sweep] [ridgeless] [ridge] [--cpu]`. It prints rows for
docs/explore-speed.md. Both sides may use every core: the papers' way through BLAS, as it does by default.
With --cpu both have one BLAS thread and are charged processor time, which other programs hardly disturb.
"""

import os
import subprocess
import sys
from dataclasses import replace
from time import perf_counter

import numpy as np
from sklearn.linear_model import RidgeCV
from threadpoolctl import threadpool_limits

from engine.base.parallel import available_cores
from engine.explore.presets import preset
from engine.simulation.run import simulate
from engine.theory.learners import LEAVE_ONE_OUT_PENALTIES
from engine.theory.scenario import Distribution

COMMAND = "risk --features 600 --target-size 100 --source-size 0:1000:25 --snr 5 --ssr 0.2 --simulate 400"
BY_CPU = "--cpu" in sys.argv
SLOW_REPLICATES = 1 if BY_CPU else 2 * available_cores()
rng = np.random.default_rng(0)


def clock():
    return sum(os.times()[:4]) if BY_CPU else perf_counter()


def seconds(work, *arguments, **options):
    start = clock()
    work(*arguments, **options)
    return clock() - start


def direction(features):
    vector = rng.standard_normal(features)
    return vector / np.linalg.norm(vector)


def least_squares(x, y):
    return np.linalg.lstsq(x, y)[0]


def tuned_ridge(x, y):
    return RidgeCV(LEAVE_ONE_OUT_PENALTIES, fit_intercept=False).fit(x, y).coef_


def plain_sweep():
    risks = []
    for source_size in range(0, 1001, 25):
        signal, shift = np.sqrt(5) * direction(600), direction(600)
        x = rng.standard_normal((100 + source_size, 600))
        y = x @ signal + rng.standard_normal(len(x))
        y[100:] += x[100:] @ shift
        risks.append(np.sum((least_squares(x, y) - signal) ** 2))
    return risks


def plain_figure_2(scenario, fit):
    risks = []
    for features in scenario.sweep.values:
        signal, first, aside = np.sqrt(5) * direction(features), direction(features), direction(features)
        x = rng.standard_normal((2000, features))
        x[:1000] += first
        x[1000:] += 0.5 * first + np.sqrt(0.75) * aside
        y = x @ signal + rng.standard_normal(2000)
        ensemble = (fit(x[:1000], y[:1000]) + fit(x[1000:], y[1000:])) / 2
        risks.append([np.sum((fitted - signal) ** 2) for fitted in (fit(x, y), ensemble)])
    return risks


def per_replicate(scenario, replicates, **options):
    return seconds(simulate, replace(scenario, replicates=replicates), **options) / replicates


def row(work, plain, ours):
    print(f"| {work} | {plain:.3g} s | {ours:.3g} s | {float(f'{plain / ours:.3g}'):,g}× |", flush=True)


def sweep():
    plain = np.median([seconds(plain_sweep) for _ in range(3)])
    command = [sys.executable, "-m", "app", *COMMAND.split()]
    whole = np.median([seconds(subprocess.run, command, check=True, capture_output=True) for _ in range(3)])
    row("Source-size sweep, whole process", plain, whole / 400)
    basics = preset("basics").scenario
    scenario = replace(basics, sweep=replace(basics.sweep, values=tuple(range(0, 1001, 25))))
    row("The same on full data, in process", plain, per_replicate(scenario, 60, reduce=False))
    row("The same on genotypes", plain, per_replicate(replace(scenario, distribution=Distribution.GENOTYPE), 60))


def ridgeless():
    scenario = replace(preset("ramchandran-2-ridgeless-norms").scenario, compare=None)
    plain = seconds(plain_figure_2, scenario, least_squares)
    row("Figure 2, ridgeless", plain, per_replicate(scenario, 2000))
    row("The same on full data", plain, per_replicate(scenario, SLOW_REPLICATES, reduce=False))


def ridge():
    scenario = replace(preset("ramchandran-2-ridge-norms").scenario, compare=None)
    plain = seconds(plain_figure_2, scenario, tuned_ridge)
    row("Figure 2, ridge tuned by leave-one-out", plain, per_replicate(scenario, 2 * SLOW_REPLICATES))
    row("The same on full data", plain, per_replicate(scenario, SLOW_REPLICATES, reduce=False))


if __name__ == "__main__":
    print("| work, per replicate | the papers' way | Poolwise | speed-up |\n|---|---|---|---|")
    benchmarks = sweep, ridgeless, ridge
    with threadpool_limits(1 if BY_CPU else None, "blas"):
        for benchmark in [each for each in benchmarks if each.__name__ in sys.argv] or benchmarks:
            benchmark()
