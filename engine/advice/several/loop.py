"""Analyses every task, several at a time where the cores and the memory allow."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psutil

from engine.advice.analyse import analyse
from engine.advice.cleaning.limits import memory_needed
from engine.advice.results.options import NeedsShift, Options
from engine.advice.several.answers import Answer, Answers
from engine.base.blas import one_blas_thread
from engine.base.errors import InputError
from engine.base.memo import Memo
from engine.base.parallel import available_cores
from engine.base.phrases import quoted
from engine.base.progress import SILENT, Progress
from engine.data.tasks import Task

_MOST_THREADS = 4
_WORTH_THREADS = 400
"""With fewer rows or features, analyses would mostly wait for each other to leave the interpreter."""


def analyse_all(
    tasks: Sequence[Task], progress: Progress = SILENT, options: Options | None = None, memos: list[Memo] | None = None
) -> Answers:
    """Returns an answer for each task. The same list of `memos` lets a later call with other options repeat less."""
    chosen, room = options or Options(), _room_for(tasks)
    if memos is None:
        memos = []
    else:
        memos += (Memo() for _ in tasks[len(memos) : room])
    done = [0.0] * len(tasks)

    def answer(place: int) -> Answer:
        def report(fraction: float, stage: str) -> None:
            done[place] = fraction
            progress.report(sum(done) / len(done), stage)

        # The first look is of the first task.
        part = Progress(report, None if place else progress.on_partial, progress.cancelled)
        task, memo = tasks[place], memos[place] if place < len(memos) else None
        try:
            analysis = analyse(task.studies, part, _suited(chosen, task, tasks), memo)
        except InputError as problem:
            if len(tasks) == 1 or isinstance(problem, NeedsShift):
                raise
            raise InputError(f"For {_described(task)}: {problem}") from problem
        return Answer(task.request, replace(analysis, shaping=replace(analysis.shaping, options=chosen)))

    threads = min(len(tasks), room, _MOST_THREADS)
    if threads < 2 or available_cores() < 2 or min(_shape(tasks[0])) < _WORTH_THREADS:
        return tuple(map(answer, range(len(tasks))))
    # Whole analyses keep the cores busier than the steps of one analysis can.
    with one_blas_thread(), ThreadPoolExecutor(threads) as pool:
        return tuple(pool.map(answer, range(len(tasks))))


def _shape(task: Task) -> tuple[int, int]:
    return sum(study.size for study in task.studies.with_rows), len(task.studies.features)


def _room_for(tasks: Sequence[Task]) -> int:
    """Returns how many analyses half of the free memory could hold at once, and at least one."""
    if len(tasks) == 1:
        return 1
    needed = max(memory_needed(*_shape(task)) for task in tasks)
    return max(int(psutil.virtual_memory().available / 2 / needed), 1)


def _suited(options: Options, task: Task, tasks: Sequence[Task]) -> Options:
    """Returns the options without those that are meant for another of the outcomes, which is of another kind."""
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
