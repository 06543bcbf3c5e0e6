"""The advice on public data sets, judged on target rows that it never saw.

uv run python -m tests.benchmarks.advice_real_data FOLDER [--draws 6] [--part errors|forecasts]

FOLDER holds NAME/data.csv for each data set below, with the columns id, group and y, and then the features.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV

from engine.advice.analyse import analyse
from engine.advice.sample_size.goal import rmse_band
from engine.data.studies import Study
from tests.benchmarks.harness import in_parallel, print_table
from tests.known_truth import together


class Case(NamedTuple):
    data: str
    target: str
    sources: str
    size: int
    source_size: int
    pilot: int
    """Small enough to leave four times as many rows, and rows to test on."""


CASES = [
    Case("cassava_nir", "2013", "2009 2010 2011 2012", 25, 100, 13),
    Case("cassava_nir", "2012", "2010 2013", 25, 100, 12),
    Case("corn_nir", "mp5", "m5", 20, 80, 13),
    Case("corn_nir", "mp6", "m5 mp5", 20, 80, 13),
    Case("gut_hitchip", "Scandinavia", "CentralEurope", 60, 400, 25),
    Case("gut_hitchip", "CentralEurope", "Scandinavia SouthEurope", 100, 400, 60),
    Case("mice_b6btbr", "Female", "Male", 80, 300, 40),
    Case("mice_b6btbr", "Male", "Female", 80, 300, 45),
    Case("sugarcane_nir", "TellSpec", "MicroNIR1700 NIRscanNano", 20, 60, 10),
    Case("wheat_cimmyt", "env2", "env4", 100, 300, 60),
    Case("wheat_cimmyt", "env1", "env2 env4", 100, 250, 60),
    Case("wheat_cimmyt", "env5", "env1 env4", 100, 250, 60),
    Case("wine_quality", "red", "white", 40, 500, 30),
    Case("wine_quality", "white", "red", 200, 400, 30),
]


def as_study(rows):
    return Study(rows.group.iloc[0], rows.iloc[:, 3:].to_numpy(float), rows.y.to_numpy(float), tuple(rows.id))


def deal(folder, case, seed, largest):
    """Target rows to learn from, the sources, and test rows whose samples are in neither."""
    table = pd.read_csv(folder / case.data / "data.csv", dtype={"id": str, "group": str})
    table = table.sample(frac=1, random_state=seed)
    target = table[table.group == case.target]
    test = target.iloc[largest:].head(800 if table.id.is_unique else len(target) // 2)
    rest = table[~table.id.isin(test.id)]
    sources = [as_study(rest[rest.group == name].head(case.source_size)) for name in case.sources.split()]
    return target.head(largest), sources, as_study(test)


def error(predict, test):
    return np.mean((predict(test.features) - test.outcome) ** 2)


def plain_ridge(studies):
    features = np.vstack([study.features for study in studies])
    spread = np.where(features.std(axis=0) > 0, features.std(axis=0), 1)
    model = RidgeCV(np.logspace(-6, 6, 20)).fit(features / spread, np.concatenate([s.outcome for s in studies]))
    return lambda rows: model.predict(rows / spread)


def judge_errors(folder, case, seed):
    rows, sources, test = deal(folder, case, seed, case.size)
    target = as_study(rows)
    analysis = analyse(together(target, *sources))
    actual, alone, claim = (
        error(analysis.predictor.predict, test),
        error(plain_ridge([target]), test),
        analysis.recommendation.rmse,
    )
    return [
        {
            "Poolwise": np.log(actual / alone),
            "Stacked RidgeCV": np.log(error(plain_ridge([target, *sources]), test) / alone),
            "Claimed over actual": np.log(claim.value**2 / actual),
            "Interval, high over low": np.log(claim.high / claim.low),
            "Interval held": claim.low <= np.sqrt(actual) <= claim.high,
            "Predictions within margin": np.mean(
                np.abs(analysis.predictor.predict(test.features) - test.outcome) <= analysis.predictor.margin
            ),
        }
    ]


def judge_forecasts(folder, case, seed):
    rows, sources, test = deal(folder, case, seed, 4 * case.pilot)
    analyses = {times: analyse(together(as_study(rows.head(times * case.pilot)), *sources)) for times in (1, 2, 4)}
    actual = {times: error(analysis.predictor.predict, test) for times, analysis in analyses.items()}
    pilot, found = analyses[1], []
    for times in (2, 4):
        now, later = (
            [
                np.interp(factor * pilot.target.used, pilot.forecast.sizes, row)
                for row in rmse_band(pilot.forecast.recommended)
            ]
            for factor in (1, times)
        )
        forecast, measured = 2 * np.log(later[0] / now[0]), np.log(actual[times] / actual[1])
        found.append(
            {
                "times": times,
                "forecast": forecast,
                "measured": measured,
                "held": later[1] <= actual[times] ** 0.5 <= later[2],
            }
        )
    return found


def collect(judge, folder, seeds):
    calls = [(folder, case, seed) for case in CASES if (folder / case.data).is_dir() for seed in seeds]
    results = zip(calls, in_parallel(judge, calls), strict=True)
    return pd.DataFrame(
        {"case": f"{case.data}, {case.target}", **row} for (_, case, _), rows in results for row in rows
    )


def print_errors(results):
    means = results.groupby("case", sort=False).mean()
    means.loc["All"] = means.mean()
    shares = ("Interval held", "Predictions within margin")
    rows = {
        n: {c: f"{v:.0%}" if c in shares else f"{np.exp(v):.2f}" for c, v in r.items()} for n, r in means.iterrows()
    }
    print_table("Data, target", rows)


def print_forecasts(results):
    def misses(table):
        """The mean absolute log error of the forecast gain, and of assuming none."""
        return f"{(table.forecast - table.measured).abs().mean():.1%} against {table.measured.abs().mean():.1%}"

    def luck(table):
        """The least miss in single draws that one number for each case can have: that of its median gain."""
        return f"{(table.measured - table.groupby('case').measured.transform('median')).abs().mean():.1%}"

    means = results.groupby(["times", "case"], sort=False).mean()
    cells = {name: f"{np.exp(r.forecast):.2f}, {np.exp(r.measured):.2f}" for name, r in means.iterrows()}
    cases = results.case.unique()
    print_table("Forecast, measured", {case: {f"{t} times": cells[t, case] for t in (2, 4)} for case in cases})
    summary = {
        f"{times} times": {
            "Miss of a case's mean gain": misses(means.loc[times]),
            "Miss in a single draw": misses(rows),
            "With hindsight": luck(rows),
            "Band held": f"{rows.held.mean():.0%}",
        }
        for times, rows in results.groupby("times")
    }
    print_table("Size", summary)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--draws", type=int, default=6)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--part", choices=["errors", "forecasts"])
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.draws)
    if options.part != "forecasts":
        print_errors(collect(judge_errors, options.folder, seeds))
    if options.part != "errors":
        print_forecasts(collect(judge_forecasts, options.folder, seeds))


if __name__ == "__main__":
    main()
