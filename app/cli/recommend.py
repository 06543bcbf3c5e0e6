"""`poolwise recommend`: whether to pool, and how many target samples a goal needs."""

import argparse
import textwrap
from pathlib import Path

from app.cli import import_options
from app.cli.output import print_json
from engine.advice import wording
from engine.advice.analysis import Analysis
from engine.advice.phrases import number
from engine.advice.plan import Goal, Plan, plan
from engine.advice.record import record
from engine.data.loading import load_new_samples, load_studies
from engine.data.studies import NewSamples

_WIDTH = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    import_options.add_arguments(parser)
    goal = parser.add_mutually_exclusive_group()
    goal.add_argument("--goal-r2", type=float, metavar="X", help="the R² to reach (default: halfway to the best)")
    goal.add_argument("--goal-rmse", type=float, metavar="X", help="or the error to reach, in the outcome's units")
    parser.add_argument("--predict", type=Path, metavar="NEW", help="predict the target samples in this table")
    parser.add_argument("--json", action="store_true", help="print JSON alone")


def run(arguments: argparse.Namespace) -> int:
    goal, request = _goal(arguments), import_options.request_from(arguments)
    studies = load_studies(request)
    new = load_new_samples(arguments.predict, studies, request) if arguments.predict else None

    from engine.advice.analyse import analyse  # Slow to import, and bad input need not wait for it.

    analysis = analyse(studies)
    sizes = plan(analysis, goal)
    if arguments.json:
        result = record(analysis, sizes)
        if new:
            result["notes"] += new.notes
            result["predictions"] = analysis.model.predict(new.features).tolist()
            result["prediction_margin"] = analysis.model.margin
        print_json(result)
    else:
        print("\n\n".join([*_sections(analysis, sizes), *(_predictions(analysis, new) if new else [])]))
    return 0


def _goal(arguments: argparse.Namespace) -> Goal | None:
    if arguments.goal_r2 is not None:
        return Goal("r2", arguments.goal_r2)
    return None if arguments.goal_rmse is None else Goal("rmse", arguments.goal_rmse)


def _sections(analysis: Analysis, sizes: Plan) -> list[str]:
    suggestion = " The goal is our suggestion; set your own with --goal-r2 or --goal-rmse." * sizes.suggested
    sections = [
        _paragraphs(wording.overview(analysis), wording.RANGES),
        _paragraphs(wording.headline(analysis), wording.explanation(analysis)),
        _paragraphs(wording.sample_size(analysis, sizes) + suggestion, wording.worth(analysis)),
        _paragraphs(wording.signal(analysis)),
        _table(wording.source_table(analysis)),
        _table(wording.strategy_table(analysis)),
        "Checks\n" + _bullets(analysis.notes) if analysis.notes else "",
        _paragraphs(
            wording.INTERPOLATOR_HEADING,
            wording.INTERPOLATOR_CAVEAT,
            wording.interpolator(analysis),
            wording.debiased_lasso(analysis),
        ),
    ]
    return list(filter(None, sections))


def _predictions(analysis: Analysis, new: NewSamples) -> list[str]:
    values, margin = analysis.model.predict(new.features), analysis.model.margin
    names = new.ids or [str(row + 1) for row in range(len(values))]
    rows = tuple(
        (name, *(number(value + side * margin, 5) for side in (0, -1, 1)))
        for name, value in zip(names, values, strict=True)
    )
    table = _table(wording.Table(("Sample", "Predicted", "Low (90%)", "High (90%)"), rows))
    return [table, *([_bullets(new.notes)] if new.notes else [])]


def _paragraphs(*texts: str) -> str:
    return "\n".join(textwrap.fill(text, _WIDTH) for text in texts if text)


def _bullets(texts: tuple[str, ...]) -> str:
    return "\n".join(textwrap.fill(text, _WIDTH, initial_indent="- ", subsequent_indent="  ") for text in texts)


def _table(table: wording.Table) -> str:
    if not table.rows:
        return ""
    lines = [table.header, *table.rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
