"""A decision changes a value, or leaves out a row or a column. The notes, the JSON and the report are made of them."""

from dataclasses import dataclass
from enum import StrEnum


class DecisionKind(StrEnum):
    """The values are the names that the JSON and saved projects use."""

    ROLE = "role"
    LAYOUT = "layout"
    SKIPPED_ROWS = "skipped_rows"
    UNUSED_ROWS = "unused_rows"
    UNUSED_COLUMN = "unused_column"
    SET_APART = "set_apart"
    GAP_CODE = "gap_code"
    REAL_VALUE = "real_value"
    CODING = "coding"
    STRAND = "strand"
    FILLED = "filled"
    GROUP = "group"
    COVARIATE = "covariate"
    UNITS = "units"
    SLIP = "slip"
    REPEATS = "repeats"
    INTERPOLATED = "interpolated"
    RECODED = "recoded"


@dataclass(frozen=True)
class Undo:
    """A choice, as the command line spells it. A switch has no value."""

    option: str
    value: str | None = None

    def __str__(self) -> str:
        if self.value is None:
            return self.option
        # Double quotes are understood by the shells of every system.
        is_plain = self.value.replace("=", "").replace("_", "").isalnum()
        escaped = self.value.replace('"', '\\"')
        value = self.value if is_plain else f'"{escaped}"'
        # A value that starts with a minus would be taken for an option of its own.
        return f"{self.option}={value}" if self.value.startswith("-") else f"{self.option} {value}"


@dataclass(frozen=True)
class Decision:
    kind: DecisionKind
    text: str
    """What was done and on what evidence, in full sentences."""
    columns: tuple[str, ...] = ()
    """The columns concerned. Of very many, these are the first."""
    count: int = 0
    """The number of cells or rows concerned."""
    undo: tuple[Undo, ...] = ()
    """The choices that together reverse it. There are none where the data leave no other way."""
    weighty: bool = False
    """Whether it moves the answer, and is therefore shown beside it."""
    samples: tuple[tuple[str, str], ...] = ()
    """The study and the name of each sample that it merged or set aside, so that the table can mark them."""


Finding = str | Decision
"""What a step reports beside its result: a decision, or a remark that changes nothing."""


def text_of(finding: Finding) -> str:
    return finding.text if isinstance(finding, Decision) else finding
