"""What was assumed, set aside or changed on the way to an answer. A step returns its findings beside its result."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from engine.base.decisions import Decision, Finding


class Stage(StrEnum):
    IMPORT = "import"
    CHECKS = "checks"


@dataclass(frozen=True)
class Note:
    stage: Stage
    text: str
    decision: Decision | None = None


def import_note(finding: Finding) -> Note:
    return _note(Stage.IMPORT, finding)


def check_note(finding: Finding) -> Note:
    return _note(Stage.CHECKS, finding)


def decisions_in(notes: Iterable[Note]) -> list[Decision]:
    """Returns the notes' decisions, with those that move the answer first."""
    decisions = [note.decision for note in notes if note.decision]
    return sorted(decisions, key=lambda decision: not decision.weighty)


def _note(stage: Stage, finding: Finding) -> Note:
    if isinstance(finding, Decision):
        return Note(stage, finding.text, finding)
    return Note(stage, finding)
