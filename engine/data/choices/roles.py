"""The roles that a user can give. The options, the form, the preview, the report and the project loop over them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from engine.base.choices import Setting
from engine.base.errors import InputError
from engine.base.phrases import listed
from engine.data.cells.marks import GAP, LOW, AsWritten
from engine.data.choices.request import ImportRequest
from engine.data.columns.column import Kind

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
    many: bool = False
    empty: str = ""
    """What "" stands for, where it is allowed."""
    takes: str = COLUMN
    """What it names: a column, or a value of some kind."""
    of: "Role | None" = None
    """The role on whose column it depends."""
    follows: "Role | None" = None
    """The role whose option it shares. It takes the values after the first."""

    def names(self, request: ImportRequest) -> tuple[str, ...]:
        chosen = getattr(request, self.key)
        if self.many:
            return tuple(chosen)
        return (chosen,) if chosen else ()

    def given(self, request: ImportRequest, chosen: str | Sequence[str] | None) -> ImportRequest:
        change: dict[str, Any] = {self.key: tuple(dict.fromkeys(chosen or ())) if self.many else chosen}
        return replace(request, **change)


OUTCOME = Role(
    "outcome",
    "--outcome",
    "Outcome",
    "the column to predict: numbers, classes or times",
    Setting.OUTCOME,
)
MORE_OUTCOMES = Role(
    "more_outcomes",
    OUTCOME.option,
    "Further outcome",
    "another column to predict, which gets an answer of its own and is no feature of the others",
    Setting.OUTCOME,
    many=True,
    follows=OUTCOME,
)
CUT = Role(
    "cut",
    "--cut",
    "Cut at",
    "for ordered grades, the lowest one that counts as the event",
    Setting.POSITIVE,
    takes="GRADE",
    of=OUTCOME,
)
POSITIVE = Role(
    "positive",
    "--positive",
    "Event",
    "the value of the outcome, or of the status, that is the event",
    Setting.POSITIVE,
    empty="two numbers that are a measurement",
    takes="VALUE",
    of=OUTCOME,
)
STATUS = Role(
    "status",
    "--status",
    "Status",
    "where the outcome is a time, the column that says whether the event happened or follow-up ended",
    Setting.STATUS,
    empty="a plain number",
    of=OUTCOME,
)
HORIZON = Role(
    "horizon",
    "--horizon",
    "Horizon",
    "where the outcome is a time, the time up to which its mean is predicted",
    Setting.HORIZON,
    takes="TIME",
    of=OUTCOME,
)
STUDY = Role(
    "study",
    "--study",
    "Study column",
    "the column that names each sample's study, site or instrument",
    Setting.STUDY,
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
MORE_TARGETS = Role(
    "more_targets",
    TARGET.option,
    "Further target",
    "another study to predict for, with all the rest as its sources",
    Setting.TARGET,
    many=True,
    takes="NAME",
    of=STUDY,
    follows=TARGET,
)
ID = Role(
    "id",
    "--id",
    "Sample id",
    "the column that names each sample; rows with the same id are one sample",
    Setting.ID,
    empty="none",
)
GROUP = Role(
    "group",
    "--group",
    "Group",
    "the column of cages, plates or people, whose rows are held out together",
    Setting.GROUP,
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

ONLY = Role(
    "only", "--only", "Only rows with", "a value that the rows to use have", Setting.ONLY, many=True, takes="COL=VALUE"
)
GAPS = Role(
    "gaps", "--gap", "Gaps", "a word or a number that marks a gap", Setting.GAPS, many=True, takes="[COL=]VALUE"
)
LOWS = Role(
    "lows", "--low", "Low values", "a word for a value too low to measure", Setting.LOWS, many=True, takes="WORD"
)
REALS = Role(
    "reals",
    "--real",
    "Real values",
    "a number that is no mark for a gap",
    Setting.REALS,
    many=True,
    takes="[COL=]NUMBER",
)
AS_WRITTEN = Role(
    "as_written",
    "--as-written",
    "As written",
    f"what to take as it stands in the files: {', '.join(AsWritten)}",
    Setting.AS_WRITTEN,
    many=True,
    takes="WHAT",
)
KINDS = {
    "number": Kind.NUMBER,
    "category": Kind.CATEGORY,
    "bands": Kind.BANDS,
    "pairs": Kind.PAIRS,
    "genotype": Kind.GENOTYPE,
    "id": Kind.ID,
    "date": Kind.DATE,
    "text": Kind.TEXT,
}
KIND = Role("kinds", "--kind", "Kind", f"what a column holds: {', '.join(KINDS)}", many=True, takes="COL=KIND")

_IN_ORDER = (
    *(OUTCOME, MORE_OUTCOMES, STATUS, POSITIVE, CUT, HORIZON, STUDY, TARGET, MORE_TARGETS, ID, GROUP, COVARIATE),
    *(ONLY, IGNORE, FEATURE, KIND, GAPS, LOWS, REALS, AS_WRITTEN, BELOW_LIMIT, BLOCK),
)
ROLES = {role.key: role for role in _IN_ORDER}
COLUMN_ROLES = tuple(role for role in _IN_ORDER if role.takes == COLUMN)


def check_values(request: ImportRequest) -> None:
    for role, allowed in ((BELOW_LIMIT, (LOW, GAP)), (AS_WRITTEN, tuple(AsWritten))):
        if wrong := [value for value in role.names(request) if value not in allowed]:
            raise InputError(f"{role.option} takes {' or '.join(allowed)}, not {listed(wrong[:1])}.")


def chosen_kinds(request: ImportRequest) -> dict[str, Kind]:
    pairs = [text.rpartition("=") for text in request.kinds]
    if wrong := [name + sign + kind for name, sign, kind in pairs if not name or kind.strip().lower() not in KINDS]:
        raise InputError(f"{KIND.option} takes a column, = and one of {', '.join(KINDS)}, not {listed(wrong[:1])}.")
    return {name: KINDS[kind.strip().lower()] for name, _, kind in pairs}


def chosen_roles(request: ImportRequest) -> list[tuple[str, str]]:
    """Returns each role that is filled, by its label, with its names as text."""
    filled = ((role, names) for role in ROLES.values() if (names := role.names(request)))
    return [(role.label, listed(names, 20) if role.many else names[0]) for role, names in filled]
