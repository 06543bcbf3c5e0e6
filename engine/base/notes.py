"""What was assumed, set aside or changed on the way to an answer. A step returns its notes beside its result."""

from dataclasses import dataclass
from enum import StrEnum


class Stage(StrEnum):
    IMPORT = "import"
    CHECKS = "checks"


@dataclass(frozen=True)
class Note:
    stage: Stage
    text: str


def import_note(text: str) -> Note:
    return Note(Stage.IMPORT, text)


def check_note(text: str) -> Note:
    return Note(Stage.CHECKS, text)
