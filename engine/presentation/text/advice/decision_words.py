"""The decisions that move the answer: as a list beside it, and as choices that reverse them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from engine.advice.results.analysis import Analysis
from engine.advice.results.options import Options
from engine.base.decisions import Decision, DecisionKind, Undo
from engine.base.notes import Note, decisions_in
from engine.base.phrases import counted, listed, quoted
from engine.data.cells.marks import AsWritten
from engine.data.choices import edits
from engine.data.choices.request import ImportRequest
from engine.data.choices.roles import AS_WRITTEN, FEATURE, KIND, KINDS, OUTCOME, ROLES, TARGET
from engine.presentation.text.blocks import Paragraph
from engine.presentation.text.picks import MOST_PICKS, Choice, Pick, RequestEdit, RoleChange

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
    "--numbers-only": "Use every column of numbers, and no other",
    "--positive": "Take {name} as the event",
    "--target": "Take {name} instead",
    "--study": "Use no study column",
    "--id": "Use no sample id",
    "--status": "Take the time as a plain number",
    "--hidden": "Use the hidden cells",
    "--assays": "Read the rows as they stand",
    "--samples-in": "Read each row as a sample",
}
_AS_WRITTEN: dict[str, str] = {
    AsWritten.ROWS: "Keep those rows as samples",
    AsWritten.UNITS: "Ignore the units that the files state",
    AsWritten.SCALES: "Leave the odd values as they were typed",
}
_MOST_SHOWN = 5


def guessed_target(notes: Iterable[Note]) -> Decision | None:
    """Returns the decision that took one of several studies for the user's own, if the user named none."""
    for decision in decisions_in(notes):
        if any(undo.option == TARGET.option for undo in decision.undo):
            return decision
    return None


def weighty_decisions(analysis: Analysis) -> list[Decision]:
    order = list(_LABELS)
    weighty = (decision for decision in analysis.decisions if decision.weighty)
    return sorted(weighty, key=lambda decision: order.index(decision.kind))


def things_to_check(analysis: Analysis, *, with_options: bool = False) -> Iterator[Paragraph]:
    """Yields the decisions that move the answer. On the command line, each comes `with_options` that reverse it."""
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


def choice_of(note: Note, options: Options) -> Choice:
    """Returns a note with the picks that reverse it. Only one that moves the answer has a label."""
    if not (decision := note.decision):
        return Choice("", "", note.text, ())
    count, label = decision.count, _LABELS.get(decision.kind, "") if decision.weighty else ""
    label = label.format(columns=listed(decision.columns, 2), cells=counted(count, "cell"), rows=counted(count, "row"))
    column = decision.columns[0] if decision.columns else ""
    return Choice(decision.kind.value, label, decision.text, tuple(_picks(decision, options)), column)


def weight_of(note: Note) -> int:
    """Returns a key that sorts first the notes that change the answer most, and last those that change nothing."""
    order, decision = list(_LABELS), note.decision
    if decision and decision.weighty and decision.kind in order:
        return order.index(decision.kind)
    return len(order) if decision else len(order) + 1


def _picks(decision: Decision, options: Options) -> Iterator[Pick]:
    for undo in decision.undo[:MOST_PICKS]:
        if change := _change(undo, options):
            yield Pick(_reversal(undo, several=len(decision.undo) > 1), change)
    if decision.kind is DecisionKind.SET_APART:
        yield Pick("Use as a covariate", RoleChange("covariates", decision.columns[0]))


def _reversal(undo: Undo, *, several: bool) -> str:
    value = undo.value or ""
    if undo.option == AS_WRITTEN.option and value in _AS_WRITTEN:
        return _AS_WRITTEN[value]
    if undo.option == FEATURE.option and several:
        return f"Use {quoted(value)} as a feature"
    if undo.option == KIND.option:
        return f"Read it as {KINDS[value.rpartition('=')[2]].value}"
    column, _, cell = value.rpartition("=")
    mark = f"{cell} in {quoted(column)}" if column else cell
    return _REVERSALS.get(undo.option, "Undo this").format(name=quoted(value), value=value, mark=mark)


def _change(undo: Undo, options: Options) -> Options | RoleChange | RequestEdit | None:
    value = undo.value or ""
    match undo.option:
        case "--keep":
            return replace(options, kept=(*options.kept, ("", value)))
        case "--keep-units":
            return replace(options, keep_units=True)
        case "--keep-repeats":
            return replace(options, keep_repeats=True)
        case "--numbers-only":
            return RequestEdit("the change of features", lambda request: replace(request, numbers_only=True))
        case "--hidden":
            return _read_with("use_hidden", True)
        case "--assays":
            return _read_with("assays", "")
        case "--samples-in":
            return _read_with("samples_in_columns", False, value.rpartition("=")[0])
    role = next((role for role in ROLES.values() if role.option == undo.option), None)
    # There is no outcome to fall back on: the user has to name another.
    return RoleChange(role.key, value) if role and role is not OUTCOME else None


def _read_with(option: str, value: object, name: str = "") -> RequestEdit:
    """Returns the edit that reads the file of that name another way, or with no name every table."""

    def edit(request: ImportRequest) -> ImportRequest:
        for source in (*request.files, *request.samples):
            if name in ("", source.name):
                request = edits.with_option(request, source, option, value)
        return request

    return RequestEdit("the change to how the file is read", edit)
