"""Files and options that would give a wrong answer if they were taken at their word."""

import json

import numpy as np
import pandas as pd
import pytest

from app.main import main
from engine.advice import clean


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """The JSON, or else the message."""
    monkeypatch.chdir(tmp_path)

    def recommend(*words, **tables):
        for name, table in tables.items():
            table.to_csv(f"{name}.csv", index=False)
        status, (out, error) = main(["recommend", *words, "--json"]), capsys.readouterr()
        return error if status else json.loads(out)

    return recommend


def study(size=60, features=30, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(size, features))).add_prefix("g")
    return table.assign(y=20 + 2 * table.g0 + table.g1 + 0.5 * rng.normal(size=size))


ILL = np.arange(60) % 2 == 0
CASES = study().assign(y=np.where(ILL, "case", "control"))


@pytest.mark.parametrize(
    ("column", "labels"),
    [
        ("plate", ("left", "right")),
        ("batch", ("B1", "B2")),
        ("SeqRun", (1, 2)),
        ("extraction date", ("2021-03-04", "2022-08-09")),
        ("prep", ("K07", "K11")),
    ],
)
@pytest.mark.parametrize("strays", [0, 2])
def test_a_batch_that_coincides_with_the_outcome_is_a_question(run, column, labels, strays):
    table = CASES.assign(site="mine", **{column: np.where(ILL ^ (np.arange(60) < strays), *labels)})
    words = "data.csv", "--outcome", "y", "--study", "site"
    assert f'--ignore "{column}"' in run(*words, data=table)
    assert any(
        f'"{column}" coincides' in note for note in run(*words, "--ignore", column, "--save", "a.poolwise")["notes"]
    )
    assert run("a.poolwise")["recommendation"]


def test_such_a_batch_is_not_taken_for_the_studies(run):
    table = CASES.assign(batch=np.where(ILL, "B1", "B2"))
    assert '"batch" coincides' in run("data.csv", "--outcome", "y", data=table)
    assert len(run("data.csv", "--outcome", "y", "--ignore", "batch")["studies"]) == 1


def test_mixed_batches_and_a_restated_outcome_are_no_question(run):
    table = CASES.assign(plate=["P1", "P1", "P2", "P2"] * 15, disease=np.where(ILL, "cancer", "healthy"))
    assert not any("coincides" in note for note in run("data.csv", "--outcome", "y", data=table)["notes"])


@pytest.mark.parametrize(
    "resaved",
    [
        lambda table: table,
        lambda table: table.round(3).iloc[::-1],
        lambda table: table.assign(g2=table.g2 + 1, id=[f"S{i}" for i in table.index]),
    ],
    ids=["the same file", "rounded and sorted", "scanned again"],
)
@pytest.mark.parametrize("two_valued", [False, True])
def test_rows_that_were_fitted_are_no_validation(run, resaved, two_valued):
    table = study()
    table = table.assign(y=np.where(table.y > 20, "yes", "no")) if two_valued else table
    table.loc[::7, "g3"] = np.nan
    new, fitted = resaved(table), table[:40].assign(id=[f"S{i}" for i in range(40)])
    answer = run("data.csv", "--outcome", "y", "--predict", "new.csv", "--save", "a.poolwise", data=fitted, new=new)
    observed, unseen = (new.y == "yes") * 1 if two_valued else new.y, new.index >= 40
    assert answer["agreement"]["samples"] == 20
    assert answer["agreement"]["rmse"] == pytest.approx(
        np.sqrt(np.mean((answer["predictions"] - observed)[unseen] ** 2))
    )
    assert run("a.poolwise", "--predict", "new.csv")["agreement"] == answer["agreement"]
    assert run("a.poolwise", "--predict", "data.csv")["agreement"] is None


def test_new_samples_that_reuse_ids_or_levels_are_still_new(run):
    old, new = ((study(seed=seed)[["g0", "g1", "g2", "y"]] > [0, 0, 0, 20]).astype(int) for seed in (0, 1))
    old, new = (each.assign(id=[f"S{i}" for i in each.index]) for each in (old, new[:15]))
    assert run("data.csv", "--outcome", "y", "--predict", "new.csv", data=old, new=new)["agreement"]["samples"] == 15


def test_a_sample_with_no_id_is_named_by_its_row_in_the_file_and_can_be_kept(run):
    table = study()
    table.loc[[2, 5], "y"], table.loc[17, "y"] = np.nan, 204
    for more in ([], ["--ignore", "g7"]):
        answer = run("data.csv", "--outcome", "y", *more, data=table)
        assert answer["set_aside"] == [{"study": "data", "sample": "row 19", "value": '204 in "y"'}]
    answer = run("data.csv", "--outcome", "y", "--keep", "row 19")
    assert (answer["studies"][0]["used"], answer["set_aside"]) == (58, [])
    assert 'no sample called "row 99"' in run("data.csv", "--outcome", "y", "--keep", "row 99")


@pytest.mark.parametrize("option", ["--study", "--id", "--group", "--predict"])
def test_a_second_value_does_not_replace_the_first(run, option):
    assert f'{option} takes one value, and was given "y" and "g0"' in run("data.csv", option, "y", option, "g0")


def test_running_out_of_memory_is_a_message(run, monkeypatch):
    monkeypatch.setattr(clean, "check_size", lambda _: np.empty(2**55, np.uint8))
    assert "not enough memory" in run("data.csv", "--outcome", "y", data=study())
