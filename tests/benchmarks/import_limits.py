"""How quickly oversized files are refused, with memory capped at 1.5 GB and time at 60 s. Linux only.

uv run python tests/benchmarks/import_limits.py
"""

import gzip
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CAP = 1_500_000_000
READER = """
import resource, sys
from engine.data.importing import load_studies
from engine.data.choices.request import ImportRequest
from engine.base.errors import InputError
try:
    load_studies(ImportRequest.of(sys.argv[1]))
except InputError as error:
    print(f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB: {error}")
"""


def write_table(path, rows, columns):
    header = ("y" + "".join(f",x{place}" for place in range(1, columns)) + "\n").encode()
    step = max(1, 1_000_000 // columns)
    stretch = b"".join(f"{row % 7}.5".encode() + b",1" * (columns - 1) + b"\n" for row in range(step))
    pack = gzip.compress if path.suffix == ".gz" else bytes
    stretch = pack(stretch)
    with path.open("wb") as file:
        file.write(pack(header))
        for _ in range(rows // step):
            file.write(stretch)


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name, rows, columns in (
            ("many cells.csv", 8_000, 50_000),
            ("many rows.csv", 5_000_000, 5),
            ("many columns.csv", 20, 3_000_000),
            ("packed.csv.gz", 200_000, 50_000),
            ("beyond the memory.csv", 5_000, 50_000),
        ):
            path = Path(folder, name)
            write_table(path, rows, columns)
            start = time.perf_counter()
            command = [sys.executable, "-c", READER, path]
            done = subprocess.run(command, preexec_fn=cap_memory, stdout=subprocess.PIPE, timeout=60, check=True)
            print(f"{rows:,} x {columns:,}: {time.perf_counter() - start:.1f} s, {done.stdout.decode().strip()}")
            path.unlink()
