"""Times three outcomes against one, as whole commands. Run it on an idle machine.

uv run python -m tests.benchmarks.several_outcomes
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from tests.benchmarks.harness import print_table

SIZES = ((200, 40), (160, 700), (900, 400), (2000, 1200))
REPEATS = 3


def write_study(path, rows, features):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(rows, features))
    outcomes = values @ rng.normal(size=(features, 3)) * np.sqrt(4 / features) + rng.normal(size=(rows, 3))
    table = pd.DataFrame(
        np.c_[outcomes, values], columns=["protein", "oil", "starch", *(f"g{j}" for j in range(features))]
    )
    table.assign(study=np.where(np.arange(rows) < rows // 4, "ours", "theirs")).to_csv(
        path, index=False, float_format="%.5g"
    )


def seconds(path, option):
    """The other two columns get this option."""
    words = ["recommend", path, "--target", "ours", "--outcome", "protein", option, "oil", option, "starch", "--json"]
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "app", *words], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main():
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        for rows, features in SIZES:
            write_study(path := Path(folder, "study.csv"), rows, features)
            one, three = np.min(
                [[seconds(path, "--ignore"), seconds(path, "--outcome")] for _ in range(REPEATS)], axis=0
            )
            found[f"{rows:,} × {features:,}"] = {
                "One": f"{one:.2f} s",
                "Three": f"{three:.2f} s",
                "Ratio": f"{three / one:.1f}",
            }
    print_table("Rows × features", found)


if __name__ == "__main__":
    main()
