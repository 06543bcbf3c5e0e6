"""Analyses each task in turn."""

from collections.abc import Sequence
from dataclasses import replace

from engine.advice.analyse import analyse
from engine.advice.results.options import NeedsShift, Options
from engine.advice.several.answers import Answer, Answers
from engine.base.errors import InputError
from engine.base.memo import Memo
from engine.base.phrases import quoted
from engine.base.progress import SILENT, Progress
from engine.data.tasks import Task


def analyse_all(
    tasks: Sequence[Task], progress: Progress = SILENT, options: Options | None = None, memos: list[Memo] | None = None
) -> Answers:
    """Returns an answer for each task. The same list of `memos` lets a later call with other options repeat less."""
    options, answers = options or Options(), []
    if memos is not None:
        memos += (Memo() for _ in tasks[len(memos) :])
    for place, task in enumerate(tasks):
        part = progress.part(place / len(tasks), (place + 1) / len(tasks))
        if place:
            part = replace(part, on_partial=None)  # The first look is of the first task.
        try:
            analysis = analyse(task.studies, part, _suited(options, task, tasks), memos[place] if memos else None)
        except InputError as problem:
            if len(tasks) == 1 or isinstance(problem, NeedsShift):
                raise
            raise InputError(f"For {_described(task)}: {problem}") from problem
        answers.append(Answer(task.request, replace(analysis, shaping=replace(analysis.shaping, options=options))))
    return tuple(answers)


def _suited(options: Options, task: Task, tasks: Sequence[Task]) -> Options:
    """An option for one kind of outcome passes over the others, as long as there is one of that kind."""
    if not task.studies.survival and any(other.studies.survival for other in tasks):
        options = replace(options, risk_at=None)
    if not _is_number(task) and any(map(_is_number, tasks)):
        options = replace(options, outcome_scale=Options().outcome_scale)
    return options


def _is_number(task: Task) -> bool:
    return not (task.studies.classes or task.studies.survival)


def _described(task: Task) -> str:
    studies = task.studies
    event = f" = {quoted(studies.classes[1])}" if task.request.each_class and studies.classes else ""
    return f"{quoted(studies.outcome_name)}{event} in {quoted(studies.target.name)}"
