"""The options for writing figures and CSV files. Qt is loaded only if there is something to draw."""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path

from engine.base.atomic import protect_inputs
from engine.base.csv_output import COMMA, POINT
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.presentation.figures.figure import Figure
from engine.presentation.figures.figure_options import EVERY_KIND, RESOLUTIONS, WIDTHS_MM, FigureOptions

_CSV_STYLES = {"point": POINT, "comma": COMMA}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group, usual = parser.add_argument_group("figures"), FigureOptions()
    group.add_argument("--plots", type=Path, metavar="DIR", help="write each figure as PNG, SVG, PDF and CSV")
    group.add_argument(
        "--plot-width",
        type=float,
        default=usual.width_mm,
        metavar="MM",
        help=f"from {WIDTHS_MM[0]} to {WIDTHS_MM[1]} (default: %(default)s)",
    )
    group.add_argument(
        "--plot-dpi",
        type=int,
        default=usual.dpi,
        metavar="N",
        help=f"of the PNG, from {RESOLUTIONS[0]} to {RESOLUTIONS[1]} (default: %(default)s)",
    )
    group.add_argument("--no-plot-titles", action="store_true", help="leave the titles to your captions")
    parser.add_argument(
        "--csv-decimal",
        choices=_CSV_STYLES,
        default="point",
        help="of the CSV files that are written; with comma, semicolons separate the columns (default: %(default)s)",
    )


def figure_options(arguments: argparse.Namespace) -> FigureOptions:
    return FigureOptions(
        arguments.plot_width, arguments.plot_dpi, not arguments.no_plot_titles, _CSV_STYLES[arguments.csv_decimal]
    )


def write_plots(figures: Sequence[Figure], folder: Path, options: FigureOptions, inputs: Iterable[Input]) -> None:
    from app.cli.headless import start_qt

    start_qt()

    from widgets.printing.figure_files import folder_paths, write_figures

    protect_inputs(folder_paths(figures, folder, EVERY_KIND), inputs)
    write_figures(figures, folder, EVERY_KIND, options)


def require_suffix(path: Path | None, option: str, *suffixes: str) -> None:
    if path and path.suffix.lower() not in suffixes:
        raise InputError(f'{option} takes a name that ends in {" or ".join(suffixes)}, not "{path.name}".')
