"""A report as one HTML file, which loads nothing from anywhere."""

from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files
from itertools import groupby
from string import Template

from engine.presentation.report import FIGURE_WIDTH_MM, Block, Figures, Paragraph, Report
from engine.presentation.text.wording import TextTable
from widgets.printing.figure_sheet import figure_sheet
from widgets.printing.svg import svg_text

_TAGS = {"title": "h1", "heading": "h2", "bullet": "li"}


def report_html(report: Report) -> str:
    template = Template((files("resources") / "report.html").read_text(encoding="utf-8"))
    return template.substitute(title=escape(report.title), body="\n".join(_elements(report.blocks)))


def _elements(blocks: Iterable[Block]) -> Iterator[str]:
    for is_list, run in groupby(blocks, lambda block: isinstance(block, Paragraph) and block.role == "bullet"):
        elements = "\n".join(map(_element, run))
        yield f"<ul>\n{elements}\n</ul>" if is_list else elements


def _element(block: Block) -> str:
    match block:
        case Paragraph():
            tag = _TAGS.get(block.role, "p")
            return f'<{tag} class="{block.role}">{escape(block.text)}</{tag}>'
        case TextTable():
            rows = "\n".join(_row("td", row) for row in block.rows)
            return f"<table>\n<thead>{_row('th', block.header)}</thead>\n<tbody>\n{rows}\n</tbody>\n</table>"
        case Figures():
            figures = (
                f"<figure>{svg_text(figure_sheet(figure, FIGURE_WIDTH_MM))}"
                f"<figcaption>{escape(figure.caption)}</figcaption></figure>"
                for figure in block.figures
            )
            aside = f"<p>{escape(block.aside)}</p>" if block.aside else ""
            return f'<div class="figures">{aside}{"".join(figures)}</div>'


def _row(tag: str, cells: Iterable[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"
