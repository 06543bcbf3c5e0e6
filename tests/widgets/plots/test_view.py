"""Pictures of samples: labels, spectra and bars, on screen and in files."""

import csv
import re
from itertools import combinations, pairwise
from xml.etree import ElementTree

import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QContextMenuEvent
from PySide6.QtWidgets import QApplication, QToolTip

from engine.presentation.figures.figure import Axis, Bars, Curves, Figure, Points
from engine.presentation.figures.figure_options import FigureOptions
from engine.presentation.figures.style import study_style
from engine.presentation.figures.thinning import thinned
from engine.presentation.figures.ticks import short_names
from widgets.plots.view import FigureView
from widgets.printing.figure_files import figure_image, write_figure

IDS = ("<b>A1</b>", "=B2", "C3")
SAMPLES = Points("Our lab", np.array([1.0, 2, 3]), np.array([5.0, 9, 6]), study_style(0), labels=IDS)
SCATTER = Figure("axes", "Samples", Axis("x"), Axis("y"), (SAMPLES,), "A caption.")
LINEAGE = "k__Bacteria|p__Firmicutes|c__Clostridia|"


def shown(qtbot, figure, size=(440, 260)):
    qtbot.addWidget(view := FigureView(compact=True))
    view.show_figure(figure)
    view.resize(*size)
    view.show()
    QApplication.processEvents()
    return view


def place(view, x, y):
    box = max((item for item in view.canvas.items() if isinstance(item, pg.ViewBox)), key=pg.ViewBox.width)
    return view.canvas.mapFromScene(box.mapViewToScene(QPointF(x, y)))


def table(figure, path):
    write_figure(figure, path, FigureOptions())
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def spectra(count):
    x = np.linspace(2500, 1100, 1000)
    y = np.sin(x / 90) + 0.3 * np.cos(x / 23) + np.linspace(0, 9, count)[:, None]
    curves = Curves("NIR", x, y, study_style(1), labels=[f"S{i}" for i in range(count)])
    return Figure("spectra", "Spectra", Axis("nm"), Axis("Absorbance"), (curves,))


def test_a_point_shows_its_label_as_text_and_writes_it_in_the_table(qtbot, tmp_path):
    view = shown(qtbot, SCATTER)
    qtbot.mouseMove(view.canvas.viewport(), place(view, 1, 5))
    qtbot.waitUntil(lambda: "&lt;b&gt;A1&lt;/b&gt;\nOur lab" in QToolTip.text())
    QToolTip.hideText()
    assert [row[2] for row in table(SCATTER, tmp_path / "a.csv")] == ["Label", IDS[0], "'=B2", "C3"]


def test_either_button_on_a_point_gives_its_label_and_elsewhere_the_export_menu(qtbot):
    view, heard = shown(qtbot, SCATTER), []

    def right_click(x, y):
        at = view.canvas.viewport().mapToGlobal(place(view, x, y))
        QApplication.sendEvent(view, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, view.mapFromGlobal(at), at))
        opened = view.menu.isVisible()
        view.menu.hide()
        return opened

    assert right_click(2, 9)
    view.point_clicked.connect(lambda label, name, _: heard.append((label, name)))
    assert not right_click(2, 9)
    assert right_click(2, 6)
    for x, y in ((3, 6), (1.5, 7)):
        qtbot.mouseClick(view.canvas.viewport(), Qt.MouseButton.LeftButton, pos=place(view, x, y))
    assert heard == [("=B2", "Our lab"), ("C3", "Our lab")]


def test_one_spectrum_is_picked_from_many_and_all_its_values_are_exported(qtbot, tmp_path):
    figure = spectra(4)
    view, (curves,) = shown(qtbot, figure), figure.marks
    at = view.canvas.viewport().mapToGlobal(place(view, curves.x[300], curves.y[2, 300]))
    assert view.canvas.label_at(at) == ("S2", "NIR")
    assert [float(row[4]) for row in table(figure, tmp_path / "a.csv") if row[2] == "S2"] == list(curves.y[2])


def test_many_spectra_make_a_small_svg_whose_lines_end_where_they_should(qapp, tmp_path):
    write_figure(spectra(100), path := tmp_path / "a.svg", FigureOptions())
    assert path.stat().st_size < 200_000
    paths = [each.get("d") for each in ElementTree.parse(path).findall(".//{*}g/{*}path")]
    steps = [np.array(re.findall(r"-?[\d.]+", each), float).reshape(-1, 2) for each in paths]
    assert len(steps) == 100
    assert np.ptp([each.sum(0)[0] for each in steps]) < 0.011


@pytest.mark.parametrize("noise", [0, 0.05, 3])
def test_a_thinned_line_stays_within_its_tolerance(noise):
    x = np.linspace(0, 200, 600)
    points = np.column_stack([x, 20 * np.sin(x / 15) + np.random.default_rng(0).normal(0, noise, 600)])
    kept = thinned(points, 0.1)
    fine = np.concatenate([np.linspace(a, b, 400) for a, b in pairwise(kept)])
    assert max(np.hypot(*(fine - point).T).min() for point in points[::7]) < 0.11
    assert noise or len(kept) < 80


@pytest.mark.parametrize("lollipop", [False, True])
def test_bars_reach_from_zero_on_screen_and_in_print(qtbot, tmp_path, lollipop):
    names = tuple(f"{LINEAGE}s__Species_{i}" for i in range(12))
    bars = Bars("Effect", np.linspace(3, 8, 12), np.arange(12.0), study_style(2), lollipop=lollipop)
    figure = Figure("features", "Features", Axis("Effect"), Axis("", categories=names), (bars,))
    view = shown(qtbot, figure)
    screen = view.canvas.viewport().grab().toImage()
    inked = [screen.pixelColor(place(view, x, 1)).saturation() > 30 for x in (0.5, 3, 5)]
    assert inked == [True, True, False]
    printed = figure_image(figure, FigureOptions(dpi=300))
    column = [printed.pixelColor(printed.width() // 3, y).saturation() > 130 for y in range(printed.height())]
    assert np.count_nonzero(np.diff(column)) == 2 * 12
    assert table(figure, tmp_path / "a.csv")[1] == ["Effect", "bar", "3", names[0]]


@pytest.mark.parametrize(
    ("names", "short"),
    [
        (["a|b", "a|c"], ["a|b", "a|c"]),
        ([f"{LINEAGE}g__Blautia|s__", f"{LINEAGE}s__Dorea_longicatena"], ["Blautia", "Dorea longicatena"]),
        ([f"{LINEAGE}A|other", f"{LINEAGE}B|other", f"{LINEAGE}C"], ["A; other", "B; other", "C"]),
        (["Concentration in serum of iron", "Concentration in serum of iodine"], ["…iron", "…iodine"]),
        (["x" * 99 + "end"], ["x" * 28 + "…" + "x" * 24 + "end"]),
    ],
)
def test_long_names_keep_what_tells_them_apart(names, short):
    assert short_names(names) == short


def test_a_compact_view_keeps_room_for_its_plot_among_many_studies(qtbot):
    marks = tuple(Points(f"Study number {k}", np.array([k]), np.array([k]), study_style(k)) for k in range(21))
    view = shown(qtbot, Figure("axes", "Samples", Axis("x"), Axis("y"), marks, "A caption."), (400, 230))
    assert (view.width(), view.height()) == (400, 230)
    assert place(view, 0, 0).y() - place(view, 0, 20).y() > 100
    assert "A caption." in view.caption_button.toolTip()


@pytest.mark.parametrize("dark", [False, True])
def test_studies_stay_apart_for_a_reader_with_no_green_cones(dark):
    # Viénot, Brettel and Mollon's projection of linear red, green and blue.
    deuteranopia = np.array([[0.29275, 0.70725, 0], [0.29275, 0.70725, 0], [-0.02234, 0.02234, 1]])
    colours = np.array([QColor(study_style(k).colour(dark)).getRgbF()[:3] for k in range(5)])
    seen = (colours**2.2 @ deuteranopia.T).clip(0) ** (1 / 2.2)
    assert min(np.linalg.norm(a - b) for a, b in combinations(seen, 2)) > 0.17
    assert len({study_style(k) for k in range(57)}) == 57
