"""The user's own data, reduced to what can be drawn."""

from dataclasses import dataclass

from engine.base.arrays import Floats


@dataclass(frozen=True, eq=False)
class Scores:
    """Some or all of a study's samples, on the first two principal axes of all studies together."""

    study: str
    ids: tuple[str, ...]
    first: Floats
    second: Floats


@dataclass(frozen=True, eq=False)
class Spectra:
    """Some of a study's samples, indexed [sample, wavelength], with NaN where it lacks a wavelength."""

    study: str
    ids: tuple[str, ...]
    before: Floats
    after: Floats


@dataclass(frozen=True, eq=False)
class Pictures:
    """The studies come target first, and are those whose rows are at hand."""

    preparation: str
    """A key of `RECIPES`: how the features were prepared for the axes, and for `Spectra.after`."""
    scores: tuple[Scores, ...]
    shares: tuple[float, float]
    """The share of the features' variance on each of the two axes."""
    wavelengths: Floats | None = None
    spectra: tuple[Spectra, ...] = ()
    unmeasured: Scores | None = None
    """The target's samples that have no outcome."""


@dataclass(frozen=True, eq=False)
class Response:
    """The mean prediction for the target's samples, with one feature set to each of some values."""

    name: str
    values: Floats
    predictions: Floats
    labels: tuple[str, ...] = ()
    """For a category, the level that each value stands for."""


@dataclass(frozen=True, eq=False)
class Effects:
    names: tuple[str, ...]
    values: Floats
    """How far each response moves. With none, the change in the score for one deviation of a prepared feature."""
    wavelengths: Floats | None = None
    """For spectra, which have every feature in order. Otherwise there are the leading few, the largest first."""
    responses: tuple[Response, ...] = ()
    """One for each name. Spectra have none, and nor has a project from 0.3.0 or earlier."""
