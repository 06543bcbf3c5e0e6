"""`poolwise recommend`: whether to pool, and how many target samples a goal needs."""

import argparse
from pathlib import Path

from app.cli import export_options, import_options
from app.cli.headless import start_qt
from app.cli.output import bullets, paragraphs, print_json
from app.cli.project_options import project_from
from engine.advice.results.analysis import Analysis
from engine.advice.sample_size.goal import Goal, Plan, plan
from engine.base.archive import PROJECT_SUFFIX
from engine.base.atomic import make_folder, protect_inputs, require_writable
from engine.base.csv_output import write_table
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.progress import SILENT
from engine.data.columns.request import ImportRequest
from engine.data.importing.new_samples import load_new_samples
from engine.data.importing.steps import Import, complete
from engine.data.importing.table_cache import TableCache
from engine.data.studies import Studies
from engine.presentation.figures.advice_figures import figures
from engine.presentation.json_output import record
from engine.presentation.model_tables import Predictions, coefficient_table, predict
from engine.presentation.report import Block, Figures, Paragraph, outline
from engine.presentation.text import wording
from engine.project.project import Project, write_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = f"The first FILE may be a project ({PROJECT_SUFFIX}), and any other a collaborator's summary."
    import_options.add_arguments(parser)
    goal = parser.add_mutually_exclusive_group()
    goal.add_argument("--goal-r2", type=float, metavar="X", help="the R² to reach (default: halfway to the best)")
    goal.add_argument("--goal-rmse", type=float, metavar="X", help="or the error to reach, in the outcome's units")
    parser.add_argument("--predict", type=Path, metavar="NEW", help="predict the target samples in this table")
    parser.add_argument("--json", action="store_true", help="print JSON alone")
    files = parser.add_argument_group("files to write")
    for option, metavar, text in (
        ("--save", f"FILE{PROJECT_SUFFIX}", "a project, with the data, choices and results"),
        ("--report", "FILE", "a report, as .pdf or .html"),
        ("--predictions", "FILE.csv", "the predictions of --predict, with their intervals"),
        ("--coefficients", "FILE.csv", "the recommended model, in the original units"),
    ):
        files.add_argument(option, type=Path, metavar=metavar, help=text)
    export_options.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    goal, options = _goal(arguments), export_options.figure_options(arguments)
    project = project_from(arguments)
    request, analysis, goal = project.request, project.analysis, goal or project.goal
    assert request
    named = [*arguments.files, *arguments.samples, *filter(None, [arguments.predict])]
    inputs = [*map(Input.from_path, named), *request.inputs]
    _check_destinations(arguments, inputs)

    if analysis:
        features = analysis.predictor.features
    else:
        request, studies = _load(request.held() if arguments.save or arguments.report else request)
        features = studies.features
    new = load_new_samples(arguments.predict, features, request) if arguments.predict else None
    analysis = analysis or _analyse(studies)
    predictions = predict(new, analysis) if new else None
    sizes = plan(analysis, goal)

    if arguments.save:
        write_project(Project(request, goal, project.scenario, analysis), arguments.save)
    if arguments.coefficients:
        write_table(arguments.coefficients, coefficient_table(analysis), options.csv)
    if arguments.predictions and predictions:
        write_table(arguments.predictions, predictions.table(), options.csv)
    if arguments.plots:
        export_options.write_plots(figures(analysis, sizes), arguments.plots, options, inputs)
    if arguments.report:
        start_qt()
        from widgets.printing.report_files import write_report

        write_report(analysis, sizes, request, arguments.report)
    _print(analysis, sizes, predictions, as_json=arguments.json)
    return 0


def _check_destinations(arguments: argparse.Namespace, inputs: list[Input]) -> None:
    """Before the analysis, so that a slip costs no wait."""
    if arguments.predictions and not arguments.predict:
        raise InputError("--predictions needs --predict, with the table of new samples.")
    exports = list(filter(None, [arguments.report, arguments.predictions, arguments.coefficients]))
    protect_inputs(exports, inputs)
    # A project may be saved over the one that it was read from.
    tables = [each for each in inputs if not each.name.lower().endswith(PROJECT_SUFFIX)]
    protect_inputs(filter(None, [arguments.save]), tables)
    export_options.require_suffix(arguments.save, "--save", PROJECT_SUFFIX)
    export_options.require_suffix(arguments.report, "--report", ".pdf", ".html", ".htm")
    files = [*exports, *filter(None, [arguments.save])]
    if len({path.resolve() for path in files}) < len(files):
        raise InputError("Two of the files to write have the same name. Give each its own.")
    if arguments.plots:
        make_folder(arguments.plots)
    for path in files:
        require_writable(path)


def _load(request: ImportRequest) -> tuple[ImportRequest, Studies]:
    """The request comes back with every guess entered."""
    state = Import(request, TableCache(keep=False))
    studies = complete(state, SILENT)
    return state.request, studies


def _analyse(studies: Studies) -> Analysis:
    from engine.advice.analyse import analyse  # Slow to import, and neither bad input nor a project need wait for it.

    return analyse(studies)


def _print(analysis: Analysis, sizes: Plan, predictions: Predictions | None, *, as_json: bool) -> None:
    if as_json:
        result = record(analysis, sizes)
        if predictions:
            result["notes"] += predictions.notes
            result["predictions"] = predictions.values.tolist()
            result["prediction_margin"] = predictions.margin
        print_json(result)
        return
    blocks = [Paragraph(f"{wording.overview(analysis)} {wording.RANGES}"), *outline(analysis, sizes)]
    if predictions:
        rows = tuple(map(predictions.shown_row, range(len(predictions.values))))
        blocks += [Paragraph("Predictions", "heading"), wording.TextTable(predictions.header, rows)]
        blocks += [Paragraph(note, "bullet") for note in predictions.notes]
    print("\n".join(filter(None, map(_text, blocks))))


def _goal(arguments: argparse.Namespace) -> Goal | None:
    if arguments.goal_r2 is not None:
        return Goal("r2", arguments.goal_r2)
    return None if arguments.goal_rmse is None else Goal("rmse", arguments.goal_rmse)


def _text(block: Block) -> str:
    if isinstance(block, Figures):
        return paragraphs(block.aside)
    if isinstance(block, Paragraph):
        text = bullets([block.text]) if block.role == "bullet" else paragraphs(block.text)
        return f"\n{text}" if block.role == "heading" else text
    lines = [block.header, *block.rows] * bool(block.rows)
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
