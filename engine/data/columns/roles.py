"""The roles that a user can give. The options, the form, the preview, the report and the project loop over them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from engine.base.choices import Setting
from engine.base.phrases import listed
from engine.data import hints
from engine.data.columns.request import ImportRequest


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
    optional: bool = False
    """Whether "" says that there is none."""
    of: "Role | None" = None
    """For a role that names a value and not a column: the role whose column holds that value."""

    def names(self, request: ImportRequest) -> tuple[str, ...]:
        chosen = getattr(request, self.key)
        return chosen if self.many else (chosen,) * bool(chosen)

    def given(self, request: ImportRequest, chosen: str | Sequence[str] | None) -> ImportRequest:
        change: dict[str, Any] = {self.key: tuple(dict.fromkeys(chosen or ())) if self.many else chosen}
        return replace(request, **change)


OUTCOME = Role("outcome", "--outcome", "Outcome", "the column to predict", Setting.OUTCOME, hints.names_outcome)
_STUDY = "the column that says which study, site, instrument or batch each sample comes from"
STUDY = Role("study", "--study", "Study column", _STUDY, Setting.STUDY, hints.names_studies, optional=True)
_TARGET = "your own study: the one that predictions are for, while the others are its sources"
TARGET = Role("target", "--target", "Target", _TARGET, Setting.TARGET, of=STUDY)
_ID = "the column that names each sample; rows with the same id are one sample"
ID = Role("id", "--id", "Sample id", _ID, Setting.ID, hints.names_samples, optional=True)
IGNORE = Role("ignore", "--ignore", "Left out", "a column to leave out", many=True)
FEATURE = Role("features", "--feature", "Feature", "a column to use that would otherwise be left out", many=True)

ROLES = {role.key: role for role in (OUTCOME, STUDY, TARGET, ID, IGNORE, FEATURE)}
COLUMN_ROLES = tuple(role for role in ROLES.values() if not role.of)
SINGLE_ROLES = tuple(role for role in COLUMN_ROLES if not role.many)


def chosen_roles(request: ImportRequest) -> list[tuple[str, str]]:
    """Each role that is filled, by its label, with its names as text."""
    filled = ((role, names) for role in ROLES.values() if (names := role.names(request)))
    return [(role.label, listed(names, 20) if role.many else names[0]) for role, names in filled]
