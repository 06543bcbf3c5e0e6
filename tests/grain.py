"""A simulated grain laboratory, with three outcomes and either plain features or spectra."""

import numpy as np
import pandas as pd

OUTCOMES = ["protein", "oil", "moisture"]
THREE = [word for name in OUTCOMES for word in ("--outcome", name)]


def grain(sizes=(("ours", 40), ("theirs", 60)), seed=0, prefix="S", spectra=False):
    rng, count = np.random.default_rng(seed), sum(size for _, size in sizes)
    amounts = rng.normal(size=(count, 8))
    effects = np.random.default_rng(1).normal(size=(8, 3)) / np.sqrt(8)
    outcomes = [12, 4, 9] + amounts @ effects + rng.normal(size=(count, 3)) * [0.2, 0.6, 0.3]
    features = pd.DataFrame(amounts).add_prefix("g")
    if spectra:
        grid = np.arange(1100, 1700, 15)
        bands = np.exp(-(((grid - np.linspace(1120, 1680, 8)[:, None]) / 50) ** 2))
        features = pd.DataFrame((1 + 0.1 * amounts) @ bands + rng.normal(0, 0.001, (count, len(grid))), columns=grid)
    names = {
        "id": [f"{prefix}{row}" for row in range(count)],
        "site": [name for name, size in sizes for _ in range(size)],
    }
    return pd.concat([pd.DataFrame(names), pd.DataFrame(outcomes, columns=OUTCOMES), features], axis=1).round(5)


def blanked(table, rows, columns=OUTCOMES):
    table = table.copy()
    table.loc[list(rows), columns] = np.nan
    return table


def fill_in(path, table, **read):
    """Types the table's outcomes into an exported list, and returns the ids as the list has them."""
    wanted = pd.read_csv(path, dtype=str, **read)
    truth = table.set_index("id").loc[wanted.iloc[:, 0].str.removeprefix("'")]
    wanted.assign(**{name: truth[name].to_numpy() for name in OUTCOMES if name in wanted}).to_csv(path, index=False)
    return list(wanted.iloc[:, 0])
