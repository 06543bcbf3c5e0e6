"""The options for writing figures and CSV files. Qt is loaded only if there is something to draw."""

import argparse
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from engine.base.atomic import protect_inputs
from engine.base.csv_output import COMMA, POINT, CsvStyle
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.presentation.figures.figure_options import EVERY_KIND, PRESETS, RESOLUTIONS, WIDTHS_MM, FigureOptions

if TYPE_CHECKING:
    from engine.presentation.figures.figure import Figure

_CSV_STYLES = {"point": POINT, "comma": COMMA}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("figures")
    group.add_argument("--plots", type=Path, metavar="DIR", help="write each figure as PNG, SVG, PDF and CSV")
    text = "a journal's figures have no titles, and a slide's are wide, with large type (default: %(default)s)"
    group.add_argument("--plot-for", choices=PRESETS, default=next(iter(PRESETS)), help=text)
    usual, slide = FigureOptions(), PRESETS["slide"]
    text = f"from {WIDTHS_MM[0]} to {WIDTHS_MM[1]} (default: {usual.width_mm}, or {slide.width_mm} for a slide)"
    group.add_argument("--plot-width", type=float, metavar="MM", help=text)
    text = f"of the PNG, from {RESOLUTIONS[0]} to {RESOLUTIONS[1]} (default: {usual.dpi}, or {slide.dpi} for a slide)"
    group.add_argument("--plot-dpi", type=int, metavar="N", help=text)
    group.add_argument("--no-plot-titles", action="store_true", help="leave the titles to your captions")
    add_csv_argument(parser)


def add_csv_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--csv-decimal",
        choices=_CSV_STYLES,
        default="point",
        help="of the CSV files that are written; with comma, semicolons separate the columns (default: %(default)s)",
    )


def csv_style(arguments: argparse.Namespace) -> CsvStyle:
    return _CSV_STYLES[arguments.csv_decimal]


def figure_options(arguments: argparse.Namespace) -> FigureOptions:
    preset = PRESETS[arguments.plot_for]
    return replace(
        preset,
        width_mm=preset.width_mm if arguments.plot_width is None else arguments.plot_width,
        dpi=preset.dpi if arguments.plot_dpi is None else arguments.plot_dpi,
        titled=preset.titled and not arguments.no_plot_titles,
        csv=csv_style(arguments),
    )


def write_plots(figures: Sequence["Figure"], folder: Path, options: FigureOptions, inputs: Iterable[Input]) -> None:
    from app.cli.headless import start_qt

    start_qt()

    from widgets.printing.figure_files import folder_paths, write_figures

    protect_inputs(folder_paths(figures, folder, EVERY_KIND), inputs)
    write_figures(figures, folder, EVERY_KIND, options)


def require_suffix(path: Path | None, option: str, *suffixes: str) -> None:
    if path and path.suffix.lower() not in suffixes:
        raise InputError(f'{option} takes a name that ends in {" or ".join(suffixes)}, not "{path.name}".')
