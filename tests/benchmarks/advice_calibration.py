"""Coverage of the intervals and truth of the verdicts, on simulated studies.

uv run python -m tests.benchmarks.advice_calibration [--draws 100]
"""

import argparse
from dataclasses import asdict

import pandas as pd

from engine.base.strategies import Strategy
from tests.benchmarks.harness import in_parallel, print_table
from tests.calibration import trial
from tests.known_truth import SETTINGS


def summary(trials):
    signal = trials[trials.has_signal]  # With no signal, SSR is undefined.
    strong = trials[trials.strong]
    return {
        "SNR covered": f"{trials.snr_covered.mean():.0%}",
        "SSR covered": f"{signal.ssr_covered.mean():.0%}" if len(signal) else "",
        "RMSE covered": f"{trials.rmse_covered.mean():.0%}",
        "Strong and right": f"{strong.right.sum()} of {len(strong)}",
        "Strong advice to pool": f"{strong.pools.sum()}",
        "Lasso advised": f"{(trials.strategy == Strategy.SPARSE).mean():.0%}",
        "No signal said": f"{(trials.strategy == Strategy.MEAN_ONLY).mean():.0%}",
        "Error ratio": f"{trials.error_ratio.mean():.2f}",
    }


def misses(trials):
    columns = ["share_miss", "lasso_share_miss", "ssr_miss", "lasso_ssr_miss"]
    names = ["Share, default", "Share, debiased Lasso", "SSR, default", "SSR, debiased Lasso"]
    return {name: f"{trials[column].median():.2f}" for name, column in zip(names, columns, strict=True)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--draws", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", default=list(SETTINGS), metavar="SETTING")
    options = parser.parse_args()
    work = [(name, options.first_seed + draw) for name in options.only for draw in range(options.draws)]
    results = in_parallel(trial, [(SETTINGS[name], [seed, list(SETTINGS).index(name)]) for name, seed in work])
    trials = pd.DataFrame(map(asdict, results)).assign(setting=[name for name, _ in work])
    trials["has_signal"] = [SETTINGS[name].snr > 0 for name in trials.setting]
    groups = dict(list(trials.groupby("setting", sort=False)))
    print_table("Setting", {name: summary(group) for name, group in (groups | {"All": trials}).items()})
    print_table("Median miss", {name: misses(group) for name, group in groups.items() if group.has_signal.all()})


if __name__ == "__main__":
    main()
