"""The first samples to measure, chosen from their features alone."""

from dataclasses import dataclass

from engine.base.csv_output import Cell
from engine.base.errors import InputError
from engine.base.phrases import counted, listed
from engine.base.progress import SILENT, Progress
from engine.data.choices.request import ImportRequest
from engine.data.reading.table_cache import TableCache
from engine.data.rows.exported_names import SAMPLE_HEADING
from engine.data.unmeasured import Unmeasured, read_unmeasured


@dataclass(frozen=True, eq=False)
class FirstSamples:
    ids: tuple[str, ...]
    """The most useful first."""
    candidates: int
    data: Unmeasured

    @property
    def sentence(self) -> str:
        return (
            f"Of the {counted(self.candidates, 'sample')} with no outcome yet, measure these {len(self.ids):,}: "
            f"{listed(self.ids, 3)}. They were chosen by their {counted(len(self.data.reading.features), 'feature')} "
            "to tell most about the rest. Fill in the list and add it, to learn how many more you need."
        )

    def table(self) -> list[tuple[Cell, ...]]:
        """Returns the list to fill in. It ends with any samples that have been measured, so that it holds them all."""
        outcomes = self.data.outcomes
        return [
            (self.data.reading.request.id or SAMPLE_HEADING, *outcomes),
            *((name, *[""] * len(outcomes)) for name in self.ids),
            *((name, *map(_as_cell, cells)) for name, cells in self.data.measured.items()),
        ]


def choose_first(
    request: ImportRequest, count: int, progress: Progress = SILENT, cache: TableCache | None = None
) -> FirstSamples:
    from engine.advice.unmeasured.choosing import from_features  # The window opens without the analysis.

    data = read_unmeasured(request, progress.part(0, 0.5), TableCache(cache) if cache else None)
    names = [feature.name for feature in data.reading.features]
    order = [
        name
        for name in from_features(data.waiting, names, progress.part(0.5, 1), mixed=data.reading.mixed)
        if name not in data.measured
    ]
    if not 0 < count <= len(order):
        raise InputError(f"Cannot choose {count:,}: there are {len(order):,} samples with features and no outcome.")
    return FirstSamples(tuple(order[:count]), len(order), data)


def _as_cell(text: str) -> Cell:
    """Returns a number as one, so that it is written with the list's decimal mark and no guard against formulas."""
    try:
        return float(text)
    except ValueError:
        return text
