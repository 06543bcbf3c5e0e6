"""Writes a report as PDF or HTML."""

from pathlib import Path

from engine.advice.plan import Plan
from engine.data.request import ImportRequest
from engine.files.atomic import write_bytes
from engine.files.findings import Findings
from widgets.export.painting import pdf_bytes
from widgets.export.report import compose
from widgets.export.report_html import report_html
from widgets.export.report_pages import report_pages


def write_report(findings: Findings, plan: Plan, request: ImportRequest, path: Path) -> None:
    """The path's suffix chooses the kind of file."""
    report = compose(findings, plan, request)
    is_pdf = path.suffix.lower() == ".pdf"
    write_bytes(path, pdf_bytes(report_pages(report)) if is_pdf else report_html(report).encode(errors="replace"))
