"""Eigenvalues from a table of any length, as a statistics program prints them."""

import re
from dataclasses import replace

import numpy as np

from engine.base.arrays import Floats
from engine.base.errors import InputError
from engine.base.inputs import NO_HEADER, Input
from engine.base.phrases import counted, quoted
from engine.base.progress import Progress
from engine.data.formats.registry import read_table
from engine.explore.spectra import binned, with_bands
from engine.theory.parameters import Parameter
from engine.theory.scenario import Scenario

_DERIVED = re.compile(r"%|percent|proportion|ratio|cumul|difference", re.IGNORECASE)
_ROOTS = re.compile(r"deviation|sdev|singular|^(sd|std)\b", re.IGNORECASE)
_COUNTS = re.compile(r"^(count|multiplicity|multiplicities)$", re.IGNORECASE)
_ROUNDING = 1e-6
"""Of the largest eigenvalue: how far below 0 single precision can leave one."""


def with_spectrum_from(scenario: Scenario, source: Input, progress: Progress) -> Scenario:
    """The target's column comes first. The scenario gets a feature for each eigenvalue."""
    counts, variances = _eigenvalues(source, progress)
    if variances.shape[1] not in (1, 2, 1 + len(scenario.sources)):
        raise InputError(
            f"{source.name} has {counted(variances.shape[1], 'column')} of numbers, and the scenario has "
            f"{counted(len(scenario.sources), 'source')}. A spectrum is one column of eigenvalues, or one for each "
            "study with your own first. To analyse a table of samples, open it on the Answer page."
        )
    Parameter.FEATURES.limits.check(features := round(counts.sum()), f"The number of eigenvalues in {source.name}")
    shares, (own, *theirs) = binned(counts, variances)
    theirs = theirs if len(theirs) > 1 else (theirs or [own]) * len(scenario.sources)
    return replace(with_bands(scenario, shares, own, theirs), features=features)


def _eigenvalues(source: Input, progress: Progress) -> tuple[Floats, Floats]:
    """How often each occurs, and its value by [direction, study]."""
    names, numbers = _columns(source, progress)
    columns = [(name, values) for name, values in zip(names, numbers.T, strict=True) if np.isfinite(values).any()]
    # Numbers that count the components, and those worked out from the eigenvalues, serve only where there is no other.
    columns = [pair for pair in columns if not np.array_equal(np.diff(pair[1]), np.ones(len(numbers) - 1))] or columns
    columns = [(name, values) for name, values in columns if not _DERIVED.search(name)] or columns[:1]
    counts = next((values for name, values in columns if _COUNTS.search(name)), np.ones(len(numbers)))
    studies = [values ** (2 if _ROOTS.search(name) else 1) for name, values in columns if values is not counts]
    if not studies:
        raise InputError(f"{source.name} has no numbers. A spectrum is a column of eigenvalues.")
    both = np.column_stack([counts, *studies])
    both = both[np.isfinite(both[:, 1:]).any(1) & (counts != 0)]
    if np.isnan(both).any():
        raise InputError(
            f"{source.name} has a gap in one column where another has a number. Fill it, with 0 if need be."
        )
    if both.min(initial=0) < -_ROUNDING * both[:, 1:].max(initial=0) or not (both[:, 1] > 0).any():
        raise InputError(
            f"{source.name} is no spectrum: eigenvalues are 0 or more, and not all 0. To analyse a table of samples, "
            "open it on the Answer page."
        )
    return both[:, 0], np.maximum(both[:, 1:], 0)


def _columns(source: Input, progress: Progress) -> tuple[list[str], Floats]:
    """Names and numbers, turned if the eigenvalues run across. A bare list of numbers has no names."""
    table = read_table(source.with_options(header_row=NO_HEADER), progress)
    cells = table.cells.T if table.cells.shape[1] > max(len(table.cells), 3) else table.cells
    numbers, words = table.numbers(cells), table.is_text(cells)
    numeric = np.isfinite(numbers[1:]).any(0)
    # pandas names columns by number, and leaves the corner above its index blank.
    headed = int(words[0, numeric].any() or table.is_gap(cells[0, :1]).any())
    if len(stray := cells[headed:, numeric][words[headed:, numeric]]):
        raise InputError(f"{source.name} has {quoted(table.texts(stray)[0])} among its numbers.")
    return [name * headed for name in table.texts(cells[0])], numbers[headed:]
