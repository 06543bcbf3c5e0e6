"""All that was done to the user's data, in the order in which it deserves a look."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from engine.advice.results.analysis import Analysis
from engine.advice.results.options import Options
from engine.base.decisions import DecisionKind
from engine.base.notes import Note
from engine.base.phrases import quoted
from engine.presentation.importing.table_marks import RowMark, Sample
from engine.presentation.text.advice.choices import CAUTION, data_choices
from engine.presentation.text.advice.decision_words import choice_of, weight_of
from engine.presentation.text.picks import Choice, Pick

_MARKS = {
    DecisionKind.REPEATS: RowMark("Merged: this row and its repeats count as one sample.", merged=True),
    DecisionKind.INTERPOLATED: RowMark("Set aside: it lies exactly between two other rows, so it looks made up."),
}
_MISTYPED = RowMark("Set aside: one of its values looks mistyped.")
_LEFT_OUT = RowMark("You left this sample out.")


@dataclass(frozen=True)
class DecisionList:
    to_check: tuple[Choice, ...] = ()
    """Those that move the answer."""
    chosen: tuple[Choice, ...] = ()
    """The user's own."""
    others: tuple[Choice, ...] = ()


def decision_list(analysis: Analysis | None, notes: Sequence[Note], options: Options) -> DecisionList:
    """Returns the decisions, the weightiest first.

    `notes` are those of the import, which serve until there is an analysis.
    """
    ordered = sorted(analysis.notes if analysis else notes, key=weight_of)
    weighty = [note for note in ordered if note.decision and note.decision.weighty]
    choices = data_choices(analysis) if analysis else []
    cautions = [choice for choice in choices if choice.key == CAUTION]
    return DecisionList(
        (*cautions, *(choice_of(note, options) for note in weighty)),
        tuple(choice for choice in choices if choice not in cautions),
        tuple(choice_of(note, options) for note in ordered if note not in weighty),
    )


def sample_marks(analysis: Analysis | None, options: Options) -> dict[Sample, RowMark]:
    """Returns a mark for each sample that the analysis merged or set aside, or that the user left out."""
    marks: dict[Sample, RowMark] = {}
    if analysis:
        for decision in analysis.decisions:
            if decision.kind in _MARKS:
                marks |= dict.fromkeys(decision.samples, _MARKS[decision.kind])
        marks |= {(slip.study, slip.sample): _MISTYPED for slip in analysis.shaping.slips}
    return marks | dict.fromkeys(options.left_out, _LEFT_OUT)


def sample_pick(sample: Sample, options: Options) -> Pick:
    """Returns the pick that leaves a sample out, or puts it back."""
    study, name = sample
    if sample in options.left_out:
        rest = tuple(other for other in options.left_out if other != sample)
        return Pick(f"Put back {quoted(name)} of {quoted(study)}", replace(options, left_out=rest))
    return Pick(f"Leave out {quoted(name)} of {quoted(study)}", replace(options, left_out=(*options.left_out, sample)))
