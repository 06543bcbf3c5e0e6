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
from engine.data.choices.roles import COLUMN_ROLES, GAPS, POSITIVE, REALS, ROLES

# What is found later in reading a file rests on what is found earlier.
_READING_ORDER = ("sheet", "use_hidden", "encoding", "separator", "header_row")


def with_role(request: ImportRequest, key: str, name: str) -> ImportRequest:
    """A column that takes a role gives up the one it had. Given a role of several columns again, it gives that up."""
    role, changed = ROLES[key], request
    if role is POSITIVE and "\t" in name:
        outcome, *classes = name.split("\t")
        only = [*_not_on(outcome, request.only), *(f"{outcome}={each}" for each in classes if classes[1:])]
        return replace(request, outcome=outcome, positive=classes[0], only=tuple(only))
    for other in COLUMN_ROLES:
        if role in COLUMN_ROLES and name in (names := other.names(request)):
            changed = other.given(changed, [each for each in names if each != name] or None)
    if opposite := {GAPS: REALS, REALS: GAPS}.get(role):
        changed = opposite.given(changed, [mark for mark in opposite.names(changed) if mark != name])
    if not role.many:
        changed = role.given(changed, name)
    elif name in (names := role.names(request)):
        changed = role.given(changed, [each for each in names if each != name])
    elif name:
        changed = role.given(changed, (*names, name))
    for value in ROLES.values():
        if value.of and getattr(changed, value.of.key) != getattr(request, value.of.key):
            changed = value.given(changed, None)
    if changed.status != request.status:
        changed = replace(changed, positive=None, horizon=None)
    if request.outcome and changed.outcome != request.outcome:
        changed = replace(changed, only=_not_on(request.outcome, changed.only))
    return changed


def classes_choice(outcome: str, event: str, other: str) -> str:
    """The name to give the role of the event, to set one of several classes against another or against the rest."""
    return "\t".join(filter(None, [outcome, event, other]))


def _not_on(column: str, conditions: Iterable[str]) -> tuple[str, ...]:
    return tuple(each for each in conditions if not each.casefold().startswith(f"{column.casefold()}="))


def with_kind(request: ImportRequest, names: Iterable[str], kind: str) -> ImportRequest:
    for name in names:
        request = replace(request, kinds=(*_not_on(name, request.kinds), f"{name}={kind}"))
    return request


def _looking_again(request: ImportRequest) -> ImportRequest:
    """Where no study or id column was found, the changed files may have one. Their cells are judged anew too."""
    lone = not request.study and len(request.files) == 1
    target = None if lone else request.target
    return replace(request, study=request.study or None, id=request.id or None, target=target, precedent=None)


def with_inputs(request: ImportRequest, added: Iterable[Input]) -> ImportRequest:
    return replace(_looking_again(request), files=(*request.files, *added))


def with_matching(request: ImportRequest, by_row_order: bool) -> ImportRequest:
    return replace(_looking_again(request), by_row_order=by_row_order)


def with_paths(request: ImportRequest, paths: Iterable[Path | str]) -> ImportRequest:
    return with_inputs(request, map(Input.from_path, paths))


def with_more_of_target(request: ImportRequest, paths: Iterable[Path | str]) -> ImportRequest:
    """`request` has been settled, and its guesses stand."""
    if not request.target:
        raise InputError(
            "A study that is only planned has no rows to add to. Add the file, and choose it as the target."
        )
    for source in map(Input.from_path, paths):
        names = (f"{count} {source.name}" for count in count_from(2))
        added = replace(source, name=_free_name(request, source.name, names), added_to=request.target or "")
        request = replace(request, files=(*request.files, added))
    return request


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
    reopened = {each.name: None for each in fields(ReadOptions) if kept is not None and each.name not in kept}
    return replacing(_looking_again(request), source, source.with_options(**reopened | {option: value}))


def with_every_worksheet(request: ImportRequest, source: Input, names: Sequence[str]) -> ImportRequest:
    return replacing(request, source, *(replace(source, options=ReadOptions(sheet=name)) for name in names))


def as_kind(request: ImportRequest, source: Input, kind: str) -> ImportRequest:
    """`kind` is the request's field for it: "files", "samples" or "models"."""
    rest = _looking_again(replacing(request, source))
    change: dict[str, Any] = {kind: (*getattr(rest, kind), source)}
    return replace(rest, **change)


def with_features(request: ImportRequest, names: Iterable[str], used: bool) -> ImportRequest:
    """Use these columns as features, or leave them out."""
    chosen = set(names)
    ignore, features, covariates = (
        [name for name in each if name not in chosen] for each in (request.ignore, request.features, request.covariates)
    )
    (features if used else ignore).extend(sorted(chosen))
    return replace(request, ignore=tuple(ignore), features=tuple(features), covariates=tuple(covariates))
