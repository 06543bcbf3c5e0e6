"""How long each step takes in the real window, from the user's act until the result is painted or written.

Run `python -m tests.benchmarks.window_speed` on a display, or with QT_QPA_PLATFORM=offscreen. The data are simulated
counts of 1,000 features: 100 samples of the target, and 200 in each of two sources.
"""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from unittest.mock import patch

import numpy as np
import pandas as pd
from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer

from app.window.startup import create_application
from app.window.window import MainWindow
from engine.advice.results.measure import Goal
from engine.advice.sample_size.goal import Budget
from engine.base.strategies import Strategy
from engine.data.choices.edits import EACH_TARGET
from engine.presentation.importing.examples import EXAMPLES
from engine.presentation.text.picks import RoleChange
from widgets import places
from widgets.dialogs.figure_dialog import FigureDialog
from widgets.dialogs.model_dialog import ModelDialog
from widgets.dialogs.predictions_dialog import PredictionsDialog


def lab_table(rows=500, features=1000):
    rng = np.random.default_rng(0)
    logs = rng.normal(size=(rows, 10)) @ rng.normal(size=(10, features)) / 4 + rng.normal(size=(rows, features))
    signal = logs @ rng.normal(size=features)
    labels = {
        "sample": [f"s{row}" for row in range(rows)],
        "study": np.repeat(["Our lab", "Partner", "Last year"], [rows // 5, 2 * rows // 5, 2 * rows // 5]),
        "outcome": (signal / signal.std() + rng.normal(0, 0.5, rows)).round(3),
    }
    counts = pd.DataFrame(rng.poisson(np.exp(logs + 3)), columns=[f"gene{j + 1}" for j in range(features)])
    return pd.concat([pd.DataFrame(labels), counts], axis=1)


def timed(window, act):
    loop, session = QEventLoop(), window.session
    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: session.busy or window.tasks.busy or loop.quit())
    start = perf_counter()
    act()
    timer.start()
    loop.exec()
    timer.stop()
    window.repaint()
    return perf_counter() - start


def steps(window, folder):
    """Each step's name and what the user does, in order."""
    session, results, menus = window.session, window.answer_page.results, window.menus

    def choosing(name, act):
        def step():
            path = folder / name
            with patch.multiple(
                places, **dict.fromkeys(("ask_to_open", "ask_to_save", "ask_for_folder"), lambda *_: path)
            ):
                act()

        return step

    def choose(**options):
        return lambda: session.apply(replace(session.choices.options, **options))

    def export_figures():
        menus.figures.trigger()
        window.findChild(FigureDialog).accept()

    def export_model():
        menus.model.trigger()
        window.findChild(ModelDialog).accept()

    yield "Open 500 × 1,000 and answer", lambda: window.project.open([folder / "lab.csv"])
    for title in list(results.sections)[1:]:
        yield f"Show the tab {title}", lambda title=title: results.show_tab(title)
    results.show_tab("Plan")
    yield "Set a goal", lambda: session.set_aim(Goal("r2", 0.6), Budget())
    yield "Undo that", menus.undo.trigger
    yield "Change the measure", lambda: session.set_aim(None, Budget(measure="rmse"))
    yield "Change the price", lambda: session.set_aim(None, Budget(50))
    yield "Change to 95% intervals", choose(level=95)
    yield "Change the strategy", choose(strategy=Strategy.ENSEMBLE)
    yield "Change the preparation", choose(strategy=None, prepare="log-ratios")
    yield "Leave a sample out", choose(prepare="auto", left_out=(("Our lab", "s0"),))
    yield "Change the target", lambda: session.apply(RoleChange("target", "Partner"))
    yield "Predict 100 samples", choosing("new.csv", menus.predict.trigger)
    yield (
        "Export the predictions",
        choosing("p.csv", (dialog := window.findChild(PredictionsDialog)).export_button.click),
    )
    dialog.reject()
    yield "Export the coefficients", choosing("coefficients.csv", menus.coefficients.trigger)
    figure = results.sections["Plan"].section.figures[0]
    for kind in ("png", "svg", "pdf", "csv"):
        save = choosing(f"figure.{kind}", lambda kind=kind: window.exports.save_figure(figure, kind))
        yield f"Export a figure as {kind.upper()}", save
    yield "Export all figures", choosing("figures", export_figures)
    for kind in ("pdf", "html"):
        yield f"Save the report as {kind.upper()}", choosing(f"report.{kind}", menus.report.trigger)
    yield "Save the report with each source left out", choosing("full.pdf", menus.full_report.trigger)
    yield "Export the model", choosing("lab.poolwise-model", export_model)
    yield "Save the project", choosing("work.poolwise", menus.save.trigger)
    window.project.start_anew()
    yield "Open the project", lambda: window.project.open([folder / "work.poolwise"])
    yield "Explore this scenario", menus.explore.trigger
    menus.answer_page.trigger()
    yield "Answer for all three studies", lambda: session.apply(RoleChange("more_targets", EACH_TARGET))
    yield "Select another of them", lambda: session.select(1)
    yield "Split a budget between them", lambda: session.set_aim(None, Budget(affordable=100))
    menus.undo.trigger()
    yield "Undo a change of the data, until its answer shows", lambda: (menus.undo.trigger(), session.cancel())


def measure():
    """{step: seconds}. An example is analysed first, since the program loads its libraries while the user looks."""
    application = create_application()
    with TemporaryDirectory() as name:
        QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, name)
        folder, table = Path(name), lab_table()
        table.to_csv(folder / "lab.csv", index=False)
        table.head(100).to_csv(folder / "new.csv", index=False)
        window = MainWindow()
        window.resize(1366, 700)
        window.show()
        timed(window, lambda: window.project.open_example(EXAMPLES[0]))
        seconds = {}
        for step, act in steps(window, folder):
            application.processEvents()
            seconds[step] = timed(window, act)
            assert window.session.analysis, step
        written = {path.name for path in folder.iterdir()}
        assert written >= {"p.csv", "coefficients.csv", "figure.svg", "figures", "report.pdf", "work.poolwise"}
        window.close_without_saving()
    return seconds


if __name__ == "__main__":
    print("| Step | Seconds |\n|---|---|")
    print(*(f"| {step} | {seconds:.3f} |" for step, seconds in measure().items()), sep="\n")
