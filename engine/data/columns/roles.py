"""The roles that a user can give. The options, the form, the preview, the report and the project loop over them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from engine.base.choices import Setting
from engine.base.phrases import listed
from engine.data import hints
from engine.data.columns.request import ImportRequest

COLUMN = "COL"


@dataclass(frozen=True)
class Role:
    key: str
    """Its field of `ImportRequest`."""
    option: str
    label: str
    help: str
    setting: Setting | None = None
    """What an error points to."""
    hint: Callable[[str], bool] = lambda _: False
    """Whether a column's name suggests it."""
    many: bool = False
    empty: str = ""
    """What "" stands for, where it is allowed."""
    takes: str = COLUMN
    """What it names: a column, or a value of some kind."""
    of: "Role | None" = None
    """The role whose column holds that value."""

    def names(self, request: ImportRequest) -> tuple[str, ...]:
        chosen = getattr(request, self.key)
        return chosen if self.many else (chosen,) * bool(chosen)

    def given(self, request: ImportRequest, chosen: str | Sequence[str] | None) -> ImportRequest:
        change: dict[str, Any] = {self.key: tuple(dict.fromkeys(chosen or ())) if self.many else chosen}
        return replace(request, **change)


OUTCOME = Role(
    "outcome",
    "--outcome",
    "Outcome",
    "the column to predict: numbers, or two classes",
    Setting.OUTCOME,
    hints.names_outcome,
)
POSITIVE = Role(
    "positive",
    "--positive",
    "Event",
    "which of the outcome's two values is the event",
    Setting.POSITIVE,
    empty="two numbers that are a measurement",
    takes="VALUE",
    of=OUTCOME,
)
STUDY = Role(
    "study",
    "--study",
    "Study column",
    "the column that names each sample's study, site or instrument",
    Setting.STUDY,
    hints.names_studies,
    empty="none",
)
TARGET = Role(
    "target",
    "--target",
    "Target",
    "your own study, which predictions are for; the others are its sources",
    Setting.TARGET,
    empty="a new study",
    takes="NAME",
    of=STUDY,
)
ID = Role(
    "id",
    "--id",
    "Sample id",
    "the column that names each sample; rows with the same id are one sample",
    Setting.ID,
    hints.names_samples,
    empty="none",
)
GROUP = Role(
    "group",
    "--group",
    "Group",
    "the column of cages, plates or people, whose rows are held out together",
    Setting.GROUP,
    hints.names_groups,
    empty="none",
)
COVARIATE = Role(
    "covariates",
    "--adjust",
    "Covariate",
    "a column such as age or sex, which enters the model with no penalty",
    Setting.COVARIATE,
    many=True,
)
IGNORE = Role("ignore", "--ignore", "Left out", "a column to leave out", many=True)
FEATURE = Role("features", "--feature", "Feature", "a column to use that would otherwise be left out", many=True)
BELOW_LIMIT = Role(
    "below_limit",
    "--below-limit",
    "Below limit",
    "whether a cell such as <LOD or <0.01 is low or a gap",
    Setting.BELOW_LIMIT,
    takes="WAY",
)
BLOCK = Role(
    "block",
    "--block",
    "Block",
    "which columns to use of a file that has several for each sample, or * for all",
    Setting.BLOCK,
    takes="NAME",
)

_IN_ORDER = (OUTCOME, POSITIVE, STUDY, TARGET, ID, GROUP, COVARIATE, IGNORE, FEATURE, BELOW_LIMIT, BLOCK)
ROLES = {role.key: role for role in _IN_ORDER}
COLUMN_ROLES = tuple(role for role in _IN_ORDER if role.takes == COLUMN)


def chosen_roles(request: ImportRequest) -> list[tuple[str, str]]:
    """Each role that is filled, by its label, with its names as text."""
    filled = ((role, names) for role in ROLES.values() if (names := role.names(request)))
    return [(role.label, listed(names, 20) if role.many else names[0]) for role, names in filled]
