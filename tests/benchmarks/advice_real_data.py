"""The advice on public data sets, judged on target rows that it never saw.

uv run python -m tests.benchmarks.advice_real_data FOLDER [--draws 6] [--part NAME]

FOLDER holds NAME/data.csv for each data set below, with the columns id, group and y, and then the features.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.advice.analyse import analyse
from engine.advice.cleaning.copies import select
from engine.advice.results.options import Options
from engine.advice.sample_size.curves import unexplained_band
from engine.advice.sample_size.goal import error_band, plan
from engine.advice.summarise import summarise
from engine.base.progress import Progress
from engine.data.sources.summary_sources import with_summary
from engine.data.studies import Study
from tests.benchmarks import peers
from tests.benchmarks.harness import in_parallel, print_table
from tests.known_truth import narrowed, together


class Case(NamedTuple):
    data: str
    target: str
    size: int
    prepare: Callable = np.asarray
    """For the peers. Poolwise gets the raw features."""
    source_size: int = 200


CASES = [
    Case("breast_er", "VDX", 40),
    Case("cassava_nir", "2013", 25, peers.snv_and_slope, 100),
    Case("corn_nir", "mp5", 20, peers.snv_and_slope),
    Case("crc_metagenomes", "Zeller", 50, peers.logged_shares),
    Case("gut_age_counts", "USA", 40, peers.logged_shares),
    Case("gut_hitchip", "CentralEurope", 60),
    Case("heart_uci", "hungarian", 40),
    Case("mice_b6btbr", "Male", 50),
    Case("soil_visnir", "SSP.460", 40, peers.snv_and_slope),
    Case("sugarcane_nir", "TellSpec", 20, peers.snv_and_slope),
    Case("urine_lcms", "ne2", 30, np.log1p),
    Case("wheat_cimmyt", "env2", 70),
    Case("wheat_idrc2016", "B4", 30, peers.snv_and_slope),
    Case("wine_quality", "red", 40),
]
SAME_SAMPLES_SCANNED = ("corn_nir", "sugarcane_nir", "wheat_idrc2016")


def as_study(rows, name=""):
    features = np.ascontiguousarray(rows.iloc[:, 3:].to_numpy(float))
    return Study(name or rows.group.iloc[0], features, rows.y.to_numpy(float), tuple(rows.id))


def deal(folder, case, seed, largest):
    """Target rows to learn from, every other study of 20 rows or more, and test rows whose samples are in neither."""
    table = pd.read_csv(folder / case.data / "data.csv", dtype={"id": str, "group": str})
    table = table.sample(frac=1, random_state=seed)
    target = table[table.group == case.target]
    test = target.iloc[largest:].head(800 if table.id.is_unique else len(target) // 2)
    rest = table[~table.id.isin(test.id) & (table.group != case.target)]
    sources = [as_study(rows.head(case.source_size)) for _, rows in rest.groupby("group") if len(rows) >= 20]
    return target.head(largest), sources, as_study(test, "test")


def studies_of(rows, sources, test):
    classes = ("0", "1") if set(test.outcome) == {0, 1} else None
    return together(as_study(rows, "target"), *sources, names=list(rows.columns[3:]), classes=classes)


def analysed(rows, sources, test):
    return analyse(studies_of(rows, sources, test))


def rmse(predictions, test):
    return np.sqrt(np.mean((predictions - test.outcome) ** 2))


def judge_errors(folder, case, seed):
    rows, sources, test = deal(folder, case, seed, case.size)
    analysis = analysed(rows, sources, test)
    predicted, claim = analysis.predictor.predict(test.features), analysis.recommendation.rmse
    actual, (low, high) = rmse(predicted, test), analysis.predictor.interval(predicted)
    others = peers.predictions([as_study(rows), *sources], test.features, case.prepare)
    return {name: 2 * np.log(actual / rmse(each, test)) for name, each in others.items()} | {
        "Claimed over actual": 2 * np.log(claim.value / actual),
        "Interval held": float(claim.low <= actual <= claim.high),
        "Predictions held": np.nan
        if analysis.measure.classes
        else np.mean((low <= test.outcome) & (test.outcome <= high)),
    }


def judge_verdicts(folder, case, seed):
    rows, sources, test = deal(folder, case, seed, case.size)
    pooled, alone = (analysed(rows, each, test) for each in (sources, []))
    own, other = (np.square(each.predictor.predict(test.features) - test.outcome) for each in (pooled, alone))
    ratio, claim = np.sqrt(own.mean() / other.mean()), pooled.pooling
    # The test rows are a sample too, so their standard error widens the claimed interval.
    noise = 1.645 * ratio / 2 * np.std(own / own.mean() - other / other.mean()) / np.sqrt(test.size)
    miss, yes = 1 - ratio - claim.gain.value, 1.0 if claim.verdict == "yes" else np.nan
    return {
        "Said yes, %": float(claim.verdict == "yes"),
        "Too early, %": float(claim.verdict == "too_early"),
        "A yes claimed, %": yes * claim.probability,
        "A yes helped, %": yes * (ratio < 1),
        "A yes harmed, %": yes * (ratio > 1.03),
        "Gain held": float(
            abs(miss) <= np.hypot((claim.gain.high if miss > 0 else claim.gain.low) - claim.gain.value, noise)
        ),
    }


def judge_forecasts(folder, case, seed):
    rows, sources, test = deal(folder, case, seed, 4 * case.size)
    if test.size < 60:
        return None
    pilot, later = (analysed(rows.head(times * case.size), sources, test) for times in (1, 4))
    now, then = (rmse(each.predictor.predict(test.features), test) for each in (pilot, later))
    value, low, high = error_band(pilot, np.array([later.target.used]))[:, 0]
    return {
        "Forecast ratio": np.log(value / pilot.recommendation.rmse.value),
        "Measured ratio": np.log(then / now),
        "Band held": float(low <= then <= high),
    }


def judge_planned(folder, case, seed):
    rows, sources, test = deal(folder, case, seed, case.size)
    if len(sources) < 2:
        return None
    planned, collected = analysed(rows.head(0), sources, test), analysed(rows, sources, test)
    value, low, high = error_band(planned, np.array([case.size]))[:, 0]
    actual = rmse(collected.predictor.predict(test.features), test)
    return {
        "Forecast over actual RMSE": np.log(value / actual),
        "Band, high over low": np.log(high / low),
        "Band held": float(low <= actual <= high),
        "Advised size, planned over pilot's": np.log(plan(planned).worthwhile.value / plan(collected).worthwhile.value),
    }


def judge_one_source(folder, case, seed):
    """The user takes the new study for one with another instrument, season or site."""
    rows, sources, test = deal(folder, case, seed, case.size)
    source = [sources[seed % len(sources)]]
    planned = analyse(studies_of(rows.head(0), source, test), options=Options(assumed_ssr=0.25))
    size, actual = np.array([case.size]), rmse(analysed(rows, source, test).predictor.predict(test.features), test)
    value, low, high = error_band(planned, size)[:, 0]
    _, least, most = np.minimum(unexplained_band(planned, size)[:, 0], 1)
    return {
        "Forecast over actual RMSE": np.log(value / actual),
        "Band, high over low": np.log(high / low),
        "Band held": float(low <= actual <= high),
        "Band of R² held": float(least <= min(actual**2 / test.outcome.var(), 1) <= most),
    }


def judge_summaries(folder, case, seed):
    rows, sources, test = deal(folder, case, seed, case.size)
    sources = [select(each, ~np.isin(each.ids, rows.id)) for each in sources]
    if min(each.size for each in sources) < 20:
        return None
    whole = studies_of(rows, sources, test)
    summarised = alone = studies_of(rows, [], test)
    for source in sources:
        summarised = with_summary(summarised, summarise(whole, source), source.name, Progress())
    errors = [rmse(analyse(each).predictor.predict(test.features), test) for each in (summarised, whole, alone)]
    return {"Over the rows": 2 * np.log(errors[0] / errors[1]), "Over no source": 2 * np.log(errors[0] / errors[2])}


def judge_narrow(folder, case, seed):
    rows, sources, test = deal(folder, case, seed, case.size)
    narrow = [narrowed(each, as_study(rows), 2 * each.features.shape[1] // 3) for each in sources]
    errors = [rmse(analysed(rows, each, test).predictor.predict(test.features), test) for each in (narrow, sources, [])]
    return {
        "Over whole sources": 2 * np.log(errors[0] / errors[1]),
        "Over no source": 2 * np.log(errors[0] / errors[2]),
    }


def judge_intervals(folder, case, seed):
    rows, sources, test = deal(folder, case, seed, case.size)
    analysis = analysed(rows, sources, test)
    if analysis.measure.classes:
        return None
    predictor = analysis.predictor
    widths = predictor.widths(test.features)
    low, high = predictor.interval(predictor.predict(test.features), widths)
    held = (low <= test.outcome) & (test.outcome <= high)
    narrowest, _, widest = np.array_split(held[np.argsort(widths)], 3)
    return {"Narrowest third held": narrowest.mean(), "Widest third held": widest.mean()}


def judge_standards(folder, case, seed):
    """Twelve samples are scanned on two instruments, and the target has no assay at all."""
    if case.data not in SAME_SAMPLES_SCANNED:
        return None
    rows, sources, test = deal(folder, case, seed, 12)
    source = sources[seed % len(sources)]
    is_standard = np.isin(source.ids, rows.id)
    scans, rescans = (
        replace(each, outcome=np.full(each.size, np.nan))
        for each in (as_study(rows, "target"), select(source, is_standard))
    )
    studies = studies_of(rows.head(0), [select(source, ~is_standard)], test)
    analysis = analyse(replace(studies, unmeasured=scans, rescanned=(rescans,)))
    claim, actual = analysis.standards.rmse, rmse(analysis.predictor.predict(test.features), test)
    return {
        "Claimed over actual RMSE": np.log(claim.value / actual),
        "Interval held": float(claim.low <= actual <= claim.high),
        "Too hopeful, %": float(actual > claim.high),
    }


def report(judge, folder, seeds):
    """Shares are means, and ratios are geometric means."""
    calls = [(folder, case, seed) for case in CASES if (folder / case.data).is_dir() for seed in seeds]
    results = zip(calls, in_parallel(judge, calls), strict=True)
    table = pd.DataFrame({"case": f"{case.data}, {case.target}", **row} for (_, case, _), row in results if row)
    means = table.groupby("case").mean()
    if judge is judge_errors:
        means.insert(6, "Best peer", means.iloc[:, :6].max(axis=1))
    means.loc["All"] = table.mean(numeric_only=True) if judge is judge_verdicts else means.mean()

    def cell(column, value):
        return (
            "" if np.isnan(value) else f"{value:.0%}" if "held" in column or "%" in column else f"{np.exp(value):.2f}"
        )

    print_table(
        "Data, target",
        {name: {c.removesuffix(", %"): cell(c, v) for c, v in row.items()} for name, row in means.iterrows()},
    )


def main():
    parts = {
        "errors": judge_errors,
        "verdicts": judge_verdicts,
        "forecasts": judge_forecasts,
        "planned": judge_planned,
        "one-source": judge_one_source,
        "summaries": judge_summaries,
        "narrow": judge_narrow,
        "intervals": judge_intervals,
        "standards": judge_standards,
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--draws", type=int, default=6)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--part", choices=parts)
    options = parser.parse_args()
    for name, judge in parts.items():
        if options.part in (None, name):
            report(judge, options.folder, range(options.first_seed, options.first_seed + options.draws))


if __name__ == "__main__":
    main()
