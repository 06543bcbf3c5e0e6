"""Recognises a file of scans or genotypes that has no outcome yet. None of its wavelengths or markers is one."""

from collections.abc import Iterable

from engine.base.choices import NeedsChoice, Setting
from engine.data.columns.column import Column, Kind
from engine.data.columns.families import outside_stems
from engine.data.names import wavelength
from engine.data.rows.dataset import Dataset

_LEAST_WAVELENGTHS, _LEAST_MARKERS = 10, 100


def wavelengths_among(columns: Iterable[Column]) -> set[Column]:
    """Returns the columns of a spectrum. Names that only count from 0 or 1, as X1 to X20 do, are none."""
    found = {column: value for column in columns if (value := wavelength(column.key)) is not None}
    values = sorted(found.values())
    if len(values) < _LEAST_WAVELENGTHS or (values[0] <= 1 and values[-1] - values[0] == len(values) - 1):
        return set()
    return set(found)


def holds_scans_alone(dataset: Dataset) -> bool:
    """Returns whether it has spectra or genotypes, and no other column of numbers."""
    columns = dataset.columns.values()
    numbers = [column for column in columns if column.kind is Kind.NUMBER]
    if not numbers:
        return any(column.kind is Kind.GENOTYPE for column in columns)
    return len(wavelengths_among(numbers)) == len(numbers) or _are_markers(numbers)


def _are_markers(columns: list[Column]) -> bool:
    """Returns whether they are many, are named alike, and all count alleles."""
    if len(columns) < _LEAST_MARKERS or not all(column.whole for column in columns) or outside_stems(columns):
        return False
    return all(
        -1 <= column.table.extremes[0][column.place] <= column.table.extremes[1][column.place] <= 2
        for column in columns
    )


class NoOutcomeYet(NeedsChoice):
    """There are samples to choose from, but no study has outcomes to learn from."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause, Setting.SCANS)


class OutcomeOrNone(NeedsChoice):
    """One column could be the outcome, or else it only describes samples that have none yet."""

    def __init__(self, cause: str, suggestion: str) -> None:
        super().__init__(cause, Setting.OUTCOME, suggestion=suggestion)

    def __str__(self) -> str:
        return f'{super().__str__()} If there is no outcome yet, give --outcome "" with --choose N.'
