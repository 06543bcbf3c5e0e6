"""The forecast and the SNR where rows come in groups.

uv run python -m tests.benchmarks.advice_groups
"""

import numpy as np

from tests.benchmarks.harness import in_parallel, print_table
from tests.grouped import GROUPINGS, grow

DRAWS = 50


def main():
    rows = {}
    for name, design in GROUPINGS.items():
        forecast, measured, held, covered = np.mean(
            in_parallel(grow, [(design, 500 + s) for s in range(DRAWS)]), axis=0
        )
        rows[name] = {
            "Groups × rows × features": f"{design.groups} × {design.each} × {design.features}",
            "Forecast ratio": f"{forecast:.2f}",
            "Measured ratio": f"{measured:.2f}",
            "Band held": f"{held:.0%}",
            "SNR covered": f"{covered:.0%}",
        }
    print_table("Design", rows)


if __name__ == "__main__":
    main()
