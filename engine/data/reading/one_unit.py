"""Gives a column one unit in all the files, where its cells or a row under its name state theirs."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from engine.base.decisions import Decision, DecisionKind
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.phrases import counted, quoted
from engine.data.cells.marks import AsWritten
from engine.data.cells.units import SAME, conversion, conversion_text
from engine.data.choices.request import ImportRequest
from engine.data.columns.column import Column, Kind
from engine.data.columns.profile import Profile
from engine.data.columns.quantities import converted_cells, has_quantities


def with_one_unit(
    profiles: Mapping[Input, Profile], request: ImportRequest
) -> tuple[dict[Input, Profile], list[Decision]]:
    """Converts each column to its unit in the first file that states one."""
    found, units, decisions = dict(profiles), dict[str, str](), list[Decision]()
    for source in () if AsWritten.UNITS in request.as_written else request.files + request.samples:
        profile, changed = profiles[source], {}
        ignored = set(map(profile.find, request.ignore))
        stated = [
            column
            for column in profile.columns.values()
            if column.identity.unit and column.kind is Kind.NUMBER and column not in ignored
        ]
        decisions += quantity_decisions(stated)
        for column in stated:
            changed[column.key] = new = in_unit(column, units.setdefault(column.key, column.identity.unit))
            if new is not column:
                text = conversion_text(
                    column.name, column.table.file, column.identity.unit, new.identity.unit, new.conversion
                )
                size, undo = column.table.size, AsWritten.UNITS.undo
                decisions.append(Decision(DecisionKind.UNITS, text, (column.name,), size, undo, weighty=True))
        found[source] = profile.with_columns(changed)
    return found, decisions


def in_unit(column: Column, unit: str) -> Column:
    if not (change := conversion(column.identity.unit, unit, column.name)):
        raise InputError(
            f"{column.table.file} has {quoted(column.name)} in {column.identity.unit}, which Poolwise cannot convert "
            f"to the first file's {unit}. Convert it, or leave the column out."
        )
    return (
        column if change == SAME else replace(column, conversion=change, identity=replace(column.identity, unit=unit))
    )


def quantity_decisions(columns: Iterable[Column]) -> Iterator[Decision]:
    for column in filter(has_quantities, columns):
        count = converted_cells(column)
        text = f"Read the cells of {quoted(column.name)} as numbers, with the unit {quoted(column.identity.unit)}."
        if count:
            text += f" Converted {counted(count, 'cell')} of {column.table.file} from another unit."
        kind = DecisionKind.UNITS if count else DecisionKind.CODING
        yield Decision(kind, text, (column.name,), count, AsWritten.UNITS.undo, weighty=bool(count))
