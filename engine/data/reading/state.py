"""An import under way, with a record of how far it has come."""

from dataclasses import dataclass, field, replace

from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.data.choices.request import ImportRequest
from engine.data.columns.outcomes import Classes
from engine.data.columns.profile import Profile
from engine.data.reading.table_cache import TableCache
from engine.data.rows.dataset import Dataset
from engine.data.rows.split_studies import StudyRows
from engine.data.studies import Studies, Survival


@dataclass(eq=False)
class Import:
    """Ends with either `studies` or a `problem`. What was understood before a problem is there to be shown."""

    request: ImportRequest
    """With each guess entered as it is made."""
    cache: TableCache
    forgiving: bool = False
    """Whether a name that the files do not hold is guessed anew, as suits choices made before the files changed."""
    cautious: bool = True
    """Whether a doubtful design is a question. A project's saved answer has been through that."""
    profiles: dict[Input, Profile] = field(default_factory=dict)
    datasets: list[Dataset] = field(default_factory=list)
    rows: list[StudyRows] = field(default_factory=list)
    """Of every study in the files."""
    classes: Classes | None = None
    """Of the outcome or, if that is a time, of its status."""
    survival: Survival | None = None
    unchosen: list[Dataset] = field(default_factory=list)
    """The datasets with all their rows."""
    studies: Studies | None = None
    problem: InputError | None = None

    def __post_init__(self) -> None:
        self._given = self.request

    @property
    def asked(self) -> ImportRequest:
        """The request with no guess but those about how to read the inputs."""
        now = self.request
        return replace(self._given, files=now.files, samples=now.samples, summaries=now.summaries, models=now.models)
