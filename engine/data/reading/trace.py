"""How far an import has come, so that the window can show what was understood before a problem."""

from dataclasses import dataclass, field

from engine.base.inputs import Input
from engine.data.choices.request import ImportRequest
from engine.data.columns.outcomes import Classes
from engine.data.columns.profile import Profile
from engine.data.rows.dataset import Dataset
from engine.data.rows.split_studies import StudyRows


@dataclass(eq=False)
class Trace:
    """The steps write to it, and none reads from it."""

    asked: ImportRequest
    """The user's own choices, with the inputs sorted and as they were read."""
    request: ImportRequest
    """Those choices with the roles that have been guessed so far."""
    profiles: dict[Input, Profile] = field(default_factory=dict)
    unchosen: list[Dataset] = field(default_factory=list)
    """The datasets with all their rows."""
    datasets: list[Dataset] = field(default_factory=list)
    classes: Classes | None = None
    """Those of the outcome or, if that is a time, of its status."""
    rows: list[StudyRows] = field(default_factory=list)
    """Those of every study in the files."""
