"""Background work. A job is a plain function of a `Progress`; only the newest job's results are delivered."""

from collections.abc import Callable
from functools import partial
from threading import Event, Thread

from PySide6.QtCore import QObject, Qt, Signal

from engine.base.errors import OUT_OF_MEMORY, InputError
from engine.base.progress import Cancelled, Progress


class JobRunner(QObject):
    """Runs one job at a time. All of its signals arrive on the main thread.

    It uses Python's threads: Qt's pooled ones have stacks too small for OpenBLAS on macOS.
    """

    progressed = Signal(float, str)
    published = Signal(object)
    succeeded = Signal(object)
    refused = Signal(object)
    """Carries an `InputError`. Any other exception is raised again on the main thread."""
    busy_changed = Signal(bool)

    _posted = Signal(object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._current: Event | None = None
        self._threads: list[Thread] = []
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._current is not None

    def start(self, job: Callable[[Progress], object]) -> None:
        """Runs `job`, and cancels the one before it."""
        earlier, self._current = self._current, Event()
        if earlier:
            earlier.set()
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        # A job waits for those that it replaces, so that two never hold their memory at once.
        thread = Thread(target=self._run, args=(job, self._current, self._threads[-1:]), name="poolwise-job")
        self._threads.append(thread)
        thread.start()
        if not earlier:
            self.busy_changed.emit(True)

    def cancel(self) -> None:
        if self._current:
            self._current.set()
            self._become_idle()

    def shut_down(self) -> None:
        """Cancels, and waits until no thread is left."""
        self.cancel()
        for thread in self._threads:
            thread.join()
        self._threads.clear()

    def _run(self, job: Callable[[Progress], object], token: Event, replaced: list[Thread]) -> None:
        def post(action: Callable[..., None], *arguments: object) -> None:
            if not token.is_set():
                self._posted.emit(token, partial(action, *arguments))

        for thread in replaced:
            thread.join()
        progress = Progress(partial(post, self.progressed.emit), partial(post, self.published.emit), token)
        try:
            progress.check()
            result = job(progress)
        except Cancelled:
            return
        except MemoryError:
            post(self._fail, InputError(OUT_OF_MEMORY))
        except Exception as error:
            post(self._fail, error)
        else:
            post(self._succeed, result)

    def _deliver(self, token: Event, action: Callable[[], None]) -> None:
        if token is self._current:
            action()

    def _succeed(self, result: object) -> None:
        self._become_idle()
        self.succeeded.emit(result)

    def _fail(self, error: Exception) -> None:
        self._become_idle()
        if not isinstance(error, InputError):
            raise error
        self.refused.emit(error)

    def _become_idle(self) -> None:
        self._current = None
        self.busy_changed.emit(False)
