"""The files that `recommend` writes."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from app.cli import export_options
from app.cli.headless import start_qt
from engine.advice.several.answers import Answers
from engine.advice.several.plans import Plans
from engine.advice.several.record import Validations, in_force
from engine.base.archive import MODEL_SUFFIX, PROJECT_SUFFIX
from engine.base.atomic import make_folder, protect_inputs, require_writable
from engine.base.csv_output import write_table
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.data.tasks import Task
from engine.presentation.coefficients import coefficient_table, linear_notes
from engine.presentation.match_table import match_table
from engine.presentation.predicting import studies_of
from engine.presentation.prediction_table import PredictionTable
from engine.presentation.text.advice import several_words
from engine.presentation.text.advice.loop_words import chosen_table

_DOCUMENTS = (".pdf", ".html", ".htm")
_EXPORTS = {
    "--report": ("FILE", _DOCUMENTS, "a report, as .pdf or .html"),
    "--validation-report": ("FILE", _DOCUMENTS, "a short report on the validation, as .pdf or .html"),
    "--export-model": (f"FILE{MODEL_SUFFIX}", (MODEL_SUFFIX,), "the model alone, for poolwise predict or the window"),
    "--predictions": ("FILE.csv", (), "the predictions of --predict or --rank, with their intervals"),
    "--chosen": ("FILE.csv", (), "the samples to measure next, with an empty column for each outcome"),
    "--coefficients": ("FILE.csv", (), "the recommended model, in the original units"),
    "--matches": ("FILE.csv", (), "which feature of each source's file is which of yours"),
}
"""For each option: what it takes, the suffixes that it allows if it is particular, and what it writes."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    files = parser.add_argument_group("files to write")
    text = "a project, with the data, the choices, the results, and every validation and forecast"
    files.add_argument("--save", type=Path, metavar=f"FILE{PROJECT_SUFFIX}", help=text)
    for option, (metavar, _, text) in _EXPORTS.items():
        files.add_argument(option, type=Path, metavar=metavar, help=text)
    text = "let the report say what happens without each source, which takes an analysis for each"
    files.add_argument("--leave-out-sources", action="store_true", help=text)
    export_options.add_arguments(parser)


def exports_asked(arguments: argparse.Namespace) -> dict[str, Path]:
    paths = {option: getattr(arguments, option.removeprefix("--").replace("-", "_")) for option in _EXPORTS}
    return {option: path for option, path in paths.items() if path}


def check_destinations(arguments: argparse.Namespace, inputs: list[Input]) -> None:
    """Refuses a file that cannot be written. It comes before the analysis, so that a slip costs no wait."""
    if arguments.predictions and not (arguments.predict or arguments.rank):
        raise InputError("--predictions needs --predict, with the table of new samples, or --rank.")
    if arguments.leave_out_sources and not arguments.report:
        raise InputError("--leave-out-sources needs --report.")
    exports = exports_asked(arguments)
    protect_inputs(exports.values(), inputs)
    # A project may be saved over the one that it was read from.
    tables = [source for source in inputs if not source.name.lower().endswith(PROJECT_SUFFIX)]
    protect_inputs(filter(None, [arguments.save]), tables)
    export_options.require_suffix(arguments.save, "--save", PROJECT_SUFFIX)
    for option, path in exports.items():
        if suffixes := _EXPORTS[option][1]:
            export_options.require_suffix(path, option, *suffixes)
    files = [*exports.values(), *filter(None, [arguments.save])]
    if len({path.resolve() for path in files}) < len(files):
        raise InputError("Two of the files to write have the same name. Give each its own.")
    if arguments.plots:
        make_folder(arguments.plots)
    for path in files:
        require_writable(path)


def write_tables(
    arguments: argparse.Namespace,
    answers: Answers,
    plans: Plans,
    table: PredictionTable | None,
    tasks: Sequence[Task] | None,
    inputs: list[Input],
) -> None:
    style = export_options.csv_style(arguments)
    if arguments.chosen:
        write_table(arguments.chosen, chosen_table(answers, plans), style)
    if arguments.predictions and table:
        write_table(arguments.predictions, table.table(), style)
    if arguments.matches:
        write_table(arguments.matches, match_table(studies_of(answers, tasks)[0]), style)
    if path := arguments.coefficients:
        paths = [path.with_stem(f"{path.stem}-{name}") for name in _file_names(answers)] if answers[1:] else [path]
        protect_inputs(paths, inputs)
        for answer, destination in zip(answers, paths, strict=True):
            write_table(destination, coefficient_table(answer.analysis), style)
            if answers[1:]:
                print(f"poolwise: Saved {destination}", file=sys.stderr)
            for note in linear_notes(answer.analysis):
                print(f"poolwise: {note} To use the linear model throughout, give --linear.", file=sys.stderr)


def write_plots(arguments: argparse.Namespace, answers: Answers, plans: Plans, inputs: list[Input]) -> None:
    """Writes the figures. Of several answers, each has a folder of its own."""
    from engine.presentation.answer.sections import figures

    folders = [arguments.plots / name for name in _file_names(answers)] if answers[1:] else [arguments.plots]
    for answer, plan, folder in zip(answers, plans.plans, folders, strict=True):
        make_folder(folder)
        options = export_options.figure_options(arguments)
        export_options.write_plots(figures(answer.analysis, plan), folder, options, inputs)


def write_reports(
    arguments: argparse.Namespace,
    answers: Answers,
    plans: Plans,
    validations: Validations,
    table: PredictionTable | None,
    tasks: Sequence[Task] | None,
) -> None:
    start_qt()
    from engine.presentation import validation_report
    from widgets.printing.report_files import write_document, write_report

    if arguments.report:
        write_report(
            answers, plans, arguments.report, validations, tasks, leave_out_sources=arguments.leave_out_sources
        )
    if arguments.validation_report:
        records = table.validations if table and arguments.predict else in_force(answers, validations)
        write_document(validation_report.compose(records), arguments.validation_report)


def _file_names(answers: Answers) -> list[str]:
    """Returns a name for each answer that is safe in a path."""
    labels = (re.sub(r"\W+", "-", label)[:40].strip("-") for label in several_words.labels(answers))
    return [f"{place}-{label}".rstrip("-") for place, label in enumerate(labels, 1)]
