"""What a scientist does with an installed Poolwise. It is the same on every system."""

import json
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from installer.acceptance.expectations import differences, expect, expect_equal, says
from installer.acceptance.screen import Screen, read_picture
from installer.bundle import check_self_test
from installer.project import BUILD, NOTICES_FILE, PYTHON_VERSION, ROOT, RUNTIME_FOLDER, VERSION
from installer.shell import Command, Failure, require_programs, run, step

EXAMPLE = ROOT / "resources/examples/simulated-pooling-helps.csv"
EXAMPLE_OPTIONS = ("--outcome", "protein", "--study", "study", "--id", "sample", "--target", "Our lab")
PROJECT = "étude de blé.poolwise"
MODEL = "étude de blé.poolwise-model"
_COUNTS = ROOT / "resources/examples/simulated-case-control-counts.csv"
_COUNTS_OPTIONS = ("--outcome", "diagnosis", "--study", "study", "--id", "sample", "--target", "Our lab")
_OLD_PROJECTS = sorted((ROOT / "tests/fixtures").glob("*.poolwise"))
_PAGES = (
    ("Data", "ctrl+2", "Table Plots Decisions Roles Outcome Feature struck rows"),
    ("Explore", "ctrl+3", "How well new samples of your study are predicted"),
)
"""Each page's name, the keys that turn to it, and words that it shows."""


@dataclass(frozen=True)
class Data:
    table: Path = EXAMPLE
    options: Sequence[str] = EXAMPLE_OPTIONS


@dataclass(frozen=True)
class Installation:
    folder: Path
    documents: Path
    program: Command  # The words that start the command line, working in `documents`.

    def run(self, *words: str, status: int = 0) -> str:
        return run([*self.program, *words], status=status)


def use_command_line(installation: Installation, data: Data, evidence: Path) -> str:
    """Saves PROJECT among the documents, and returns its recommendation. Exports are copied to `evidence`."""
    require_programs("uv", "pdftotext", "pdftoppm", "rsvg-convert")

    def as_from_source(*words: str) -> Any:
        answer = json.loads(installation.run(*words, "--json"))
        reference = _run_from_source([*words, "--json"], installation.documents)
        faults = list(differences(answer, json.loads(reference)))
        expect(not faults, "The installed program disagrees with the source on Linux:\n" + "\n".join(faults))
        return answer

    with step("Its version, resources and licence notices are right"):
        expect_equal(installation.run("--version").strip(), f"Poolwise {VERSION}", "The version")
        _check_contents(installation.folder)
    with step("Its self-test passes"):
        check_self_test(installation.run("self-test"))
    with step("It refuses a missing file"):
        installation.run("recommend", "absent.csv", status=2)
    with step(f"Its recommendation for {data.table.name} equals the source's on Linux"):
        table = f"mesures d'été{data.table.suffix}"
        shutil.copy(data.table, installation.documents / table)
        recommendation = str(as_from_source("recommend", table, *data.options)["recommendation"]["text"])
    with step("It reads a table in an old Windows encoding"):
        # This needs the encoding detector's data files, which no import would miss.
        name = "Notre équipe à Besançon"
        text = EXAMPLE.read_text(encoding="utf-8").replace(EXAMPLE_OPTIONS[-1], name)
        (installation.documents / "cp1252.csv").write_text(text, encoding="cp1252")
        as_from_source("recommend", "cp1252.csv", *EXAMPLE_OPTIONS[:-1], name)
    with step("It analyses raw counts with a two-valued outcome, as the source does"):
        shutil.copy(_COUNTS, installation.documents)
        auc = as_from_source("recommend", _COUNTS.name, *_COUNTS_OPTIONS)["recommendation"].get("auc")
        expect(auc and 0.5 < auc["low"] < auc["value"] <= auc["high"] <= 1, f"The AUC is {auc}.")
    for project in _OLD_PROJECTS:
        with step(f"It opens the earlier project {project.name}, with the results that were saved"):
            shutil.copy(project, installation.documents)
            saved = json.loads(project.with_suffix(".json").read_text(encoding="utf-8"))
            opened = as_from_source("recommend", project.name)
            found = opened | {"auc": opened["recommendation"].get("auc")}
            for key in saved.keys() & {"snr", "ssr", "auc"}:
                expect_equal(list(differences(found[key], saved[key])), [], f"Differences in the saved {key.upper()}")
    with step("It simulates leave-one-out ridge, which calls LAPACK directly, as the source does"):
        setting = "--features 400 --target-size 40 --source-size 60 --snr 5 --ssr 0.2 --penalty leave-one-out"
        as_from_source("risk", *setting.split(), "--simulate", "3")
    with step("It exports figures, a report and a project, and predicts from that project"):
        figures, report = "figures d'été", "résumé.pdf"
        installation.run("recommend", table, *data.options, "--plots", figures, "--report", report, "--save", PROJECT)
        predicted = installation.run("predict", PROJECT, table).splitlines()
        expect(len(predicted) > 1, "The saved project predicts nothing.")
        _check_figures(Path(shutil.copytree(installation.documents / figures, evidence / "figures")))
        _check_report(Path(shutil.copy(installation.documents / report, evidence / "report.pdf")), recommendation)
    with step("It exports a model that predicts as the project does, and validates it as the source does"):
        installation.run("recommend", PROJECT, "--export-model", MODEL)
        expect_equal(installation.run("predict", MODEL, table).splitlines(), predicted, "The model's predictions")
        # The search for rows that the studies already hold is the one use of SciPy's trees.
        as_from_source("recommend", PROJECT, "--predict", table)
    return recommendation


@contextmanager
def open_window(command: Command, screen: Screen, recommendation: str, screenshot: Path) -> Iterator[None]:
    """Waits until the window shows the recommendation, visits its pages, and afterwards quits it from the keyboard."""
    with screenshot.with_suffix(".log").open("wb") as output:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        with step("The window opens the project and shows its recommendation"):
            window = screen.await_window("Poolwise$")
            screen.await_words(recommendation, screenshot)
        for page, keys, words in _PAGES:
            with step(f"The window shows its {page} page"):
                screen.press(window, keys)
                screen.await_words(words, screenshot.with_stem(f"{screenshot.stem}-{page.lower()}"))
        yield
        with step("The window quits cleanly"):
            screen.press(window, "ctrl+q")
            expect_equal(process.wait(timeout=120), 0, "The exit status")
    finally:
        process.kill()


def expect_no_error_log(settings: Path) -> None:
    """The window survives an unexpected exception, so only its log tells of one."""
    if (log := settings / "Poolwise/errors.log").exists():
        raise Failure(f"The window met an error:\n{log.read_text(encoding='utf-8')}")


def _run_from_source(words: Sequence[str], folder: Path) -> str:
    uv: Command = ["uv", "run", "--project", ROOT, "--locked", "--no-dev", "--python", PYTHON_VERSION]
    return run([*uv, "poolwise", *words], cwd=folder, env={"UV_PROJECT_ENVIRONMENT": str(BUILD / "reference")})


def _check_contents(folder: Path) -> None:
    for source in (ROOT / "resources").rglob("*"):
        if source.is_file() and source.suffix not in (".py", ".pyc"):
            shipped = folder / RUNTIME_FOLDER / source.relative_to(ROOT)
            expect(shipped.is_file() and shipped.read_bytes() == source.read_bytes(), f"{shipped} is missing or old.")
    notices = (folder / NOTICES_FILE).read_text(encoding="utf-8")
    licences = ("GNU LESSER GENERAL PUBLIC LICENSE", "PYTHON SOFTWARE FOUNDATION", "NumPy Developers", "OpenBLAS")
    parts = ("crates/calamine/", "The licence Apache-2.0", "Code inside pysimdjson", "Florian Loitsch", "Lucide Icons")
    for words in (*licences, *parts):
        expect(words in notices, f"The licence notices lack “{words}”.")


def _check_figures(folder: Path) -> None:
    """Draws the figures with renderers other than Qt's, which forgives its own mistakes."""
    figures = sorted(folder.iterdir())
    missing = {".csv", ".pdf", ".png", ".svg"} - {figure.suffix for figure in figures}
    expect(not missing, f"No figure was exported as {missing}.")
    for figure in figures:
        picture = figure.with_name(f"{figure.name}.png")
        if figure.suffix == ".svg":
            run(["rsvg-convert", "--width=900", "--background-color=white", "--output", picture, figure])
        elif figure.suffix == ".pdf":
            run(["pdftoppm", "-png", "-singlefile", "-scale-to", "900", figure, figure])
        elif figure.suffix == ".png":
            run(["convert", figure, "-resize", "900", picture])
        else:
            continue
        words = re.findall(r"[A-Za-z]{4,}", read_picture(picture))
        expect(len(words) >= 3, f"No labels can be read in {picture}.")


def _check_report(report: Path, recommendation: str) -> None:
    run(["pdftoppm", "-png", "-singlefile", "-r", "100", report, report.with_suffix("")])
    expect(says(run(["pdftotext", report, "-"]), recommendation), f"The text of {report} lacks the recommendation.")
    expect(says(read_picture(report.with_suffix(".png")), recommendation), f"Page 1 of {report} cannot be read.")
