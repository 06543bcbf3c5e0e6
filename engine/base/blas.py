"""Keeps BLAS to one thread, for work on many small matrices or on several threads of its own."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import lru_cache
from threading import Lock, Thread

from threadpoolctl import LibController, ThreadpoolController

WORTH_THREADS = 700

_lock = Lock()
_users = 0
_usual: dict[str, int] = {}
"""For each library that is limited now, by its path, the threads that it had before."""


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so jobs that overlap share it, and the last to leave lifts it."""
    global _users
    with _lock:
        fresh = [each for each in _libraries(len(sys.modules)) if each.filepath not in _usual]
        _usual.update({each.filepath: each.num_threads for each in fresh})
        _set_threads(dict.fromkeys(fresh, 1))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                limited = [each for each in _libraries(len(sys.modules)) if each.filepath in _usual]
                _set_threads({each: _usual.pop(each.filepath) for each in limited})


def threads_for(dimension: int) -> AbstractContextManager[None]:
    """For work on square matrices of about this size. Below several hundred, threads cost more than they save."""
    return one_blas_thread() if dimension < WORTH_THREADS else nullcontext()


@lru_cache(1)
def _libraries(modules_loaded: int) -> list[LibController]:
    """Finding them takes milliseconds, which a moving slider cannot spare. Only an import can bring another."""
    return ThreadpoolController().select(user_api="blas").lib_controllers


def _set_threads(counts: dict[LibController, int]) -> None:
    """threadpoolctl ignores other threads for as long as the first to set a limit lives, so that one ends at once."""
    if counts:
        setter = Thread(target=lambda: [each.set_num_threads(count) for each, count in counts.items()])
        setter.start()
        setter.join()
