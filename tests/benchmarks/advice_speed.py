"""Time and peak memory of the whole `recommend` process, against pandas and three RidgeCV fits. Unix only.

uv run python -m tests.benchmarks.advice_speed [--only NAME]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.benchmarks.harness import print_table

SHAPES = {  # Target rows, source rows, sources, features.
    "Usual": (100, 400, 1, 1000),
    "Ten times the rows": (1000, 4000, 1, 1000),
    "Ten times the features": (100, 400, 1, 10_000),
    "Twenty sources": (100, 2000, 20, 1000),
    "Wide": (200, 1800, 1, 20_000),
    "Tall": (5000, 45_000, 1, 50),
}
BASELINE = """
import sys, numpy, pandas
from sklearn.linear_model import RidgeCV
table = pandas.read_csv(sys.argv[1])
x, y, own = table.iloc[:, 2:].to_numpy(), table.y.to_numpy(), (table.study == "target").to_numpy()
for rows in (own, ~own, slice(None)):
    RidgeCV(numpy.logspace(-6, 6, 20)).fit(x[rows], y[rows])
"""
IN_WINDOW = """
import sys, time, pathlib
from app.window.startup import create_application
application = create_application()
import engine.advice.analyse, sklearn.linear_model, widgets.plots.canvas
from app.window.window import MainWindow
window = MainWindow()
window.show()
application.processEvents()
window.data_page.answered.connect(lambda: (window.repaint(), application.exit()))
start = time.perf_counter()
window.project.open([pathlib.Path(sys.argv[1])])
application.exec()
print(time.perf_counter() - start)
"""


def write(path, target, lent, sources, features):
    rng = np.random.default_rng(0)
    coefficients = rng.normal(size=features) * np.sqrt(4 / features)
    cells = ",%.5f" * (features + 1) + "\n"
    with path.open("w") as file:
        print("study", "y", *(f"x{j}" for j in range(features)), sep=",", file=file)
        for name, size in [("target", target), *((f"source{k}", lent // sources) for k in range(sources))]:
            own = coefficients + rng.normal(size=features) * np.sqrt(0.4 / features)
            for _ in range(size):
                row = rng.normal(size=features)
                file.write(name + cells % (row @ own + rng.normal(), *row))


def measure(*arguments):
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    assert process.returncode == 0
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", choices=SHAPES)
    only, rows = parser.parse_args().only, {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "studies.csv")
        for name, (target, lent, sources, features) in ({only: SHAPES[only]} if only else SHAPES).items():
            write(path, target, lent, sources, features)
            seconds, peak = measure("-m", "app", "recommend", path, "--outcome", "y", "--target", "target", "--json")
            baseline, _ = measure("-c", BASELINE, path)
            rows[f"{name}: {target:,} + {lent:,} rows × {features:,}"] = {
                "Poolwise": f"{seconds:.1f} s",
                "Script": f"{baseline:.1f} s",
                "Ratio": f"{seconds / baseline:.2f}",
                "Peak memory": f"{peak:,.0f} MB",
                "Matrix": f"{(target + lent) * features * 8 / 1e6:,.0f} MB",
            }
            if name == "Usual":
                offscreen = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
                shown = subprocess.run(
                    [sys.executable, "-c", IN_WINDOW, path], env=offscreen, capture_output=True, check=True
                )
                print(f"From choosing the usual file to the answer in the open window: {float(shown.stdout):.2f} s\n")
    print_table("Data", rows)


if __name__ == "__main__":
    main()
