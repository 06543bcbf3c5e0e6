"""From a table as it stands in its file to its typed columns, with one sample in each row."""

from collections.abc import Set
from dataclasses import dataclass, replace

from engine.base.choices import NeedsChoice, Setting
from engine.base.inputs import ReadOptions
from engine.base.phrases import quoted
from engine.base.progress import Progress
from engine.data.cells.table import Table
from engine.data.columns.long_tables import WIDEST_LONG_TABLE, widened
from engine.data.columns.profile import Profile, profile
from engine.data.layout.annotation import sample_places
from engine.data.layout.orientation import has_samples_in_columns, with_samples_in_rows


@dataclass(frozen=True)
class Shape:
    """Everything that decides how a table is shaped."""

    turned: tuple[int, ...] | None
    """The samples' columns, if it has one in each."""
    assays: str | None
    values: str | None
    wanted: frozenset[str]

    @classmethod
    def of(
        cls,
        table: Table,
        options: ReadOptions,
        wanted: Set[str],
        ids: Set[str],
        features: Set[str] = frozenset(),
    ) -> "Shape":
        """The keys of the columns that are `wanted` for a role or as `features` help, as do the sheets' ids."""
        named = wanted | features
        turn = options.samples_in_columns
        if turn is None:
            turn = not options.assays and has_samples_in_columns(table, named, ids)
        if turn:
            return cls(sample_places(table, wanted, ids), options.assays and "", None, frozenset())
        open_question = options.assays is None and len(table.header) <= WIDEST_LONG_TABLE
        return cls(None, options.assays, options.values, frozenset(named if open_question else ()))


def shaped(table: Table, shape: Shape, progress: Progress, *, spare_totals: bool = False) -> Profile:
    table = replace(table, input=table.input.with_options(assays=shape.assays))
    found = profile(with_samples_in_rows(table, shape.turned, spare_totals=spare_totals), progress)
    if wide := widened(found, shape.assays, shape.values, shape.wanted):
        return profile(wide, progress.part(1, 1))
    if shape.assays:
        cause = f"{table.file} does not have an id, a value and a row for each sample and {quoted(shape.assays)}."
        raise NeedsChoice(cause, Setting.VALUES, file=table.input.name)
    return found
