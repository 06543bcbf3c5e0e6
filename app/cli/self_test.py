"""`poolwise self-test`: runs each part of the program on inputs whose answers are known."""

import argparse
import os
import traceback

import numpy as np

from app.system_libraries import require_qt_libraries
from engine.advice.analyse import analyse
from engine.advice.analysis import Analysis
from engine.data.loading import load_studies
from engine.examples import EXAMPLES
from engine.simulation.run import simulate
from engine.strategies import Strategy
from engine.theory.cases import Cases
from engine.theory.risks import expected_risks
from engine.theory.scenario import Scenario, Source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(arguments: argparse.Namespace) -> int:
    failures = 0
    for check in (_advice, _simulation, _window):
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


def _analysed(example: int) -> Analysis:
    return analyse(load_studies(EXAMPLES[example].request))


def _advice() -> str:
    _require(_analysed(0).recommendation.sources, "a like source was not pooled")
    _require(not _analysed(1).recommendation.sources, "an unrelated source was pooled")
    return "a like source is pooled, and an unrelated one is not"


def _simulation() -> str:
    scenario = Scenario(features=60, target_size=15, snr=5, sources=(Source(20, 0.2),), replicates=400)
    theory = expected_risks(Cases.swept(scenario))[Strategy.POOLED]
    simulated = simulate(scenario)[0].risk(Strategy.POOLED)
    miss = np.abs(simulated.mean - theory.bias - theory.variance)
    _require((miss < 5 * simulated.standard_error).all(), "simulation and theory disagree")
    return "simulation agrees with theory"


def _window() -> str:
    require_qt_libraries(on_screen=False)
    os.environ["QT_QPA_PLATFORM"] = "offscreen"

    from app.startup import create_application
    from engine.advice.plan import plan
    from widgets.advice.results import Results

    create_application()
    analysis, results = _analysed(2), Results()
    results.show_analysis(analysis, plan(analysis))
    results.resize(1000, 700)
    picture = results.grab().toImage()
    colours = {picture.pixel(x, y) for x in range(0, picture.width(), 7) for y in range(0, picture.height(), 7)}
    _require(len(colours) > 10, "the page is blank")
    return "the results page draws"
