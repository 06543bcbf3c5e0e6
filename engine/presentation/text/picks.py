"""A thing that shaped the answer, with the ways to change it that the window offers."""

from dataclasses import dataclass

from engine.advice.results.options import Options

MOST_PICKS = 30


@dataclass(frozen=True)
class RoleChange:
    role: str
    name: str


@dataclass(frozen=True)
class Pick:
    text: str
    change: Options | RoleChange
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
