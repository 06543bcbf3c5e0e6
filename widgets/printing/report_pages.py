"""A report on A4 pages. Each block is cut into strips, and a page ends only between two of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.base.arrays import Floats
from engine.presentation.figures.figure import Figure
from engine.presentation.report import FIGURE_WIDTH_MM, GUTTER_MM, Block, Figures, NewPage, Report
from engine.presentation.text.blocks import Paragraph, TextTable, Tiles, Verdict
from widgets.printing.figure_sheet import figure_sheet
from widgets.printing.lettering import Type
from widgets.printing.marks import segment
from widgets.printing.shapes import BLACK, POINTS_PER_MM, WHITE, Disc, Inset, Patch, Shape, Sheet, Stroke, Text
from widgets.theme import LIGHT

_PAGE_WIDTH, _PAGE_HEIGHT = 595, 842
_TOP, _BOTTOM = 48.0, _PAGE_HEIGHT - 56.0
_FIGURE_WIDTH, _GUTTER = FIGURE_WIDTH_MM * POINTS_PER_MM, GUTTER_MM * POINTS_PER_MM
_WIDTH = 2 * _FIGURE_WIDTH + _GUTTER
_LEFT = (_PAGE_WIDTH - _WIDTH) / 2
_TALLEST_FIGURE = _BOTTOM - _TOP - 60
_ROWS_TOGETHER = 6
_LINE_SPACING = 1.38
_CELL_GAP, _TILE_GAP, _TILE_PADDING = 14.0, 7.0, 9.0
_SIGNS: dict[Verdict, tuple[str, list[list[tuple[float, float]]]]] = {
    "yes": (LIGHT.good, [[(-3, 0), (-0.8, 2.3), (3, -2.2)]]),
    "no": (LIGHT.error, [[(-2.4, -2.4), (2.4, 2.4)], [(-2.4, 2.4), (2.4, -2.4)]]),
    "unsure": (LIGHT.warning, []),
    "neither": (LIGHT.muted, [[(-3, 0), (3, 0)]]),
}
_ROLES = {
    # Size, boldness, colour, and the space above.
    "title": (18, True, BLACK, 0),
    "heading": (12, True, LIGHT.accent, 14),
    "subheading": (10, True, BLACK, 8),
    "body": (10, False, BLACK, 4),
    "muted": (9, False, LIGHT.muted, 4),
    "bullet": (9.5, False, BLACK, 3),
}


@dataclass(frozen=True)
class _Strip:
    shapes: list[Shape]
    height: float
    space_above: float = 0.0
    with_next: bool = False
    """Whether the page must not end below it."""
    header: "_Strip | None" = None
    """What to repeat above it, should it begin a page."""
    begins_page: bool = False
    ends_page: bool = False


def report_pages(report: Report) -> list[Sheet]:
    pages: list[list[Shape]] = [[]]
    y = _TOP
    for run in _unbreakable(_all_strips(report.blocks)):
        if run[0].ends_page:
            # A first page that has run over leaves no second one nearly empty.
            y = _BOTTOM if len(pages) == 1 else y
            continue
        overflows = y + sum(strip.space_above + strip.height for strip in run) > _BOTTOM
        if y > _TOP and (overflows or run[0].begins_page):
            pages.append([])
            y, run = _TOP, [*filter(None, [run[0].header]), *run]
        for strip in run:
            if y > _TOP:
                y += strip.space_above
            pages[-1].append(Inset(strip.shapes, _LEFT, y))
            y += strip.height
    for number, shapes in enumerate(pages, 1):
        footer = f"Poolwise report, page {number} of {len(pages)}"
        shapes.append(Text(_PAGE_WIDTH / 2, _PAGE_HEIGHT - 32, footer, 8, "middle", colour=LIGHT.muted))
    return [Sheet(_PAGE_WIDTH, _PAGE_HEIGHT, shapes, report.title) for shapes in pages]


def _all_strips(blocks: Sequence[Block]) -> list[_Strip]:
    """Returns the strips of the blocks. A table stays with the words that lead to it."""
    strips: list[_Strip] = []
    leads = False
    for block in reversed(blocks):
        added = _strips(block)
        is_prose = isinstance(block, Paragraph) and block.role in ("body", "muted") and 0 < len(added) <= 4
        strips[:0] = [replace(strip, with_next=True) for strip in added] if leads and is_prose else added
        leads = isinstance(block, TextTable) or (leads and is_prose)
    return strips


def _unbreakable(strips: Sequence[_Strip]) -> Iterator[list[_Strip]]:
    start = 0
    for stop, strip in enumerate(strips, 1):
        if not strip.with_next or stop == len(strips):
            yield list(strips[start:stop])
            start = stop


def _strips(block: Block) -> list[_Strip]:
    match block:
        case Paragraph():
            return _paragraph(block)
        case TextTable():
            return _table(block)
        case Figures():
            return [_figures(block)]
        case Tiles():
            return [_tiles(block)]
        case NewPage():
            return [_Strip([], 0, ends_page=True)]


def _lines(text: str, letters: Type, x: float, y: float, room: float, colour: str = BLACK) -> list[Shape]:
    return [
        Text(x, y + (1 + place * _LINE_SPACING) * letters.size, line, letters.size, bold=letters.bold, colour=colour)
        for place, line in enumerate(letters.wrap(text, room))
    ]


def _paragraph(paragraph: Paragraph) -> list[_Strip]:
    size, bold, colour, space = _ROLES[paragraph.role]
    indent = 12 if paragraph.role == "bullet" else 0
    lines = Type(size, bold).wrap(paragraph.text, _WIDTH - indent)
    strips = []
    for place, line in enumerate(lines):
        shapes: list[Shape] = [Text(2, size, "•", size)] if indent and place == 0 else []
        shapes.append(Text(indent, size, line, size, bold=bold, colour=colour))
        # No heading ends a page, and no first or last line stands alone on one.
        with_next = bold or (place in (0, len(lines) - 2) and len(lines) > 1)
        strips.append(_Strip(shapes, _LINE_SPACING * size, space if place == 0 else 0, with_next))
    if paragraph.role == "title" and strips:
        strips[0] = replace(strips[0], begins_page=True)
    return strips


def _table(table: TextTable) -> list[_Strip]:
    plain, bold = Type(9), Type(9, bold=True)
    columns = zip(table.header, *table.rows, strict=True)
    widths = np.array([max(map(bold.width, cells)) + _CELL_GAP for cells in columns])
    widths = np.minimum(widths, _widest_column(widths))
    widths += (_WIDTH - widths.sum()) / len(widths)
    places = list(zip((np.cumsum(widths) - widths).tolist(), (widths - _CELL_GAP + 1).tolist(), strict=True))

    def row(cells: Sequence[str], letters: Type, rule: str) -> _Strip:
        texts = [_lines(cell, letters, x, 2, room) for cell, (x, room) in zip(cells, places, strict=True)]
        height = max(map(len, texts)) * _LINE_SPACING * letters.size + 4
        line = Stroke([segment(0, height, _WIDTH, height)], rule, 0.5)
        return _Strip([*(text for cell in texts for text in cell), line], height)

    header = replace(row(table.header, bold, BLACK), space_above=5, with_next=True)
    rows = [
        replace(row(cells, bold if at == table.marked else plain, LIGHT.border), header=header)
        for at, cells in enumerate(table.rows)
    ]
    # A short table stays whole, and a long one leaves a few rows together at each end.
    held = (at < _ROWS_TOGETHER - 1 or at >= len(rows) - _ROWS_TOGETHER for at in range(len(rows)))
    return [header, *(replace(strip, with_next=stays) for strip, stays in zip(rows[:-1], held, strict=False)), rows[-1]]


def _widest_column(wanted: Floats) -> float:
    """Returns the width at which columns must wrap for all to fit the page. Narrower ones keep what they want."""
    room = float(_WIDTH)
    for place, width in enumerate(sorted(wanted.tolist())):
        share = room / (len(wanted) - place)
        if width > share:
            return share
        room -= width
    return _WIDTH


def _fitted(figure: Figure, width_mm: float) -> Sheet:
    """Dozens of long names can outgrow a page. They are then cut short, since the tables give them whole."""
    if (sheet := figure_sheet(figure, width_mm)).height <= _TALLEST_FIGURE:
        return sheet
    names = tuple(name if len(name) <= 8 else f"{name[:3]}…{name[-4:]}" for name in figure.y.categories)
    marks = tuple(replace(mark, listed=False) for mark in figure.marks)
    sheet = figure_sheet(replace(figure, y=replace(figure.y, categories=names), marks=marks), width_mm)
    return sheet if sheet.height <= _TALLEST_FIGURE else Sheet(sheet.width, 0, [])


def _figures(block: Figures) -> _Strip:
    letters, width, height = Type(8), block.width_mm * POINTS_PER_MM, 0.0
    shapes: list[Shape] = []
    for place, figure in enumerate(block.figures):
        sheet, left = _fitted(figure, block.width_mm), place * (width + _GUTTER)
        x, y = (width + _GUTTER, 3 * letters.size) if block.caption_beside else (left, sheet.height)
        caption = _lines(figure.caption, letters, x + 4, y, width - 8, LIGHT.muted)
        if sheet.shapes:
            shapes += [Inset(sheet.shapes, left), *caption]
        height = max(height, sheet.height, y + len(caption) * _LINE_SPACING * letters.size)
    return _Strip(shapes, height, space_above=10)


def _sign(verdict: Verdict, x: float, y: float) -> list[Shape]:
    """Returns the verdict's icon. It is drawn in strokes, since the export's fonts may have no tick."""
    colour, strokes = _SIGNS[verdict]
    if not strokes:
        return [Disc(x, y, 6, colour), Text(x, y + 3.2, "?", 9, "middle", bold=True, colour=WHITE)]
    return [Disc(x, y, 6, colour), Stroke([np.add(points, (x, y)) for points in strokes], WHITE, 1.4)]


def _tiles(block: Tiles) -> _Strip:
    width, height = (_WIDTH + _TILE_GAP) / len(block.tiles) - _TILE_GAP, 0.0
    lefts, texts = [place * (width + _TILE_GAP) for place in range(len(block.tiles))], list[Shape]()
    for left, tile in zip(lefts, block.tiles, strict=True):
        y = _TILE_PADDING - 2
        for text, letters, colour in (
            (tile.question, Type(9), LIGHT.muted),
            (tile.answer, Type(12.5, bold=True), BLACK),
            (tile.span, Type(9), LIGHT.muted),
            (tile.detail, Type(9), BLACK),
        ):
            texts += (lines := _lines(text, letters, left + _TILE_PADDING, y, width - 2 * _TILE_PADDING, colour))
            y += len(lines) * _LINE_SPACING * letters.size + bool(lines)
        height = max(height, y + _TILE_PADDING - 2)
        if tile.verdict:
            texts += _sign(tile.verdict, left + width - _TILE_PADDING - 5, _TILE_PADDING + 4)
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]])
    return _Strip([*(Patch(corners + np.array([left, 0]), LIGHT.window) for left in lefts), *texts], height, 10)
