"""The boxes for the outcome and the user's study, which also lead to a choice of several."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from engine.base.phrases import joined
from engine.data.choices import edits, roles
from engine.data.choices.request import NEW_STUDY, ImportRequest
from engine.data.columns.grades import classes_at
from engine.presentation.importing.fields import Field, role_field
from engine.presentation.importing.preview import Overview
from engine.presentation.text.picks import Choice, RequestEdit, TickedNames

SEVERAL = "\tseveral"
"""No column or study can have this name."""
_MOST_NAMED, _MOST_IN_VIEW = 3, 15


def outcome_field(overview: Overview) -> Field:
    field, chosen = role_field(roles.OUTCOME, overview), overview.request.outcomes
    prompt = "Tick the columns to predict. Each gets its own answer, and one plan serves them all."
    if cut := overview.request.cut:
        field = replace(field, face=f"{overview.request.outcome}: {classes_at(cut)[1]}")
    columns = {name: text for name, text in field.offers.items() if name != overview.request.study}
    several = TickedNames(prompt, columns, () if overview.outcome_unconfirmed else chosen, _outcomes_change)
    return _with_several(field, several, "outcomes")


def target_field(overview: Overview, *, guessed: bool = False) -> Field:
    field, request = role_field(roles.TARGET, overview), overview.request
    studies = {name: text for name, text in field.offers.items() if name != NEW_STUDY}
    chosen = () if guessed else tuple(dict.fromkeys(task.studies.target.name for task in overview.tasks))
    prompt = "Tick the studies to predict for. Each gets its own answer, with all the others as its sources."
    several = TickedNames(prompt, studies, chosen, partial(_targets_change, request.study))
    return _with_several(field, several, "studies")


def class_choices(overview: Overview) -> list[Choice]:
    """Returns the choices that turn an outcome of several grades or classes into what is predicted."""
    request, choices = overview.request, []
    if roles.CUT.key in overview.choices:
        field = role_field(roles.CUT, overview)
        label = f"Grades cut at {request.cut}" if request.cut else "Grades not cut in two"
        sentence = "Ordered grades can be cut at a threshold, to predict the chance of reaching it."
        choices.append(Choice(roles.CUT.key, label, sentence, tuple(field.picks())))
    if len(overview.choices.get(roles.POSITIVE.key, ())) > 2:
        field = role_field(roles.POSITIVE, overview)
        label = f"Classes: {field.offers.get(field.current or '', 'none')}"
        choices.append(Choice("event", label, "Which classes are told apart.", tuple(field.picks())))
    return choices


def _with_several(field: Field, several: TickedNames, plural: str) -> Field:
    """Returns the field with one more offer, which asks for several names. Any other offer chooses one alone."""
    if len(several.offers) < 2:
        return field
    offer = {SEVERAL: f"Several {plural}…"}
    # At the end of a long list, nobody would find it.
    offers = {**field.offers, **offer} if len(field.offers) <= _MOST_IN_VIEW else {**offer, **field.offers}

    def change(name: str) -> RequestEdit | TickedNames:
        return several if name == SEVERAL else several.apply([name])

    field = replace(field, offers=offers, change=change)
    if len(several.ticked) < 2:
        return field
    names = several.ticked
    face = joined(names) if len(names) <= _MOST_NAMED else f"{len(names)} {plural}"
    return replace(field, current=SEVERAL, face=face)


def _outcomes_change(names: Sequence[str]) -> RequestEdit:
    def with_outcomes(request: ImportRequest) -> ImportRequest:
        request = replace(request, more_outcomes=())
        if request.outcome != names[0]:
            request = edits.with_role(request, roles.OUTCOME.key, names[0])
        for name in names[1:]:
            request = edits.with_role(request, roles.MORE_OUTCOMES.key, name)
        return request

    return RequestEdit("the change of outcome", with_outcomes)


def _targets_change(study_column: str | None, names: Sequence[str]) -> RequestEdit:
    """Returns the edit that names the targets.

    Whoever names their study also confirms the column of its name, so both stand when a file is added.
    """

    def with_targets(request: ImportRequest) -> ImportRequest:
        study = request.study or study_column or request.study
        return replace(request, study=study, target=names[0], more_targets=tuple(names[1:]), each_target=False)

    return RequestEdit("the change of your study", with_targets)
