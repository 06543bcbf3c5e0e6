"""Keeps BLAS to one thread, for work on many small matrices or on several threads of its own."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

_lock = Lock()
_limit = ExitStack()
_users = 0
# Finding the loaded libraries takes milliseconds, which a moving slider cannot spare.
_controller = cache(ThreadpoolController)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so jobs that overlap share it, and the last to leave lifts it."""
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()


def threads_for(dimension: int) -> AbstractContextManager[None]:
    """For work on square matrices of about this size. Below several hundred, threads cost more than they save."""
    return one_blas_thread() if dimension < 700 else nullcontext()
