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
"""Maps the path of each library that is limited now to the number of threads that it had before."""


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keeps BLAS to one thread. Jobs that overlap share the process's limit, and the last one lifts it."""
    global _users
    with _lock:
        fresh = [library for library in _libraries(len(sys.modules)) if library.filepath not in _usual]
        _usual.update({library.filepath: library.num_threads for library in fresh})
        _set_threads(dict.fromkeys(fresh, 1))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                limited = [library for library in _libraries(len(sys.modules)) if library.filepath in _usual]
                _set_threads({library: _usual.pop(library.filepath) for library in limited})


def threads_for(dimension: int) -> AbstractContextManager[None]:
    """Limits BLAS to one thread where square matrices of about this size are too small to gain from more."""
    return one_blas_thread() if dimension < WORTH_THREADS else nullcontext()


@lru_cache(1)
def _libraries(modules_loaded: int) -> list[LibController]:
    """Returns the BLAS libraries. The search takes milliseconds, so it is repeated only after an import."""
    return ThreadpoolController().select(user_api="blas").lib_controllers


def _set_threads(counts: dict[LibController, int]) -> None:
    def set_all() -> None:
        for library, count in counts.items():
            library.set_num_threads(count)

    if counts:
        # threadpoolctl ignores other threads for as long as the first to set a limit lives, so that one ends at once.
        setter = Thread(target=set_all)
        setter.start()
        setter.join()
