"""Several answers at a glance: a table with a row for each, and the one plan that serves them all."""

from engine.advice.results.analysis import Analysis
from engine.advice.sample_size.goal import Plan
from engine.advice.several.answers import Answers
from engine.advice.several.plans import Plans
from engine.base.phrases import counted, joined, listed, quoted
from engine.presentation.text.advice import wording
from engine.presentation.text.advice.error_words import is_faint
from engine.presentation.text.blocks import TextTable, sentences
from engine.presentation.text.model.validation_words import is_contradicted
from engine.presentation.text.outcomes.kinds import metric_of
from engine.presentation.text.outcomes.metrics import Correlation
from engine.presentation.text.record_words import subject_labels


def labels(answers: Answers) -> list[str]:
    return subject_labels([answer.subject for answer in answers])


def table(answers: Answers, plans: Plans) -> TextTable:
    rows = [_row(answer.analysis, plan, plans) for answer, plan in zip(answers, plans.plans, strict=True)]
    columns = {_heading(answers): labels(answers)} | {name: [row[name] for row in rows] for name in rows[0]}
    return TextTable.of_columns(columns)


def _heading(answers: Answers) -> str:
    subjects = [answer.subject for answer in answers]
    if len({subject.outcome for subject in subjects}) > 1:
        return "Outcome"
    return "Class" if len({subject.classes for subject in subjects}) > 1 else "Target"


def _row(analysis: Analysis, plan: Plan, plans: Plans) -> dict[str, str]:
    pool, today, size = wording.tiles(analysis, plan).tiles
    metric, added = metric_of(analysis, plan), plans.targets[analysis.target.name].added
    has_figure = not (analysis.planned or analysis.no_signal or is_faint(analysis) or is_contradicted(analysis))
    correlation = ""
    # Those who choose among families or sites select on the correlation.
    if has_figure and len(plans.targets) > 1 and not (analysis.measure.ranking or isinstance(metric, Correlation)):
        correlation = Correlation(analysis).with_range(Correlation(analysis).today)
    share = f"Collect {added:,} more" if added else "Collect none"
    then = ""
    if added and not (analysis.no_signal or is_faint(analysis) or is_contradicted(analysis)):
        then = f"{metric.name} {metric.write(metric.at(analysis.target.used + added).value)}"
    return {
        "Samples": f"{analysis.target.used:,}",
        "Pool?": pool.answer if analysis.sources else "",
        "Today": "No outcomes yet"
        if analysis.planned and not analysis.standards
        else sentences(today.answer, today.span),
        "r": correlation,
        "How many?": share if plans.is_split else size.answer,
        "After the plan": then,
    }


def joint_plan(answers: Answers, plans: Plans) -> str:
    """Returns the sentences that stand under the table."""
    plan = _for_targets(plans) if len(plans.targets) > 1 else _for_outcomes(answers, plans)
    chosen = [name for target in plans.targets.values() for name in target.chosen]
    which = f"One list names {counted(len(chosen), 'sample')} to measure: {listed(chosen, 3)}." if chosen else ""
    pairs = zip(labels(answers), answers, strict=True)
    failed = [label for label, answer in pairs if is_contradicted(answer.analysis)]
    alarm = f"A validation contradicts what was claimed for {listed(failed)}." if failed else ""
    return sentences(alarm, plan, _goal_remarks(answers, plans), which)


def _for_outcomes(answers: Answers, plans: Plans) -> str:
    (target,) = plans.targets.values()
    leader, are_classes = quoted(labels(answers)[target.leader]), _heading(answers) == "Class"
    measure = "" if are_classes else ", and measure each for every outcome"
    if not target.added:
        return f"No {'class' if are_classes else 'outcome'} calls for more samples."
    if plans.plans[target.leader].budget.affordable:
        return f"One plan for all: collect the {target.added:,} that you can afford{measure}."
    return f"One plan for all: collect about {target.added:,} more{measure}. It is {leader} that needs most."


def _for_targets(plans: Plans) -> str:
    shares = [f"{target.added:,} for {quoted(name)}" for name, target in plans.targets.items() if target.added]
    if plans.is_split:
        return (
            f"Your budget gains most this way: {joined(shares)}. Each target counts alike, and what its new samples "
            "would lend to the others is not counted."
        )
    if not shares:
        return "No target calls for more samples."
    return f"The targets call for about {plans.added:,} more in all. Set a budget to split it where it gains most."


def _goal_remarks(answers: Answers, plans: Plans) -> str:
    by_label = dict(zip(labels(answers), plans.plans, strict=True))
    if not (goal := next((plan.goal for plan in plans.plans if plan.goal), None)):
        return ""
    having = [label for label, plan in by_label.items() if plan.goal]
    unsafe = [label for label, plan in by_label.items() if plan.goal and not plan.advised]
    return sentences(
        f"The goal of {goal} is for {listed(having)} alone." if len(having) < len(by_label) else "",
        f"No size makes the goal safe for {listed(unsafe)}." if unsafe else "",
    )
