"""`poolwise recommend`: whether to pool, and how many target samples a goal needs."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from app.cli import analysis_options, export_options, import_options
from app.cli.headless import start_qt
from app.cli.output import answer_text, print_json
from app.cli.project_options import project_from, with_added
from engine.advice.results.analysis import Analysis
from engine.advice.results.options import NeedsShift, Options
from engine.advice.sample_size.goal import plan
from engine.base.archive import PROJECT_SUFFIX
from engine.base.atomic import make_folder, protect_inputs, require_writable
from engine.base.csv_output import write_table
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.phrases import counted
from engine.data.assembly.new_samples import load_new_samples
from engine.data.assembly.seen_rows import with_seen_rows
from engine.data.importing import load_studies, read_studies
from engine.data.reading.table_cache import TableCache
from engine.data.studies import Studies
from engine.presentation.answer.sections import figures
from engine.presentation.coefficients import coefficient_table, linear_notes
from engine.presentation.json_output import record
from engine.presentation.match_table import match_table
from engine.presentation.model_tables import predict, read_new_samples, unmeasured_samples
from engine.presentation.text.choices import ASSUMED_SHIFTS
from engine.presentation.text.loop_words import chosen_table
from engine.project.project import write_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = f"The first FILE may be a project ({PROJECT_SUFFIX}), and any other a collaborator's summary."
    import_options.add_arguments(parser)
    analysis_options.add_arguments(parser)
    text = "predict the target samples in this table"
    predicting = parser.add_mutually_exclusive_group()
    predicting.add_argument("--predict", type=Path, action=import_options.Once, metavar="NEW", help=text)
    predicting.add_argument("--rank", action="store_true", help="predict the target's own rows that have no outcome")
    text = "more of the target: further samples, or a list of ids and outcomes (may be repeated)"
    parser.add_argument("--add", type=Path, action="append", default=[], metavar="FILE", help=text)
    text = "also print the sources, the model, the notes on the data and the papers' answers"
    parser.add_argument("--details", action="store_true", help=text)
    parser.add_argument("--json", action="store_true", help="print JSON alone")
    files = parser.add_argument_group("files to write")
    for option, metavar, text in (
        ("--save", f"FILE{PROJECT_SUFFIX}", "a project, with the data, choices and results"),
        ("--report", "FILE", "a report, as .pdf or .html"),
        ("--predictions", "FILE.csv", "the predictions of --predict or --rank, with their intervals"),
        ("--chosen", "FILE.csv", "the samples to measure next, with an empty column for the outcome"),
        ("--coefficients", "FILE.csv", "the recommended model, in the original units"),
        ("--matches", "FILE.csv", "which feature of each source's file is which of yours"),
    ):
        files.add_argument(option, type=Path, metavar=metavar, help=text)
    export_options.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    options = export_options.figure_options(arguments)
    project = analysis_options.applied(arguments, with_added(project_from(arguments), arguments.add))
    request, analysis = project.request, project.analysis
    assert request
    named = [*arguments.files, *arguments.samples, *arguments.add, *filter(None, [arguments.predict])]
    inputs = [*map(Input.from_path, named), *request.inputs]
    _check_destinations(arguments, inputs)

    new, studies, cache = None, None, None
    if not analysis:
        cache = TableCache() if arguments.save else None
        reading, studies = read_studies(request.held() if arguments.save or arguments.report else request, cache=cache)
        request = reading.request
        # A slip in the new samples should not wait for the analysis.
        if arguments.predict:
            new = with_seen_rows(load_new_samples(arguments.predict, reading), reading.columns, studies)
        analysis_options.check_kept(arguments, studies)
        analysis = _analyse(studies, project.options)
    elif arguments.predict:
        new = read_new_samples(arguments.predict, analysis, request)
    analysis_options.check_measure(arguments, analysis)
    if arguments.rank:
        new = unmeasured_samples(analysis, studies or load_studies(request))
    predictions, sizes = predict(new, analysis) if new else None, plan(analysis, project.goal, project.budget)
    if predictions and predictions.validation:
        analysis = replace(analysis, validation=predictions.validation)
    if (wanted := arguments.choose or bool(arguments.chosen)) > len(analysis.to_measure):
        waiting = counted(len(analysis.to_measure), "sample")
        raise InputError(f"Cannot choose {wanted:,}: your study has {waiting} with features and no outcome.")

    if arguments.chosen:
        write_table(arguments.chosen, chosen_table(analysis, sizes, request), options.csv)
    if arguments.save:
        write_project(replace(project, request=request, analysis=analysis), arguments.save, cache=cache)
    if arguments.coefficients:
        write_table(arguments.coefficients, coefficient_table(analysis), options.csv)
        for note in linear_notes(analysis):
            print(f"poolwise: {note} To use the linear model throughout, give --linear.", file=sys.stderr)
    if arguments.matches:
        write_table(arguments.matches, match_table(studies or load_studies(request)), options.csv)
    if arguments.predictions and predictions:
        write_table(arguments.predictions, predictions.table(), options.csv)
    if arguments.plots:
        export_options.write_plots(figures(analysis, sizes), arguments.plots, options, inputs)
    if arguments.report:
        start_qt()
        from widgets.printing.report_files import write_report

        write_report(analysis, sizes, request, arguments.report, studies)
    if arguments.json:
        print_json(record(analysis, sizes, predictions))
    else:
        print(answer_text(analysis, sizes, predictions, detailed=arguments.details))
    return 0


def _check_destinations(arguments: argparse.Namespace, inputs: list[Input]) -> None:
    """Before the analysis, so that a slip costs no wait."""
    if arguments.predictions and not (arguments.predict or arguments.rank):
        raise InputError("--predictions needs --predict, with the table of new samples, or --rank.")
    names = "report", "predictions", "chosen", "coefficients", "matches"
    exports = [path for name in names if (path := getattr(arguments, name))]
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


def _analyse(studies: Studies, options: Options) -> Analysis:
    from engine.advice.analyse import analyse  # Slow to import, and neither bad input nor a project need wait for it.

    try:
        return analyse(studies, options=options)
    except NeedsShift as question:
        offered = "".join(f"\n  {ssr:<5g} {words}" for ssr, words in ASSUMED_SHIFTS.items())
        raise InputError(f"{question} Give one of these numbers with --assume-ssr:{offered}") from question
