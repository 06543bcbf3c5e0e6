"""How often the size with an 80% chance of a goal reaches it, once collected.

uv run python -m tests.benchmarks.advice_assurance [--draws 100] [--only WORD]
"""

import argparse

import numpy as np

from tests.assurance import PILOTS, collect
from tests.benchmarks.harness import in_parallel, print_table


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--draws", type=int, default=100, help="how many pilots of each kind must give a size")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", default="", help="a word in the names of the pilots to run")
    options, rows = parser.parse_args(), {}
    for name, pilot in PILOTS.items():
        if options.only not in name:
            continue
        given, tried = [], 0
        while (lacking := options.draws - len(given)) > 0:
            seeds = options.first_seed + tried + np.arange(lacking)
            given += [each for each in in_parallel(collect, [(pilot, seed) for seed in seeds]) if each[0]]
            tried += lacking
        sizes, reached = np.array(given).T
        rows[name] = {
            "Pilot": f"{pilot.size} × {pilot.features}",
            "Gave a size": f"{len(given)} of {tried}",
            "Median size": f"{np.median(sizes):.0f}",
            "Reached the goal": f"{reached.mean():.0%}",
        }
    print_table("Truth", rows)


if __name__ == "__main__":
    main()
