"""Project files. One that any release wrote must open in every later one.

The keys are the fields of the classes that are saved. So a field is only ever added, with a default. Any other change
needs a new version, a way in from the old one, and a fixture.
"""

from dataclasses import dataclass, replace
from pathlib import Path

from engine.advice.results.analysis import Analysis
from engine.advice.results.measure import Goal
from engine.advice.results.options import Options
from engine.advice.sample_size.goal import Budget
from engine.advice.several.answers import Answer
from engine.advice.several.record import Validations
from engine.base.archive import Format, Manifest, read_archive, require, write_archive
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.progress import SILENT, Progress
from engine.data.choices.request import ImportRequest
from engine.data.reading.table_cache import TableCache
from engine.explore import scenario_file
from engine.project.before_decisions import with_additions_marked, with_decisions, with_reading_kept
from engine.project.before_records import validations_of, with_forecasts_named
from engine.project.project import Project
from engine.project.saved_analysis import (
    from_version_1,
    intact,
    is_intact,
    with_one_warning,
    with_rows_renamed,
    with_times,
)
from engine.project.saved_request import SavedRequest

PROJECT = Format("project", 6)


@dataclass(frozen=True, eq=False)
class SavedAnswer:
    """One of the answers after the first. It shares that one's inputs."""

    choices: SavedRequest
    results: Analysis


def write_project(project: Project, path: Path, progress: Progress = SILENT, cache: TableCache | None = None) -> None:
    """Saves the project. With the import's `cache`, the files need not be read again."""
    further = project.answers[1:]
    manifest = {
        "data": project.request and SavedRequest.of(project.request, progress.part(0, 0.5), cache),
        "goal": project.goal,
        "scenario": project.scenario and scenario_file.to_dict(project.scenario),
        "results": project.analysis,
        "more_results": [
            SavedAnswer(SavedRequest.without_inputs(answer.request), answer.analysis) for answer in further
        ],
        "validations": project.validations,
        "options": project.options,
        "budget": project.budget,
        "pins": scenario_file.pins_to_data(project.pins),
    }
    write_archive(path, PROJECT, manifest, progress.part(0.5, 1))


def read_project(path: Path) -> Project:
    with read_archive(Input.from_path(path), PROJECT) as saved:
        try:
            goal, scenario = saved.values.get("goal"), saved.values.get("scenario")
            project = Project(
                goal=saved.read(goal, Goal) if goal else None,
                scenario=scenario_file.from_dict(scenario) if scenario else None,
                options=saved.read(saved.values.get("options", {}), Options),
                budget=saved.read(saved.values.get("budget", {}), Budget),
                pins=scenario_file.pins_from_data(saved.values.get("pins")),
                validations=saved.read(saved.values.get("validations", []), Validations),
            )
            require(all(is_intact(record.validation.samples) for record in project.validations))
            if saved.values.get("data"):
                return _with_data(project, saved)
            require(not saved.values.get("results"))
            return project
        except InputError as error:
            raise InputError(f"Cannot open {path.name}. {error}") from error


def _with_data(project: Project, saved: Manifest) -> Project:
    data, version = saved.values["data"], saved.values["version"]
    request = saved.read(data, SavedRequest).restored()
    if version < 5:
        request = with_additions_marked(request, saved.read(data.get("own", []), list[str]))
    analysis = _analysis(saved, request)
    if analysis and version < 5:
        request, analysis = with_reading_kept(request, analysis), with_decisions(analysis)
    options, analysis = with_rows_renamed(project.options, analysis, request)
    if analysis and version < 6:
        answer = Answer(request, analysis)
        options = with_forecasts_named(options, answer)
        analysis = replace(analysis, shaping=replace(analysis.shaping, options=options))
        project = replace(project, validations=validations_of(answer))
    further = []
    for answer_as_saved in saved.read(saved.values.get("more_results", []), list[SavedAnswer]):
        further.append(Answer(answer_as_saved.choices.with_inputs_of(request), intact(answer_as_saved.results)))
    return replace(project, request=request, analysis=analysis, options=options, more_answers=tuple(further))


def _analysis(saved: Manifest, request: ImportRequest) -> Analysis | None:
    results, version = saved.values.get("results"), saved.values["version"]
    if not results:
        return None
    analysis = intact(from_version_1(saved, results, request) if version == 1 else saved.read(results, Analysis))
    if version < 4:
        analysis = with_one_warning(analysis)
    return with_times(analysis)
