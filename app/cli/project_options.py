"""What `recommend` starts from: tables, or a project with whatever the options change in it."""

import argparse
from dataclasses import replace
from pathlib import Path

from app.cli import import_options
from engine.advice.sample_size.goal import with_milestone
from engine.base.archive import PROJECT_SUFFIX
from engine.base.errors import InputError
from engine.base.inputs import ReadOptions
from engine.data.choices import edits
from engine.data.choices.request import SWITCHES, ImportRequest
from engine.data.choices.roles import ROLES
from engine.data.importing import read_studies
from engine.data.names import column_key, study_key
from engine.project.project import Project, read_project


def project_from(arguments: argparse.Namespace) -> Project:
    """It has analysis only if they were saved, and the options leave its data as they were."""
    asked = import_options.request_from(arguments)
    first: Path = arguments.files[0]
    if first.suffix.lower() != PROJECT_SUFFIX:
        return Project(asked)
    if asked.files[0].options != ReadOptions():
        raise InputError("A project keeps its own way of reading each file. To change that, open it in the window.")
    project = read_project(first)
    if not (saved := project.request):
        raise InputError(f"{first.name} holds a scenario but no data. Open it in the window.")
    if (request := _changed(saved, asked)) == saved:
        return project
    return replace(
        project, request=request, analysis=None, goal=project.goal if request.outcome == saved.outcome else None
    )


def with_added(project: Project, paths: list[Path]) -> Project:
    """With more of the target, and with any forecast that it had kept for comparison."""
    if not (paths and project.request):
        return project
    settled = read_studies(project.request, cautious=not project.analysis)[0].request
    options = with_milestone(project.options, project.analysis) if project.analysis else project.options
    return replace(project, request=edits.with_more_of_target(settled, paths), analysis=None, options=options)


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
        key, chosen = study_key if role.of else column_key, getattr(asked, role.key)
        for name in chosen if role.many else [chosen] * (chosen is not None):
            if getattr(request, role.key) is None or key(name) not in map(key, role.names(request) or [""]):
                request = edits.with_role(request, role.key, name)
    return replace(request, **{key: getattr(saved, key) or getattr(asked, key) for key in SWITCHES})
