"""The changes that a user makes to a request in the window. Each also reopens the guesses that depended on it."""

from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from pathlib import Path

from engine.base.inputs import Input, ReadOptions
from engine.data.columns.profile import Column
from engine.data.columns.request import ImportRequest
from engine.data.columns.roles import ROLES, SINGLE_ROLES

# What is found later in reading a file rests on what is found earlier.
_READING_ORDER = ("sheet", "encoding", "separator", "header_row")


def with_role(request: ImportRequest, key: str, name: str) -> ImportRequest:
    """A column that takes a role gives up the one it had."""
    role, changed = ROLES[key], request
    for other in SINGLE_ROLES:
        if not role.of and name in other.names(request):
            changed = other.given(changed, None)
    changed = role.given(changed, (*role.names(request), name) if role.many else name)
    for value in ROLES.values():
        if value.of and getattr(changed, value.of.key) != getattr(request, value.of.key):
            changed = value.given(changed, None)
    return changed


def _looking_again(request: ImportRequest) -> ImportRequest:
    """Where no study or id column was found, the changed files may have one."""
    lone = not request.study and len(request.files) == 1
    return replace(request, study=request.study or None, id=request.id or None, target=None if lone else request.target)


def with_inputs(request: ImportRequest, added: Iterable[Input]) -> ImportRequest:
    return replace(_looking_again(request), files=(*request.files, *added))


def with_matching(request: ImportRequest, by_row_order: bool) -> ImportRequest:
    return replace(_looking_again(request), by_row_order=by_row_order)


def with_paths(request: ImportRequest, paths: Iterable[Path | str]) -> ImportRequest:
    return with_inputs(request, map(Input.from_path, paths))


def with_pasted(request: ImportRequest, text: str) -> ImportRequest:
    names = {each.name for each in request.inputs}
    candidates = ("Pasted table", *(f"Pasted table {number}" for number in range(2, len(names) + 2)))
    return with_inputs(request, [Input.from_text(next(name for name in candidates if name not in names), text)])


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


def as_sample_sheet(request: ImportRequest, source: Input, is_sheet: bool) -> ImportRequest:
    rest = _looking_again(replacing(request, source))
    return replace(rest, samples=(*rest.samples, source)) if is_sheet else replace(rest, files=(*rest.files, source))


def with_features(request: ImportRequest, columns: Sequence[Column], used: bool, in_sheet: bool) -> ImportRequest:
    """Use these columns as features, or leave them out. Only what departs from the default is recorded."""
    names = {column.name for column in columns}
    by_default = {column.name for column in columns if column.is_measurement and not in_sheet}
    ignore, features = set(request.ignore) - names, set(request.features) - names
    if used:
        features |= names - by_default
    else:
        ignore |= by_default
    return replace(request, ignore=tuple(sorted(ignore)), features=tuple(sorted(features)))
