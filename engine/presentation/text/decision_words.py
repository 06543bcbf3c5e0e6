"""The decisions that move the answer: as a list beside it, and as choices that reverse them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from engine.advice.results.analysis import Analysis
from engine.advice.results.options import Options
from engine.base.decisions import Decision, DecisionKind, Undo
from engine.base.notes import Note, decisions_in
from engine.base.phrases import counted, listed, quoted
from engine.data.cells.marks import AsWritten
from engine.data.choices.roles import AS_WRITTEN, ROLES, TARGET
from engine.presentation.text.blocks import Paragraph
from engine.presentation.text.picks import MOST_PICKS, Choice, Pick, RoleChange

_LABELS = {
    DecisionKind.INTERPOLATED: "{rows} set aside as made up",
    DecisionKind.RECODED: "Classes recoded: {columns}",
    DecisionKind.GROUP: "Each {columns} held out together",
    DecisionKind.GAP_CODE: "{cells} read as missing",
    DecisionKind.REAL_VALUE: "Far-off values kept: {columns}",
    DecisionKind.UNITS: "Units converted",
    DecisionKind.SLIP: "{rows} set aside as mistyped",
    DecisionKind.REPEATS: "{rows} merged as repeats",
    DecisionKind.COVARIATE: "Adjusted for {columns}",
    DecisionKind.STRAND: "Strands matched",
    DecisionKind.SKIPPED_ROWS: "{rows} skipped",
    DecisionKind.FILLED: "Many gaps filled",
    DecisionKind.SET_APART: "Not used: {columns}",
}
"""Those that change the answer most come first."""
_REVERSALS = {
    "--feature": "Use as a feature",
    "--ignore": "Leave {name} out",
    "--group": "Hold rows out one by one",
    "--real": "Keep {mark} as real",
    "--gap": "Read {mark} as a gap",
    "--as-written": "Take the {value} as written",
    "--keep": "Keep {name}",
    "--keep-units": "Leave the values as they are",
    "--keep-repeats": "Keep every row",
}
_AS_WRITTEN: dict[str, str] = {
    AsWritten.ROWS: "Keep those rows as samples",
    AsWritten.UNITS: "Ignore the units that the files state",
    AsWritten.SCALES: "Leave the odd values as they were typed",
}
_OTHER_USES = {"covariates": "a covariate", "outcome": "the outcome", "study": "the study column"}
_MOST_SHOWN = 5


def guessed_target(notes: Iterable[Note]) -> Decision | None:
    """Returns the decision that took one of several studies for the user's own, if the user named none."""
    undone_by_target = (d for d in decisions_in(notes) if any(undo.option == TARGET.option for undo in d.undo))
    return next(undone_by_target, None)


def weighty_decisions(analysis: Analysis) -> list[Decision]:
    order = list(_LABELS)
    weighty = (decision for decision in analysis.decisions if decision.weighty)
    return sorted(weighty, key=lambda decision: order.index(decision.kind))


def things_to_check(analysis: Analysis, *, with_options: bool = False) -> Iterator[Paragraph]:
    """On the command line, each comes `with_options` that reverse it."""
    if not (decisions := weighty_decisions(analysis)):
        return
    yield Paragraph(f"{counted(len(decisions), 'thing')} to check", "subheading")
    # To count a last one would take as much room as to show it.
    shown = decisions if len(decisions) == _MOST_SHOWN + 1 else decisions[:_MOST_SHOWN]
    for decision in shown:
        undo = f" To undo this, give {' '.join(map(str, decision.undo))}." if with_options and decision.undo else ""
        yield Paragraph(decision.text + undo, "bullet")
    if rest := len(decisions) - len(shown):
        yield Paragraph(f"The other {rest:,} are among the notes on your data.", "bullet")


def decision_choices(analysis: Analysis) -> Iterator[Choice]:
    """Yields one choice for each kind of decision."""
    weighty, options = weighty_decisions(analysis), analysis.shaping.options
    for kind, label in _LABELS.items():
        if not (decisions := [decision for decision in weighty if decision.kind is kind]):
            continue
        columns = list(dict.fromkeys(name for decision in decisions for name in decision.columns))
        count = sum(decision.count for decision in decisions)
        picks = dict.fromkeys(
            pick for d in decisions[:MOST_PICKS] for pick in _picks(d, options, several=len(columns) > 1)
        )
        yield Choice(
            kind.value,
            label.format(columns=listed(columns, 2), cells=counted(count, "cell"), rows=counted(count, "row")),
            " ".join(decision.text for decision in decisions[:_MOST_SHOWN]),
            tuple(picks),
        )


def _picks(decision: Decision, options: Options, *, several: bool) -> Iterator[Pick]:
    apart = decision.kind is DecisionKind.SET_APART
    under = decision.columns[0] if apart and several else ""
    for undo in decision.undo:
        value = undo.value or ""
        column, _, number = value.rpartition("=")
        mark = f"{number} in {quoted(column)}" if column else number
        text = _REVERSALS[undo.option].format(name=quoted(value), value=value, mark=mark)
        if undo.option == AS_WRITTEN.option:
            text = _AS_WRITTEN.get(value, text)
        yield Pick(text, _change(undo, options), under=under)
    if apart:
        for role, use in _OTHER_USES.items():
            yield Pick(f"Use as {use}", RoleChange(role, decision.columns[0]), under=under)


def _change(undo: Undo, options: Options) -> Options | RoleChange:
    match undo.option:
        case "--keep":
            return replace(options, kept=(*options.kept, ("", undo.value or "")))
        case "--keep-units":
            return replace(options, keep_units=True)
        case "--keep-repeats":
            return replace(options, keep_repeats=True)
    return RoleChange(next(role.key for role in ROLES.values() if role.option == undo.option), undo.value or "")
