"""Writes the bundled examples: uv run python -m tests.make_examples"""

import csv

import numpy as np
from scipy.special import expit

from engine.presentation.importing.examples import EXAMPLES
from tests import clinic, instruments
from tests.known_truth import Setting, World

SETTING = Setting(features=200, target_size=50, snr=9, neighbour_correlation=0.9)


def sources(world, example):
    def near(ssr):
        return world.coefficients + world.direction(ssr * SETTING.snr)

    return [
        [("Partner lab", 120, near(0.05), 1)],
        [("Other species", 150, world.direction(SETTING.snr), 1)],
        [
            ("Last year", 60, near(0.03), 1),
            ("Partner lab", 70, near(0.2), 1),
            ("Other species", 70, world.direction(SETTING.snr), 1),
            ("Old instrument", 50, near(0.2), 12),
        ],
    ][example]


def tidy_rows(example):
    world = World(SETTING, example)
    yield ["sample", "study", "protein", *(f"band_{j + 1:03}" for j in range(SETTING.features))]
    count = 0
    for description in [("Our lab", SETTING.target_size, world.coefficients, 1), *sources(world, example)]:
        study = world.study(*description)
        for outcome, features in zip(study.outcome, study.features, strict=True):
            count += 1
            yield [f"S{count:03}", study.name, f"{14 + 0.3 * outcome:.3f}", *(f"{5 + x:.2f}" for x in features)]


def spectra_rows():
    """The older instrument reads a little high, and more so at long wavelengths."""
    spectra, protein, names = instruments.spectra(150, 3, scatter=0.1)
    spectra[30:] = 1.04 * spectra[30:] + np.linspace(0, 0.3, len(names)) ** 2
    yield ["sample", "study", "protein", *names]
    for k, (outcome, row) in enumerate(zip(protein, spectra, strict=True)):
        yield [
            f"S{k + 1:03}",
            "Our lab" if k < 30 else "Older instrument",
            f"{outcome:.2f}",
            *(f"{x:.4f}" for x in row),
        ]


def counts_rows():
    reads, liability, names = instruments.counts(330, 4)
    cases = np.random.default_rng(4).random(len(reads)) < expit(2.2 * liability - 0.5)
    cohorts = np.repeat(["Our lab", "City hospital", "Earlier cohort"], [70, 140, 120])
    yield ["sample", "study", "diagnosis", *names]
    for k, (cohort, case, row) in enumerate(zip(cohorts, cases, reads.astype(int), strict=True)):
        yield [f"S{k + 1:03}", cohort, "case" if case else "control", *row]


def clinical_rows():
    """One hospital gives glucose in mmol/L, and ferritin was seldom measured."""
    (table, signal), rng = clinic.patients(360, 5), np.random.default_rng(5)
    hospitals = np.repeat(["Our lab", "City hospital", "County hospital"], [50, 170, 140])
    table["glucose"] = (table.glucose / np.where(hospitals == "County hospital", 18, 1)).round(1)
    table["ferritin"] = np.where(rng.random(360) < 0.12, rng.lognormal(4.5, 0.7, 360).round(), np.nan)
    table = table.mask(rng.random(table.shape) < 0.02).astype(object).fillna("")
    doses = 35 + 7 * signal + 4 * rng.normal(size=360) + 3 * (hospitals == "City hospital")
    yield ["sample", "study", "dose", *table]
    for k, (hospital, dose, row) in enumerate(zip(hospitals, doses, table.to_numpy(), strict=True)):
        yield [f"S{k + 1:03}", hospital, f"{dose:.1f}", *(f"{x:g}" if isinstance(x, float) else x for x in row)]


def grain_rows():
    """Each constituent has its own band. Of our 120 samples, 80 have been scanned but not yet measured."""
    rng, wavelengths = np.random.default_rng(7), np.arange(1100, 1700, 10)
    contents = rng.normal(size=(200, 4))
    bands = np.exp(-(((wavelengths - np.array([[1510], [1210], [1440], [1580]])) / 60) ** 2))
    baseline = 0.4 + (wavelengths - 1100) / 2000
    spectra = (baseline + 0.02 * contents @ bands) * rng.normal(1, 0.03, (200, 1)) + rng.normal(0, 0.002, (200, 60))
    measured = [12, 4, 11] + contents[:, :3] * [1.2, 0.5, 0.9] + rng.normal(size=(200, 3)) * [0.3, 0.25, 0.15]
    yield ["sample", "study", "protein", "oil", "moisture", *wavelengths]
    for row, (outcomes, spectrum) in enumerate(zip(measured, spectra, strict=True)):
        cells = ["" if 40 <= row < 120 else f"{outcome:.2f}" for outcome in outcomes]
        yield [f"G{row + 1:03}", "Our lab" if row < 120 else "Partner lab", *cells, *(f"{x:.4f}" for x in spectrum)]


if __name__ == "__main__":
    tables = [*map(tidy_rows, range(3)), spectra_rows(), counts_rows(), clinical_rows(), None, grain_rows()]
    for example, rows in zip(EXAMPLES, tables, strict=True):
        if rows:  # The genotyped lines are kept as they are.
            with example.request.files[0].origin.open("w", newline="") as file:
                csv.writer(file, lineterminator="\n").writerows(rows)
