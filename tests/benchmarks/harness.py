"""What the benchmarks of the advice share."""

from joblib import Parallel, delayed


def in_parallel(function, calls):
    return Parallel(n_jobs=-1)(delayed(function)(*arguments) for arguments in calls)


def print_table(corner, rows):
    columns = list(next(iter(rows.values())))
    lines = [[corner, *columns], ["---"] * (1 + len(columns)), *([name, *row.values()] for name, row in rows.items())]
    print(*("| " + " | ".join(line) + " |" for line in lines), "", sep="\n")
