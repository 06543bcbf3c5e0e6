"""Writes a report as PDF or HTML."""

from pathlib import Path

from engine.advice.results.analysis import Analysis
from engine.advice.sample_size.goal import Plan
from engine.base.atomic import write_bytes
from engine.data.columns.request import ImportRequest
from engine.presentation.report import compose
from widgets.printing.painting import pdf_bytes
from widgets.printing.report_html import report_html
from widgets.printing.report_pages import report_pages


def write_report(analysis: Analysis, plan: Plan, request: ImportRequest, path: Path) -> None:
    """The path's suffix chooses the kind of file."""
    report = compose(analysis, plan, request)
    is_pdf = path.suffix.lower() == ".pdf"
    write_bytes(path, pdf_bytes(report_pages(report)) if is_pdf else report_html(report).encode(errors="replace"))
