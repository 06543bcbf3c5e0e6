"""Simulated patients: a table of numbers, words and gaps, whose signal is known."""

import numpy as np
import pandas as pd

AGES = ["<40", "40 - 49", "50 - 59", "60 - 69", "70 - 79", "80+"]
SMOKING = ["None", "Former", "Current"]


def patients(size, seed=0):
    """The table, and its signal, whose variance is about 1."""
    rng = np.random.default_rng(seed)
    age, smoking, diabetes, allele = (rng.integers(count, size=size) for count in (6, 3, 2, 3))
    weight, glucose, crp = rng.normal(size=(3, size))
    table = pd.DataFrame(
        {
            "age": np.array(AGES)[age],
            "sex": rng.choice(["F", "M"], size),
            "smoking": np.array(SMOKING)[smoking],
            "diabetes": np.array(["No", "Yes"])[diabetes],
            "blood group": rng.choice(["A", "B", "AB", "O"], size, p=[0.4, 0.12, 0.08, 0.4]),
            "rs4680": np.array(["A/A", "A/G", "G/G"])[allele],
            "weight": (78 + 13 * weight).round(1),
            "glucose": (105 * np.exp(0.17 * glucose)).round(),
            "CRP": (3 * np.exp(crp)).round(2),
        }
    )
    effects = 0.3 * age + 0.6 * (smoking == 2) + 0.6 * diabetes + 0.3 * allele + 0.25 * weight + 0.4 * (glucose + crp)
    return table, effects - 1.55


def trial(size=300, own=80, seed=0, noise=0.5):
    """With the columns that `lab_tables.load` expects."""
    table, signal = patients(size, seed)
    outcome = (12 + signal + noise * np.random.default_rng([seed, 1]).normal(size=size)).round(3)
    labels = {"sample": [f"S{row:03d}" for row in range(size)], "site": ["Zürich"] * own + ["Lyon"] * (size - own)}
    return pd.concat([pd.DataFrame(labels | {"protein": outcome}), table], axis=1)


def followed(size=400, own=150, seed=0):
    """With `os_months` and `os_status` for an outcome; and the log of each patient's hazard."""
    table, risk, rng = (
        trial(size, own, seed).drop(columns="protein"),
        patients(size, seed)[1],
        np.random.default_rng(seed + 9),
    )
    life, follow_up = rng.exponential(30 * np.exp(-risk)), rng.uniform(0, 90, size)
    return table.assign(os_months=np.minimum(life, follow_up).round(2), os_status=(life <= follow_up) + 0), risk
