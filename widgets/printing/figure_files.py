"""Writes figures as PNG, SVG and PDF, and their numbers as CSV."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtGui import QImage

from engine.base.atomic import make_folder, write_bytes
from engine.base.csv_output import write_table
from engine.base.progress import SILENT, Progress
from engine.presentation.figures.figure import Figure
from engine.presentation.figures.figure_options import FigureOptions
from engine.presentation.figures.figure_table import figure_table
from widgets.printing.figure_sheet import figure_sheet
from widgets.printing.painting import pdf_bytes, png_bytes, sheet_image
from widgets.printing.shapes import Sheet
from widgets.printing.svg import svg_text

_CAPTIONS = "captions.txt"


def export_sheet(figure: Figure, options: FigureOptions) -> Sheet:
    return replace(figure_sheet(figure, options.width_mm / options.zoom, titled=options.titled), zoom=options.zoom)


def figure_image(figure: Figure, options: FigureOptions) -> QImage:
    return sheet_image(export_sheet(figure, options), options.dpi)


def write_figure(figure: Figure, path: Path, options: FigureOptions) -> None:
    """Writes a figure. The path's suffix chooses the kind of file."""
    if (suffix := path.suffix.lower()) == ".csv":
        write_table(path, figure_table(figure), options.csv)
    elif suffix == ".png":
        write_bytes(path, png_bytes(figure_image(figure, options)))
    else:
        sheet = export_sheet(figure, options)
        write_bytes(path, svg_text(sheet).encode() if suffix == ".svg" else pdf_bytes([sheet]))


def folder_paths(figures: Iterable[Figure], folder: Path, kinds: Sequence[str]) -> list[Path]:
    """Returns every file that `write_figures` writes."""
    return [*(folder / f"{figure.key}.{kind}" for figure in figures for kind in kinds), folder / _CAPTIONS]


def write_figures(
    figures: Sequence[Figure], folder: Path, kinds: Sequence[str], options: FigureOptions, progress: Progress = SILENT
) -> None:
    make_folder(folder)
    for done, figure in enumerate(figures):
        for kind in kinds:
            progress.report(done / len(figures), f"Exporting figure {done + 1} of {len(figures)}")
            write_figure(figure, folder / f"{figure.key}.{kind}", options)
    captions = "\n".join(f"{figure.key}\n{figure.title}. {figure.caption}\n" for figure in figures)
    write_bytes(folder / _CAPTIONS, captions.encode(errors="replace"))
