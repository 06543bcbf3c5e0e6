"""Writes a report as PDF or HTML."""

from pathlib import Path

from engine.advice.results.analysis import Analysis
from engine.advice.sample_size.goal import Plan
from engine.base.atomic import write_bytes
from engine.base.progress import SILENT, Progress
from engine.data.choices.request import ImportRequest
from engine.data.importing import load_studies
from engine.data.studies import Studies
from engine.presentation.report import compose
from widgets.printing.painting import pdf_bytes
from widgets.printing.report_html import report_html
from widgets.printing.report_pages import report_pages


def write_report(
    analysis: Analysis,
    plan: Plan,
    request: ImportRequest,
    path: Path,
    studies: Studies | None = None,
    progress: Progress = SILENT,
) -> None:
    """The path's suffix chooses the kind of file. The `studies` are read again if they are needed and not given."""
    left_out = []
    if analysis.sources and not analysis.planned:
        from engine.advice.left_out_sources import leave_sources_out  # It brings the whole analysis.

        left_out = leave_sources_out(studies or load_studies(request, progress.part(0, 0)), analysis, progress)
    report = compose(analysis, plan, request, left_out)
    is_pdf = path.suffix.lower() == ".pdf"
    write_bytes(path, pdf_bytes(report_pages(report)) if is_pdf else report_html(report).encode(errors="replace"))
