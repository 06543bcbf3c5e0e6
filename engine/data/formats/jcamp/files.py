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
    """Joins the files of one spectrum each into one study for each folder. Their names become the samples' ids."""
    folders: dict[str, list[Input]] = {}
    for source in files:
        if is_jcamp(source) and len(_blocks(source.read_bytes())) == 1:
            folders.setdefault(source.folder, []).append(source)
    for folder, (first, *others) in folders.items():
        if not others:
            continue
        content = b"\n".join(map(_titled_by_file, (first, *others)))
        joined = Input(f"{folder or 'Spectra'}.jdx", content, folder=folder)
        kept = (file for file in files if not any(file is other for other in others))
        files = tuple(joined if file is first else file for file in kept)
    return files


def _titled_by_file(source: Input) -> bytes:
    """Returns the file's one block, with the file's name as its title and its own title under another label."""
    return f"##TITLE={source.stem}\n##$FIRST".encode() + _blocks(source.read_bytes())[0].lstrip()[2:]


def _blocks(content: bytes) -> list[bytes]:
    return list(filter(_TABLE.search, _TITLE.split(content.replace(b"\r", b"\n"))))


def in_signal_of(first: Input, source: Input) -> Input:
    """Returns the source, to be read as absorbance or as transmittance as the `first` file was."""
    return source.with_options(signal=first.options.signal) if first.options.signal and is_jcamp(source) else source


def read_jcamp(source: Input, progress: Progress) -> Table:
    """Brings every spectrum to the first one's grid and signal, and makes columns of any concentrations."""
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
    names = list(dict.fromkeys(name for by_name in amounts for name in by_name))
    concentrations = np.array([[by_name.get(name, np.nan) for name in names] for by_name in amounts])
    cells = np.column_stack([ids, concentrations, spectra])
    header = ("sample", *names, *(spell_number(float(f"{x:.8g}")) for x in grid.tolist()))
    read = source.with_options(encoding=None, separator=None, decimal=".", header_row=NO_HEADER, signal=signal or None)
    notes = tuple(
        _conversion(source, given, signal, count) for given, count in signals.items() if given not in ("", signal)
    )
    return Table(read, header, cells, vocabulary.words, np.arange(len(blocks)) + 1, notes=notes)


def _conversion(source: Input, given: str, signal: str, count: int) -> Decision:
    text = (
        f"Converted {counted(count, 'sample')} of {source.name} from {given} to {signal}, to match the first spectra."
    )
    return Decision(DecisionKind.UNITS, text, count=count, weighty=True)


def _on_grid(grid: Floats, x: Floats, y: Floats) -> Floats:
    order = np.argsort(x)
    inside = np.abs(grid - x[order[[0, -1]]].mean()) <= np.ptp(x) * (0.5 + 0.5 / len(x))
    return np.where(inside, np.interp(grid, x[order], y[order]), np.nan)
