"""`poolwise predict`: the predictions of a project or an exported model, with no new analysis."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from app.cli.export_options import add_csv_argument, csv_style
from app.cli.output import blocks_text
from engine.advice.several.answers import Model
from engine.base.archive import MODEL_SUFFIX, PROJECT_SUFFIX
from engine.base.atomic import protect_inputs
from engine.base.csv_output import table_text, write_table
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.presentation.predicting import predict_with
from engine.presentation.text.model.export_words import contents
from engine.presentation.text.model.validation_words import cautions
from engine.project.model_file import read_models
from engine.project.project_file import read_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "To compare the predictions with outcomes, use recommend --predict."
    text = f"an exported model ({MODEL_SUFFIX}), or a project ({PROJECT_SUFFIX}) that was saved with its results"
    parser.add_argument("model", type=Path, metavar="MODEL", help=text)
    text = "a table of new samples; with none, an exported model is described"
    parser.add_argument("new", type=Path, nargs="?", metavar="NEW", help=text)
    parser.add_argument("--predictions", type=Path, metavar="FILE.csv", help="write them here, and print nothing")
    add_csv_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    is_exported = arguments.model.suffix.lower() == MODEL_SUFFIX
    if not arguments.new:
        if arguments.predictions or not is_exported:
            raise InputError("Name the table of new samples after the model.")
        print(blocks_text(contents(read_models(arguments.model))))
        return 0
    protect_inputs(filter(None, [arguments.predictions]), list(map(Input.from_path, (arguments.model, arguments.new))))
    models, warnings = _of_export(arguments.model) if is_exported else _of_project(arguments.model)
    table = predict_with(arguments.new, models)
    for note in (*warnings, *table.notes):
        print(f"poolwise: {note}", file=sys.stderr)
    if arguments.predictions:
        write_table(arguments.predictions, table.table(), csv_style(arguments))
    else:
        print(*table_text(table.table(), csv_style(arguments)).splitlines(), sep="\n")
    return 0


def _of_export(path: Path) -> tuple[Sequence[Model], Sequence[str]]:
    exported = read_models(path)
    return exported.models, exported.warnings


def _of_project(path: Path) -> tuple[Sequence[Model], Sequence[str]]:
    project = read_project(path)
    if not project.answers:
        raise InputError(f"{path.name} holds no model. Analyse your data, and save the project again.")
    return [answer.model for answer in project.answers], cautions(project.answers, project.validations)
