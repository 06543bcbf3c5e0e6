"""What the user may overrule in an analysis. Each default leaves the choice to the data."""

from dataclasses import dataclass
from math import inf

from engine.advice.results.identity import ModelIdentity, Subject
from engine.advice.results.preparation import RECIPES
from engine.base.errors import InputError
from engine.base.strategies import Strategy

AUTO = "auto"
PREPARATIONS = (AUTO, *RECIPES)
OUTCOME_SCALES = (AUTO, "plain", "log")
LEVEL, LEVELS = 90, (90, 95)
"""Of the intervals, in percent."""


class NeedsShift(InputError):
    """A new study is planned from one source, which cannot show how far studies differ."""


@dataclass(frozen=True)
class Milestone:
    """What was known and forecast before samples were added. The errors are RMSEs, or for two classes AUCs."""

    date: str
    size: int
    sizes: tuple[float, ...]
    band: tuple[tuple[float, ...], ...]
    """The median, low and high error at each of those."""
    model: ModelIdentity | None = None
    """It is None only in an older project that was saved without its results."""

    def is_for(self, subject: Subject) -> bool:
        return self.model is None or self.model.subject == subject


@dataclass(frozen=True)
class Options:
    prepare: str = AUTO
    outcome_scale: str = AUTO
    strategy: Strategy | None = None
    """To use in place of the recommended one."""
    left_out: tuple[tuple[str, str], ...] = ()
    """Samples, each by its study's name and its id."""
    assumed_ssr: float | None = None
    """For a new study with one source."""
    kept: tuple[tuple[str, str], ...] = ()
    """Samples that look like slips and are to stay. With no study's name, the id counts in every study."""
    keep_units: bool = False
    """Whether the sources' values stay as they are, even where they seem to be in other units or in another form."""
    linear: bool = False
    """Whether the model must be a straight line in the prepared features."""
    no_standards: bool = False
    earlier: tuple[Milestone, ...] = ()
    """The forecasts for every outcome and target so far, the oldest first. They change no number."""
    level: int = LEVEL
    """Of every interval that is shown. The verdict and the model do not depend on it."""
    keep_repeats: bool = False
    """Whether copies and repeat measurements stay rows of their own. They are held out together all the same."""
    risk_at: float | None = None
    """For a time to an event, the time by which its probability is predicted in place of the mean time."""

    def __post_init__(self) -> None:
        for what, name, names in (
            ("preparation", self.prepare, PREPARATIONS),
            ("scale of the outcome", self.outcome_scale, OUTCOME_SCALES),
        ):
            if name not in names:
                raise InputError(f'There is no {what} called "{name}". Choose from: {", ".join(names)}.')
        if self.level not in LEVELS:
            raise InputError("Intervals can be of 90% or of 95%.")
        if self.risk_at is not None and not 0 < self.risk_at < inf:
            raise InputError("The time for a risk must be a number above 0.")
        if self.assumed_ssr is not None and not 0 <= self.assumed_ssr <= 2:
            raise InputError("The assumed SSR must lie from 0, for the same effects, to 2, for unrelated ones.")
