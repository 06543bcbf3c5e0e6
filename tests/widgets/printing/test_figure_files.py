import csv
import shutil
import subprocess
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage

from engine.advice.sample_size.goal import plan
from engine.explore.exploration import explore
from engine.explore.presets import preset
from engine.presentation.answer.sections import figures
from engine.presentation.figures.explore_figures import ScenarioFigures
from engine.presentation.figures.figure import HeatMap
from engine.presentation.figures.figure_options import PRESETS, FigureOptions
from engine.presentation.text.model.model_words import compared, label
from tests.small_lab import OUTCOME, SOURCE, lab_project
from widgets import theme
from widgets.printing.figure_files import figure_image, write_figure
from widgets.printing.figure_sheet import figure_sheet
from widgets.printing.lettering import Type
from widgets.printing.shapes import Inset, Text

OPTIONS = FigureOptions(dpi=300)
needs_renderers = pytest.mark.skipif(
    not all(map(shutil.which, ["rsvg-convert", "pdftoppm"])), reason="needs librsvg and poppler"
)


@pytest.fixture(scope="module")
def drawn(qapp):
    analysis = lab_project().analysis
    both = figures(analysis, plan(analysis)) + ScenarioFigures(explore(preset("song-1a").scenario)).every()
    return {figure.key: figure for figure in both}


def output(*command):
    return subprocess.run(command, check=True, capture_output=True).stdout


def coarse(image):
    small = image.smoothScaled(100, 80).convertToFormat(QImage.Format_RGBX8888)
    return np.array(small.constBits()).astype(int)


def text_box(text):
    width = Type(text.size, text.bold).width(text.text)
    before = {"start": 0, "middle": 0.5, "end": 1}[text.anchor] * width
    if text.upward:
        return QRectF(text.x - 0.8 * text.size, text.y + before - width, text.size, width)
    return QRectF(text.x - before, text.y - 0.8 * text.size, width, text.size)


def with_long_names(figure):
    name = "a very long name, " * 5
    marks = tuple(replace(mark, name=f"{name}{i % 3}", labelled=False) for i, mark in enumerate(figure.marks))
    return replace(figure, marks=marks, x=replace(figure.x, label=name), y=replace(figure.y, label=name))


@pytest.mark.parametrize("width", [70, 85, 250])
def test_no_text_is_small_clipped_over_other_text_or_over_the_data(drawn, width):
    for figure in [*drawn.values(), with_long_names(drawn["pooling-gain"]), with_long_names(drawn["sample-size"])]:
        sheet = figure_sheet(figure, width)
        texts = [shape for shape in sheet.shapes if isinstance(shape, Text)]
        plot = next(shape.clip for shape in sheet.shapes if isinstance(shape, Inset))
        boxes, page = list(map(text_box, texts)), QRectF(0, 0, sheet.width, sheet.height)
        assert min(text.size for text in texts) >= 8
        assert plot.width() > 0.35 * sheet.width, figure.key
        assert all(map(page.contains, boxes)), figure.key
        on_the_plot = [text.text for text, box in zip(texts, boxes, strict=True) if plot.intersects(box)]
        names = [mark.name for mark in figure.marks if mark.labelled]
        assert sorted(" ".join(on_the_plot).split()) == sorted(" ".join([*names, figure.note]).split()), figure.key
        assert not any(one.intersects(other) for one, other in combinations(boxes, 2)), figure.key


def test_a_png_has_its_size_and_is_white_in_a_dark_theme(drawn, qapp, tmp_path):
    palette, sheet = qapp.palette(), qapp.styleSheet()
    theme.apply(qapp, dark=True)
    write_figure(drawn["sample-size"], tmp_path / "a.png", FigureOptions(width_mm=127, dpi=400))
    qapp.setPalette(palette)
    qapp.setStyleSheet(sheet)
    image = QImage(tmp_path / "a.png")
    assert (image.width(), round(image.dotsPerMeterX() * 0.0254)) == (2000, 400)
    assert np.quantile(coarse(image), 0.7) == 255


@needs_renderers
def test_other_programs_draw_the_svg_and_the_pdf_as_the_png_is_drawn(drawn, tmp_path):
    svg, pdf = tmp_path / "a.svg", tmp_path / "a.pdf"
    for figure in drawn.values():
        for path in (svg, pdf):
            write_figure(figure, path, OPTIONS)
        expected = figure_image(figure, OPTIONS)
        for command in (["rsvg-convert", "-d", "150", "-p", "150", svg], ["pdftoppm", "-r", "150", pdf]):
            rendered = QImage.fromData(output(*command))
            assert abs(rendered.width() - 502) <= 1
            assert np.abs(coarse(rendered) - coarse(expected)).mean() < 2.5, (figure.key, command[0])
        maps = sum(isinstance(mark, HeatMap) for mark in figure.marks)
        assert len(output("pdfimages", "-list", pdf).splitlines()) - 2 == svg.read_bytes().count(b"<image") == maps
        assert figure.title in output("pdftotext", pdf, "-").decode()


def test_names_stay_text_in_svg(drawn, tmp_path):
    write_figure(replace(drawn["pooling-gain"], title=f"{OUTCOME} & \x01"), path := tmp_path / "a.svg", OPTIONS)
    texts = [element.text for element in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]
    assert {SOURCE, f"{OUTCOME} & \ufffd"} <= set(texts)


def test_the_table_holds_the_numbers_that_are_drawn(drawn, tmp_path):
    def rows(key):
        write_figure(drawn[key], path := tmp_path / "a.csv", OPTIONS)
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.reader(file))[1:]

    analysis = lab_project().analysis
    assert [[row[-1], float(row[2])] for row in rows("strategies") if row[1] == "point"] == [
        [label(analysis, strategy), pytest.approx(max(analysis.measure.r2(rmse.value), 0))]
        for strategy, rmse in compared(analysis).items()
    ]
    gains, cell = analysis.gain_map, rows("pooling-gain")[1]
    assert [float(value) for value in cell[2:] if value] == [gains.snr[1], gains.ssr[0], 100 * gains.gain[0, 1]]


def test_a_slide_is_wide_with_large_type_and_every_preset_keeps_the_labels(drawn, tmp_path):
    figure, points = drawn["sample-size"], {}
    for name, options in PRESETS.items():
        write_figure(figure, path := tmp_path / f"{name}.svg", options)
        root = ElementTree.parse(path).getroot()
        texts = {text.text: float(text.get("font-size")) for text in root.iterfind(".//{*}text")}
        assert {"With the source", "Your data alone", "Today: 24"} <= texts.keys()
        assert (figure.title in texts) == (name != "journal")
        width_mm, width = float(root.get("width").removesuffix("mm")), float(root.get("viewBox").split()[2])
        assert width_mm == pytest.approx(options.width_mm, abs=0.01)
        points[name] = min(texts.values()) * width_mm / 25.4 * 72 / width
    assert (round(points["journal"]), round(points["slide"])) == (8, 18)
    assert figure_image(figure, PRESETS["slide"]).width() == round(250 / 25.4 * 300)
