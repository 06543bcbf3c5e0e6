"""From a table as it stands in the file to one with a sample in each row."""

from collections.abc import Sequence, Set
from dataclasses import replace

import numpy as np

from engine.base.arrays import Ints
from engine.base.decisions import Decision, DecisionKind, Undo
from engine.base.errors import InputError
from engine.base.phrases import listed
from engine.data import vocabulary
from engine.data.cells.spelling import Word, read_word
from engine.data.cells.table import Table, blocks, word_cells
from engine.data.names import column_key
from engine.data.tables.annotation import name_column
from engine.data.tables.identities import described_identities
from engine.data.wrappers import bare_matches, matching_blocks


def has_samples_in_columns(table: Table, wanted: Set[str], sample_ids: Set[str]) -> bool:
    """Returns whether the table is to be turned.

    `wanted` holds the keys of the columns that the user has named, and `sample_ids` the sample sheets' ids.
    """
    corner = name_column(table)
    across, down = table.header[corner + 1 :], table.texts(table.cells[:, corner])
    repeats = 2 * len(set(down)) <= len(down)
    if repeats and not sample_ids:
        return False
    if wanted:
        named_across, named_down = (len(wanted & set(map(column_key, names))) for names in (table.header, down))
        if named_across != named_down:
            return named_down > named_across
    if sample_ids:
        found_across, found_down = (len(bare_matches(names, sample_ids)) for names in (across, down))
        enough = min(len(sample_ids), len(across)) / 2
        if max(found_across, found_down) <= enough and not repeats and matching_blocks(across, sample_ids):
            return not matching_blocks(down[:2000], sample_ids)
        if max(found_across, found_down) > enough and found_across != found_down:
            return found_across > found_down
    if any(map(_has_a_role, across)) or any(map(vocabulary.SAMPLE.fits, across[:5])) or repeats:
        return False
    return vocabulary.FEATURE.fits(table.header[corner]) or any(map(_has_a_role, down))


def _has_a_role(name: str) -> bool:
    return name[:1].isalpha() and (vocabulary.OUTCOME.fits(name) or vocabulary.STUDY.fits(name))


def with_samples_in_rows(table: Table, places: Sequence[int] | None) -> Table:
    """Returns the table, turned if `places` gives the columns that are its samples."""
    table = replace(table, input=table.input.with_options(samples_in_columns=places is not None))
    if places is not None:
        table = _turned(table, np.array(places, dtype=np.intp))
    if not table.size:
        raise InputError(f"{table.file} has no samples when it is read with one in each column.")
    return table


def _turned(table: Table, places: Ints) -> Table:
    corner = name_column(table)
    names = [read_word(table.header[place], table.input.options.decimal or ".") for place in places]
    cells = np.empty((len(places), 1 + table.size))
    for stretch in blocks(len(places), table.size):
        cells[stretch, 1:] = table.cells[:, places[stretch]].T
    cells[:, 0] = word_cells(len(table.words) + np.arange(len(names)))
    header = (_title(table.header[corner], names) if table.headed else "", *table.texts(table.cells[:, corner]))
    described = set(range(len(table.header))).difference(places.tolist(), [corner])
    text = f"{table.file} was read with one sample in each column."
    if others := [table.header[place] for place in sorted(described) if table.header[place]]:
        text += f" Took {listed(others)} in {table.file} to describe the features, not to be samples."
    undo = Undo("--samples-in", f"{table.input.name}=rows")
    notes = (*table.notes, Decision(DecisionKind.LAYOUT, text, tuple(others), len(places), (undo,)))
    table = replace(table, identities=dict(enumerate(described_identities(table, described), 1)))
    return replace(table, header=header, cells=cells, words=[*table.words, *names], lines=places + 1, notes=notes)


def _title(corner: str, names: list[Word]) -> str:
    """Returns the title for the old header, which usually names the samples but may hold their outcomes."""
    like_ids = len(set(names)) == len(names) and not any(word.number % 1 > 0 for word in names)
    if not corner or vocabulary.FEATURE.fits(corner):
        return "sample"
    if like_ids and not (vocabulary.SAMPLE.fits(corner) or _has_a_role(corner)):
        return "sample"
    return corner
