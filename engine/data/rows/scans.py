"""Recognises a file of scans that has no outcome yet. None of its wavelengths is one."""

from collections.abc import Iterable

from engine.base.choices import NeedsChoice, Setting
from engine.data.columns.column import Column, Kind
from engine.data.names import wavelength
from engine.data.rows.dataset import Dataset

_LEAST_WAVELENGTHS = 10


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
    scans = wavelengths_among(numbers)
    return len(scans) == len(numbers) and bool(scans or any(column.kind is Kind.GENOTYPE for column in columns))


class NoOutcomeYet(NeedsChoice):
    """There are samples to choose from, but no study has outcomes to learn from."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause, Setting.SCANS)
