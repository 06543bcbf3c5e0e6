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
"""Single precision can leave an eigenvalue below 0 by this share of the largest."""


def with_spectrum_from(scenario: Scenario, source: Input, progress: Progress) -> Scenario:
    """Gives the scenario a table's spectrum and a feature for each eigenvalue. The target's column is first."""
    counts, variances = _eigenvalues(source, progress)
    if variances.shape[1] not in (1, 2, 1 + len(scenario.sources)):
        raise InputError(
            f"{source.name} has {counted(variances.shape[1], 'column')} of numbers, and the scenario has "
            f"{counted(len(scenario.sources), 'source')}. A spectrum is one column of eigenvalues, or one for each "
            "study with your own first. To analyse a table of samples, open it on the Answer page."
        )
    features = round(counts.sum())
    Parameter.FEATURES.limits.check(features, f"The number of eigenvalues in {source.name}")
    shares, (target, *of_sources) = binned(counts, variances)
    if len(of_sources) <= 1:
        of_sources = (of_sources or [target]) * len(scenario.sources)
    return replace(with_bands(scenario, shares, target, of_sources), features=features)


def _eigenvalues(source: Input, progress: Progress) -> tuple[Floats, Floats]:
    """Returns how often each occurs, and its value by [direction, study]."""
    names, numbers = _columns(source, progress)
    columns = [(name, values) for name, values in zip(names, numbers.T, strict=True) if np.isfinite(values).any()]
    # Numbers that count the components, and those worked out from the eigenvalues, serve only where there is no other.
    columns = [(name, values) for name, values in columns if not (np.diff(values) == 1).all()] or columns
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
    """Returns names and numbers, turned if the eigenvalues run across. A bare list of numbers has no names."""
    table = read_table(source.with_options(header_row=NO_HEADER), progress)
    cells = table.cells.T if table.cells.shape[1] > max(len(table.cells), 3) else table.cells
    numbers, words = table.numbers(cells), table.is_text(cells)
    numeric = np.isfinite(numbers[1:]).any(0)
    # pandas names columns by number, and leaves the corner above its index blank.
    has_header = words[0, numeric].any() or table.is_gap(cells[0, :1]).any()
    first = 1 if has_header else 0
    if len(stray := cells[first:, numeric][words[first:, numeric]]):
        raise InputError(f"{source.name} has {quoted(table.texts(stray)[0])} among its numbers.")
    names = table.texts(cells[0]) if has_header else [""] * cells.shape[1]
    return names, numbers[first:]
