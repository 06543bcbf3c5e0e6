"""An import from start to end: files, tables, a reading, and studies."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from engine.base.errors import OUT_OF_MEMORY, InputError
from engine.base.progress import SILENT, Progress
from engine.data.assembly.assemble import assemble
from engine.data.choices.request import ImportRequest
from engine.data.names import column_key, study_key
from engine.data.reading.inputs import Tables, read_tables
from engine.data.reading.reading import Reading
from engine.data.reading.resolve import resolve
from engine.data.reading.table_cache import TableCache
from engine.data.reading.trace import Trace
from engine.data.sources.models import with_model
from engine.data.sources.summary_format import Summary
from engine.data.sources.summary_sources import with_summary
from engine.data.studies import Studies
from engine.data.tasks import Task, every_task


@dataclass(frozen=True, eq=False)
class Import:
    """It has either its tasks or a problem."""

    trace: Trace
    cache: TableCache
    tasks: tuple[Task, ...] = ()
    problem: InputError | None = None

    @property
    def request(self) -> ImportRequest:
        """Returns the user's choices, with every role that was guessed."""
        return self.tasks[0].request if self.tasks else self.trace.request

    @property
    def reading(self) -> Reading | None:
        return self.tasks[0].reading if self.tasks else None

    @property
    def studies(self) -> Studies | None:
        return self.tasks[0].studies if self.tasks else None


def run_import(
    choices: ImportRequest,
    progress: Progress = SILENT,
    cache: TableCache | None = None,
    *,
    forgiving: bool = False,
    cautious: bool = True,
) -> Import:
    """Imports for the window, which shows a problem beside the tables. It reuses the tables in an earlier `cache`."""
    trace, cache = Trace(choices, choices), TableCache(cache)
    try:
        return Import(trace, cache, _tasks(choices.held(), cache, trace, progress, forgiving, cautious))
    except InputError as problem:
        # A traceback would keep every step's arrays alive.
        problem.__context__ = problem.__cause__ = None
        return Import(trace, cache, problem=problem.with_traceback(None))
    finally:
        cache.close()


def read_tasks(
    choices: ImportRequest, progress: Progress = SILENT, cache: TableCache | None = None, *, cautious: bool = True
) -> tuple[Task, ...]:
    """Imports or raises. Unless it is given a `cache` to fill, it keeps no table."""
    return _tasks(choices, cache or TableCache(keep=False), Trace(choices, choices), progress, False, cautious)


def read_studies(
    choices: ImportRequest, progress: Progress = SILENT, cache: TableCache | None = None, *, cautious: bool = True
) -> tuple[Reading, Studies]:
    """Imports as `read_tasks` does, for the first outcome and the first target alone."""
    trace = Trace(choices, choices)
    with _enough_memory():
        tables = read_tables(choices, cache or TableCache(keep=False), trace, progress.part(0, 0.8))
        task = _task(tables, trace, progress.part(0.8, 1), False, cautious)
    return task.reading, task.studies


def load_studies(request: ImportRequest, progress: Progress = SILENT) -> Studies:
    """Returns the studies of a request whose questions have been answered, such as a project's."""
    return read_studies(request, progress, cautious=False)[1]


def _tasks(
    choices: ImportRequest, cache: TableCache, trace: Trace, progress: Progress, forgiving: bool, cautious: bool
) -> tuple[Task, ...]:
    def further_task(request: ImportRequest) -> Task:
        return _task(replace(tables, choices=request), Trace(request, request), progress.part(1, 1), False, cautious)

    with _enough_memory():
        tables = read_tables(choices, cache, trace, progress.part(0, 0.8))
        first = _task(tables, trace, progress.part(0.8, 1), forgiving, cautious)
        return every_task(first, tables.choices, [study.name for study in trace.rows], further_task)


def _task(tables: Tables, trace: Trace, progress: Progress, forgiving: bool, cautious: bool) -> Task:
    reading, study_tables = resolve(tables, trace, forgiving=forgiving, cautious=cautious)
    studies = assemble(reading, study_tables, progress)
    for source in reading.request.models:
        studies = with_model(studies, tables.profiles[source])
    for source, summary in zip(reading.request.summaries, tables.summaries, strict=True):
        if not _is_for_another_task(summary, reading):
            studies = with_summary(studies, summary, source.name, progress.part(1, 1))
    return Task(reading, studies)


def _is_for_another_task(summary: Summary, reading: Reading) -> bool:
    """Returns whether it summarises another of the outcomes, or another of this outcome's classes."""
    if column_key(summary.outcome) in map(column_key, reading.request.more_outcomes):
        return True
    if not (summary.classes and reading.classes):
        return False
    event = study_key(summary.classes[1])
    return event != study_key(reading.classes[1]) and event in map(study_key, reading.every_class)


@contextmanager
def _enough_memory() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise InputError(OUT_OF_MEMORY) from None
