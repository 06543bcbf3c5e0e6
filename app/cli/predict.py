"""`poolwise predict`: a saved model's predictions, with no new analysis."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from engine.base.archive import PROJECT_SUFFIX
from engine.base.atomic import protect_inputs
from engine.base.csv_output import table_text, write_table
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.data.assembly.new_samples import load_new_samples
from engine.presentation.model_tables import predict, reading_of
from engine.project.project import read_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "To compare the predictions with outcomes, use recommend --predict."
    parser.add_argument("project", type=Path, metavar=f"PROJECT{PROJECT_SUFFIX}", help="saved with its results")
    parser.add_argument("new", type=Path, metavar="NEW", help="a table of new samples")
    parser.add_argument("--predictions", type=Path, metavar="FILE.csv", help="write them here, and print nothing")


def run(arguments: argparse.Namespace) -> int:
    protect_inputs(
        filter(None, [arguments.predictions]), list(map(Input.from_path, (arguments.project, arguments.new)))
    )
    project = read_project(arguments.project)
    if not (project.analysis and project.request):
        raise InputError(f"{arguments.project.name} holds no model. Analyse your data, and save the project again.")
    new = load_new_samples(arguments.new, reading_of(project.analysis, replace(project.request, outcome=None)))
    predictions = predict(new, project.analysis)
    for note in predictions.notes:
        print(f"poolwise: {note}", file=sys.stderr)
    if arguments.predictions:
        write_table(arguments.predictions, predictions.table())
    else:
        print(*table_text(predictions.table()).splitlines(), sep="\n")
    return 0
