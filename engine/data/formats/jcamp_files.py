"""JCAMP-DX spectra, one or many in a file, as a table with a row for each."""

import io
import re
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import numpy as np

from engine.base.arrays import Floats
from engine.base.errors import InputError
from engine.base.inputs import NO_HEADER, Input
from engine.base.phrases import quoted
from engine.base.progress import Progress
from engine.data.cells import limits
from engine.data.cells.spelling import spell_number
from engine.data.cells.table import Table, Vocabulary
from engine.data.formats import stored

_SUFFIXES = (".jdx", ".dx", ".jcm", ".jcamp")
_TITLE = re.compile(rb"^(?=[ \t]*##TITLE ?=)", re.IGNORECASE | re.MULTILINE)
_AMOUNT = re.compile(r"\(\s*<?([^,()<>]+)>?\s*,\s*([-+.\deE]+)\s*[,)]")


def is_jcamp(source: Input) -> bool:
    return PurePath(source.name).suffix.lower() in _SUFFIXES and not stored.is_stored(source)


def with_spectra_together(files: tuple[Input, ...]) -> tuple[Input, ...]:
    """Files of one spectrum each are the samples of one study for each folder, and are known by their names."""
    folders: dict[str, list[Input]] = {}
    for source in files:
        if is_jcamp(source) and len(_blocks(source.read_bytes())) == 1:
            folders.setdefault(source.folder, []).append(source)
    for folder, (first, *others) in folders.items():
        named = (
            f"##TITLE={each.stem}\n##$FIRST".encode() + _blocks(each.read_bytes())[0].lstrip()[2:]
            for each in (first, *others)
        )
        joined = Input(f"{folder or 'Spectra'}.jdx", b"\n".join(named), folder=folder) if others else first
        files = tuple(joined if each is first else each for each in files if not any(each is other for other in others))
    return files


def _blocks(content: bytes) -> list[bytes]:
    return [
        block for block in _TITLE.split(content.replace(b"\r", b"\n")) if re.search(rb"(?i)##XY(?:DATA|POINTS)", block)
    ]


def read_jcamp(source: Input, progress: Progress) -> Table:
    """Every spectrum is brought to the first one's grid, and any concentrations become columns."""
    if not (blocks := _blocks(source.read_bytes())):
        raise InputError(f"{source.name} holds no spectrum that Poolwise can read. Export the spectra as CSV.")
    grid, first = (spectrum := _spectrum(blocks[0], source.name))["x"], spectrum
    limits.check_size(source.name, len(blocks), len(grid))
    limits.check_memory(source.name, 2 * len(blocks) * len(grid))
    vocabulary, ids, amounts, spectra = Vocabulary(source.name, "."), [], [], np.empty((len(blocks), len(grid)))
    for row, block in enumerate(blocks):
        progress.report(row / len(blocks), f"Reading {source.name}")
        spectrum = _spectrum(block, source.name)
        if any(str(spectrum.get(key)).upper() != str(first.get(key)).upper() for key in ("xunits", "yunits")):
            raise InputError(
                f"In {source.name}, {quoted(spectrum['title'])} is in other units than the first spectrum."
            )
        ids.append(vocabulary.verbatim(spectrum["title"]))
        spectra[row] = _on_grid(grid, spectrum["x"], spectrum["y"])
        amounts.append(
            {name.strip(): vocabulary[value] for name, value in _AMOUNT.findall(str(spectrum.get("concentrations")))}
        )
    names = list(dict.fromkeys(name for each in amounts for name in each))
    cells = np.column_stack([ids, np.array([[each.get(name, np.nan) for name in names] for each in amounts]), spectra])
    header = ("sample", *names, *(spell_number(float(f"{x:.8g}")) for x in grid.tolist()))
    options = replace(source.options, encoding=None, separator=None, decimal=".", header_row=NO_HEADER)
    return Table(replace(source, options=options), header, cells, vocabulary.words, np.arange(len(blocks)) + 1)


def _spectrum(block: bytes, file: str) -> dict[str, Any]:
    import jcamp  # Few users need it.

    lines = [line.partition("$$")[0].strip() + "\n" for line in block.decode(errors="replace").splitlines()]
    title = lines[0].partition("=")[2].strip()
    try:
        # The library prints its checks.
        with redirect_stdout(checks := io.StringIO()):
            found = jcamp.read(lines)
        size = len(found["y"])
        if "Y-Check" in checks.getvalue() or size != found.get("npoints", size) or size < 2:
            raise ValueError
        even = "xydata" in found
        return found | {"title": title, "x": np.linspace(found["firstx"], found["lastx"], size) if even else found["x"]}
    except Exception as error:  # The library raises the bare class.
        raise InputError(f"In {file}, the spectrum {quoted(title)} is damaged or cut short.") from error


def _on_grid(grid: Floats, x: Floats, y: Floats) -> Floats:
    order = np.argsort(x)
    inside = np.abs(grid - x[order[[0, -1]]].mean()) <= np.ptp(x) * (0.5 + 0.5 / len(x))
    return np.where(inside, np.interp(grid, x[order], y[order]), np.nan)
