"""`poolwise recommend`: whether to pool, and how many target samples a goal needs."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from app.cli import analysis_options, export_options, import_options, recommend_files
from app.cli.output import blocks_text, paragraphs, print_json
from app.cli.project_options import project_from, with_added
from engine.advice.results.options import NeedsShift, Options
from engine.advice.several.answers import Answers, by_target
from engine.advice.several.plans import plan_all
from engine.advice.several.record import validated, with_validations
from engine.base.archive import PROJECT_SUFFIX
from engine.base.csv_output import write_table
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.phrases import counted
from engine.data.assembly.new_samples import NewFile
from engine.data.choices.request import ImportRequest
from engine.data.importing import read_tasks
from engine.data.reading.table_cache import TableCache
from engine.data.rows.scans import NoOutcomeYet
from engine.data.tasks import Task
from engine.presentation.json_output import whole_record
from engine.presentation.predicting import predict_file, rank_waiting, read_new_samples
from engine.presentation.prediction_table import PredictionTable
from engine.presentation.text.advice.choices import ASSUMED_SHIFTS
from engine.project.project import Project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = f"The first FILE may be a project ({PROJECT_SUFFIX}), and any other a collaborator's summary."
    import_options.add_arguments(parser)
    analysis_options.add_arguments(parser)
    text = "predict the target samples in this table, and validate the model if it has their outcomes"
    predicting = parser.add_mutually_exclusive_group()
    predicting.add_argument("--predict", type=Path, action=import_options.Once, metavar="NEW", help=text)
    predicting.add_argument("--rank", action="store_true", help="predict the target's own rows that have no outcome")
    text = "more of the target: further samples, or a list of ids and outcomes (may be repeated)"
    parser.add_argument("--add", type=Path, action="append", default=[], metavar="FILE", help=text)
    text = "with --add, let an outcome replace the one that its sample has"
    parser.add_argument("--correct", action="store_true", help=text)
    text = "also print the sources, the model, the notes on the data and the papers' answers"
    parser.add_argument("--details", action="store_true", help=text)
    parser.add_argument("--json", action="store_true", help="print JSON alone")
    recommend_files.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    export_options.figure_options(arguments)  # A width that is out of range is refused before any work.
    project = with_added(project_from(arguments), arguments.add, correct=arguments.correct)
    project = analysis_options.applied(arguments, project)
    assert project.request
    named = [*arguments.files, *arguments.samples, *arguments.add, *filter(None, [arguments.predict])]
    inputs = [*map(Input.from_path, named), *project.request.inputs]
    recommend_files.check_destinations(arguments, inputs)

    new_file = NewFile.of(arguments.predict) if arguments.predict else None
    tasks, cache = None, None
    if not project.answers:
        is_recorded = arguments.save or arguments.report or arguments.validation_report or arguments.export_model
        cache = TableCache() if arguments.save else None
        try:
            tasks = read_tasks(project.request.held() if is_recorded else project.request, cache=cache)
        except NoOutcomeYet:
            if not arguments.choose:
                raise
            return _choose_first(arguments, project.request)
        if new_file:
            read_new_samples(new_file, [tasks[0].reading])  # A slip in the file should not wait for the analysis.
        analysis_options.check_kept(arguments, tasks)
        project = project.with_answers(_analyse(tasks, project.options))
    analysis_options.check_answers(arguments, project.answers)
    if arguments.correct:
        _confirm_corrections(project.answers, len(arguments.add))

    table = None
    if new_file:
        table = predict_file(new_file, project.answers, tasks)
        project = replace(project, validations=with_validations(project.validations, table.validations))
    elif arguments.rank:
        table = rank_waiting(project.answers, tasks)
    project = project.with_answers(validated(project.answers, project.validations))
    _deliver(arguments, project, table, tasks, cache, inputs)
    return 0


def _deliver(
    arguments: argparse.Namespace,
    project: Project,
    table: PredictionTable | None,
    tasks: Sequence[Task] | None,
    cache: TableCache | None,
    inputs: list[Input],
) -> None:
    """Writes the files that were asked for, and prints the answer."""
    answers, validations = project.answers, project.validations
    plans = plan_all(answers, project.goal, project.budget)
    _check_enough_waiting(arguments, answers)
    if arguments.save:
        from engine.project.project_file import write_project

        write_project(project, arguments.save, cache=cache)
    recommend_files.write_tables(arguments, answers, plans, table, tasks, inputs)
    if arguments.export_model:
        _export_model(arguments.export_model, project)
    if arguments.plots:
        recommend_files.write_plots(arguments, answers, plans, inputs)
    if arguments.report or arguments.validation_report:
        recommend_files.write_reports(arguments, answers, plans, validations, table, tasks)
    if arguments.json:
        print_json(whole_record(answers, plans, table, validations))
        return
    from app.cli.answer_blocks import answer_blocks, prediction_blocks  # The JSON needs none of the report.

    blocks = list(answer_blocks(answers, plans, validations, detailed=arguments.details))
    print(blocks_text([*blocks, *(prediction_blocks(table) if table else ())]))


def _confirm_corrections(answers: Answers, count: int) -> None:
    """Says what the files that were added last have changed."""
    files = tuple(f"{name} " for name in answers[0].request.corrections[-count:])
    texts = (decision.text for answer in answers for decision in answer.analysis.decisions)
    for text in dict.fromkeys(text for text in texts if text.startswith(files)):
        print(f"poolwise: {text}", file=sys.stderr)


def _check_enough_waiting(arguments: argparse.Namespace, answers: Answers) -> None:
    wanted, waiting = arguments.choose or int(bool(arguments.chosen)), 0
    for places in by_target(answers).values():
        waiting += len({name for place in places for name in answers[place].analysis.to_measure})
    if wanted > waiting:
        have = counted(waiting, "sample")
        raise InputError(f"Cannot choose {wanted:,}: your study has {have} with features and no outcome.")


def _export_model(path: Path, project: Project) -> None:
    from engine.presentation.text.model.export_words import contents
    from engine.project.model_file import for_export, write_models

    exported = for_export(project.answers, project.validations)
    write_models(exported, path)
    print(f"Saved {path}\n\n{blocks_text(contents(exported))}\n", file=sys.stderr)


def _choose_first(arguments: argparse.Namespace, request: ImportRequest) -> int:
    """Names the first samples to measure, where there is no outcome yet to analyse."""
    from engine.presentation.first_samples import choose_first

    needing_answer = {option for option in recommend_files.exports_asked(arguments) if option != "--chosen"}
    needing_answer |= {f"--{name}" for name in ("save", "plots", "predict", "rank") if getattr(arguments, name)}
    if needing_answer:
        raise InputError(
            f"There is no outcome yet, so there is nothing for {min(needing_answer)}. Write the list with --chosen, "
            "fill it in, and give it with --add beside the same file."
        )
    first = choose_first(request, arguments.choose)
    if arguments.chosen:
        write_table(arguments.chosen, first.table(), export_options.csv_style(arguments))
    if arguments.json:
        features = len(first.data.reading.features)
        print_json({"outcome": None, "features": features, "candidates": first.candidates, "chosen": first.ids})
    else:
        print(paragraphs(first.sentence), "", *first.ids, sep="\n")
    return 0


def _analyse(tasks: Sequence[Task], options: Options) -> Answers:
    from engine.advice.several.loop import analyse_all  # Neither bad input nor a project need wait for its import.

    try:
        return analyse_all(tasks, options=options)
    except NeedsShift as question:
        offered = "".join(f"\n  {ssr:<5g} {words}" for ssr, words in ASSUMED_SHIFTS.items())
        raise InputError(f"{question} Give one of these numbers with --assume-ssr:{offered}") from question
