"""The changes that a user makes to a request in the window. Each also reopens the guesses that depended on it."""

from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from itertools import chain
from itertools import count as count_from
from pathlib import Path
from typing import Any

from engine.base.errors import InputError
from engine.base.inputs import Input, ReadOptions
from engine.data.choices.request import ImportRequest
from engine.data.choices.roles import COLUMN_ROLES, GAPS, MORE_TARGETS, POSITIVE, REALS, ROLES, TARGET, Role
from engine.data.columns.grades import classes_at

# What is found later in reading a file rests on what is found earlier.
_READING_ORDER = ("sheet", "use_hidden", "encoding", "separator", "header_row")
_RIVALS = {GAPS: (REALS,), REALS: (GAPS,), TARGET: (MORE_TARGETS,)}


EACH_CLASS = "\teach class"
EACH_TARGET = "\teach target"
"""The names to give the roles of the event and of the further targets, so that every one gets a turn."""


def with_role(request: ImportRequest, key: str, name: str) -> ImportRequest:
    """Gives a name a role, in place of any other. Given a role of several names again, it gives that role up."""
    role = ROLES[key]
    if role is POSITIVE:
        return _with_event(request, name)
    if role is MORE_TARGETS and name == EACH_TARGET:
        return replace(request, each_target=not request.each_target, more_targets=())
    if role.follows and name in role.follows.names(request):
        return request
    changed = _without_other_roles(request, role, name)
    if not role.many:
        changed = role.given(changed, name)
    elif name in (names := role.names(request)):
        changed = role.given(changed, [other for other in names if other != name])
    elif name:
        changed = role.given(changed, (*names, name))
    return _with_dependants_reopened(request, changed)


def _with_event(request: ImportRequest, name: str) -> ImportRequest:
    if name == EACH_CLASS:
        only = _not_on(request.outcome or "", request.only)
        return replace(request, positive=None, cut=None, each_class=True, only=only)
    cut = request.cut if request.cut and name in classes_at(request.cut) else None
    request = replace(request, cut=cut, each_class=False)
    if "\t" not in name:
        return replace(request, positive=name)
    outcome, event, *others = name.split("\t")
    pair = [f"{outcome}={value}" for value in (event, *others)] if others else []
    return replace(request, outcome=outcome, positive=event, only=(*_not_on(outcome, request.only), *pair))


def _without_other_roles(request: ImportRequest, role: Role, name: str) -> ImportRequest:
    """Returns the request in which the name has none of the roles that exclude this one."""
    rivals = COLUMN_ROLES if role in COLUMN_ROLES else _RIVALS.get(role, ())
    for rival in rivals:
        if name in (names := rival.names(request)):
            request = rival.given(request, [other for other in names if other != name] or None)
    return request


def _with_dependants_reopened(before: ImportRequest, after: ImportRequest) -> ImportRequest:
    if after.outcomes != before.outcomes:
        after = replace(after, untried=())
    for role in ROLES.values():
        if role.of and getattr(after, role.of.key) != getattr(before, role.of.key):
            after = role.given(after, None)
    if (after.outcome, after.status, after.cut) != (before.outcome, before.status, before.cut):
        after = replace(after, positive=None, horizon=None, each_class=False)
    if before.outcome and after.outcome != before.outcome:
        after = replace(after, only=_not_on(before.outcome, after.only))
    return after


def classes_choice(outcome: str, event: str, other: str) -> str:
    """Returns the name to give the role of the event, to set one of several classes against another or the rest."""
    return "\t".join(filter(None, [outcome, event, other]))


def _not_on(column: str, conditions: Iterable[str]) -> tuple[str, ...]:
    return tuple(text for text in conditions if not text.casefold().startswith(f"{column.casefold()}="))


def with_kind(request: ImportRequest, names: Iterable[str], kind: str) -> ImportRequest:
    for name in names:
        request = replace(request, kinds=(*_not_on(name, request.kinds), f"{name}={kind}"))
    return request


def _looking_again(request: ImportRequest) -> ImportRequest:
    """Reopens what changed files may settle otherwise: an absent outcome, study or id, and the precedent."""
    lone = not request.study and len(request.files) == 1
    target = None if lone else request.target
    request = replace(request, outcome=request.outcome or None, study=request.study or None, id=request.id or None)
    return replace(request, target=target, precedent=None)


def with_inputs(request: ImportRequest, added: Iterable[Input]) -> ImportRequest:
    return replace(_looking_again(request), files=(*request.files, *added))


def with_matching(request: ImportRequest, by_row_order: bool) -> ImportRequest:
    return replace(_looking_again(request), by_row_order=by_row_order)


def with_paths(request: ImportRequest, paths: Iterable[Path | str]) -> ImportRequest:
    return with_inputs(request, map(Input.from_path, paths))


def with_more_of_target(request: ImportRequest, paths: Iterable[Path | str], *, correct: bool = False) -> ImportRequest:
    """Adds files to a settled request, whose guesses stand. If they `correct`, their outcomes replace earlier ones."""
    if not request.target:
        raise InputError(
            "A study that is only planned has no rows to add to. Add the file, and choose it as the target."
        )
    for source in map(Input.from_path, paths):
        names = (source.name.replace(source.stem, f"{source.stem} ({count})", 1) for count in count_from(2))
        added = replace(source, name=_free_name(request, source.name, names), added_to=request.target or "")
        request = replace(request, files=(*request.files, added), untried=(*request.untried, added.name))
        if request.more_targets or request.each_target:
            request = replace(request, self_labelled=(*request.self_labelled, added.name))
        if correct:
            request = with_correction(request, added.name)
    return request


def with_correction(request: ImportRequest, name: str) -> ImportRequest:
    """Lets the outcomes in the added file of this name replace those that its samples have."""
    return replace(request, corrections=(*request.corrections, name))


def with_pasted(request: ImportRequest, pasted: Input) -> ImportRequest:
    name = _free_name(request, "Pasted table", (f"Pasted table {count}" for count in count_from(2)))
    return with_inputs(request, [replace(pasted, name=name)])


def _free_name(request: ImportRequest, wanted: str, others: Iterable[str]) -> str:
    taken = {source.name for source in request.inputs}
    return next(name for name in chain([wanted], others) if name not in taken)


def replacing(request: ImportRequest, old: Input, *new: Input) -> ImportRequest:
    def swapped(inputs: tuple[Input, ...]) -> tuple[Input, ...]:
        return (*inputs[: (at := inputs.index(old))], *new, *inputs[at + 1 :]) if old in inputs else inputs

    return request.with_each(swapped)


def with_option(request: ImportRequest, source: Input, option: str, value: object) -> ImportRequest:
    kept = _READING_ORDER[: _READING_ORDER.index(option)] if option in _READING_ORDER else None
    reopened = {field.name: None for field in fields(ReadOptions) if kept is not None and field.name not in kept}
    return replacing(_looking_again(request), source, source.with_options(**reopened | {option: value}))


def with_every_worksheet(request: ImportRequest, source: Input, names: Sequence[str]) -> ImportRequest:
    return replacing(request, source, *(replace(source, options=ReadOptions(sheet=name)) for name in names))


def as_kind(request: ImportRequest, source: Input, kind: str) -> ImportRequest:
    """Moves the input to another of the request's lists: "files", "samples" or "models"."""
    rest = _looking_again(replacing(request, source))
    change: dict[str, Any] = {kind: (*getattr(rest, kind), source)}
    return replace(rest, **change)


def with_features(request: ImportRequest, names: Iterable[str], used: bool) -> ImportRequest:
    """Uses these columns as features, or leaves them out."""
    chosen = set(names)
    request = replace(request, more_outcomes=tuple(name for name in request.more_outcomes if name not in chosen))
    ignore, features, covariates = (
        [name for name in old if name not in chosen] for old in (request.ignore, request.features, request.covariates)
    )
    (features if used else ignore).extend(sorted(chosen))
    return replace(request, ignore=tuple(ignore), features=tuple(features), covariates=tuple(covariates))
