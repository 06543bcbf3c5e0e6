"""Reads each feature's identity from the columns that describe it, in a table that has one feature in each row."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from engine.data import vocabulary
from engine.data.cells.identity import Identity, locus_of
from engine.data.cells.table import Table

_MZ = re.compile(r"(?:row |average |precursor )?mz(?: ?med)?|mass")
_RT = re.compile(r"(?:row |average )?(?:rt(?: ?med)?|retention time)(?: (?:min|s|sec|in seconds))?")
_SEQUENCE = re.compile(r"(?:\w+ )?(?:sequence|seq)")
_LEAST_BASES = 20


def described_identities(table: Table, places: Iterable[int]) -> list[Identity]:
    """Returns an identity for each row from the columns at `places`, or none if they describe nothing."""
    titled = {
        " ".join(vocabulary.words_of(table.header[place])): table.cells[:, place] for place in sorted(places)[::-1]
    }

    def texts(title: str) -> list[str]:
        return table.texts(titled[title]) if title in titled else [""] * table.size

    def located(markers: Iterable[Identity]) -> list[Identity]:
        chromosomes = texts("chrom" if "chrom" in titled else "chr")
        return [
            replace(marker, locus=locus_of(f"{chromosome}:{position}"))
            for marker, chromosome, position in zip(markers, chromosomes, texts("pos"), strict=True)
        ]

    for counted, other in (("counted", "alt"), ("alt", "ref"), ("a1", "a2")):
        if counted in titled and other in titled:
            return located(map(Identity.of_marker, texts(counted), texts(other)))
    if "alleles" in titled:
        pairs = zip(texts("alleles"), texts("strand"), strict=True)
        return located(Identity.of_marker(*alleles.split("/")[::-1], minus=strand == "-") for alleles, strand in pairs)
    mz, rt = (next(filter(pattern.fullmatch, titled), None) for pattern in (_MZ, _RT))
    if mz and rt:
        peaks = np.nan_to_num(np.c_[table.numbers(titled[mz]), table.numbers(titled[rt])])
        return [Identity(mz=mass, rt=time) for mass, time in peaks.tolist()]
    for title in titled:
        start = table.texts(titled[title][:20])
        bases = all(len(text) >= _LEAST_BASES and not text.upper().strip("ACGTUN") for text in start)
        if bases or (_SEQUENCE.fullmatch(title) and all(map(str.isalpha, start))):
            return [Identity(sequence=text.upper()) for text in texts(title)]
    return []
