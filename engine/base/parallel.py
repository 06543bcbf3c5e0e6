"""Work on several cores. numpy's matrix routines release the interpreter, so threads are enough."""

import functools
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from operator import call
from typing import TYPE_CHECKING, TypeVar, cast

from engine.base.blas import WORTH_THREADS, one_blas_thread

T = TypeVar("T")
R = TypeVar("R")
_MOST_THREADS, _DIMENSIONS = 4, range(90, 1500)
_this_thread = threading.local()


if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):
        """Omits the lock that Python 3.11 shares among all instances, which would make threads take turns."""

        def __get__(self, instance, owner=None):
            return self if instance is None else vars(instance).setdefault(self.attrname, self.func(instance))


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _helpers() -> Iterator[ThreadPoolExecutor]:
    """Yields a thread for each core. Nested work shares them, since more would wait for the interpreter."""
    if outer := getattr(_this_thread, "helpers", None):
        yield outer
        return

    def enlist() -> None:
        _this_thread.helpers = helpers

    with one_blas_thread(), ThreadPoolExecutor(min(available_cores(), _MOST_THREADS), initializer=enlist) as helpers:
        enlist()
        try:
            yield helpers
        finally:
            del _this_thread.helpers


def in_parallel(work: Callable[[T], R], items: Iterable[T], dimension: int) -> list[R]:
    """Returns the result for each item, where the work is on square matrices of about this size.

    On small ones, threads would only wait for each other. On large ones, each would hoard memory of its own.
    An item whose work is itself parallel should come last, where the caller does it and leaves the helpers free.
    """
    items = list(items)
    if min(len(items), available_cores()) < 2 or dimension not in _DIMENSIONS:
        return list(map(work, items))
    with _helpers() as helpers:
        offers = [helpers.submit(work, item) for item in items[:-1]]
        try:
            # The caller works backwards until it meets the helpers, so nested work never waits for a free thread.
            own = [work(items[-1])]
            while offers and offers[-1].cancel():
                offers.pop()
                own.append(work(items[len(offers)]))
        finally:
            wait([offer for offer in offers if not offer.cancel()])
    return [offer.result() for offer in offers] + own[::-1]


def side_by_side(work: Callable[[T], R], items: Iterable[T], dimension: int) -> list[R]:
    """Returns the results for items of very unlike cost, which take turns once the costliest can use all cores."""
    if dimension >= WORTH_THREADS:
        return list(map(work, items))
    return in_parallel(work, items, dimension)


def both(first: Callable[[], T], second: Callable[[], R], dimension: int) -> tuple[T, R]:
    """Returns the results of two jobs, which run `side_by_side`."""
    jobs: list[Callable[[], object]] = [first, second]
    return cast(tuple[T, R], tuple(side_by_side(call, jobs, dimension)))
