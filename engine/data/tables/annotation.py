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
    """Returns the column of names: the first that is not empty, and neither numbers the rows nor holds positions."""
    for place, column in enumerate(table.cells.T[:4]):
        title, numbers = table.header[place], table.numbers(column)
        counts = vocabulary.is_unnamed(title) and numbers[0] in (0, 1) and np.all(np.diff(numbers) == 1)
        if not (counts or vocabulary.POSITION.fits(title)) and any(table.texts(column[:_WINDOW])):
            return place
    return 0


def sample_places(table: Table, wanted: Set[str], sample_ids: Set[str]) -> tuple[int, ...]:
    """Returns the samples' columns.

    `wanted` holds the keys of the rows that the user has named, and `sample_ids` the sample sheets' ids.
    """
    corner, header = name_column(table), table.header
    places = [place for place in range(corner + 1, len(header)) if header[place] or not table.headed]
    blocks = matching_blocks(header[corner + 1 :], sample_ids) if sample_ids else {}
    listed = {name for block in blocks.values() for name in block}
    sure = np.array([name in listed for name in header])
    for row, name in enumerate(table.texts(table.cells[:, corner])):
        if column_key(name) in wanted or vocabulary.OUTCOME.fits(name):
            sure |= np.isfinite(table.numbers(table.cells[row]))
    numbered = np.array([any(map(str.isdigit, name)) for name in header])
    describes = _holds_words(table) | np.array([vocabulary.ANNOTATION.fits(name) for name in header])
    if places and numbered[places].mean() >= 0.5:
        # Before samples that all have numbers in their names, a column that has none is one more description.
        leading = places[: int(np.argmax((numbered & ~describes)[places]))]
        for place in leading:
            if sure.any() or not vocabulary.CONTROL.fits(header[place]):
                describes[place] = True
    return tuple(place for place in places if sure[place] or not describes[place]) or tuple(places)


def _holds_words(table: Table) -> Flags:
    """Returns the columns that hold text among samples of numbers, or anything but calls among genotypes."""
    cells = table.cells[-_WINDOW:]
    text = table.is_text(cells)
    used, places = np.unique(word_places(cells), return_inverse=True)
    is_call = np.array([place >= 0 and read_call(table.words[place].text) is not None for place in used.tolist()])
    calls = is_call[places.reshape(cells.shape)]
    are_genotypes = calls.mean() > 0.4
    unlike = ~calls & (text | np.isfinite(table.numbers(cells))) if are_genotypes else text
    # Such a column may be mostly empty, as a list of contaminants is.
    describes = unlike.sum(axis=0) > 0.5 * np.count_nonzero(~table.is_gap(cells), axis=0)
    samples_hold_words = not are_genotypes and text.mean() >= 0.5 and describes.mean() >= 0.75
    return np.zeros_like(describes) if samples_hold_words else describes
