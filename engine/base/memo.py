"""Remembers the steps of a pipeline, so that a new choice repeats only those that follow from it."""

from collections.abc import Callable
from typing import Any, TypeVar

from engine.base.progress import Progress

T = TypeVar("T")


class Memo:
    """Keeps the last result of each step. Only one job may use it at a time."""

    def __init__(self) -> None:
        self._steps: dict[object, tuple[tuple[object, ...], Any]] = {}

    def run(self, step: Callable[..., T], *arguments: object, progress: Progress) -> T:
        # The steps after an outdated one go with it, before its successor needs their memory.
        while step in self._steps and self._steps[step][0] != arguments:
            self._steps.popitem()
        if step not in self._steps:
            self._steps[step] = arguments, step(*arguments, progress)
        return self.result(step)

    def result(self, step: Callable[..., T]) -> T:
        return self._steps[step][1]
