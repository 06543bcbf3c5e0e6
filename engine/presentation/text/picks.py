"""A thing that shaped the answer, with the ways to change it that the window offers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from engine.advice.results.options import Options
from engine.data.choices import edits
from engine.data.choices.request import ImportRequest
from engine.data.choices.roles import ROLES

MOST_PICKS = 30


@dataclass(frozen=True)
class RoleChange:
    role: str
    name: str

    @property
    def title(self) -> str:
        return f"the change to “{ROLES[self.role].label}”"

    def apply(self, request: ImportRequest) -> ImportRequest:
        return edits.with_role(request, self.role, self.name)


@dataclass(frozen=True)
class RequestEdit:
    """Any other change to the files, or to how they are read."""

    title: str
    """In words that follow "Undo"."""
    apply: Callable[[ImportRequest], ImportRequest]


@dataclass(frozen=True)
class TypedNumber:
    """A change for which the user first types a number."""

    prompt: str
    apply: Callable[[float], Options]


@dataclass(frozen=True, eq=False)
class TickedNames:
    """A change for which the user first ticks one or more names."""

    prompt: str
    offers: Mapping[str, str]
    """The text for each name."""
    ticked: tuple[str, ...]
    apply: Callable[[Sequence[str]], RequestEdit]


@dataclass(frozen=True)
class Pick:
    text: str
    change: Options | RoleChange | RequestEdit | TypedNumber | TickedNames
    current: bool | None = None
    """None for what is done once, and is not one of several states."""
    under: str = ""
    """The submenu that holds it."""


@dataclass(frozen=True)
class Choice:
    key: str
    label: str
    sentence: str
    picks: tuple[Pick, ...]
    column: str = ""
    """The first column that it concerns."""
