"""Each decision is shown, and the option that it names reverses it."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest

from app.main import main
from tests.clinic import followed, trial
from tests.engine.data.lab_tables import with_cell

TABLE, RNG = trial(120, 50), np.random.default_rng(0)
CAGE, IN_LYON, FOLLOWED = np.arange(120) // 4, TABLE.site == "Lyon", followed(200, 100)[0]
CASES = {
    "gap_code": with_cell(TABLE, [0, 1], "weight", -999),
    "real_value": TABLE.assign(x=(dose := [9, *[0, 1, 2] * 3] * 12), protein=TABLE.protein + dose),
    "set_apart": TABLE.assign(**{"half known": TABLE.weight[::3]}),
    "unused_column": TABLE.assign(day=[f"2024-01-0{1 + row % 3}" for row in range(120)]),
    "group": TABLE.assign(cage=CAGE + 1, protein=TABLE.protein + 3 * RNG.normal(size=30)[CAGE]),
    "covariate": TABLE.assign(clinic=["A", "B"] * 60, protein=TABLE.protein + np.resize([0, 2], 120)),
    "units": TABLE.assign(glucose=TABLE.glucose.mask(IN_LYON, TABLE.glucose / 18)),
    "units of time": FOLLOWED.assign(os_months=FOLLOWED.os_months * np.where(FOLLOWED.site == "Lyon", 30, 1)),
    "slip": with_cell(TABLE, 3, "protein", 120),
    "repeats": pd.concat([TABLE, TABLE[:3]]),
    "skipped_rows": pd.concat([TABLE, pd.DataFrame({"sample": ["Total"], "protein": 1400, "weight": 9000})]),
    "coding": TABLE,
}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def recommend(*words):
        assert main(["recommend", *words]) == 0
        return capsys.readouterr().out

    return recommend


@pytest.mark.parametrize("case", CASES)
def test_a_decision_is_printed_if_it_moves_the_answer_and_its_option_undoes_it(run, case):
    CASES[case].to_csv("data.csv", index=False)
    words = ["data.csv", "--outcome", "protein" if "protein" in CASES[case] else "os_months", "--target", "Zürich"]

    def decisions(*more):
        return [d for d in json.loads(run(*words, *more, "--json"))["decisions"] if d["kind"] == case.split()[0]]

    (decision,) = decisions()
    printed = " ".join(run(*words).split())
    assert (f"{decision['text']} To undo this, give {decision['undo']}." in printed) == decision["moves_answer"]
    assert decision["moves_answer"] == (case not in ("unused_column", "coding"))
    assert decisions(*shlex.split(decision["undo"])) == []


def test_a_project_keeps_its_reading_and_the_cells_that_it_took_for_gaps(run):
    with_cell(TABLE, [0, 1], "glucose", 0).to_csv("data.csv", index=False)
    with_cell(TABLE, 0, "glucose", 0)[:1].drop(columns="protein").to_csv("one.csv", index=False)
    first = json.loads(
        run("data.csv", "--outcome", "protein", "--predict", "one.csv", "--save", "a.poolwise", "--json")
    )
    again = json.loads(run("a.poolwise", "--predict", "one.csv", "--json"))
    assert (again["predictions"], again["decisions"]) == (first["predictions"], first["decisions"])
    undone = json.loads(run("a.poolwise", "--real", "glucose=0", "--json"))
    assert [sum(study["filled"] for study in each["missing"]["studies"]) for each in (first, undone)] == [2, 0]
