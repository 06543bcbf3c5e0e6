"""How quickly the real Explore page answers, painting included.

Run `python tests/benchmarks/explore_page.py` on a display, or with QT_QPA_PLATFORM=offscreen. It prints rows
for docs/speed.md.
"""

from dataclasses import replace
from time import perf_counter

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from app.explore.page import ExplorePage
from engine.explore import spectra
from engine.explore.curves import default_sweep
from engine.explore.from_estimates import EstimatedSource, scenario_from_estimates
from engine.explore.presets import preset
from engine.theory.parameters import Parameter
from engine.theory.scenario import Distribution
from widgets import theme

application = QApplication([])
theme.follow_system(application)


def run_until(done):
    """Run the event loop until `done()`, and give the longest time in which it could not turn."""
    loop, ticks = QEventLoop(), [perf_counter()]

    def tick():
        ticks.append(perf_counter())
        if done():
            loop.quit()

    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    return np.diff(ticks).max()


def run_for(seconds):
    end = perf_counter() + seconds
    return run_until(lambda: perf_counter() > end)


def row(what, seconds):
    print(f"| {what} | {np.median(seconds) * 1000:.1f} ms | {np.max(seconds) * 1000:.1f} ms |", flush=True)


def slider_moves(page, scenario, moves=30):
    page.show_scenario(replace(scenario, replicates=0))
    run_until(lambda: page.session.exploration.scenario == page.scenario)
    run_for(0.1)
    slider, times = page.panel.sections[0].controls["Shift (SSR)"].slider, []
    for move in range(moves):
        start = perf_counter()
        slider.setValue(60 + move)
        while page.session.exploration.scenario != page.scenario:
            application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        # The first turn lays out and marks what has changed; the second paints it.
        application.processEvents()
        application.processEvents()
        times.append(perf_counter() - start)
    return times


def at_features(scenario, features):
    scenario = replace(scenario, features=features, target_size=features // 6)
    scenario = scenario.with_value(Parameter.SOURCE_SIZE, features // 3)
    return replace(scenario, sweep=default_sweep(scenario, Parameter.SOURCE_SIZE))


def estimated(sources):
    ratios = np.random.default_rng(0).uniform(0.5, 2, (sources, 700))
    studies = [EstimatedSource(50 + 5 * k, 0.1 + 0.05 * k, 1 + 0.1 * k, ratios=ratios[k]) for k in range(sources)]
    return scenario_from_estimates(700, 40, 30, studies, np.geomspace(1e-9, 1, 12), np.geomspace(300, 1, 12))


def with_200_bands(scenario):
    own = tuple(np.geomspace(30, 1e-3, 200).tolist())
    scenario = spectra.with_bands(scenario, (1.0,) * 200, own, [own[::-1]])
    return spectra.with_along("signal_shares", scenario, spectra.Along.STRONGEST)


def cancellation(page, scenario, after):
    """Seconds until the page shows that it has stopped, and until the last worker has."""
    page.show_scenario(scenario)
    run_until(lambda: page.session.simulation.busy)
    run_for(after)
    start = perf_counter()
    page.job_bar.cancel_button.click()
    run_until(lambda: not page.job_bar.isVisible())
    shown = perf_counter() - start
    page.session.simulation.shut_down()
    return shown, perf_counter() - start


def main():
    print("| what | median | worst |\n|---|---|---|")
    page, basics = ExplorePage(), preset("basics").scenario
    page.resize(1366, 700)
    start = perf_counter()
    page.show()
    run_until(lambda: page.session.simulated)
    application.processEvents()
    row("First showing to first simulated points", [perf_counter() - start])

    for features in (600, 1_000_000):
        row(f"Slider, closed forms, p = {features:,}", slider_moves(page, at_features(basics, features)))
    for features in (600, 1_000_000):
        scenario = at_features(preset("tuned").scenario, features)
        row(f"Slider, solver, best penalty, four strategies, p = {features:,}", slider_moves(page, scenario))
    row("Slider, solver, covariate shift", slider_moves(page, preset("song-covariate-shift").scenario))
    row(
        "Slider, solver, best penalty and weight",
        slider_moves(page, replace(preset("tuned").scenario, source_weight=None)),
    )
    clusters = replace(preset("ramchandran-2-ridge-norms").scenario, compare=None)
    row("Slider, solver, cluster means, leave-one-out", slider_moves(page, clusters, 10))
    row("The same with three compared values", slider_moves(page, preset("ramchandran-2-ridge-norms").scenario, 10))
    for sources in (2, 20):
        row(f"Slider, solver, own spectra, {sources} sources", slider_moves(page, estimated(sources), 10))
    for name in ("basics", "tuned"):
        row(f"Slider, solver, 200 bands, {name}", slider_moves(page, with_200_bands(preset(name).scenario), 10))
    many = replace(preset("tuned").scenario, sources=tuple(replace(s, variances=None) for s in estimated(20).sources))
    row("Slider, solver, best penalty, four strategies, 20 sources", slider_moves(page, many, 10))
    row("Slider, closed forms, 20 sources", slider_moves(page, replace(basics, sources=many.sources), 10))

    long = {
        "default": replace(basics, replicates=10**6),
        "genotypes": replace(basics, replicates=10**6, distribution=Distribution.GENOTYPE),
        "Figure 2 with ridge": clusters,
        "the same on genotypes": replace(clusters, distribution=Distribution.GENOTYPE),
    }
    for name, scenario in long.items():
        page.show_scenario(scenario)
        run_until(lambda: page.session.simulation.busy)
        row(f"Longest stall in each second of simulating, {name}", [run_for(1) for _ in range(6)])
        shown, stopped = zip(*(cancellation(page, replace(scenario, seed=t), t) for t in (1, 2, 5)), strict=True)
        row(f"Cancel shown, {name}", shown)
        row(f"Cancel frees the cores, {name}", stopped)
    page.shut_down()


if __name__ == "__main__":
    main()
