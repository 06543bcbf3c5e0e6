"""`poolwise self-test`: runs each part of the program on inputs whose answers are known."""

import argparse
import json
import traceback
from functools import cache
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING
from xml.etree import ElementTree

import numpy as np

from app.cli.headless import start_qt
from engine.advice.analyse import analyse
from engine.advice.results.analysis import Analysis
from engine.advice.sample_size.goal import plan
from engine.advice.several.answers import Answer, require_predictor
from engine.advice.several.plans import plan_all
from engine.base.inputs import Input
from engine.base.progress import SILENT
from engine.base.strategies import Strategy
from engine.data.formats.registry import read_table
from engine.data.importing import load_studies
from engine.presentation.importing.examples import EXAMPLES
from engine.presentation.json_output import record
from engine.project.project import Project
from engine.project.project_file import read_project, write_project
from engine.simulation.run import simulate
from engine.theory.cases import Cases
from engine.theory.risks import expected_risks
from engine.theory.scenario import Scenario, Source

if TYPE_CHECKING:
    from PySide6.QtGui import QImage


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(arguments: argparse.Namespace) -> int:
    failures = 0
    for check in (_advice, _readers, _simulation, _window, _figures, _report, _project):
        try:
            print(f"ok      {check()}")
        except Exception:
            failures += 1
            print(f"FAILED  {check.__name__.strip('_')}\n{traceback.format_exc()}")
    print("The self-test failed." if failures else "All is right.")
    return 1 if failures else 0


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise RuntimeError(fault)


@cache
def _analysis(example: int) -> Analysis:
    return analyse(load_studies(EXAMPLES[example].request))


def _advice() -> str:
    _require(_analysis(0).recommendation.sources, "a like source was not pooled")
    _require(not _analysis(1).recommendation.sources, "an unrelated source was pooled")
    return "a like source is pooled, and an unrelated one is not"


def _readers() -> str:
    import xlrd
    from scipy.spatial import KDTree
    from scipy.special import fdtri

    _require(KDTree([[0.0], [3.0]]).query([2.0])[1] == 1, "the search for repeated samples is broken")
    _require(abs(fdtri(10, 10, 0.5) - 1) < 1e-6, "the limits of a validation are broken")
    table = read_table(Input.from_path(str(files("resources") / "self-test.sav")), SILENT)
    _require(table.texts(table.cells[0]) == ["case", "1.5"] and xlrd.open_workbook, "a reader is broken")
    return "an SPSS file opens, and the other readers load"


def _simulation() -> str:
    scenario = Scenario(features=60, target_size=15, snr=5, sources=(Source(20, 0.2),), replicates=400)
    theory = expected_risks(Cases.swept(scenario))[Strategy.POOLED]
    simulated = simulate(scenario)[0].risk(Strategy.POOLED)
    miss = np.abs(simulated.mean - theory.bias - theory.variance)
    _require((miss < 5 * simulated.standard_error).all(), "simulation and theory disagree")
    return "simulation agrees with theory"


def _window() -> str:
    start_qt()

    from PySide6.QtCore import QEventLoop, Qt
    from PySide6.QtWidgets import QApplication, QWidget

    from app.window.window import MainWindow

    # Inside a holder that stays off the screen, the window behaves as if it were on show.
    holder, window = QWidget(), MainWindow()
    holder.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    window.setParent(holder)
    window.resize(1200, 750)
    holder.show()
    try:
        window.session.restore(Project(EXAMPLES[2].request.held(), analysis=_analysis(2)))
        while window.session.busy:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        results = window.answer_page.results
        for title, section in results.sections.items():
            results.show_tab(title)
            _require(section.section and _has_ink(section.grab().toImage()), f"the tab {title} is blank")
        window.menus.data_page.trigger()
        _require(window.data_page.table.model().rowCount(), "the Data page has no table")
        _require(_has_ink(window.menus.open.icon().pixmap(64).toImage()), "the icons are blank")
    finally:
        # Closing it would overwrite the size of the user's own window.
        window.session.shut_down()
        holder.hide()
    return "the window draws the answer, the table and its icons"


def _has_ink(picture: "QImage") -> bool:
    return len({picture.pixel(x, y) for x in range(0, picture.width(), 3) for y in range(0, picture.height(), 3)}) > 5


def _figures() -> str:
    start_qt()

    from PySide6.QtGui import QImage

    from engine.presentation.answer.sections import figures
    from engine.presentation.figures.figure_options import EVERY_KIND, FigureOptions
    from widgets.printing.figure_files import write_figures

    analysis = _analysis(2)
    drawn = figures(analysis, plan(analysis))
    with TemporaryDirectory() as folder:
        write_figures(drawn, Path(folder), EVERY_KIND, FigureOptions(width_mm=85, dpi=300))
        for figure in drawn:
            png, svg, pdf, table = (Path(folder, f"{figure.key}.{kind}").read_bytes() for kind in EVERY_KIND)
            picture = QImage.fromData(png)
            _require(picture.width() == 1004, f"{figure.key}.png is not 85 mm wide")
            title = {picture.pixel(x, 35) for x in range(picture.width())}
            _require(len(title) > 2, f"{figure.key}.png has no title")
            _require(figure.x.label in ElementTree.fromstring(svg).itertext(), f"{figure.key}.svg has no label")
            _require(_is_pdf_with_text(pdf), f"{figure.key}.pdf has no text")
            _require(figure.x.label.encode() in table, f"{figure.key}.csv has no header")
    return "figures export as PNG, SVG, PDF and CSV"


def _report() -> str:
    start_qt()

    from widgets.printing.report_files import write_report

    analysis, request = _analysis(2), EXAMPLES[2].request
    with TemporaryDirectory() as folder:
        answers = (Answer(request, analysis),)
        pdf, html = Path(folder, "report.pdf"), Path(folder, "report.html")
        for path in (pdf, html):
            write_report(answers, plan_all(answers), path)
        _require(_is_pdf_with_text(pdf.read_bytes()), "the PDF report has no text")
        _require(request.files[0].sha256().encode() in html.read_bytes(), "the HTML report lacks the checksum")
    return "a report exports as PDF and HTML"


def _is_pdf_with_text(content: bytes) -> bool:
    return content.startswith(b"%PDF") and b"/FontFile" in content


def _project() -> str:
    analysis = _analysis(2)
    with TemporaryDirectory() as folder:
        write_project(Project(EXAMPLES[2].request.held(), analysis=analysis), path := Path(folder, "test.poolwise"))
        reopened = read_project(path)
    assert reopened.analysis
    assert reopened.request
    before, after = (json.dumps(record(version, plan(version))) for version in (analysis, reopened.analysis))
    _require(before == after, "the results have changed")
    _require(load_studies(reopened.request).features == require_predictor(analysis).features, "the data have changed")
    return "a project reopens to the same numbers"
