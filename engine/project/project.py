"""Project files. One that any release wrote must open in every later one.

So a key is only ever added, and is optional when read. Any other change needs a new version, and a reader for the old.
"""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engine.advice.sample_size.goal import Goal
from engine.base.archive import Attachment, Fields, Format, read_archive, require, write_archive
from engine.base.errors import InputError
from engine.base.inputs import Input, ReadOptions
from engine.base.progress import SILENT, Progress
from engine.data.columns.request import ImportRequest
from engine.explore import scenario_file
from engine.project.saved_analysis import Findings, findings_record, read_findings
from engine.theory.scenario import Scenario

PROJECT = Format("project", 1)


@dataclass(frozen=True, eq=False)
class Project:
    request: ImportRequest | None = None
    """Its inputs hold the bytes that were analysed."""
    goal: Goal | None = None
    scenario: Scenario | None = None
    findings: Findings | None = None


def write_project(project: Project, path: Path, progress: Progress = SILENT) -> None:
    manifest = {
        "data": project.request and _request_record(project.request),
        "goal": project.goal and {"measure": project.goal.measure, "value": project.goal.value},
        "scenario": project.scenario and scenario_file.to_dict(project.scenario),
        "results": project.findings and findings_record(project.findings),
    }
    write_archive(path, PROJECT, manifest, progress)


def read_project(path: Path) -> Project:
    with read_archive(Input.from_path(path), PROJECT) as saved:
        require(saved.has("data") or not saved.has("results"))
        try:
            return Project(
                _request(saved.part("data")) if saved.has("data") else None,
                _goal(saved.part("goal")) if saved.has("goal") else None,
                scenario_file.from_dict(saved.values["scenario"]) if saved.has("scenario") else None,
                read_findings(saved.part("results")) if saved.has("results") else None,
            )
        except InputError as error:
            raise InputError(f"Cannot open {path.name}. {error}") from error


def _goal(saved: Fields) -> Goal:
    require((measure := saved.get("measure", str)) in ("r2", "rmse"))
    return Goal("r2" if measure == "r2" else "rmse", saved.number("value"))


def _request_record(request: ImportRequest) -> dict[str, Any]:
    # A folder's name can be a person's, so it is kept only where it may be what names a study.
    namesakes = Counter(each.stem.casefold() for each in request.files)

    def record(source: Input) -> dict[str, Any]:
        options = source.options
        return {
            "name": source.name,
            "folder": source.folder if namesakes[source.stem.casefold()] > 1 else "",
            "content": Attachment(f"inputs/{source.sha256()}", source.read_bytes()),
            "encoding": options.encoding,
            "separator": options.separator,
            "decimal": options.decimal,
            "header_row": options.header_row,
            "worksheet": options.sheet,
            "samples_in_columns": options.samples_in_columns,
        }

    return {
        "tables": [record(each) for each in request.files],
        "sample_sheets": [record(each) for each in request.samples],
        "summaries": [record(each) for each in request.summaries],
        "outcome": request.outcome,
        "study": request.study,
        "target": request.target,
        "id": request.id,
        "ignore": request.ignore,
        "extra_features": request.features,
        "by_row_order": request.by_row_order,
    }


def _request(saved: Fields) -> ImportRequest:
    return ImportRequest(
        files=tuple(map(_input, saved.parts("tables"))),
        samples=tuple(map(_input, saved.parts("sample_sheets"))),
        summaries=tuple(map(_input, saved.parts("summaries"))),
        outcome=saved.optional("outcome", str),
        study=saved.optional("study", str),
        target=saved.optional("target", str),
        id=saved.optional("id", str),
        ignore=saved.texts("ignore"),
        features=saved.texts("extra_features"),
        by_row_order=saved.get("by_row_order", bool),
    )


def _input(saved: Fields) -> Input:
    options = ReadOptions(
        encoding=saved.optional("encoding", str),
        separator=saved.optional("separator", str),
        decimal=saved.optional("decimal", str),
        header_row=saved.optional("header_row", int),
        sheet=saved.optional("worksheet", str),
        samples_in_columns=saved.optional("samples_in_columns", bool),
    )
    require(options.decimal in (None, ".", ",") and (options.separator is None or len(options.separator) == 1))
    return Input(saved.get("name", str), saved.attachment("content"), options, folder=saved.get("folder", str))
