"""An import from start to end: files, tables, a reading, and studies."""

from dataclasses import dataclass

from engine.base.errors import OUT_OF_MEMORY, InputError
from engine.base.progress import SILENT, Progress
from engine.data.assembly.assemble import assemble
from engine.data.choices.request import ImportRequest
from engine.data.reading.inputs import read_tables
from engine.data.reading.reading import Reading
from engine.data.reading.resolve import resolve
from engine.data.reading.table_cache import TableCache
from engine.data.reading.trace import Trace
from engine.data.sources.models import with_model
from engine.data.sources.summary_sources import with_summary
from engine.data.studies import Studies


@dataclass(frozen=True, eq=False)
class Import:
    """It has either a reading and its studies, or a problem."""

    trace: Trace
    cache: TableCache
    reading: Reading | None = None
    studies: Studies | None = None
    problem: InputError | None = None

    @property
    def request(self) -> ImportRequest:
        """The user's choices, with every role that was guessed."""
        return self.trace.request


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
        reading, studies = _imported(choices.held(), cache, trace, progress, forgiving=forgiving, cautious=cautious)
        return Import(trace, cache, reading, studies)
    except InputError as problem:
        # A traceback would keep every step's arrays alive.
        problem.__context__ = problem.__cause__ = None
        return Import(trace, cache, problem=problem.with_traceback(None))
    finally:
        cache.close()


def read_studies(
    choices: ImportRequest, progress: Progress = SILENT, cache: TableCache | None = None, *, cautious: bool = True
) -> tuple[Reading, Studies]:
    """Imports or raises. Unless it is given a `cache` to fill, it keeps no table."""
    cache = cache or TableCache(keep=False)
    return _imported(choices, cache, Trace(choices, choices), progress, forgiving=False, cautious=cautious)


def load_studies(request: ImportRequest, progress: Progress = SILENT) -> Studies:
    """Returns the studies of a request whose questions have been answered, such as a project's."""
    return read_studies(request, progress, cautious=False)[1]


def _imported(
    choices: ImportRequest, cache: TableCache, trace: Trace, progress: Progress, *, forgiving: bool, cautious: bool
) -> tuple[Reading, Studies]:
    try:
        tables = read_tables(choices, cache, trace, progress.part(0, 0.8))
        reading, study_tables = resolve(tables, trace, forgiving=forgiving, cautious=cautious)
        studies = assemble(reading, study_tables, progress.part(0.8, 1))
        for source in reading.request.models:
            studies = with_model(studies, tables.profiles[source])
        for source, summary in zip(reading.request.summaries, tables.summaries, strict=True):
            studies = with_summary(studies, summary, source.name, progress)
    except MemoryError:
        raise InputError(OUT_OF_MEMORY) from None
    return reading, studies
