"""What the user must settle before data are analysed, one question at a time, each with the controls that answer it."""

from dataclasses import dataclass, replace
from functools import partial

from engine.base.choices import NeedsChoice, Setting, window_wording
from engine.base.errors import InputError
from engine.base.phrases import quoted
from engine.data import vocabulary
from engine.data.choices import edits, roles
from engine.data.choices.request import NEW_STUDY, NO_COLUMN, ImportRequest
from engine.data.columns.grades import classes_at
from engine.presentation.importing.fields import Field, reading_fields, role_fields
from engine.presentation.importing.preview import LEFT_OUT, Overview
from engine.presentation.importing.several_fields import outcome_field, target_field
from engine.presentation.text.advice.decision_words import guessed_target
from engine.presentation.text.picks import Pick, RequestEdit, RoleChange

_MOST_BUTTONS = 8
_SCANS_ALONE = (
    "Poolwise can choose the samples that tell most about the rest. Measure those, type the results into their list, "
    "and add it here."
)


@dataclass(frozen=True, eq=False)
class Question:
    title: str
    detail: str
    picks: tuple[Pick, ...] = ()
    fields: tuple[Field, ...] = ()
    is_problem: bool = False
    """Whether the data cannot be analysed as they stand, so that the user needs to see the table."""
    file: int = 0
    """The place among the overview's files of the one that is concerned."""
    column: str = ""
    proposes: bool = False
    """Whether its first pick is the likely answer."""
    offers_list: bool = False
    """Whether there are only features so far, from which the first samples to measure can be chosen."""


def question_of(overview: Overview, earlier: ImportRequest | None) -> Question | None:
    """Returns the first open question. `earlier` is how the same data were read before this change."""
    request, studies = overview.request, overview.studies
    if overview.outcome_unconfirmed:
        return _which_outcome(overview)
    if overview.problem:
        return _about_problem(overview, overview.problem)
    if earlier and earlier.study and overview.asked.study is None and _has_other_role(earlier.study, request):
        return _about_study_column(request, earlier.study)
    if studies and guessed_target(studies.notes):
        known = earlier is not None and earlier.target == request.target
        if not (known or vocabulary.OWN_STUDY.fits(studies.target.name)):
            return _which_study(overview)
    return None


def _which_outcome(overview: Overview) -> Question:
    likeliest = overview.request.outcome or ""
    return Question(
        "What do you want to predict?",
        "Choose the column that holds the outcome. It will be predicted from the other columns.",
        (
            Pick(f"Predict {quoted(likeliest)}", RoleChange(roles.OUTCOME.key, likeliest)),
            Pick("Nothing is measured yet", RoleChange(roles.OUTCOME.key, NO_COLUMN)),
        ),
        (replace(outcome_field(overview), label="Another column", current=None),),
        column=likeliest,
        proposes=True,
    )


def _which_study(overview: Overview) -> Question:
    field = target_field(overview, guessed=True)
    title = "Which study is yours?"
    detail = "The answer is for that study. The others are data that it could borrow from."
    picks = [Pick(text, field.change(name)) for name, text in field.offers.items() if name != NEW_STUDY]
    planned = Pick("None: I am planning a new one", field.change(NEW_STUDY))
    if len(picks) > _MOST_BUTTONS:
        return Question(title, detail, (planned,), (replace(field, current=None),))
    return Question(title, detail, (*picks, planned), column=overview.request.study or "")


def _has_other_role(column: str, request: ImportRequest) -> bool:
    return any(column in role.names(request) for role in roles.COLUMN_ROLES if role is not roles.STUDY)


def _about_study_column(request: ImportRequest, column: str) -> Question:
    """Asks before the column that names the studies is given another role."""
    if request.study:
        effect = f"{quoted(request.study)} would name the studies instead"
    elif len(request.files) > 1:
        effect = "each file would be one study"
    else:
        effect = "all rows would be one study, and there would be nothing to pool"
    return Question(
        f"Stop using {quoted(column)} to tell the studies apart?",
        f"A column has only one role. If you go on, {effect}.",
        (Pick("Go on", RoleChange(roles.STUDY.key, request.study or NO_COLUMN)),),
        column=column,
    )


def _about_problem(overview: Overview, problem: InputError) -> Question:
    place, column = _cause(overview, problem)
    if not isinstance(problem, NeedsChoice):
        return Question("These data cannot be used as they are", str(problem), is_problem=True, file=place)
    offered = [*role_fields(overview), *reading_fields(overview.files[place], False)]
    # A box with nothing chosen takes the present value as an answer too.
    fields = (replace(field, current=None) for field in offered if problem.setting in field.settings)
    picks = _remedies(problem, column)
    if problem.setting is Setting.SCANS:
        outcome = replace(outcome_field(overview), label="Or predict a column", current=None)
        detail = f"{problem.cause} {_SCANS_ALONE}"
        return Question("There are no outcomes to learn from yet", detail, fields=(outcome,), offers_list=True)
    if problem.setting is Setting.CORRECTION:
        return Question("Is this a correction?", problem.cause, picks, is_problem=True, file=place, proposes=True)
    return Question("One thing to settle first", window_wording(problem), picks, tuple(fields), True, place, column)


def _cause(overview: Overview, problem: InputError) -> tuple[int, str]:
    """Returns the place of the file that the problem lies in, and the name of its column if that is known."""
    for place, view in enumerate(overview.files):
        if view.lines or (view.kind != "summaries" and not view.table):
            return place, ""
    if not isinstance(problem, NeedsChoice):
        return 0, ""
    names = [view.input.name for view in overview.files]
    place = names.index(problem.file) if problem.file in names else 0
    if problem.setting is Setting.BATCH:
        return place, problem.suggestion
    for at, view in enumerate(overview.files):
        for column, use in zip(view.columns, view.roles, strict=True):
            if column.stray is not None and use != LEFT_OUT and problem.cause.startswith(column.cell(column.stray)):
                return at, column.name
    return place, ""


def _remedies(problem: NeedsChoice, column: str) -> tuple[Pick, ...]:
    gap = Pick("It is a gap", RoleChange(roles.GAPS.key, problem.suggestion))
    without = RequestEdit("leaving the column out", partial(edits.with_features, names=[column], used=False))
    match problem.setting:
        case Setting.BATCH:
            return (Pick("Go on all the same", without),)
        case Setting.CORRECTION:
            correction = RequestEdit("the correction", partial(edits.with_correction, name=problem.file))
            return (Pick("Use the new results", correction),)
        case Setting.GRADES:
            cut = Pick(f"Predict {classes_at(problem.suggestion)[1]}", RoleChange(roles.CUT.key, problem.suggestion))
            return cut, Pick("Set each against the rest", RoleChange(roles.POSITIVE.key, edits.EACH_CLASS))
        case Setting.CODE:
            return gap, Pick("It is real", RoleChange(roles.REALS.key, problem.suggestion))
        case Setting.WORD:
            low = Pick("It is a low value", RoleChange(roles.LOWS.key, problem.suggestion))
            return (gap, low, Pick("Leave the column out", without)) if column else (gap, low)
    return ()
