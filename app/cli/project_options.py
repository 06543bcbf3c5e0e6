"""What `recommend` starts from: tables, or a project with whatever the options change in it."""

import argparse
from dataclasses import replace
from pathlib import Path

from app.cli import import_options
from engine.base.archive import PROJECT_SUFFIX
from engine.base.errors import InputError
from engine.base.inputs import ReadOptions
from engine.data.columns import edits
from engine.data.columns.request import ImportRequest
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


def _changed(saved: ImportRequest, asked: ImportRequest) -> ImportRequest:
    request = replace(
        saved,
        files=saved.files + asked.files[1:],
        samples=saved.samples + asked.samples,
        ignore=saved.ignore + tuple(name for name in asked.ignore if name not in saved.ignore),
        features=saved.features + tuple(name for name in asked.features if name not in saved.features),
        by_row_order=saved.by_row_order or asked.by_row_order,
    )
    for role, key in (("outcome", column_key), ("study", column_key), ("id", column_key), ("target", study_key)):
        name, held = getattr(asked, role), getattr(request, role)
        if name is not None and (held is None or key(name) != key(held)):
            request = edits.with_role(request, role, name)
    return request
