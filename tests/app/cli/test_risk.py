import json

import numpy as np
import pytest

from app.main import main
from engine.explore.presets import preset, presets
from engine.explore.scenario_file import write_scenario

BASICS = "--features 600 --target-size 100 --source-size 200 --snr 5 --ssr 0.2"


@pytest.fixture
def risk(capsys):
    def run(options, *more):
        assert main(["risk", *options.split(), *more, "--json"]) == 0
        out, err = capsys.readouterr()
        assert not err
        return json.loads(out, parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))

    return run


def test_one_point(risk):
    result = risk(BASICS)
    (point,) = result["points"]
    assert [point[k] for k in ("features", "target_size", "source_size", "snr", "ssr")] == [600, 100, 200, 5, 0.2]
    assert point["target_only"]["bias"] == pytest.approx(5 * 500 / 600)
    assert point["target_only"]["variance"] == pytest.approx(100 / 499)
    assert point["pooled"]["risk"] == pytest.approx(2.5 + 300 / 299 + (599 * 200 - 200**2) / (600 * 299))
    assert point["best_target_size"] == pytest.approx(400 - np.sqrt(600**2 / 5 + 200 * 400 * 0.2))
    assert point["ensemble"]["simulated"] is point["ensemble"]["standard_error"] is None
    assert "pooling helps" in result["summary"]


def test_a_simulated_range_has_null_at_the_peak(risk):
    points = risk(f"{BASICS} --source-size 0:1000:250 --simulate 200 --seed 3")["points"]
    assert [point["source_size"] for point in points] == [0, 250, 500, 750, 1000]
    peak = points.pop(2)["pooled"]
    assert peak["risk"] is peak["simulated"] is None
    for result in (point[name] for point in points for name in ("target_only", "pooled", "ensemble")):
        assert result["simulated"] == pytest.approx(result["risk"], abs=4 * result["standard_error"])


@pytest.mark.parametrize(
    ("option", "values"),
    [("ssr 0:0.3:0.1", [0, 0.1, 0.2, 0.3]), ("features 10:35:10", [10, 20, 30, 35]), ("penalty 5:5:1", [5])],
)
def test_a_range_holds_both_ends(risk, option, values):
    assert [point[option.split()[0]] for point in risk(f"{BASICS} --{option}")["points"]] == values


def test_best_penalty(risk):
    (point,) = risk(f"{BASICS} --penalty best")["points"]
    assert point["penalty"] is None
    assert point["target_only"]["penalty"] == pytest.approx(600 / 5)


def test_options_override_a_scenario_file(risk, tmp_path):
    write_scenario(preset("song-1b").scenario, tmp_path / "my scenario.json")
    assert len(risk("--scenario", str(tmp_path / "my scenario.json"))["points"]) == 3 * 21
    assert (
        risk("--snr 5 --source-size 200 --scenario", str(tmp_path / "my scenario.json"))["points"]
        == risk(BASICS)["points"]
    )


def test_simulate_alone_takes_the_scenarios_replicates(risk):
    assert risk("--preset basics --source-size 5 --simulate")["scenario"]["replicates"] == 400


@pytest.mark.parametrize("name", [each.name for each in presets()])
def test_every_preset_prints_a_table(capsys, name):
    assert main(["risk", "--preset", name]) == 0
    scenario, rows = preset(name).scenario, capsys.readouterr().out.split("\n\n")[0].splitlines()
    assert len(rows) == 1 + len(scenario.sweep.values) * len(scenario.variants())
    assert len(set(map(len, rows))) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--features 600", "Give --target-size, --source-size, --snr, --ssr"),
        (f"{BASICS} --features 1.5", "--features must be a whole number"),
        (f"{BASICS} --snr -1", "--snr must be a number from 0"),
        (f"{BASICS} --snr nan", "--snr must be a number from 0"),
        (f"{BASICS} --snr 1:nan:1", "START:STOP:STEP"),
        (f"{BASICS} --snr 1:inf:1", "larger STEP"),
        (f"{BASICS} --features 2:1e999999:1", "larger STEP"),
        (f"{BASICS} --snr 0:1:1e-999999", "larger STEP"),
        (f"{BASICS} --snr 0:1e999999:1e-999999", "START:STOP:STEP"),
        (f"{BASICS} --features 1e999998:1e999999:1e999998", "--features must be a whole number"),
        (f"{BASICS} --snr 1:2", "START:STOP:STEP"),
        (f"{BASICS} --snr 1:2:0", "STEP must be above 0"),
        (f"{BASICS} --snr 0:1:1e-9", "larger STEP"),
        (f"{BASICS} --snr 1:2:1 --ssr 0:1:1", "Only one number may be a range"),
        (f"{BASICS} --penalty auto", "best, leave-one-out"),
        (f"{BASICS} --simulate -3", "replicates"),
        (f"{BASICS} --seed -3", "seed"),
        (f"{BASICS} --features 9999999 --source-size 999999 --penalty 1e-9 --simulate 1", "GB of memory"),
        ("--preset nothing", "Choose from: start, basics"),
        ("--scenario no-such-file.json", "Cannot read no-such-file.json"),
    ],
)
def test_bad_input(capsys, options, message):
    assert main(["risk", *options.split(), "--json"]) == 2
    out, err = capsys.readouterr()
    assert not out
    assert message in err


def test_a_spectrum_and_a_budget(capsys, tmp_path):
    (path := tmp_path / "values.txt").write_text("4\n" * 50 + "0.25\n" * 250)
    options = "--target-size 40 --source-size 60 --snr 5 --ssr 0.1 --penalty best --budget 9000 100 20"
    assert main(["risk", "--spectrum", str(path), *options.split(), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["scenario"]["band_shares"], found["points"][0]["features_per_sample"]) == ([50, 250], 3)
    assert 100 * found["best_split"]["target_size"] + 20 * found["best_split"]["source_size"] == 9000
