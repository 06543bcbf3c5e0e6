"""Matches the target's features with those of a source, a summary, a published model or new samples."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from engine.base.decisions import Decision, DecisionKind, Finding
from engine.base.phrases import counted, joined, quoted
from engine.data.cells.identity import Identity, complement, locus_of, marker_name
from engine.data.cells.marks import AsWritten
from engine.data.cells.spreadsheet_dates import typed_in_date, typed_in_name
from engine.data.cells.units import SAME, Conversion, conversion, conversion_text, split_unit
from engine.data.matching.alleles import Strand, strands
from engine.data.matching.wavelengths import rounded_alike

PPM, LEAST_MZ, MINUTES = 10, 0.003, 0.5
"""How far two peaks may differ: what high-resolution instruments keep to, once any drift of the column is taken off."""
_LOCAL = re.compile(r"[^\W\d]{0,12}[ _.-]?\d+|m\d+t\d+(?:_\d+)?")
_VERSION = re.compile(r"(ens[a-z]*\d{11}|[nx][mrp]_\d+)\.\d+")
_LEAST_PREFIX = 80

Identities = Mapping[str, Identity]
"""By the feature's key."""


class By(StrEnum):
    NAME = "name"
    VERSION = "name without its version"
    UNIT = "name without its unit"
    DATE = "name, which a spreadsheet had turned into a date"
    LOCUS = "position"
    SEQUENCE = "sequence"
    PEAK = "m/z and retention time"


class Match(NamedTuple):
    key: str
    by: By
    strand: Strand = Strand.SAME
    turned: bool = False
    """Whether the other side counts the other allele."""
    units: tuple[str, str] = ("", "")
    """The other side's and then the target's, where they differ."""
    conversion: Conversion | None = SAME

    @property
    def link(self) -> Conversion:
        """From the other side's numbers to the target's, if it is usable."""
        return Conversion(-1, 2) if self.turned else self.conversion or SAME

    @property
    def usable(self) -> bool:
        return self.strand in (Strand.SAME, Strand.OTHER) and self.conversion is not None


@dataclass(frozen=True, eq=False)
class Matching:
    file: str
    found: dict[str, Match]
    """By the target's key. Not every one is usable."""
    names: Mapping[str, str]
    """As the other side spells them, by its keys."""
    wanted: int

    def notes(self) -> Iterator[Finding]:
        usable = [match for match in self.found.values() if match.usable]
        yield from (self._on_units(match) for match in self.found.values() if match.conversion != SAME)
        if not usable:
            return
        ways = Counter(match.by for match in usable)
        words = {By.PEAK: f"m/z (within {PPM} ppm) and retention time (within {MINUTES} min)"}
        how = joined([f"{f'{count:,} ' * (len(ways) > 1)}by {words.get(by, by)}" for by, count in ways.most_common()])
        yield f"Matched {len(usable):,} of your {counted(self.wanted, 'feature')} in {self.file}, {how}."
        strand = Counter(match.strand for match in self.found.values())
        counts = {
            "turned {} to your allele": sum(match.turned for match in usable),
            "took {} from the other strand": strand[Strand.OTHER],
            "left out {} with A/T or C/G whose strand cannot be told": strand[Strand.UNSETTLED],
            "left out {} with other alleles than yours": strand[Strand.CONFLICT],
        }
        if done := [text.format(counted(count, "marker")) for text, count in counts.items() if count]:
            # Counting the target's allele is no guess, whereas a strand is.
            guessed = strand[Strand.OTHER] + strand[Strand.UNSETTLED]
            text, undo = f"For {self.file}, Poolwise {joined(done)}.", AsWritten.STRANDS.undo if guessed else ()
            yield Decision(DecisionKind.STRAND, text, (), sum(counts.values()), undo, weighty=bool(guessed))

    def _on_units(self, match: Match) -> Decision:
        name, (theirs, ours) = self.names[match.key], match.units
        if match.conversion:
            text = conversion_text(name, self.file, theirs, ours, match.conversion)
        else:
            text = f"Left out {quoted(name)} of {self.file}, since Poolwise cannot convert {theirs} to your {ours}."
        return Decision(DecisionKind.UNITS, text, (name,), 0, AsWritten.UNITS.undo, weighty=True)


def match(
    own: Identities,
    other: Identities,
    frequencies: Callable[[str, str], tuple[float, float]] | None = None,
    *,
    as_written: Collection[str] = (),
) -> dict[str, Match]:
    """`frequencies` gives those of the counted alleles, for a key of each side."""
    found = {key: Match(key, By.NAME) for key in own if key in other and _name_holds(key, own[key], other[key])}
    for by, find in _WAYS:
        if len(found) in (len(own), len(other)):
            break
        taken = {each.key for each in found.values()}
        left, spare = (
            {k: v for k, v in side.items() if k not in used} for side, used in ((own, found), (other, taken))
        )
        for key, theirs in find(left, spare).items():
            if by in (By.SEQUENCE, By.PEAK) or _name_holds(key, own[key], other[theirs]):
                found[key] = Match(theirs, by)
    for key, each in () if AsWritten.UNITS in as_written else found.items():
        if each.by is By.UNIT or own[key].unit or other[each.key].unit:
            units = other[each.key].unit or split_unit(each.key)[1], own[key].unit or split_unit(key)[1]
            found[key] = each._replace(units=units, conversion=conversion(*units, key))
    markers = {key: (own[key], other[m.key]) for key, m in found.items() if own[key].counted and other[m.key].counted}

    def shares(key: str) -> tuple[float, float]:
        return frequencies(key, found[key].key) if frequencies else (0.5, 0.5)

    for key, strand in strands(markers, shares, one_strand=AsWritten.STRANDS in as_written).items():
        ours, theirs = (each.counted for each in markers[key])
        found[key] = found[key]._replace(
            strand=strand, turned=ours != (complement(theirs) if strand is Strand.OTHER else theirs)
        )
    return found


def _name_holds(key: str, own: Identity, other: Identity) -> bool:
    """ASV1 and row 1 mean something else in every run."""
    comparable = (own.sequence and other.sequence) or (own.mz and other.mz)
    return not comparable or own == other or not _LOCAL.fullmatch(key)


def _by(label: Callable[[str, Identity], Hashable]) -> Callable[[Identities, Identities], dict[str, str]]:
    """Pairs those with a label that each side has once."""

    def unique(side: Identities) -> dict[Hashable, str]:
        labels = {key: label(key, identity) for key, identity in side.items()}
        uses = Counter(labels.values())
        return {found: key for key, found in labels.items() if found and uses[found] == 1}

    def find(own: Identities, other: Identities) -> dict[str, str]:
        theirs = unique(other)
        return {key: theirs[found] for found, key in unique(own).items() if found in theirs}

    return find


def _by_spelling(own: Identities, other: Identities) -> dict[str, str]:
    return {ours: theirs for theirs, ours in rounded_alike(other, own).items()}


def _by_date(own: Identities, other: Identities) -> dict[str, str]:
    """Pairs a name on either side with the date that it becomes, unless two names become that date."""
    pairs = _by(lambda key, _: typed_in_name(key) or typed_in_date(key))(own, other)
    return {ours: theirs for ours, theirs in pairs.items() if bool(typed_in_name(ours)) != bool(typed_in_name(theirs))}


def _by_sequence(own: Identities, other: Identities) -> dict[str, str]:
    """Two runs may have cut their reads at different lengths."""
    lengths = [[len(each.sequence) for each in side.values() if each.sequence] for side in (own, other)]
    if not all(lengths):
        return {}
    shared = int(min(map(np.median, lengths)))
    whole, cut = _by(lambda _, each: each.sequence), _by(lambda _, each: each.sequence[: max(shared, _LEAST_PREFIX)])
    found = whole(own, other)
    taken = set(found.values())
    starts = {key: theirs for key, theirs in cut(own, other).items() if key not in found and theirs not in taken}
    return found | {
        k: t for k, t in starts.items() if all(a == b for a, b in zip(own[k].sequence, other[t].sequence, strict=False))
    }


def _by_peak(own: Identities, other: Identities) -> dict[str, str]:
    keys = [[key for key, each in side.items() if each.mz] for side in (own, other)]
    if not all(keys):
        return {}
    ours, theirs = (
        np.array([(side[k].mz, side[k].rt) for k in each]) for side, each in zip((own, other), keys, strict=True)
    )
    for peaks in (ours, theirs):
        # No gradient lasts two hours, so such times are seconds.
        peaks[:, 1] /= 60 if peaks[:, 1].max() > 120 else 1
    order, room = np.argsort(theirs[:, 0]), np.maximum(ours[:, 0] * PPM * 1e-6, LEAST_MZ)
    starts, stops = (np.searchsorted(theirs[order, 0], ours[:, 0] + sign * room) for sign in (-1, 1))
    if not len(first := np.repeat(np.arange(len(ours)), stops - starts)):
        return {}
    second = order[np.concatenate(list(map(np.arange, starts, stops)))]
    mass, time = (ours[first] - theirs[second]).T
    lone = time[(stops - starts)[first] == 1]
    time = np.abs(time - (np.median(lone) if len(lone) >= 10 else 0)) / MINUTES
    found, taken = dict[str, str](), set[int]()
    for pair in np.argsort(np.hypot(mass / room[first], time), kind="stable").tolist():
        if time[pair] <= 1 and keys[0][first[pair]] not in found and second[pair] not in taken:
            found[keys[0][first[pair]]] = keys[1][second[pair]]
            taken.add(second[pair])
    return found


_WAYS = (
    (By.NAME, _by_spelling),
    (By.NAME, _by(lambda key, identity: marker_name(key) if identity.counted or key.endswith("_0") else key)),
    (By.VERSION, _by(lambda key, _: found[1] if (found := _VERSION.fullmatch(key)) else key)),
    (By.UNIT, _by(lambda key, _: split_unit(key)[0])),
    (By.DATE, _by_date),
    (By.LOCUS, _by(lambda key, each: each.locus or (locus_of(key) if each.counted or ":" in key else ""))),
    (By.SEQUENCE, _by_sequence),
    (By.PEAK, _by_peak),
)
