"""Matches the target's features with those of a source, a summary, a published model or new samples."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from engine.base.arrays import Floats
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
"""These go by the feature's key."""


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
    """The other side's unit and then the target's, where they differ."""
    conversion: Conversion | None = SAME

    @property
    def link(self) -> Conversion:
        """Returns the conversion from the other side's numbers to the target's, if the match is usable."""
        return Conversion(-1, 2) if self.turned else self.conversion or SAME

    @property
    def usable(self) -> bool:
        return self.strand in (Strand.SAME, Strand.OTHER) and self.conversion is not None


@dataclass(frozen=True, eq=False)
class Matching:
    file: str
    found: dict[str, Match]
    """The matches by the target's key. Not every one is usable."""
    names: Mapping[str, str]
    """The features' names as the other side spells them, by its keys."""
    wanted: int

    def notes(self) -> Iterator[Finding]:
        usable = [match for match in self.found.values() if match.usable]
        yield from (self._on_units(match) for match in self.found.values() if match.conversion != SAME)
        if not usable:
            return
        methods = Counter(match.by for match in usable)
        words = {By.PEAK: f"m/z (within {PPM} ppm) and retention time (within {MINUTES} min)"}
        phrases = []
        for by, count in methods.most_common():
            phrase = f"by {words.get(by, by)}"
            phrases.append(f"{count:,} {phrase}" if len(methods) > 1 else phrase)
        how = joined(phrases)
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
        name, (given, wanted) = self.names[match.key], match.units
        if match.conversion:
            text = conversion_text(name, self.file, given, wanted, match.conversion)
        else:
            text = f"Left out {quoted(name)} of {self.file}, since Poolwise cannot convert {given} to your {wanted}."
        return Decision(DecisionKind.UNITS, text, (name,), 0, AsWritten.UNITS.undo, weighty=True)


def match(
    target: Identities,
    other: Identities,
    frequencies: Callable[[str, str], tuple[float, float]] | None = None,
    *,
    as_written: Collection[str] = (),
) -> dict[str, Match]:
    """Returns the matches by the target's key. `frequencies` gives the counted alleles', for a key of each side."""
    found = _paired(target, other)
    if AsWritten.UNITS not in as_written:
        for key, pair in found.items():
            if pair.by is By.UNIT or target[key].unit or other[pair.key].unit:
                given = other[pair.key].unit or split_unit(pair.key)[1]
                wanted = target[key].unit or split_unit(key)[1]
                found[key] = pair._replace(units=(given, wanted), conversion=conversion(given, wanted, key))
    markers = {
        key: (target[key], other[pair.key])
        for key, pair in found.items()
        if target[key].counted and other[pair.key].counted
    }

    def shares(key: str) -> tuple[float, float]:
        return frequencies(key, found[key].key) if frequencies else (0.5, 0.5)

    for key, strand in strands(markers, shares, one_strand=AsWritten.STRANDS in as_written).items():
        wanted, given = (marker.counted for marker in markers[key])
        if strand is Strand.OTHER:
            given = complement(given)
        found[key] = found[key]._replace(strand=strand, turned=wanted != given)
    return found


def _paired(target: Identities, other: Identities) -> dict[str, Match]:
    """Pairs the features by name, and then tries each matcher in turn on those that are left."""
    found = {key: Match(key, By.NAME) for key in target if key in other and _name_holds(key, target[key], other[key])}
    for by, find in _MATCHERS:
        if len(found) in (len(target), len(other)):
            break
        taken = {pair.key for pair in found.values()}
        unmatched = {key: identity for key, identity in target.items() if key not in found}
        spare = {key: identity for key, identity in other.items() if key not in taken}
        for key, other_key in find(unmatched, spare).items():
            if by in (By.SEQUENCE, By.PEAK) or _name_holds(key, target[key], other[other_key]):
                found[key] = Match(other_key, by)
    return found


def _name_holds(key: str, target: Identity, other: Identity) -> bool:
    """Returns whether one name means one feature. ASV1 and row 1 mean something else in every run."""
    comparable = (target.sequence and other.sequence) or (target.mz and other.mz)
    return not comparable or target == other or not _LOCAL.fullmatch(key)


def _by(label: Callable[[str, Identity], Hashable]) -> Callable[[Identities, Identities], dict[str, str]]:
    """Returns a matcher that pairs the features with a label that each side has once."""

    def unique(side: Identities) -> dict[Hashable, str]:
        labels = {key: label(key, identity) for key, identity in side.items()}
        uses = Counter(labels.values())
        return {found: key for key, found in labels.items() if found and uses[found] == 1}

    def find(target: Identities, other: Identities) -> dict[str, str]:
        others = unique(other)
        return {key: others[found] for found, key in unique(target).items() if found in others}

    return find


def _by_spelling(target: Identities, other: Identities) -> dict[str, str]:
    return {key: other_key for other_key, key in rounded_alike(other, target).items()}


def _by_date(target: Identities, other: Identities) -> dict[str, str]:
    """Pairs a name on either side with the date that it becomes, unless two names become that date."""
    pairs = _by(lambda key, _: typed_in_name(key) or typed_in_date(key))(target, other)
    return {key: match for key, match in pairs.items() if bool(typed_in_name(key)) != bool(typed_in_name(match))}


def _by_sequence(target: Identities, other: Identities) -> dict[str, str]:
    """Pairs equal sequences, and then those of which one starts the other, since runs cut their reads differently."""
    lengths = [[len(feature.sequence) for feature in side.values() if feature.sequence] for side in (target, other)]
    if not all(lengths):
        return {}
    prefix = max(int(min(map(np.median, lengths))), _LEAST_PREFIX)
    found = _by(lambda _, feature: feature.sequence)(target, other)
    taken = set(found.values())
    for key, other_key in _by(lambda _, feature: feature.sequence[:prefix])(target, other).items():
        shorter, longer = sorted((target[key].sequence, other[other_key].sequence), key=len)
        if key not in found and other_key not in taken and longer.startswith(shorter):
            found[key] = other_key
    return found


def _by_peak(target: Identities, other: Identities) -> dict[str, str]:
    """Pairs peaks of nearly one m/z and retention time, the closest first."""
    (keys, peaks), (other_keys, other_peaks) = _peaks(target), _peaks(other)
    if not (keys and other_keys):
        return {}
    # Each peak is a candidate for all those of the other side within its tolerance of m/z.
    order, tolerance = np.argsort(other_peaks[:, 0]), np.maximum(peaks[:, 0] * PPM * 1e-6, LEAST_MZ)
    starts, stops = (np.searchsorted(other_peaks[order, 0], peaks[:, 0] + sign * tolerance) for sign in (-1, 1))
    if not len(first := np.repeat(np.arange(len(peaks)), stops - starts)):
        return {}
    second = order[np.concatenate(list(map(np.arange, starts, stops)))]
    mass, time = (peaks[first] - other_peaks[second]).T
    # The peaks with only one candidate show how far the column has drifted.
    lone = time[(stops - starts)[first] == 1]
    drift = np.median(lone) if len(lone) >= 10 else 0
    time = np.abs(time - drift) / MINUTES
    found, taken = dict[str, str](), set[str]()
    for pair in np.argsort(np.hypot(mass / tolerance[first], time), kind="stable").tolist():
        key, other_key = keys[first[pair]], other_keys[second[pair]]
        if time[pair] <= 1 and key not in found and other_key not in taken:
            found[key] = other_key
            taken.add(other_key)
    return found


def _peaks(features: Identities) -> tuple[list[str], Floats]:
    """Returns the keys of the features that are peaks, and for each its m/z and its retention time in minutes."""
    keys = [key for key, feature in features.items() if feature.mz]
    peaks = np.array([(features[key].mz, features[key].rt) for key in keys])
    # No gradient lasts two hours, so such times are seconds.
    if keys and peaks[:, 1].max() > 120:
        peaks[:, 1] /= 60
    return keys, peaks


def _locus(key: str, feature: Identity) -> str:
    if feature.locus:
        return feature.locus
    return locus_of(key) if feature.counted or ":" in key else ""


_MATCHERS = (
    (By.NAME, _by_spelling),
    (By.NAME, _by(lambda key, identity: marker_name(key) if identity.counted or key.endswith("_0") else key)),
    (By.VERSION, _by(lambda key, _: found[1] if (found := _VERSION.fullmatch(key)) else key)),
    (By.UNIT, _by(lambda key, _: split_unit(key)[0])),
    (By.DATE, _by_date),
    (By.LOCUS, _by(_locus)),
    (By.SEQUENCE, _by_sequence),
    (By.PEAK, _by_peak),
)
