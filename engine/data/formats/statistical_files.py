"""SPSS, Stata and SAS files, with their value labels and without their declared missing values."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import numpy as np

from engine.base.errors import InputError
from engine.base.inputs import NO_HEADER, Input
from engine.base.progress import Progress
from engine.data.cells import limits
from engine.data.cells.spelling import Form, read_word
from engine.data.cells.table import Table, Vocabulary

_READERS = {".sav": "sav", ".zsav": "sav", ".por": "por", ".dta": "dta", ".sas7bdat": "sas7bdat", ".xpt": "xport"}


def is_statistical(source: Input) -> bool:
    return PurePath(source.name).suffix.lower() in _READERS


def read_statistical(source: Input, progress: Progress) -> Table:
    about = _read(source, metadataonly=True)[1]
    limits.check_size(source.name, size := about.number_rows or 0, width := len(about.column_names))
    limits.check_memory(source.name, 3 * size * width)
    columns, about = _read(source)
    if not (size := len(next(iter(columns.values()), ()))):
        raise InputError(f"{source.name} has no rows of data, only column names.")
    vocabulary, cells = Vocabulary(source.name, "."), np.empty((size, width))
    for place, (name, values) in enumerate(columns.items()):
        progress.report(place / width, f"Reading {source.name}")
        cells[:, place] = _cells(values, about.variable_value_labels.get(name, {}), vocabulary)
    options = replace(source.options, encoding=None, separator=None, decimal=".", header_row=NO_HEADER)
    return Table(replace(source, options=options), tuple(columns), cells, vocabulary.words, np.arange(size) + 1)


def _read(source: Input, **options: object) -> tuple[dict[str, Sequence[object]], Any]:
    import pyreadstat  # Few users need it.

    read = getattr(pyreadstat, f"read_{_READERS[PurePath(source.name).suffix.lower()]}")
    try:
        with source.open() as stream:
            return read(stream, output_format="dict", **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        raise InputError(f"{source.name} is damaged, or is not what its name says: {error}.") from error


def _cells(values: Sequence[object], labels: Mapping[object, str], vocabulary: Vocabulary) -> list[float]:
    """Labels stand for their values if all have one. Otherwise they mark a scale's ends, or a gap."""
    distinct = {value for value in values if value is not None and value == value and value != ""}
    gaps = {value for value, label in labels.items() if read_word(label, ".").form is Form.MISSING}
    worded = distinct <= labels.keys()

    def cell(value: object) -> float:
        if isinstance(value, float | int) and not worded:
            return math.nan if value in gaps else vocabulary[float(value)]
        return vocabulary.verbatim(labels[value] if worded else str(value))

    known = {value: cell(value) for value in distinct}
    return [known.get(value, math.nan) for value in values]
