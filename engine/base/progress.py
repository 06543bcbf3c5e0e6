"""How long work reports its progress and learns that it is no longer wanted."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from threading import Event


class Cancelled(Exception):
    """Unwinds work whose result nobody waits for."""


@dataclass(frozen=True)
class Progress:
    """Long work is handed one of these. The default instance reports to nobody and is never cancelled."""

    on_report: Callable[[float, str], None] | None = None
    on_partial: Callable[[object], None] | None = None
    cancelled: Event = field(default_factory=Event)
    start: float = 0.0
    stop: float = 1.0

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled

    def report(self, fraction: float, stage: str) -> None:
        """Says how far the work has come, from 0 to 1, and raises `Cancelled` if it should stop."""
        self.check()
        if self.on_report:
            self.on_report(self._overall(fraction), stage)

    def publish(self, partial: object) -> None:
        """Hands over a result that is usable now and will be improved."""
        self.check()
        if self.on_partial:
            self.on_partial(partial)

    def part(self, start: float, stop: float) -> "Progress":
        """Returns the progress of a step that fills this stretch of the whole."""
        return replace(self, start=self._overall(start), stop=self._overall(stop))

    def _overall(self, fraction: float) -> float:
        return self.start + fraction * (self.stop - self.start)


SILENT = Progress()
