"""Tells the samples of a table that has one in each column from the columns that describe its features."""

from collections.abc import Set

import numpy as np

from engine.base.arrays import Flags
from engine.data import vocabulary
from engine.data.cells.genotypes import read_call
from engine.data.cells.table import Table, word_places
from engine.data.names import column_key
from engine.data.wrappers import matching_blocks

_WINDOW = 200


def name_column(table: Table) -> int:
    """The first column, unless it is empty, only numbers the rows, or holds chromosomes."""
    for place, column in enumerate(table.cells.T[:4]):
        title, numbers = table.header[place], table.numbers(column)
        counts = vocabulary.is_unnamed(title) and numbers[0] in (0, 1) and np.all(np.diff(numbers) == 1)
        if not (counts or vocabulary.POSITION.fits(title)) and any(table.texts(column[:_WINDOW])):
            return place
    return 0


def sample_places(table: Table, wanted: Set[str], sample_ids: Set[str]) -> tuple[int, ...]:
    """`wanted` holds the keys of the rows that the user has named, and `sample_ids` the sample sheets' ids."""
    corner, header = name_column(table), table.header
    places = [place for place in range(corner + 1, len(header)) if header[place] or not table.headed]
    listed = (
        {name for block in matching_blocks(header[corner + 1 :], sample_ids).values() for name in block}
        if sample_ids
        else set()
    )
    sure = np.array([name in listed for name in header])
    for row, name in enumerate(table.texts(table.cells[:, corner])):
        if column_key(name) in wanted or vocabulary.OUTCOME.fits(name):
            sure |= np.isfinite(table.numbers(table.cells[row]))
    numbered = np.array([any(map(str.isdigit, name)) for name in header])
    describes = _holds_words(table) | np.array([vocabulary.ANNOTATION.fits(name) for name in header])
    if places and numbered[places].mean() >= 0.5:
        # Before samples that all have numbers in their names, a column that has none is one more description.
        leading = places[: int(np.argmax((numbered & ~describes)[places]))]
        describes[leading] |= np.array(
            [sure.any() or not vocabulary.CONTROL.fits(header[at]) for at in leading], dtype=bool
        )
    return tuple(place for place in places if sure[place] or not describes[place]) or tuple(places)


def _holds_words(table: Table) -> Flags:
    """Text among samples of numbers, or anything but calls among genotypes."""
    cells = table.cells[-_WINDOW:]
    text = table.is_text(cells)
    used, places = np.unique(word_places(cells), return_inverse=True)
    calls = np.array([at >= 0 and read_call(table.words[at].text) is not None for at in used.tolist()])[
        places.reshape(cells.shape)
    ]
    unlike = ~calls & (text | np.isfinite(table.numbers(cells))) if calls.mean() > 0.4 else text
    # Such a column may be mostly empty, as a list of contaminants is.
    describes = unlike.sum(axis=0) > 0.5 * np.count_nonzero(~table.is_gap(cells), axis=0)
    return describes if calls.mean() > 0.4 or text.mean() < 0.5 or describes.mean() < 0.75 else np.zeros_like(describes)
