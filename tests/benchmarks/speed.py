"""Times each feature on the command line and in the window. Unix only, and on an idle machine.

uv run python -m tests.benchmarks.speed [--public FOLDER] [--only WORD] [--random COUNT]

Whole processes are compared with a script of pandas.read_csv and three RidgeCV fits. FOLDER is that of
advice_real_data.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from tests import instruments
from tests.benchmarks.harness import print_table

SCRIPT = """
import sys, numpy, pandas
from sklearn.linear_model import RidgeCV
table = pandas.read_csv(sys.argv[1])
x, y, own = table.iloc[:, 3:].to_numpy(), table.y.to_numpy(), (table.iloc[:, 1] == sys.argv[2]).to_numpy()
for rows in (own, ~own, slice(None)):
    RidgeCV(numpy.logspace(-6, 6, 20)).fit(x[rows], y[rows])
"""
PUBLIC = {"corn_nir": "mp5", "crc_metagenomes": "Zeller", "wheat_idrc2016": "A4", "wheat_cimmyt": "env2"}


def measurements(size, features):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(size, features))
    return rows, rows @ rng.normal(size=features) * np.sqrt(4 / features) + rng.normal(size=size)


def genotypes(size, features):
    rng = np.random.default_rng(0)
    rows = rng.binomial(2, rng.uniform(0.1, 0.5, features), (size, features))
    return rows, rows @ rng.normal(size=features) * np.sqrt(10 / features) + rng.normal(size=size)


def intensities(size, features):
    rows, outcome = measurements(size, features)
    return np.exp(rows), np.exp(outcome / 3)


def spectra(size, features):
    return instruments.spectra(size, scatter=0.1, wavelengths=features)[:2]


def counts(size, features):
    return instruments.counts(size, taxa=features)[:2]


def cases_and_controls(size, features):
    rows, liability = counts(size, features)
    return rows, liability > 0


@dataclass(frozen=True)
class Work:
    maker: object = measurements
    target: int = 100
    lent: int = 400
    features: int = 1000
    sources: int = 1
    repeats: int = 1
    """Rows for each id in a study."""
    shared: bool = False

    def write(self, path):
        rows, outcome = self.maker(self.target + self.lent, self.features)
        studies = np.r_[np.zeros(self.target, int), 1 + np.arange(self.lent) * self.sources // self.lent]
        ids = np.arange(len(rows)) // self.repeats
        ids = ids % self.target if self.shared else ids
        if self.repeats > 1 or self.shared:
            first = np.unique(ids, return_index=True)[1][ids]
            rows, outcome = (0.9 * each[first] + 0.4 * each for each in (rows, outcome))
        cells = ",%.6g" * (self.features + 1) + "\n"
        with path.open("w") as file:
            print("id,study,y", *(f"f{j}" for j in range(self.features)), sep=",", file=file)
            for sample, study, value, row in zip(ids, studies, outcome, rows, strict=True):
                file.write(f"s{sample},lab{study}" + cells % (value, *row))


WORK = {
    "Small": Work(target=30, lent=60, features=50),
    "Lab-sized": Work(),
    "Spectra": Work(spectra),
    "Counts": Work(counts),
    "Cases and controls, counts": Work(cases_and_controls),
    "Skewed intensities and outcome": Work(intensities),
    "Genotypes": Work(genotypes),
    "Groups of five": Work(repeats=5),
    "Shared samples, four sources": Work(sources=4, shared=True),
    "Two sources": Work(lent=200, sources=2),
    "Twenty sources": Work(lent=2000, sources=20),
    "Ten times the rows": Work(target=1000, lent=4000),
    "Ten times the features": Work(features=10_000),
    "As many features as target rows": Work(target=400, lent=200, features=400),
    "Tall": Work(target=5000, lent=45_000, features=50),
    # It comes last, since each later process would report the memory that writing it took as its own peak.
    "Wide": Work(target=200, lent=1800, features=20_000),
}
MAKERS = (measurements, genotypes, intensities, spectra, counts, cases_and_controls)


def random_work(count):
    """Each kind in turn, with sizes that are even on a log scale. A fifth have groups, and a fifth shared samples."""
    rng = np.random.default_rng(2)
    for maker in islice(cycle(MAKERS), count):
        sizes = np.exp(rng.uniform(np.log([20, 100, 15, 1]), np.log([700, 2500, 5000, 10]))).astype(int)
        design = rng.integers(5)
        work = Work(maker, *sizes.tolist(), repeats=3 if design == 0 else 1, shared=design == 1)
        yield f"{maker.__name__}, {work.target} in the target, {work.sources} sources", work


def run(*arguments):
    """Elapsed seconds, and the peak memory in MB."""
    start = time.perf_counter()
    # Without cached bytecode, compiling pandas and scikit-learn would more than double the script's time.
    cached = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, env=cached)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    assert process.returncode == 0, arguments
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def recommend(path, target, *more):
    return run("-m", "app", "recommend", path, "--outcome", "y", "--target", target, "--id", "id", "--json", *more)


def against_the_script(path, target, study, most=5):
    """The two take turns, and the quickest of a few runs counts."""
    runs = []
    while len(runs) < most and sum(each[0] for each in runs) < 10:
        runs.append((*recommend(path, target, "--study", study), run("-c", SCRIPT, path, target)[0]))
    seconds, peak, script = np.min(runs, axis=0)
    return {
        "Poolwise": f"{seconds:.1f} s",
        "Script": f"{script:.1f} s",
        "Ratio": f"{seconds / script:.2f}",
        "Peak memory": f"{peak:,.0f} MB",
    }


def other_commands(folder, work):
    work.write(path := folder / "lab.csv")
    with path.open() as file:
        header, *rows = islice(file, 1 + 100)
    (new := folder / "new.csv").write_text(header + "".join(rows))
    # The same samples under new ids, a little changed and with no outcome.
    unmeasured = (f"new{k},lab0,,{k},{row.split(',', 4)[4]}" for k, row in enumerate(rows))
    (more := folder / "more.csv").write_text(header + "".join(unmeasured))
    project = folder / "lab.poolwise"
    yield "Analyse", recommend(path, "lab0")
    yield "Analyse and save a project", recommend(path, "lab0", "--save", project)
    yield "Predict 100 samples with `predict`", run("-m", "app", "predict", project, new)
    for name, *options in (
        ("Open the project",),
        ("Open it and set a goal", "--goal-r2", 0.7),
        ("Open it and validate on 100 samples", "--predict", new, "--predictions", folder / "p.csv"),
        ("Open it, add 100 samples and choose 30", "--add", more, "--choose", 30),
        ("Open it and export the coefficients", "--coefficients", folder / "c.csv"),
        ("Open it and export all figures", "--plots", folder / "plots"),
        ("Open it and write a PDF report", "--report", folder / "r.pdf"),
    ):
        yield name, run("-m", "app", "recommend", project, *options)
    summary = ("--outcome", "y", "--target", "lab1", "--save", folder / "s.poolwise-summary")
    yield "Summarise a study", run("-m", "app", "summarise", path, *summary)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--public", type=Path, metavar="FOLDER")
    parser.add_argument("--only", default="", help="a word in the names of the rows to run, or: commands, window")
    parser.add_argument("--random", type=int, default=0, metavar="COUNT", help="time so many random studies instead")
    options = parser.parse_args()
    studies = WORK
    if options.random:
        options.only, studies = "simulated", dict(random_work(options.random))
    rows = {
        name: against_the_script(options.public / name / "data.csv", target, "group")
        for name, target in PUBLIC.items()
        if options.public and options.only in f"public {name}"
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, work in studies.items():
            if options.only in f"simulated {name}":
                work.write(path := Path(folder, "studies.csv"))
                shape = f"{work.target + work.lent:,} × {work.features:,}"
                rows[f"{name}, {shape}"] = against_the_script(path, "lab0", "study", 2 if options.random else 5)
        if rows:
            print_table("Data", rows)
        if options.only in "commands":
            times = defaultdict(dict)
            for column in ("Counts", "Wide"):
                for name, (seconds, _) in other_commands(Path(folder), WORK[column]):
                    times[name][column] = f"{seconds:.1f} s"
            print_table("Command", times)
    if options.only in "window":
        from tests.benchmarks.window_speed import measure

        print_table("In the window", {name: {"Time": f"{seconds:.2f} s"} for name, seconds in measure().items()})


if __name__ == "__main__":
    main()
