"""What `recommend` starts from: tables, or a project with whatever the options change in it."""

import argparse
from dataclasses import replace
from pathlib import Path

from app.cli import import_options
from engine.advice.results.options import AUTO
from engine.advice.several.record import with_forecasts
from engine.base.archive import PROJECT_SUFFIX
from engine.base.errors import InputError
from engine.base.inputs import ReadOptions
from engine.data.choices import edits
from engine.data.choices.request import SWITCHES, ImportRequest
from engine.data.choices.roles import POSITIVE, ROLES, Role
from engine.data.importing import read_tasks
from engine.data.names import column_key, study_key
from engine.data.rows.scans import NoOutcomeYet, OutcomeOrNone
from engine.project.project import Project


def project_from(arguments: argparse.Namespace) -> Project:
    """Returns the project to work on. It has answers only if they were saved, and its data stay as they were."""
    asked = import_options.request_from(arguments)
    first: Path = arguments.files[0]
    if first.suffix.lower() != PROJECT_SUFFIX:
        return Project(asked)
    if asked.files[0].options != ReadOptions():
        raise InputError("A project keeps its own way of reading each file. To change that, open it in the window.")
    from engine.project.project_file import read_project

    project = read_project(first)
    if not (saved := project.request):
        raise InputError(f"{first.name} holds a scenario but no data. Open it in the window.")
    if (request := _changed(saved, asked)) == saved:
        return project
    project = replace(_without_answers(project), request=request)
    if request.outcome != saved.outcome:
        project = replace(project, goal=None)
    if not set(saved.outcomes) <= set(request.outcomes):
        project = replace(project, options=replace(project.options, outcome_scale=AUTO, risk_at=None))
    return project


def with_added(project: Project, paths: list[Path], *, correct: bool) -> Project:
    """Returns the project with more of the target."""
    if correct and not paths:
        raise InputError("--correct needs --add, with the file that has the right outcomes.")
    if not (paths and project.request):
        return project
    try:
        settled = project.request if project.answers else read_tasks(project.request)[0].request
    except (NoOutcomeYet, OutcomeOrNone):
        return replace(project, request=edits.with_paths(project.request, paths))
    return replace(
        _without_answers(project), request=edits.with_more_of_target(_settled(settled), paths, correct=correct)
    )


def _settled(request: ImportRequest) -> ImportRequest:
    """Returns the request with every role filled, which that of the oldest projects is not."""
    return (
        request if request.precedent and request.target is not None else read_tasks(request, cautious=False)[0].request
    )


def _without_answers(project: Project) -> Project:
    """Returns the project that is to be analysed again. Its forecasts are kept, to be set beside later results."""
    return replace(project.with_answers(()), options=with_forecasts(project.options, project.answers))


def _changed(saved: ImportRequest, asked: ImportRequest) -> ImportRequest:
    request = replace(
        saved,
        files=saved.files + asked.files[1:],
        samples=saved.samples + asked.samples,
        models=saved.models + asked.models,
    )
    if request.inputs != saved.inputs:
        request = replace(request, precedent=None)
    for role in ROLES.values():
        if role.follows and getattr(asked, role.follows.key) is not None:
            request = _with_only(request, role, role.names(asked))
        else:
            request = _with_names(request, role, asked)
    if asked.target is not None:
        request = replace(request, each_target=False)
    if asked.positive is not None and request.each_class:
        request = edits.with_role(request, POSITIVE.key, asked.positive)
    return replace(request, **{key: getattr(request, key) or getattr(asked, key) for key in SWITCHES})


def _with_names(request: ImportRequest, role: Role, asked: ImportRequest) -> ImportRequest:
    """Returns the request with the names that are asked for in this role, unless it has them in any spelling."""
    key, chosen = study_key if role.of else column_key, getattr(asked, role.key)
    if chosen is None:
        return request
    for name in chosen if role.many else [chosen]:
        if getattr(request, role.key) is None or key(name) not in map(key, role.names(request) or [""]):
            request = edits.with_role(request, role.key, name)
    return request


def _with_only(request: ImportRequest, role: Role, names: tuple[str, ...]) -> ImportRequest:
    """Outcomes and targets that are named take the place of the saved ones."""
    if list(map(study_key, names)) == list(map(study_key, role.names(request))):
        return request
    request = role.given(request, None)
    for name in names:
        request = edits.with_role(request, role.key, name)
    return request
