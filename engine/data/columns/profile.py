"""A table's columns, each with its kind, and the family of features among them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.base.progress import Progress
from engine.data import hints
from engine.data.cells.identity import UNKNOWN, Identity, named_identities
from engine.data.cells.table import Table, blocks, word_places
from engine.data.columns.column import Column, Kind, find_column
from engine.data.columns.families import find_family
from engine.data.columns.kinds import as_kind, typed, with_marker_panel
from engine.data.names import column_key


@dataclass(frozen=True, eq=False)
class Profile:
    table: Table
    columns: dict[str, Column]
    """By key, in the table's order. Columns with neither name nor values are absent."""

    @cached_property
    def family(self) -> frozenset[str]:
        """The keys of its wavelengths, markers or genes. A table of unlike columns has none."""
        return frozenset(each.key for each in find_family([c for c in self.columns.values() if c.is_measurement]))

    def find(self, name: str) -> Column | None:
        return find_column(self.columns, name)

    def with_kinds(self, kinds: Mapping[str, Kind]) -> "Profile":
        changed = {column.key: as_kind(column, kind) for name, kind in kinds.items() if (column := self.find(name))}
        return Profile(self.table, self.columns | changed) if changed else self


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
        unnamed = hints.names_nothing(title)
        name, used, uses = f"column {place + 1}" if unnamed else title, [], []
        if has_words[place]:
            places = word_places(table.cells[:, place])
            counts = np.bincount(places[places >= 0] - (least := places[places >= 0].min()))
            used, uses = (counts.nonzero()[0] + least).tolist(), counts[counts > 0].tolist()
        words = tuple(table.words[each] for each in used)
        kind = Kind.WITHHELD if place in table.withheld else Kind.NUMBER if filled[place] or used else Kind.EMPTY
        identity = table.identities.get(place) or named.get(title, UNKNOWN)
        column = Column(
            table, place, name, column_key(name), kind, words, tuple(used), whole=bool(whole[place]), identity=identity
        )
        column = typed(column, uses) if kind is Kind.NUMBER else column
        if not (unnamed and column.kind is Kind.EMPTY):
            columns.append(column)
    return Profile(table, _by_key(with_marker_panel(columns)))


def _named_identities(table: Table) -> dict[str, Identity]:
    """A name that ends in _A or _T tells of an allele only over counts of one."""
    named = named_identities(table.header)
    places = [place for place, name in enumerate(table.header) if name in named and named[name].counted][:200]
    return {} if np.any(np.abs(table.cells[:50, places] - 1) > 1) else named


def _by_key(columns: list[Column]) -> dict[str, Column]:
    """Names that differ only in case, as some genes' do, keep their case. Equal names are numbered."""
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
