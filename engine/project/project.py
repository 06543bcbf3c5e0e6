"""Project files. One that any release wrote must open in every later one.

The keys are the fields of the classes below. So a field is only ever added, with a default. Any other change needs a
new version, a way in from the old one, and a fixture.
"""

from dataclasses import dataclass, field
from pathlib import Path

from engine.advice.results.analysis import Analysis
from engine.advice.results.measure import Goal
from engine.advice.results.options import Options
from engine.advice.sample_size.goal import Budget
from engine.base.archive import Format, read_archive, require, write_archive
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.progress import SILENT, Progress
from engine.data.choices.request import ImportRequest
from engine.data.reading.table_cache import TableCache
from engine.explore import scenario_file
from engine.project.before_decisions import with_additions_marked, with_decisions, with_reading_kept
from engine.project.saved_analysis import from_version_1, intact, with_one_warning, with_rows_renamed, with_times
from engine.project.saved_request import SavedRequest
from engine.theory.scenario import Scenario

PROJECT = Format("project", 5)


@dataclass(frozen=True, eq=False)
class Project:
    request: ImportRequest | None = None
    """Its inputs hold the bytes that were analysed."""
    goal: Goal | None = None
    scenario: Scenario | None = None
    analysis: Analysis | None = None
    options: Options = field(default_factory=Options)
    budget: Budget = field(default_factory=Budget)
    pins: tuple[Scenario, ...] = ()
    """The curves that are pinned in Explore."""


def write_project(project: Project, path: Path, progress: Progress = SILENT, cache: TableCache | None = None) -> None:
    """With the import's `cache`, the files need not be read again."""
    manifest = {
        "data": project.request and SavedRequest.of(project.request, progress.part(0, 0.5), cache),
        "goal": project.goal,
        "scenario": project.scenario and scenario_file.to_dict(project.scenario),
        "results": project.analysis,
        "options": project.options,
        "budget": project.budget,
        "pins": scenario_file.pins_to_data(project.pins),
    }
    write_archive(path, PROJECT, manifest, progress.part(0.5, 1))


def read_project(path: Path) -> Project:
    with read_archive(Input.from_path(path), PROJECT) as saved:
        goal, scenario, results = map(saved.values.get, ("goal", "scenario", "results"))
        data = saved.values.get("data") or {}
        try:
            request, analysis = saved.read(data, SavedRequest).restored() if data else None, None
            require(request or not results)
            if request and saved.values["version"] < 5:
                request = with_additions_marked(request, saved.read(data.get("own", []), list[str]))
            if request and results:
                old = saved.values["version"] == 1
                analysis = intact(from_version_1(saved, results, request) if old else saved.read(results, Analysis))
                analysis = with_one_warning(analysis) if saved.values["version"] < 4 else analysis
                analysis = with_times(analysis)
            if request and analysis and saved.values["version"] < 5:
                request, analysis = with_reading_kept(request, analysis), with_decisions(analysis)
            options = saved.read(saved.values.get("options", {}), Options)
            options, analysis = with_rows_renamed(options, analysis, request) if request else (options, None)
            return Project(
                request,
                goal and saved.read(goal, Goal),
                scenario and scenario_file.from_dict(scenario),
                analysis,
                options,
                saved.read(saved.values.get("budget", {}), Budget),
                scenario_file.pins_from_data(saved.values.get("pins")),
            )
        except InputError as error:
            raise InputError(f"Cannot open {path.name}. {error}") from error
