"""JCAMP-DX spectra, one or many in a file, as a table with a row for each."""

import re
from collections import Counter
from pathlib import PurePath

import numpy as np

from engine.base.arrays import Floats
from engine.base.decisions import Decision, DecisionKind
from engine.base.errors import InputError
from engine.base.inputs import NO_HEADER, Input
from engine.base.phrases import counted, quoted
from engine.base.progress import Progress
from engine.data.cells import limits
from engine.data.cells.spelling import spell_number
from engine.data.cells.table import Table, Vocabulary
from engine.data.formats import stored
from engine.data.formats.jcamp.spectrum import read_spectrum

_SUFFIXES = (".jdx", ".dx", ".jcm", ".jcamp")
_TITLE = re.compile(rb"^(?=[ \t]*##[ \t]*TITLE[ \t]*=)", re.IGNORECASE | re.MULTILINE)
_TABLE = re.compile(rb"##[ _-]*XY[ _-]*(?:DATA|POINTS)", re.IGNORECASE)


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
    return list(filter(_TABLE.search, _TITLE.split(content.replace(b"\r", b"\n"))))


def in_signal_of(first: Input, source: Input) -> Input:
    """Returns the source, to be read as absorbance or as transmittance as the `first` file was."""
    return source.with_options(signal=first.options.signal) if first.options.signal and is_jcamp(source) else source


def read_jcamp(source: Input, progress: Progress) -> Table:
    """Every spectrum is brought to the first one's grid and signal, and any concentrations become columns."""
    if not (blocks := _blocks(source.read_bytes())):
        raise InputError(f"{source.name} holds no spectrum that Poolwise can read. Export the spectra as CSV.")
    first = read_spectrum(blocks[0], source.name)
    grid, signal = first.x, source.options.signal or first.signal
    limits.check_size(source.name, len(blocks), len(grid))
    limits.check_memory(source.name, 2 * len(blocks) * len(grid))
    vocabulary, ids, amounts, spectra = Vocabulary(source.name, "."), [], [], np.empty((len(blocks), len(grid)))
    signals: Counter[str] = Counter()
    for row, block in enumerate(blocks):
        progress.report(row / len(blocks), f"Reading {source.name}")
        spectrum = read_spectrum(block, source.name)
        convertible = spectrum.signal and first.signal
        if spectrum.x_units != first.x_units or not (convertible or spectrum.y_units == first.y_units):
            raise InputError(f"In {source.name}, {quoted(spectrum.title)} is in other units than the first spectrum.")
        signals[spectrum.signal] += 1
        ids.append(vocabulary.verbatim(spectrum.title))
        spectra[row] = _on_grid(grid, spectrum.x, spectrum.values_as(signal, source.name))
        amounts.append({name: vocabulary[value] for name, value in spectrum.amounts.items()})
    names = list(dict.fromkeys(name for each in amounts for name in each))
    cells = np.column_stack([ids, np.array([[each.get(name, np.nan) for name in names] for each in amounts]), spectra])
    header = ("sample", *names, *(spell_number(float(f"{x:.8g}")) for x in grid.tolist()))
    read = source.with_options(encoding=None, separator=None, decimal=".", header_row=NO_HEADER, signal=signal or None)
    notes = tuple(_conversion(source, own, signal, count) for own, count in signals.items() if own not in ("", signal))
    return Table(read, header, cells, vocabulary.words, np.arange(len(blocks)) + 1, notes=notes)


def _conversion(source: Input, own: str, signal: str, count: int) -> Decision:
    text = f"Converted {counted(count, 'sample')} of {source.name} from {own} to {signal}, to match the first spectra."
    return Decision(DecisionKind.UNITS, text, count=count, weighty=True)


def _on_grid(grid: Floats, x: Floats, y: Floats) -> Floats:
    order = np.argsort(x)
    inside = np.abs(grid - x[order[[0, -1]]].mean()) <= np.ptp(x) * (0.5 + 0.5 / len(x))
    return np.where(inside, np.interp(grid, x[order], y[order]), np.nan)
