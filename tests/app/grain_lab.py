"""A simulated laboratory that predicts the protein and the oil of grain from spectra."""

import numpy as np
import pandas as pd

OUTCOMES = ["protein", "oil"]


def grain_table():
    """Returns 160 samples of our own and 50 of a partner's, with every outcome."""
    rng, wavelengths = np.random.default_rng(1), np.arange(1100, 1700, 20)
    contents = rng.normal(size=(210, 3))
    peaks = np.exp(-(((wavelengths - np.array([[1200], [1400], [1600]])) / 70) ** 2))
    spectra = 0.5 + 0.02 * contents @ peaks + rng.normal(0, 0.005, (210, len(wavelengths)))
    labels = {
        "sample": [f"S{row}" for row in range(210)],
        "study": ["Our lab"] * 160 + ["Partner"] * 50,
        "protein": (12 + contents[:, 0] + rng.normal(0, 0.2, 210)).round(2),
        "oil": (20 + 1.2 * contents[:, 1] + rng.normal(0, 1, 210)).round(2),
    }
    return pd.concat([pd.DataFrame(labels), pd.DataFrame(spectra.round(5), columns=wavelengths)], axis=1)


def write_files(folder):
    """In lab.csv, 30 of our samples are measured and 70 wait. The other files hold samples that it lacks."""
    table = grain_table()
    lab = table.drop(range(100, 160))
    lab.loc[30:99, OUTCOMES] = np.nan
    lab.to_csv(folder / "lab.csv", index=False)
    new = table[100:160].drop(columns="study")
    new[:50].assign(protein=new.protein + 2).to_csv(folder / "shifted.csv", index=False)
    new[50:54].to_csv(folder / "checks.csv", index=False)
    new.drop(columns=OUTCOMES).to_csv(folder / "scans.csv", index=False)
    return table.set_index("sample")


def fill_in(path, truth, outcomes=OUTCOMES):
    wanted = pd.read_csv(path)
    wanted[list(wanted)[1:]] = truth.loc[wanted["sample"], outcomes].to_numpy()
    wanted.to_csv(path, index=False)
    return wanted
