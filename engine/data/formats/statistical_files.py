"""SPSS, Stata and SAS files, with their value labels and without their declared missing values."""

import math
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

import numpy as np

from engine.base.choices import NeedsChoice, Setting
from engine.base.decisions import Decision, DecisionKind, Undo
from engine.base.errors import InputError
from engine.base.inputs import NO_HEADER, Input
from engine.base.phrases import counted, quoted
from engine.base.progress import Progress
from engine.data.cells import limits
from engine.data.cells.spelling import Form, Word, read_word
from engine.data.cells.table import Table, Vocabulary
from engine.data.names import tidy

_READERS = {".sav": "sav", ".zsav": "sav", ".por": "por", ".dta": "dta", ".sas7bdat": "sas7bdat", ".xpt": "xport"}
_RECORD, _HEADER_LENGTH = 80, len("HEADER RECORD")
_LEAST_RATINGS = 5


def is_statistical(source: Input) -> bool:
    return PurePath(source.name).suffix.lower() in _READERS


def read_statistical(source: Input, progress: Progress) -> Table:
    about = _read(source, metadataonly=True)[1]
    size, width = about.number_rows or 0, len(about.column_names)
    limits.check_size(source.name, size, width)
    limits.check_memory(source.name, 3 * size * width)
    columns, about = _read(source)
    if not (size := len(next(iter(columns.values()), ()))):
        raise InputError(f"{source.name} has no rows of data, only column names.")
    if _is_transport(source):
        _check_length(source, size * sum(about.variable_storage_width.values()))
    vocabulary, cells = Vocabulary(source.name, "."), np.empty((size, width))
    notes = []
    for place, (name, values) in enumerate(columns.items()):
        progress.report(place / width, f"Reading {source.name}")
        distinct = {value for value in values if value is not None and value == value and value != ""}
        labels = about.variable_value_labels.get(name, {})
        if distinct and distinct <= labels.keys():
            scale = _is_scale(labels, about.variable_measure.get(name))
            known = {value: _labelled_cell(value, labels[value], vocabulary, scale=scale) for value in distinct}
            if scale:
                notes.append(_scale_decision(name))
        else:
            gaps = _far_off_gaps(distinct, labels)
            known = {value: _plain_cell(value, vocabulary) for value in distinct.difference(gaps)}
            notes += (_gap_decision(name, value, labels[value], values.count(value)) for value in gaps)
        cells[:, place] = [known.get(value, math.nan) for value in values]
    encoding = source.options.encoding if _is_transport(source) else None
    read = source.with_options(encoding=encoding, separator=None, decimal=".", header_row=NO_HEADER)
    return Table(read, tuple(columns), cells, vocabulary.words, np.arange(size) + 1, notes=tuple(notes))


def _is_transport(source: Input) -> bool:
    """Returns whether the file is in SAS's transport format, the only one that does not name its encoding."""
    return source.name.lower().endswith(".xpt")


def _check_length(source: Input, length: int) -> None:
    """Refuses a transport file, which does not count its rows, unless only blanks follow `length` bytes of them."""
    content = source.read_bytes()
    end = content.find(b"HEADER RECORD*******OBS") + _RECORD + length
    if len(content) % _RECORD or content[end:].strip(b" \0")[:_HEADER_LENGTH] not in (b"", b"HEADER RECORD"):
        raise InputError(f"{source.name} is damaged: it was cut short in the middle of a row. Copy or export it again.")


def _read(source: Input, **options: object) -> tuple[dict[str, Sequence[object]], Any]:
    import pyreadstat  # Few users need it.

    read = getattr(pyreadstat, f"read_{_READERS[PurePath(source.name).suffix.lower()]}")
    if _is_transport(source) and source.options.encoding:
        options["encoding"] = source.options.encoding
    try:
        with source.open() as stream:
            return read(stream, output_format="dict", **options)
    except UnicodeDecodeError as error:
        raise NeedsChoice(f"The text of {source.name} is not in UTF-8.", Setting.ENCODING, file=source.name) from error
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        raise InputError(f"{source.name} is damaged, or is not what its name says: {error}.") from error


def _is_scale(labels: Mapping[Any, str], measure: str | None) -> bool:
    """Returns whether labels are a scale.

    SPSS calls every new variable one, so a rating's even steps are needed too.
    """
    if len(labels) < 3 or not all(isinstance(code, float | int) for code in labels):
        return False
    is_rating = len(labels) >= _LEAST_RATINGS and max(labels) - min(labels) == len(labels) - 1
    return measure == "ordinal" or (measure == "scale" and is_rating)


def _labelled_cell(value: object, label: str, vocabulary: Vocabulary, *, scale: bool) -> float:
    """Returns a cell with both the label and the code, so that the column can be categories or numbers."""
    if not isinstance(value, float | int):
        return vocabulary.verbatim(label)
    form = Form.NUMBER if scale else Form.TEXT
    return vocabulary.enter(Word(tidy(label) or str(value), form, float(value), is_coded=True))


def _plain_cell(value: object, vocabulary: Vocabulary) -> float:
    return vocabulary[float(value)] if isinstance(value, float | int) else vocabulary.verbatim(str(value))


def _far_off_gaps(distinct: set[Any], labels: Mapping[Any, str]) -> list[float]:
    """Returns the values that are labelled as gaps and lie further from the rest than its range, as 777 may."""
    named = {value for value in distinct if value and read_word(labels.get(value, "0"), ".").form is Form.MISSING}
    rest = [value for value in distinct - named if isinstance(value, float | int)]
    if not (named and rest):
        return []
    low, high = min(rest), max(rest)
    return sorted(value for value in named if not 2 * low - high <= value <= 2 * high - low)


def _scale_decision(name: str) -> Decision:
    text = f"Read the labels of {quoted(name)} by their numbers, since the file declares them to be a scale."
    return Decision(DecisionKind.CODING, text, (name,), 0, (Undo("--kind", f"{name}=category"),))


def _gap_decision(name: str, value: float, label: str, count: int) -> Decision:
    text = (
        f"Read {value:g} as a gap in {counted(count, 'cell')} of {quoted(name)}. It lies far from the other values "
        f"there, and is labelled {quoted(label)}."
    )
    return Decision(DecisionKind.GAP_CODE, text, (name,), count, weighty=True)
