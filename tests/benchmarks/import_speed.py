"""Time and peak memory of reading a study, beside pandas.read_csv on the same file.

    uv run python tests/benchmarks/import_speed.py [ROWSxFEATURES ...] [--cells plain|commas|gaps|genotypes|counts]

The table has cages for the import to test. With counts, each feature has a name of its own, so that their family has
to be told by its values. Each reader runs in a process of its own. Times are processor seconds, so other work on the
machine matters little.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil


def write_study(path, rows, features, cells):
    rng = np.random.default_rng(0)
    pool = [f"{number:.6g}" for number in rng.standard_normal(100_000)]
    if cells == "gaps":
        pool[:1000] = ["NA"] * 1000
    names = [f"x{place}" for place in range(features)]
    if cells == "counts":
        pool = list(map(str, rng.poisson(np.exp(rng.normal(3, 1.5, 100_000)))))
        names = ["G" + name.translate(str.maketrans("x0123456789", "XABCDEFGHIJ")) for name in names]
    pool = np.array(["AA", "AG", "GG"] if cells == "genotypes" else pool, dtype=object)
    with path.open("w") as file:
        for row in range(-1, rows):
            if row < 0:
                line = ["id", "study", "y", "cage", *names]
            else:
                line = [
                    f"S{row}",
                    "mine" if row < rows / 5 else "theirs",
                    f"{rng.normal() + np.sin(row // 5 * 1.7):.4f}",
                    f"C{row // 5}",
                    *rng.choice(pool, features),
                ]
            text = ",".join(line) + "\n"
            file.write(text.replace(",", ";").replace(".", ",") if cells == "commas" else text)


def peak_bytes():
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def measure(reader, path, cells):
    if reader == "pandas":
        import pandas as pd

        def read():
            return pd.read_csv(path, **({"sep": ";", "decimal": ","} if cells == "commas" else {}))
    else:
        from engine.data.choices.request import ImportRequest
        from engine.data.importing import load_studies

        def read():
            return load_studies(ImportRequest.of(path))

    start = time.process_time()
    _result = read()
    seconds = time.process_time() - start
    print(
        json.dumps({"seconds": seconds, "peak": peak_bytes() / 1e6, "held": psutil.Process().memory_info().rss / 1e6})
    )


def compare(shape, cells, with_pandas):
    rows, features = map(int, shape.split("x"))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "study.csv")
        write_study(path, rows, features, cells)

        def run(reader):
            command = [sys.executable, __file__, "--measure", reader, str(path), "--cells", cells]
            return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)

        ours = run("poolwise")
        line = f"{shape} {cells}: file {path.stat().st_size / 1e6:.0f} MB, matrix {rows * features * 8 / 1e6:.0f} MB, "
        line += f"{ours['seconds']:.2f} s, peak {ours['peak']:.0f} MB, held {ours['held']:.0f} MB"
        if with_pandas:
            line += f", {ours['seconds'] / run('pandas')['seconds']:.2f} of pandas's time"
        print(line, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shapes", nargs="*", default=["500x1000", "50000x50", "2000x20000"])
    parser.add_argument("--cells", choices=["plain", "commas", "gaps", "genotypes", "counts"], default="plain")
    parser.add_argument("--no-pandas", action="store_true")
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        measure(*arguments.measure, arguments.cells)
    else:
        for each in arguments.shapes:
            compare(each, arguments.cells, not arguments.no_pandas)
