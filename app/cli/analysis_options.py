"""The options that overrule the analysis, and those that set its goal and budget."""

import argparse
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

from engine.advice.results.measure import GOAL_KINDS, Goal
from engine.advice.results.options import LEVEL, LEVELS, OUTCOME_SCALES, PREPARATIONS, Options
from engine.advice.sample_size.goal import Budget
from engine.advice.several.answers import Answers
from engine.base.errors import InputError
from engine.base.phrases import listed, quoted
from engine.base.strategies import Strategy
from engine.data.names import id_key
from engine.data.tasks import Task
from engine.presentation.text.outcomes.kinds import kind_of
from engine.presentation.text.outcomes.metrics import METRICS
from engine.project.project import Project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    size = parser.add_argument_group("sample size", "With no goal, the answer is the size that is worth its price.")
    goal = size.add_mutually_exclusive_group()
    for key, kind in GOAL_KINDS.items():
        text = f"the size for {kind.phrase.format('X')}".replace("%", "%%")
        goal.add_argument(f"--goal-{key}", type=float, metavar="X", help=text)
    text = "among several outcomes, the one that a goal in RMSE is for (default: the first)"
    size.add_argument("--goal-for", metavar="COL", help=text)
    size.add_argument(
        "--samples-per-percent",
        dest="price",
        type=float,
        metavar="N",
        help=f"how many samples 1%% less error, or 0.01 more correlation, is worth (default: {Budget().price:g})",
    )
    more = size.add_mutually_exclusive_group()
    more.add_argument(
        "--afford", dest="affordable", type=int, metavar="N", help="plan N further samples, split between any targets"
    )
    more.add_argument("--choose", type=int, metavar="N", help="and name N samples with no outcome to measure next")
    size.add_argument(
        "--assume-ssr",
        dest="assumed_ssr",
        type=float,
        metavar="X",
        help="for a study with no outcome yet and one source: how far it will differ from that source",
    )
    text = "the measure in which the answer is given, unless a goal sets it (default: the usual one for the outcome)"
    parser.add_argument("--measure", choices=METRICS, help=text)
    text = f"the level of every interval, in percent (default: {LEVEL})"
    parser.add_argument("--interval", dest="level", type=int, choices=LEVELS, help=text)
    text = "for a time to an event, predict the probability of the event by this time"
    parser.add_argument("--risk-at", type=float, metavar="T", help=text)
    model = parser.add_argument_group("the model", "Each is chosen from the data unless it is given.")
    for option, names in (
        ("--prepare", PREPARATIONS),
        ("--outcome-scale", OUTCOME_SCALES),
        ("--strategy", ("auto", *(strategy for strategy in Strategy if strategy is not Strategy.SONG_RULE))),
    ):
        model.add_argument(option, choices=list(map(str, names)), metavar="NAME", help=", ".join(names))
    text = "use no curved model, so that the coefficients give every prediction"
    model.add_argument("--linear", action="store_true", default=None, help=text)
    text = "leave the sources' values as they are, even where they seem to be in other units"
    model.add_argument("--keep-units", action="store_true", default=None, help=text)
    text = "keep copies and repeat measurements as rows of their own, which are still held out together"
    model.add_argument("--keep-repeats", action="store_true", default=None, help=text)
    model.add_argument("--no-standards", action="store_true", default=None, help="do without any standards")
    model.add_argument(
        "--keep",
        action="append",
        default=[],
        metavar="SAMPLE",
        help='a sample that was set aside as a slip and is right, by its id or as "row 17" (may be repeated)',
    )


def applied(arguments: argparse.Namespace, project: Project) -> Project:
    """Returns the project with whatever these options change in it. Saved answers stay only if they still hold."""

    def given(kind: type) -> dict[str, Any]:
        values = {field.name: getattr(arguments, field.name, None) for field in fields(kind)}
        return {name: value for name, value in values.items() if value is not None}

    changes = given(Options)
    if arguments.strategy:
        changes["strategy"] = None if arguments.strategy == "auto" else Strategy(arguments.strategy)
    changes["kept"] = tuple(dict.fromkeys([*project.options.kept, *(("", name) for name in arguments.keep)]))
    options = replace(project.options, **changes)
    chosen = {} if arguments.choose is None else {"affordable": arguments.choose}
    goals = [Goal(key, value) for key in GOAL_KINDS if (value := getattr(arguments, f"goal_{key}")) is not None]
    return replace(
        project if options == project.options else project.with_answers(()),
        options=options,
        budget=replace(project.budget, **given(Budget) | chosen),
        goal=goals[0] if goals else project.goal,
    )


def check_answers(arguments: argparse.Namespace, answers: Answers) -> None:
    """Refuses a measure that suits none of the outcomes, and a goal for an outcome that is not among them."""
    offered = dict.fromkeys(metric.key for answer in answers for metric in kind_of(answer.analysis).metrics)
    if arguments.measure and arguments.measure not in offered:
        raise InputError(
            f"The measure {arguments.measure} does not suit this outcome. Choose from: {', '.join(offered)}."
        )
    outcomes = list(dict.fromkeys(answer.subject.outcome for answer in answers))
    if arguments.goal_for and arguments.goal_for not in outcomes:
        raise InputError(f"--goal-for takes one of the outcomes, {listed(outcomes)}, not {quoted(arguments.goal_for)}.")


def check_kept(arguments: argparse.Namespace, tasks: Sequence[Task]) -> None:
    if arguments.keep:
        names = {id_key(name) for task in tasks for study in task.studies.with_rows for name in study.names}
        if unknown := [name for name in arguments.keep if id_key(name) not in names]:
            raise InputError(f"There is no sample called {quoted(unknown[0])} to keep. Give it as the answer names it.")
