"""What a bad source costs when it stands beside a good one.

uv run python -m tests.benchmarks.advice_sources [--draws 30]
"""

import argparse

import numpy as np

from tests.benchmarks.harness import in_parallel, print_table
from tests.calibration import BAD_SOURCES, beside_a_good_source


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--draws", type=int, default=30)
    draws, rows = parser.parse_args().draws, {}
    for kind in BAD_SOURCES:
        ratios, kept = zip(*in_parallel(beside_a_good_source, [(kind, seed) for seed in range(draws)]), strict=True)
        good, bad = np.mean(kept, axis=0)
        rows[kind] = {
            "Error, over the good one alone": f"{np.exp(np.log(ratios).mean()):.2f}",
            "Good one kept": f"{good:.0%}",
            "Second one kept": f"{bad:.0%}",
        }
    print_table("Second source", rows)


if __name__ == "__main__":
    main()
