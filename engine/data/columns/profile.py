"""A table's columns, each with its kind, and the family of features among them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.base.arrays import Floats
from engine.base.progress import SILENT, Progress
from engine.data import vocabulary
from engine.data.cells.identity import UNKNOWN, Identity, named_identities
from engine.data.cells.table import Hint, Table, Vocabulary, blocks, word_places
from engine.data.columns.column import Column, Kind, find_column
from engine.data.columns.families import find_family
from engine.data.columns.kinds import typed, with_marker_panel
from engine.data.names import column_key

_HINTED_KINDS: dict[Hint | None, Kind] = {Hint.BOOKKEEPING: Kind.BOOKKEEPING, Hint.ID: Kind.ID}


@dataclass(frozen=True, eq=False)
class Profile:
    table: Table
    columns: dict[str, Column]
    """The columns by key, in the table's order. Those with neither name nor values are absent."""

    @cached_property
    def family(self) -> frozenset[str]:
        """Returns the keys of its wavelengths, markers or genes. A table of unlike columns has none."""
        measurements = [column for column in self.columns.values() if column.is_measurement]
        return frozenset(column.key for column in find_family(measurements))

    def find(self, name: str) -> Column | None:
        return find_column(self.columns, name)

    def with_columns(self, columns: Mapping[str, Column]) -> "Profile":
        unchanged = all(column is self.columns[key] for key, column in columns.items())
        return self if unchanged else Profile(self.table, {**self.columns, **columns})


def profile(table: Table, progress: Progress) -> Profile:
    size, width = table.cells.shape
    has_words, filled, whole = np.zeros(width, dtype=bool), np.zeros(width, dtype=bool), np.ones(width, dtype=bool)
    for stretch in blocks(size, width):
        progress.report(0.5 * stretch.start / size, "Looking at the columns")
        cells = table.cells[stretch]
        gaps = np.isnan(cells)
        filled |= ~gaps.all(axis=0)
        suspects = np.flatnonzero(gaps.any(axis=0) & ~has_words)
        has_words[suspects] = (word_places(cells[:, suspects]) >= 0).any(axis=0)
        if stretch.start == 0:
            whole &= ~(np.floor(cells) < cells).any(axis=0)

    columns, named = [], _named_identities(table)
    for place, title in enumerate(table.header):
        if place % 256 == 0:
            progress.report(0.5 + 0.5 * place / width, "Looking at the columns")
        unnamed = vocabulary.is_unnamed(title)
        name = f"column {place + 1}" if unnamed else title
        used, uses = _word_counts(table.cells[:, place]) if has_words[place] else ([], [])
        words = tuple(table.words[word_place] for word_place in used)
        if place in table.withheld:
            kind = Kind.WITHHELD
        elif filled[place] or used:
            kind = Kind.NUMBER
        else:
            kind = Kind.EMPTY
        identity = table.identities.get(place) or named.get(title, UNKNOWN)
        column = Column(
            table,
            place,
            name,
            column_key(name),
            kind,
            words,
            tuple(used),
            whole=bool(whole[place]),
            identity=identity,
            named=not unnamed,
        )
        if kind is Kind.NUMBER:
            hinted = _HINTED_KINDS.get(table.hints.get(title))
            column = replace(column, kind=hinted) if hinted else typed(column, uses)
        if not (unnamed and column.kind is Kind.EMPTY):
            columns.append(column)
    return Profile(table, _by_key(with_marker_panel(columns)))


def _word_counts(cells: Floats) -> tuple[list[int], list[int]]:
    """Returns the places in the vocabulary of a column's words, and the number of cells that hold each."""
    places = word_places(cells)
    places = places[places >= 0]
    counts = np.bincount(places - places.min())
    return (counts.nonzero()[0] + places.min()).tolist(), counts[counts > 0].tolist()


def retyped(column: Column, table: Table) -> Column:
    """Returns the column in a table that has other cells for it, with the kind of those."""
    alone = Table(table.input, (column.name,), table.cells[:, [column.place]], table.words, table.lines)
    (found,) = profile(alone, SILENT).columns.values()
    return replace(found, table=table, place=column.place, key=column.key, repeated=column.repeated)


def stacked(tables: Sequence[Mapping[str, Column]]) -> Profile:
    """Returns the rows of several tables as one, with their columns matched by key and given their kinds anew."""
    names = {key: column.name for columns in reversed(tables) for key, column in columns.items()}
    place_of = {key: place for place, key in enumerate(names)}
    parts, lines, known = [], [], Vocabulary("", ".")
    for columns in tables:
        table = next(iter(columns.values())).table
        part = np.full((table.size, len(names)), np.nan)
        for key, column in columns.items():
            # The last entry is for the cells that hold no word.
            words = np.full(len(table.words) + 1, np.nan)
            words[list(column.word_places)] = list(map(known.enter, column.words))
            places = word_places(column.cells)
            part[:, place_of[key]] = np.where(places < 0, column.cells, words[places])
        parts.append(part)
        lines.append(table.lines)
    first = next(iter(tables[0].values())).table
    withheld = frozenset(place_of[key] for key, column in tables[0].items() if column.kind is Kind.WITHHELD)
    together = Table(first.input, tuple(names.values()), np.vstack(parts), known.words, np.concatenate(lines))
    return profile(replace(together, sheets=first.sheets, withheld=withheld, hints=first.hints), SILENT)


def _named_identities(table: Table) -> dict[str, Identity]:
    """Returns the identities in the names. One that ends in _A or _T tells of an allele only over its counts."""
    named = named_identities(table.header)
    places = [place for place, name in enumerate(table.header) if name in named and named[name].counted][:200]
    return {} if np.any(np.abs(table.cells[:50, places] - 1) > 1) else named


def _by_key(columns: list[Column]) -> dict[str, Column]:
    """Keys the columns. Names that differ only in case, as some genes' do, keep it, and equal names are numbered."""
    keys, names = Counter(column.key for column in columns), Counter(column.name for column in columns)
    seen: Counter[str] = Counter()
    found = {}
    for column in columns:
        if keys[column.key] > 1:
            seen[column.name] += 1
            repeated = names[column.name] > 1
            name = column.name if seen[column.name] == 1 else f"{column.name} ({seen[column.name]})"
            column = replace(column, name=name, key=f"\t{name}", repeated=repeated)
        found[column.key] = column
    return found
