"""Leaves one value in each sample's cell of a VCF: its dosage where there is one, and otherwise its call."""

import re
from collections.abc import Iterator

from engine.data.cells.spelling import plain_number
from engine.data.cells.table import Table

_FIXED = 9
_FURTHER_FIELDS = re.compile(r":[^\t]*")
_PHASE = re.compile(r"[/|]")


def is_vcf(table: Table) -> bool:
    return any(line.startswith("##fileformat=VCF") for line in table.preamble[:1])


def with_plain_calls(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Yields a VCF's lines with one value in each cell. The lines of any other file pass as they are."""
    for number, line in lines:
        yield number, line
        if line.startswith("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t"):
            yield from ((number, _plain(line)) for number, line in lines)
        elif not line.startswith("##"):
            yield from lines


def _plain(line: str) -> str:
    if len(cells := line.split("\t", _FIXED)) <= _FIXED:
        return line
    chromosome, position, name, ref, alt, *_, fields, samples = cells
    keys, alleles = fields.split(":"), [ref, *alt.split(",")]
    if "DS" in keys and len(alleles) == 2:
        dosage_field, called = keys.index("DS"), keys[0] == "GT"
        plain = [_dosage(cell.split(":"), dosage_field, called=called) for cell in samples.split("\t")]
    else:
        # Each file numbers a site's several alleles in its own order, so they go by base. Failing that, REF is counted.
        if len(alleles) == 2:
            alleles = ["0", "1"]
        elif not set(alleles) <= set("ACGT"):
            alleles, ref, alt = ["1", *"0" * len(alleles[1:])], ".", ref
        written = _FURTHER_FIELDS.sub("", samples).split("\t")
        calls = {cell: _call(cell, alleles) for cell in set(written)}
        plain = list(map(calls.__getitem__, written))
    name = f"{chromosome}:{position}" if name == "." else name
    return "\t".join([chromosome, position, name, ref, alt, ".", ".", ".", ".", *plain])


def _copies(call: str) -> list[str]:
    """Returns a call's two alleles. A haploid call counts twice, as PLINK counts a man's X."""
    copies = _PHASE.split(call.strip())
    return copies * 2 if len(copies) == 1 else copies


def _call(call: str, alleles: list[str]) -> str:
    if "." in (copies := _copies(call)):
        return "./."
    spelt = {str(number): allele for number, allele in enumerate(alleles)}
    return "/".join(spelt.get(copy, copy) for copy in copies)


def _dosage(fields: list[str], dosage_field: int, *, called: bool) -> str:
    """Returns a cell's dosage, or else its call's. The call is the first field, and the last ones may be omitted."""
    call = fields[0] if called else "."
    if len(fields) <= dosage_field or fields[dosage_field] in ("", "."):
        return "." if "." in (copies := _copies(call)) else str(copies.count("1"))
    # A haploid dosage runs from 0 to 1.
    if call.isdecimal() and (share := plain_number(fields[dosage_field])) and share <= 1:
        return repr(2 * share)
    return fields[dosage_field]
