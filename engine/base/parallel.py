"""Work on several cores. numpy's matrix routines release the interpreter, so threads are enough."""

import functools
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, TypeVar

from engine.base.blas import WORTH_THREADS, one_blas_thread

T = TypeVar("T")
R = TypeVar("R")
_MOST_THREADS, _DIMENSIONS = 4, range(90, 1500)


if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):
        """Omits the lock that Python 3.11 shares among all instances, which would make threads take turns."""

        def __get__(self, instance, owner=None):
            return self if instance is None else vars(instance).setdefault(self.attrname, self.func(instance))


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(work: Callable[[T], R], items: Iterable[T], dimension: int) -> list[R]:
    """Returns the result for each item, where the work is on square matrices of about this size.

    On small ones, threads would only wait for each other. On large ones, each would hoard memory of its own.
    """
    items = list(items)
    threads = min(len(items), available_cores(), _MOST_THREADS)
    if threads < 2 or dimension not in _DIMENSIONS:
        return list(map(work, items))
    with one_blas_thread(), ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))


def side_by_side(work: Callable[[T], R], items: Iterable[T], dimension: int) -> list[R]:
    """Returns the results for items of very unlike cost, which take turns once the costliest can use all cores."""
    if dimension >= WORTH_THREADS:
        return list(map(work, items))
    return in_parallel(work, items, dimension)
