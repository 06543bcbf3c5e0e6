"""Writes a report as PDF or HTML."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from engine.advice.several.answers import Answers
from engine.advice.several.plans import Plans
from engine.advice.several.record import Validations
from engine.base.atomic import write_bytes
from engine.base.progress import SILENT, Progress
from engine.data.tasks import Task
from engine.presentation.predicting import studies_of
from engine.presentation.report import Report, compose
from widgets.printing.painting import pdf_bytes
from widgets.printing.report_html import report_html
from widgets.printing.report_pages import report_pages

if TYPE_CHECKING:
    from engine.advice.several.left_out_sources import LeftOut


def write_report(
    answers: Answers,
    plans: Plans,
    path: Path,
    validations: Validations = (),
    tasks: Sequence[Task] | None = None,
    progress: Progress = SILENT,
    *,
    leave_out_sources: bool = False,
) -> None:
    """Writes the answers' report.

    To leave out each source in turn takes an analysis for each, and reads the `tasks` if they are not given.
    """
    left_out = _without_each_source(answers, tasks, progress) if leave_out_sources else []
    write_document(compose(answers, plans, validations, left_out), path)


def write_document(report: Report, path: Path) -> None:
    """Writes any report. The path's suffix chooses the kind of file."""
    is_pdf = path.suffix.lower() == ".pdf"
    write_bytes(path, pdf_bytes(report_pages(report)) if is_pdf else report_html(report).encode(errors="replace"))


def _without_each_source(answers: Answers, tasks: Sequence[Task] | None, progress: Progress) -> list[list["LeftOut"]]:
    from engine.advice.several.left_out_sources import leave_sources_out  # It brings the whole analysis.

    found = []
    for place, (answer, studies) in enumerate(
        zip(answers, studies_of(answers, tasks, progress.part(0, 0)), strict=True)
    ):
        part = progress.part(place / len(answers), (place + 1) / len(answers))
        found.append([] if answer.analysis.planned else leave_sources_out(studies, answer.analysis, part))
    return found
