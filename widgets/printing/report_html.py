"""A report as one HTML file, which loads nothing from anywhere."""

from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files
from itertools import groupby
from string import Template

from engine.presentation.report import Block, Figures, NewPage, Report
from engine.presentation.text.blocks import Paragraph, TextTable, Tile, Tiles
from widgets.printing.figure_sheet import figure_sheet
from widgets.printing.svg import svg_text

_TAGS = {"title": "h1", "heading": "h2", "subheading": "h3", "bullet": "li"}
_SIGNS = {"yes": "✓", "no": "✕", "unsure": "?", "neither": "–"}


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
            rows = "\n".join(_row("td", row, marked=at == block.marked) for at, row in enumerate(block.rows))
            return f"<table>\n<thead>{_row('th', block.header)}</thead>\n<tbody>\n{rows}\n</tbody>\n</table>"
        case Figures():
            figures = (
                f"<figure>{svg_text(figure_sheet(figure, block.width_mm))}"
                f"<figcaption>{escape(figure.caption)}</figcaption></figure>"
                for figure in block.figures
            )
            classes = "figures beside" if block.caption_beside else "figures"
            return f'<div class="{classes}">{"".join(figures)}</div>'
        case Tiles():
            tiles = (
                f'<div><p class="muted">{escape(tile.question)}</p>'
                f"<p>{_verdict(tile)}<strong>{escape(tile.answer)}</strong> "
                f"<span>{escape(tile.span)}</span></p><p>{escape(tile.detail)}</p></div>"
                for tile in block.tiles
            )
            return f'<div class="tiles">{"".join(tiles)}</div>'
        case NewPage():
            return "<hr>"


def _verdict(tile: Tile) -> str:
    return f'<span class="sign {tile.verdict}" aria-hidden="true">{_SIGNS[tile.verdict]}</span>' if tile.verdict else ""


def _row(tag: str, cells: Iterable[str], *, marked: bool = False) -> str:
    opening = '<tr class="marked">' if marked else "<tr>"
    return f"{opening}{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"
