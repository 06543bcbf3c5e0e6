"""Leaves one value in each sample's cell of a VCF: its dosage where there is one, and otherwise its call."""

import re
from collections.abc import Iterator

_FIXED = 9
_FURTHER_FIELDS = re.compile(r":[^\t]*")
_HALF_CALL = re.compile(r"\d[/|]\.|\.[/|]\d")


def with_plain_calls(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """The lines of any other file pass as they are."""
    for number, line in lines:
        yield number, line
        if line.startswith("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t"):
            yield from ((number, _plain(line)) for number, line in lines)
        elif not line.startswith("##"):
            yield from lines


def _plain(line: str) -> str:
    if len(cells := line.split("\t", _FIXED)) <= _FIXED:
        return line
    (chromosome, position, name, ref, alt, *_, fields), samples = cells[:_FIXED], cells[_FIXED]
    if "DS" in (keys := fields.split(":")) and "," not in alt:
        at = keys.index("DS")
        samples = "\t".join([*cell.split(":"), *"." * at][at] for cell in samples.split("\t"))
    else:
        samples = _HALF_CALL.sub("./.", _FURTHER_FIELDS.sub("", samples))
    name = f"{chromosome}:{position}" if name == "." else name
    return "\t".join([chromosome, position, name, ref, alt, ".", ".", ".", ".", samples])
