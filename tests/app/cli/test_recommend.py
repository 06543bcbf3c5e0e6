import json
import re

import numpy as np
import pandas as pd
import pytest

from app.main import main
from engine.presentation.importing.examples import EXAMPLES

EXAMPLE = EXAMPLES[0].request.files[0].origin
ROLES = ["--outcome", "protein", "--study", "study", "--id", "sample", "--target", "Our lab"]


@pytest.fixture
def table():
    return pd.read_csv(EXAMPLE).iloc[:, :40]


@pytest.fixture
def recommend(tmp_path, capsys):
    def run(tables, *options):
        for name, each in tables.items():
            each.to_csv(tmp_path / name, index=False)
        status = main(["recommend", *(str(tmp_path / name) for name in tables), *map(str, options)])
        return status, *capsys.readouterr()

    return run


def strict(text):
    return json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


def test_json_has_the_documented_names(recommend, table):
    status, out, _ = recommend({"all.csv": table}, *ROLES, "--goal-r2", 0.99, "--json")
    result = strict(out)
    assert status == 0
    assert result["features"] == 37
    assert [(s["name"], s["role"], s["size"]) for s in result["studies"]] == [
        ("Our lab", "target", 50),
        ("Partner lab", "source", 120),
    ]
    assert len(result["strategies"]) == 9
    for each in [result["snr"], result["ssr"]["Partner lab"], *(s["rmse"] for s in result["strategies"].values())]:
        assert each["low"] <= each["value"] <= each["high"]
    advice = result["recommendation"]
    assert advice["rmse"] == result["strategies"][advice["strategy"]]["rmse"]
    assert set(result["debiased_lasso"]) >= {"snr", "ssr"}
    assert set(result["interpolator"]) >= {"pool", "best_target_size"}
    sizes = result["sample_size"]
    assert (sizes["goal_r2"], sizes["reachable"], sizes["needed"]["value"]) == (0.99, False, None)
    assert {"size": 50, "rmse": pytest.approx(advice["rmse"], rel=0.02), "chance": 0} in sizes["curve"]


def test_one_file_a_study_gives_the_one_tables_answer(recommend, table):
    files = {f"{name}.csv": rows.drop(columns="study") for name, rows in table.groupby("study")}
    apart = strict(recommend(files, "--outcome", "protein", "--json")[1])
    assert apart["recommendation"] == strict(recommend({"all.csv": table}, *ROLES, "--json")[1])["recommendation"]


def test_predictions_keep_the_row_order_and_are_as_good_as_claimed(recommend, tmp_path):
    table = pd.read_csv(EXAMPLE)
    new = table[table.study == "Our lab"].sample(15, random_state=0)
    new.drop(columns=["protein", "study"]).to_csv(tmp_path / "new.csv", index=False)
    result = strict(
        recommend({"all.csv": table.drop(new.index)}, *ROLES, "--predict", tmp_path / "new.csv", "--json")[1]
    )
    error = np.sqrt(np.mean((result["predictions"] - new.protein) ** 2))
    assert error < min(0.75 * new.protein.std(), 1.3 * result["recommendation"]["rmse"]["high"])


def test_a_new_sample_in_other_units_is_called_out(recommend, table, tmp_path):
    new = table.head(3).copy()
    new.iloc[1, 3:] *= 1000
    new.to_csv(tmp_path / "new.csv", index=False)
    notes = strict(recommend({"all.csv": table}, *ROLES, "--predict", tmp_path / "new.csv", "--json")[1])["notes"]
    assert [note for note in notes if "1 new sample" in note and '"S002"' in note]


def test_repeated_ids_are_not_taken_for_studies_and_percentages_are_explained(recommend, table):
    own = table.head(48).drop(columns="study").assign(sample=[f"family {i // 4}" for i in range(48)])
    result = strict(recommend({"own.csv": own.assign(protein=own.protein.map("{}%".format))}, "--json")[1])
    assert [study["size"] for study in result["studies"]] == [48]
    assert any("come from 12 samples" in note for note in result["notes"])
    assert any("0.01 is 1%" in note for note in result["notes"])


def test_a_target_alone_gets_snr_and_a_sample_size_in_words(recommend):
    table = pd.read_csv(EXAMPLE)  # Its first few features alone show no clear signal.
    status, out, _ = recommend({"own.csv": table[table.study == "Our lab"]}, *ROLES, "--details")
    assert status == 0
    assert "signal-to-noise ratio (SNR) is" in out
    assert "Nothing to pool" in " ".join(out.split())


@pytest.mark.parametrize(
    ("spoil", "options", "cause"),
    [
        (lambda t: t.rename(columns={"protein": "fat"}), [], "protein"),
        (lambda t: t.assign(protein=["high", "low"] * 84 + ["mid"] * 2), [], "protein"),
        (lambda t: t.assign(protein=3.0), [], "protein"),
        (lambda t: t.iloc[47:], [], "Our lab"),
        (lambda t: t.assign(sample=["a", "b"] * 25 + list(t["sample"][50:])), [], "2 distinct samples"),
        (lambda t: t, ["--goal-r2", 90], "between 0 and 1"),
        (lambda t: t, ["--goal-rmse", "nan"], "positive"),
    ],
)
def test_bad_input_names_its_cause(recommend, table, spoil, options, cause):
    status, out, err = recommend({"all.csv": spoil(table)}, *ROLES, *options)
    assert (status, out) == (2, "")
    assert cause in err


def test_studies_with_no_shared_features_are_refused(recommend, table):
    files = {"a.csv": table.iloc[:50, [2, 3, 4]], "b.csv": table.iloc[50:, [2, 5, 6]]}
    status, _, err = recommend(files, "--outcome", "protein")
    assert status == 2
    assert "feature" in err


def test_the_size_and_model_options_reach_the_answer(recommend, table):
    def answer(*options):
        return strict(recommend({"all.csv": table}, *ROLES, "--json", *options)[1])

    usual = answer()
    other = answer("--strategy", "pooled", "--prepare", "unscaled", "--samples-per-percent", 200, "--afford", 33)
    assert other["recommendation"]["strategy"] == "pooled" != other["recommendation"]["advised"]
    assert other["sample_size"]["worthwhile"]["value"] > usual["sample_size"]["worthwhile"]["value"]
    assert 33 in [step["added"] for step in other["sample_size"]["steps"]]
    assert "unscaled" in json.dumps(other["preparation"])


def test_cases_and_controls_get_an_auc_and_new_ones_their_agreement(recommend, tmp_path):
    counts = pd.read_csv(EXAMPLES[4].request.files[0].origin)
    counts.tail(120).to_csv(new := tmp_path / "new.csv", index=False)
    roles = ("--outcome", "diagnosis", *ROLES[2:])
    result = strict(recommend({"all.csv": counts.head(210)}, *roles, "--predict", new, "--json")[1])
    misses = np.array(result["predictions"]) - (counts.diagnosis.tail(120) == "case")
    assert (result["event"], result["recommendation"]["auc"]["low"] > 0.5) == ("case", True)
    assert result["agreement"]["rmse"] == pytest.approx(np.sqrt(np.mean(misses**2)))
    assert result["agreement"]["bias"] == pytest.approx(misses.mean())


def test_the_answer_is_short_unless_details_are_asked_for(recommend, table):
    short, full = (recommend({"all.csv": table}, *ROLES, *more)[1] for more in ([], ["--details"]))
    assert (len(short.splitlines()) < 45, "--details" in short, "Lasso" in short) == (True, True, False)
    assert (full[:500], "debiased Lasso" in full) == (short[:500], True)


def test_the_papers_estimate_is_not_printed_where_it_fails(recommend):
    arguments = {"all.csv": pd.read_csv(EXAMPLE)}, *ROLES
    found = strict(recommend(*arguments, "--json")[1])["debiased_lasso"]
    text = " ".join(recommend(*arguments, "--details")[1].split())
    assert min(found["snr"], *found["ssr"].values()) < 0
    assert (text.count("fails here"), "impossible" in text, re.findall(r"S[NS]R (?:is|of) [-−]", text)) == (
        1,
        False,
        [],
    )


def test_the_terminal_says_first_that_the_target_was_a_guess(recommend, table):
    guessed, named = (recommend({"all.csv": table}, *roles)[1] for roles in (ROLES[:-2], ROLES))
    assert re.match(r'Took "Our lab" as the target.*--target\.\nPredicting', guessed, re.DOTALL)
    assert named.startswith('Predicting "protein" for "Our lab"')


def test_the_terminal_follows_the_measure_and_refuses_one_that_does_not_suit(recommend):
    table = pd.read_csv(EXAMPLE)
    assert re.search(r"How good is it today\? +RMSE ", recommend({"all.csv": table}, *ROLES, "--measure", "rmse")[1])
    status, _, error = recommend({"all.csv": table}, *ROLES, "--measure", "auc")
    assert (status, "Choose from: r2, r, rmse" in error) == (2, True)
