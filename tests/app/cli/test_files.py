import argparse
import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from app.cli import export_options, recommend
from app.main import main
from engine.presentation.figures.figure_options import FigureOptions
from tests.small_lab import FEATURE, OPTIONS, OUTCOME, SOURCE, TARGET, lab_table

TABLE = lab_table()
FOR_THE_SOURCE = [SOURCE if word == TARGET else word for word in OPTIONS]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, qapp):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("lab.csv", index=False)
    return tmp_path


@pytest.fixture
def answer(capsys):
    def run(*words):
        assert main(["recommend", *words, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_everything_is_written_with_no_display(folder):
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and "QT_" not in name}
    files = ["--plots", "figures", "--plot-dpi", "300", "--report", "report.pdf", "--save", "lab.poolwise"]
    command = [sys.executable, "-m", "app", "recommend", "lab.csv", *OPTIONS, *files, "--json"]
    done = subprocess.run(command, env=environment, capture_output=True, check=True)
    assert json.loads(done.stdout)["features"] == 12
    assert sorted(path.name for path in folder.iterdir()) == ["figures", "lab.csv", "lab.poolwise", "report.pdf"]
    keys = {"sample-size", "strategies", "predicted-observed", "pooling-gain", "interpolator-map", "principal-axes"}
    for kind in ("png", "svg", "pdf", "csv"):
        assert {path.stem for path in folder.glob(f"figures/*.{kind}")} >= keys


def test_a_preset_sizes_the_figures_unless_an_option_does():
    def options(*words):
        export_options.add_arguments(parser := argparse.ArgumentParser())
        return export_options.figure_options(parser.parse_args(words))

    assert (options(), options("--plot-for", "journal").titled) == (FigureOptions(), False)
    slide = options("--plot-for", "slide", "--plot-width", "200")
    assert (slide.width_mm, slide.dpi, slide.zoom) == (200, 300, 1.6)


def test_a_project_answers_alike_with_neither_the_table_nor_an_analysis(folder, answer, monkeypatch):
    TABLE.head().to_csv("new.csv", index=False)
    first = answer("lab.csv", *OPTIONS, "--goal-r2", "0.8", "--save", "lab.poolwise", "--predict", "new.csv")
    (folder / "lab.csv").unlink()
    monkeypatch.setattr(recommend, "_analyse", None)
    assert answer("lab.poolwise", *OPTIONS, "--predict", "new.csv") == first
    answer("lab.poolwise", "--goal-r2", "0.5", "--save", "lab.poolwise")
    assert answer("lab.poolwise")["sample_size"]["goal_r2"] == 0.5


def test_a_project_can_be_given_another_target(answer):
    answer("lab.csv", *OPTIONS, "--save", "lab.poolwise")
    changed = answer("lab.poolwise", "--target", SOURCE)
    assert [forecast["model"]["target"] for forecast in changed["forecasts"]] == [TARGET]
    assert changed | {"forecasts": []} == answer("lab.csv", *FOR_THE_SOURCE)


def test_the_coefficients_give_the_predictions_in_the_original_units(answer):
    (new := lab_table(seed=5)).to_csv("new.csv", index=False)
    result = answer("lab.csv", *OPTIONS, "--predict", "new.csv", "--predictions", "p.csv", "--coefficients", "c.csv")
    terms, predictions = pd.read_csv("c.csv", index_col=0).Coefficient, pd.read_csv("p.csv")
    slopes = terms.drop("(intercept)").rename({f"'{FEATURE}": FEATURE})
    assert f"'{FEATURE}" in terms
    assert list(predictions.Sample) == list(new.id)
    for values in (terms["(intercept)"] + new[slopes.index] @ slopes, result["predictions"]):
        np.testing.assert_allclose(predictions[f"Predicted {OUTCOME}"], values)
    assert new[OUTCOME].between(predictions["Low (90%)"], predictions["High (90%)"]).mean() > 0.75


def test_a_summary_is_described_then_saved_and_pooled(folder, answer, capsys):
    assert main(["summarise", "lab.csv", *FOR_THE_SOURCE, "--save", "theirs.poolwise-summary"]) == 0
    said = " ".join(capsys.readouterr().out.split())
    assert said.index("not anonymisation") < said.index("same samples") < said.index("Saved")
    TABLE[TABLE.site == TARGET].to_csv("ours.csv", index=False)
    pooled = answer("ours.csv", "theirs.poolwise-summary", *OPTIONS, "--save", "both.poolwise")
    assert pooled["ssr"][SOURCE] == pytest.approx(answer("lab.csv", *OPTIONS)["ssr"][SOURCE], abs=0.2)
    (folder / "theirs.poolwise-summary").unlink()
    assert list(answer("both.poolwise", "--ignore", "f1")["ssr"]) == [SOURCE]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--coefficients", "./lab.csv"], "one of your inputs"),
        (["--report", "lab.csv"], "one of your inputs"),
        (["--save", "lab.csv"], "one of your inputs"),
        (["--predict", "strategies.csv", "--predictions", "strategies.csv"], "one of your inputs"),
        (["--predict", "strategies.csv", "--plots", "."], "one of your inputs"),
        (["--predict", "lab.csv", "--predictions", "a.csv", "--coefficients", "a.csv"], "same name"),
        (["--predictions", "a.csv"], "needs --predict"),
        (["--report", "report.doc"], ".pdf or .html"),
        (["--report", "absent/report.pdf"], "folder does not exist"),
        (["--plots", "lab.csv"], "Cannot make the folder"),
        (["--plots", "figures", "--plot-dpi", "72"], "300 to 1200"),
        (["--plots", "figures", "--plot-width", "nan"], "70 to 250"),
    ],
)
def test_a_bad_destination_is_refused_and_nothing_is_touched(folder, capsys, options, words):
    TABLE.head().to_csv("strategies.csv", index=False)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert main(["recommend", "lab.csv", *OPTIONS, *options]) == 2
    assert words in capsys.readouterr().err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_risk_draws_a_single_setting_along_a_range_with_its_simulation(folder, capsys):
    numbers = "--features 40 --target-size 10 --source-size 15 --snr 5 --ssr 0.2 --simulate 3"
    assert main(["risk", *numbers.split(), "--json", "--plots", "figures", "--plot-dpi", "300"]) == 0
    assert len(json.loads(capsys.readouterr().out)["points"]) == 1
    assert len(list(folder.glob("figures/*.pdf"))) == 6
    assert {"line", "point"} <= set(pd.read_csv("figures/risk.csv")["Drawn as"])
