"""One import for each thing that is to be predicted: for each target, each outcome or each of its classes.

The files are read once. All that rests on the outcome is settled for each, so that it has the answer that it would
have alone.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from engine.base.choices import NeedsChoice, Setting
from engine.base.decisions import Decision, DecisionKind
from engine.base.errors import InputError
from engine.base.notes import import_note
from engine.base.phrases import listed, quoted
from engine.data.choices.request import ImportRequest
from engine.data.columns.column import Apart
from engine.data.names import column_key, study_key
from engine.data.reading.reading import Reading
from engine.data.rows.scans import NoOutcomeYet
from engine.data.studies import Studies

_LEAST_OF_A_CLASS = 3
"""With fewer in the target, too few would be left once one is held out or found to be a copy."""


@dataclass(frozen=True, eq=False)
class Task:
    """One outcome, or one class of it, to predict for one target."""

    reading: Reading
    studies: Studies

    @property
    def request(self) -> ImportRequest:
        return self.reading.request


Importer = Callable[[ImportRequest], Task]


def every_task(first: Task, choices: ImportRequest, study_names: Sequence[str], read: Importer) -> tuple[Task, ...]:
    """Returns the tasks by target and then by outcome. The first one's request gives all of them again."""
    try:
        further = [read(_for_outcome(name, first.request, choices)) for name in first.request.more_outcomes]
    except NoOutcomeYet as problem:
        raise NeedsChoice(f"{problem.cause} Leave it out of the outcomes for now.", Setting.OUTCOME) from problem
    by_outcome = [first, *further]
    tasks = [task for outcome in by_outcome for task in _classes_of(outcome, read)]
    unfit = []
    for name in _further_targets(first.request, study_names):
        try:
            turns = [_for_target(name, outcome, choices, read) for outcome in by_outcome]
        except NeedsChoice:
            if not first.request.each_target:
                raise
            unfit.append(name)
        else:
            tasks += (task for outcome in turns for task in _classes_of(outcome, read))
    if unfit:
        tasks[0] = _with_note(tasks[0], f"{listed(unfit, 10)} had too few different outcomes to be a target.")
    return (_with_precedents(tasks[0], further), *tasks[1:])


def _for_outcome(name: str, settled: ImportRequest, choices: ImportRequest) -> ImportRequest:
    """Returns the request for a further outcome. The event, status, threshold and models are the first one's."""
    others = [other for other in (settled.outcome or "", *settled.more_outcomes) if other != name]
    precedent = choices.precedent.others.get(column_key(name)) if choices.precedent else None
    unsettled = replace(settled, positive=None, status=None, horizon=None, cut=None, each_class=False, models=())
    if precedent:
        unsettled = replace(unsettled, status=precedent.status, positive=precedent.positive, horizon=precedent.horizon)
    if settled.status:
        unsettled = replace(unsettled, ignore=(*settled.ignore, settled.status))
    return replace(unsettled, outcome=name, more_outcomes=tuple(others), group=choices.group, precedent=precedent)


def _further_targets(request: ImportRequest, study_names: Sequence[str]) -> list[str]:
    names = {study_key(name): name for name in (*request.more_targets, *(study_names if request.each_target else ()))}
    return [name for key, name in names.items() if key != study_key(request.target or "")]


def _for_target(name: str, task: Task, choices: ImportRequest, read: Importer) -> Task:
    request = task.request
    others = [other for other in (request.target or "", *request.more_targets) if study_key(other) != study_key(name)]
    request = replace(request, target=name, more_targets=tuple(others), group=choices.group)
    try:
        return read(request)
    except NeedsChoice as problem:
        if problem.setting is not Setting.HORIZON:
            raise
        return read(replace(request, horizon=None))  # Its follow-up ends before the first target's horizon.


def _classes_of(first: Task, read: Importer) -> list[Task]:
    """Returns a task for each class that the target has enough of, or the one task of another kind of outcome."""
    if not first.reading.every_class:
        return [first]
    tasks = [first, *_further_classes(first, read)]
    # The classes share their probabilities, so a column that gives one of them away would leak into all.
    leaks = {name for task in tasks for name, reason in task.studies.set_apart.items() if reason is Apart.CAUSED}
    for place, task in enumerate(tasks):
        if overlooked := sorted(leaks.intersection(feature.column_name for feature in task.reading.features)):
            again = read(replace(task.request, ignore=(*task.request.ignore, *overlooked)))
            note = f"Left out {listed(overlooked)}, which gave another of the classes away."
            tasks[place] = _with_note(Task(replace(again.reading, request=task.request), again.studies), note)
    answered = {task.request.positive for task in tasks}
    if rare := [name for name in first.reading.every_class if name not in answered]:
        text = (
            f"{quoted(first.studies.target.name)} has too few samples of {listed(rare)} to learn from. They count "
            "among the rest, and the probabilities are for a sample that is of one of the other classes."
        )
        decision = Decision(DecisionKind.RECODED, text, (first.studies.outcome_name,), weighty=True)
        tasks = [_with_note(task, decision) for task in tasks]
    return tasks


def _further_classes(first: Task, read: Importer) -> Iterator[Task]:
    for name in first.reading.every_class:
        if name == first.request.positive:
            continue
        try:
            task = read(replace(first.request, positive=name))
        except InputError:
            continue  # The files have been read once, so only the class can be at fault.
        is_learnable = task.studies.target.outcome.sum() >= _LEAST_OF_A_CLASS or not first.studies.target.size
        # A class that is too rare gives way to the first common one.
        if task.request.positive == name and is_learnable:
            yield task


def _with_note(task: Task, finding: Decision | str) -> Task:
    return replace(task, studies=replace(task.studies, notes=(*task.studies.notes, import_note(finding))))


def _with_precedents(first: Task, further: Sequence[Task]) -> Task:
    """Returns the first task with what was settled for the further outcomes, which stands when samples are added."""
    precedent = first.request.precedent
    others = {}
    for request in (task.request for task in further):
        if request.precedent:
            positive = None if request.each_class else request.positive
            settled = replace(request.precedent, status=request.status, positive=positive, horizon=request.horizon)
            others[column_key(request.outcome or "")] = settled
    if not (precedent and others):
        return first
    request = replace(first.request, precedent=replace(precedent, others=others))
    return replace(first, reading=replace(first.reading, request=request))
