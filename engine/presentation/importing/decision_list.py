"""All that was done to the user's data, in the order in which it deserves a look."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from engine.advice.results.analysis import Analysis
from engine.advice.results.options import Options
from engine.base.notes import Note
from engine.base.phrases import quoted
from engine.presentation.importing.table_marks import Sample
from engine.presentation.text.choices import CAUTION, data_choices
from engine.presentation.text.decision_words import choice_of, weight_of
from engine.presentation.text.picks import Choice, Pick


@dataclass(frozen=True)
class DecisionList:
    to_check: tuple[Choice, ...] = ()
    """Those that move the answer."""
    chosen: tuple[Choice, ...] = ()
    """The user's own."""
    others: tuple[Choice, ...] = ()


def decision_list(analysis: Analysis | None, notes: Sequence[Note], options: Options) -> DecisionList:
    """`notes` are those of the import, which serve until there is an analysis."""
    ordered = sorted(analysis.notes if analysis else notes, key=weight_of)
    weighty = [note for note in ordered if note.decision and note.decision.weighty]
    own = data_choices(analysis) if analysis else []
    cautions = [choice for choice in own if choice.key == CAUTION]
    return DecisionList(
        (*cautions, *(choice_of(note, options) for note in weighty)),
        tuple(choice for choice in own if choice not in cautions),
        tuple(choice_of(note, options) for note in ordered if note not in weighty),
    )


def samples_set_aside(analysis: Analysis | None, options: Options) -> dict[Sample, str]:
    """Returns why the analysis does without each of the samples that it or the user has set aside."""
    slips = analysis.shaping.slips if analysis else ()
    reasons = {(slip.study, slip.sample): "Set aside: one of its values looks mistyped." for slip in slips}
    return reasons | dict.fromkeys(options.left_out, "You left this sample out.")


def sample_pick(sample: Sample, options: Options) -> Pick:
    """Returns the pick that leaves a sample out, or puts it back."""
    study, name = sample
    if sample in options.left_out:
        rest = tuple(other for other in options.left_out if other != sample)
        return Pick(f"Put back {quoted(name)} of {quoted(study)}", replace(options, left_out=rest))
    return Pick(f"Leave out {quoted(name)} of {quoted(study)}", replace(options, left_out=(*options.left_out, sample)))
