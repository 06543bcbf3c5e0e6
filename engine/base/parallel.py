"""Work on several cores. numpy's matrix routines release the interpreter, so threads are enough."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from engine.base.blas import one_blas_thread

T = TypeVar("T")
R = TypeVar("R")
_MOST_THREADS, _LEAST_DIMENSION = 4, 90


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(work: Callable[[T], R], items: Iterable[T], dimension: int) -> list[R]:
    """For work on square matrices of about this size. On small ones, threads would only wait for each other."""
    items = list(items)
    threads = min(len(items), available_cores(), _MOST_THREADS)
    if threads < 2 or dimension < _LEAST_DIMENSION:
        return list(map(work, items))
    with one_blas_thread(), ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))
