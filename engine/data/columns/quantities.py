"""Numbers that are typed with their unit, such as 81.6 kg. Each keeps its text, and gains its number."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from engine.base.arrays import Floats
from engine.data import vocabulary
from engine.data.cells.spelling import Form, Word, fitting_marks, read_word
from engine.data.cells.table import Table, word_cells, word_places
from engine.data.cells.units import conversion, is_known_unit, split_unit, unit_key
from engine.data.columns.column import Column, Kind
from engine.data.columns.gap_codes import NINES

_QUANTITY = re.compile(r"([$€£¥]?) ?([-+−]?[.,]?\d(?:[\d.,' ]*\d)?(?:[eE][-+]\d+)?) ?((?:[^\w.,:+-]|[^\W\d_]).{0,15})?")
_ANY_UNIT = re.compile(r"[^\W\d_]{2,12}\.?(?: [^\W\d_]+)?|[$€£¥°]|\S+/\S+")
_FEET = re.compile(r"(\d) ?(?:['’′]|ft\.?) ?(\d\d?(?:\.\d+)?)? ?(?:[\"”″]|''|in\.?)?")
_MAY_HOLD_QUANTITIES = (Kind.NUMBER, Kind.CATEGORY, Kind.TEXT, Kind.ID)


def split_quantity(text: str) -> tuple[str, str] | None:
    """Returns the digits and the unit. A lone letter has to be a known unit, since 3a is a label."""
    if height := _FEET.fullmatch(text):
        return repr(12 * int(height[1]) + float(height[2] or 0)).removesuffix(".0"), "in"
    if not (found := _QUANTITY.fullmatch(text.removeprefix("<").lstrip())):
        return None
    currency, digits, unit = found.groups("")
    if currency:
        return None if unit else (digits, currency)
    if unit and unit[0] not in "%/" and (is_known_unit(unit) or _ANY_UNIT.fullmatch(unit)):
        return digits, unit
    return None


def with_quantities(table: Table, columns: list[Column]) -> Table:
    """Returns the table with a number for each quantity, or the table itself if it holds none."""
    worded = (column for column in columns if column.words and column.kind in _MAY_HOLD_QUANTITIES)
    found = {column: read for column in worded if (read := _quantities(column))}
    if not found:
        return table
    cells, words, identities = table.cells.copy(), list(table.words), dict(table.identities)
    for column, (unit, quantities) in found.items():
        places = np.full(len(table.words) + 1, -1)
        places[list(quantities)] = len(words) + np.arange(len(quantities))
        words += quantities.values()
        new = places[word_places(column.cells)]
        cells[new >= 0, column.place] = word_cells(new[new >= 0])
        identities[column.place] = replace(column.identity, unit=unit)
    return replace(table, cells=cells, words=words, identities=identities)


def _quantities(column: Column) -> tuple[str, dict[int, Word]] | None:
    """Returns the column's unit, and its words in that unit by their places in the vocabulary."""
    if vocabulary.SAMPLE.fits(column.name):
        return None
    unread = [
        (place, word)
        for place, word in zip(column.word_places, column.words, strict=True)
        if np.isnan(word.number) and word.form not in (Form.MISSING, Form.BELOW_LIMIT)
    ]
    if not any(split_quantity(word.text) for _, word in unread[:20]):
        return None
    parts = {place: found for place, word in unread if (found := split_quantity(word.text))}
    uses = Counter(word_places(column.cells).tolist())
    units = Counter[str]()
    for place, (_, unit) in parts.items():
        units[unit] += uses[place]
    numbers = column.numbers()
    plain = numbers[np.isfinite(numbers)]
    if 2 * sum(uses[place] for place, _ in unread if place not in parts) > units.total():
        return None
    stated = column.identity.unit or split_unit(column.name)[1]
    commonest = min(units, key=lambda unit: (-units[unit], unit))
    wanted = stated if stated and conversion(commonest, stated, column.name) else commonest
    conversions = {unit: conversion(unit, wanted, column.name) for unit in units}
    marks = set(".,").intersection(*(fitting_marks(digits) for digits, _ in parts.values()))
    if not (marks and all(conversions.values())):
        return None
    # Other letters may as well be part of an id, or a slip among bare numbers.
    numbering = column.kind is Kind.ID and all(digits.isdecimal() for digits, _ in parts.values())
    if (numbering or len(plain) > units.total()) and not is_known_unit(wanted):
        return None
    decimal = marks.pop() if len(marks) == 1 else column.table.input.options.decimal or "."
    values = {
        place: convert(read_word(digits, decimal).number)
        for place, (digits, unit) in parts.items()
        if (convert := conversions[unit])
    }
    if len(plain) and not _are_alike(plain, np.array(list(values.values()))):
        return None
    # Two doses stay two classes.
    form = Form.NUMBER if len(plain) or len(set(values.values())) > 2 else Form.TEXT
    return wanted, {place: _word(column.table.words[place].text, form, value) for place, value in values.items()}


def _word(text: str, form: Form, value: float) -> Word:
    return Word(text, Form.BELOW_LIMIT, limit=value) if text.startswith("<") else Word(text, form, value)


def _are_alike(plain: Floats, quantities: Floats) -> bool:
    """Returns whether the bare numbers can be in the same unit, as 0 and a mark for a gap always can."""
    fewer, more = sorted((plain[~np.isin(plain, (0, *NINES))], quantities), key=len)
    return not len(fewer) or bool(more.min() <= np.median(fewer) <= more.max())


def converted_cells(column: Column) -> int:
    """Returns how many of a column's quantities were typed in another unit than the column's."""
    parts = ((place, split_quantity(word.text)) for place, word in zip(column.word_places, column.words, strict=True))
    others = [place for place, found in parts if found and unit_key(found[1]) != unit_key(column.identity.unit)]
    return int(np.isin(word_places(column.cells), others).sum())


def has_quantities(column: Column) -> bool:
    return bool(column.identity.unit) and any(split_quantity(word.text) for word in column.words)
