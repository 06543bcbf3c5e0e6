"""Each preset's simulation against refitting: fresh data at each point, and a library's fit for each strategy.

Run `python -m tests.benchmarks.explore_simulation [PRESET ...]`. It prints rows for docs/speed.md. Both sides
have one thread and are charged processor time. Where a preset compares values, the times are for the last.
"""

import sys
from dataclasses import replace
from functools import cache
from time import process_time

import numpy as np
from threadpoolctl import threadpool_limits

from engine.explore.presets import presets
from engine.simulation.run import simulate
from engine.theory.scenario import Distribution
from tests.refitting import refit


def seconds(work, *arguments, **options):
    start = process_time()
    work(*arguments, **options)
    return process_time() - start


@cache
def refitting(scenario):
    first = seconds(refit, scenario, np.random.default_rng(0))
    return first if first > 2 else min(seconds(refit, scenario, np.random.default_rng(seed)) for seed in (1, 2))


def simulating(scenario):
    """As many data sets as the preset draws, or as take a few seconds."""
    first = seconds(simulate, replace(scenario, replicates=1), threads=1)
    count = min(scenario.replicates, max(2, int(3 / first)))
    return seconds(simulate, replace(scenario, replicates=count), threads=1) / count


def main():
    scenarios = {each.name: each.scenario.variants()[-1] for each in presets()}
    for name in ("basics", "ramchandran-2-ridgeless-norms", "ramchandran-2-ridge-norms"):
        scenarios[f"{name} on genotypes"] = replace(scenarios[name], distribution=Distribution.GENOTYPE)
    print("| One simulated data set of | Refitting | Poolwise | Speed-up |\n|---|---|---|---|")
    for name, scenario in scenarios.items():
        if name in sys.argv or len(sys.argv) == 1:
            # Refitting costs the same wherever the clusters lie, and whatever the features are drawn from.
            like = scenarios["-".join([*name.split("-")[:3], "norms"])] if "-2-" in name else scenario
            plain, ours = refitting(like), simulating(scenario)
            print(f"| `{name}` | {plain:.3g} s | {ours:.2g} s | {float(f'{plain / ours:.2g}'):,g}× |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1, "blas"):
        main()
