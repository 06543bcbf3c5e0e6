"""Several outcomes, classes and targets at once."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from app.main import main
from tests.grain import OUTCOMES, THREE, blanked, fill_in, grain

OURS = ["--target", "ours"]


def test_each_outcome_has_the_answer_that_it_has_alone(ask):
    table = blanked(grain(), range(6), ["oil"])
    table.loc[[7, 50, 51], "moisture"] = -999
    table.to_csv("lab.csv", index=False)
    together = ask("lab.csv", *OURS, *THREE, "--save", "a.poolwise")
    assert together["recommendation"] == together["outcomes"][0]["recommendation"]
    for name, answer in zip(OUTCOMES, together["outcomes"], strict=True):
        table.drop(columns=[other for other in OUTCOMES if other != name]).to_csv("one.csv", index=False)
        alone = ask("one.csv", *OURS, "--outcome", name)
        assert (answer["outcome"], answer["features"], answer["studies"]) == (name, 8, alone["studies"])
        assert answer["recommendation"]["rmse"] == pytest.approx(alone["recommendation"]["rmse"])
    assert ask("a.poolwise") == together
    # Another option analyses the saved tables again, and finds the same gap code.
    again = ask("a.poolwise", "--interval", 95)["outcomes"]
    assert [answer["studies"][0]["used"] for answer in again] == [40, 34, 39]
    assert "outcomes" not in ask("a.poolwise", "--outcome", "oil")


def test_one_plan_and_one_list_serve_every_outcome(ask):
    table = grain((("ours", 200), ("theirs", 40)))
    blanked(table, range(20, 200)).to_csv("lab.csv", index=False)
    free = ask("lab.csv", *OURS, *THREE, "--save", "a.poolwise")
    needs = [answer["sample_size"]["worthwhile"]["value"] - 20 for answer in free["outcomes"]]
    assert free["collect"] == max(needs) > min(needs)
    first = ask("a.poolwise", "--choose", 12, "--chosen", "list.csv")
    assert list(pd.read_csv("list.csv")) == ["id", *OUTCOMES]
    assert [answer["chosen"] for answer in first["outcomes"]] == [fill_in("list.csv", table)] * 3
    after = ask("a.poolwise", "--add", "list.csv")["outcomes"]
    assert [(answer["studies"][0]["used"], answer["earlier"][0]["size"]) for answer in after] == [(32, 20)] * 3
    assert len({answer["earlier"][0]["forecast"]["value"] for answer in after}) == 3


def test_a_goal_in_rmse_is_for_one_outcome_and_one_in_r2_for_all(ask):
    grain().to_csv("lab.csv", index=False)
    ask("lab.csv", *OURS, *THREE, "--save", "a.poolwise")

    def having_goals(*goal):
        return [not answer["sample_size"]["goal_suggested"] for answer in ask("a.poolwise", *goal)["outcomes"]]

    assert having_goals("--goal-r2", 0.5) == [True, True, True]
    assert having_goals("--goal-rmse", 0.5) == [True, False, False]
    assert having_goals("--goal-rmse", 0.5, "--goal-for", "oil") == [False, True, False]
    assert '"fat"' in ask("a.poolwise", "--goal-rmse", 0.5, "--goal-for", "fat")


def test_one_table_has_every_outcomes_predictions(ask):
    blanked(blanked(grain(), range(5)), [5], ["oil"]).to_csv("lab.csv", index=False)
    grain(seed=1, prefix="N")[:10].drop(columns=["site", *OUTCOMES]).to_csv("new.csv", index=False)
    answers = ask("lab.csv", *OURS, *THREE, "--predict", "new.csv", "--predictions", "p.csv", "--save", "a.poolwise")
    written = pd.read_csv("p.csv")
    for name, answer in zip(OUTCOMES, answers["outcomes"], strict=True):
        assert list(written[f"Predicted {name}"]) == pytest.approx(answer["predictions"])
    ask("a.poolwise", "--rank", "--predictions", "p.csv")
    ranked = pd.read_csv("p.csv")
    assert ranked["Predicted protein"][:5].is_monotonic_decreasing
    assert (ranked.Sample[5], ranked.iloc[5].filter(like="Predicted").isna().tolist()) == ("S5", [True, False, True])


def classes(size=240, seed=0, names=("adenoma", "cancer", "healthy")):
    rng = np.random.default_rng(seed)
    kinds = rng.integers(3, size=size)
    table = pd.DataFrame(rng.normal(size=(size, 6)) + 2 * np.eye(6)[kinds]).add_prefix("g").round(4)
    return table.assign(id=[f"P{seed}-{row}" for row in range(size)], y=np.array(names)[kinds])


def test_the_probabilities_of_three_classes_add_up_to_one_in_a_file_and_in_a_ranking(ask):
    table, new = classes(), classes(seed=1)
    blanked(table, range(30), ["y"]).to_csv("lab.csv", index=False)
    new.to_csv("new.csv", index=False)
    found = ask("lab.csv", "--predict", "new.csv", "--predictions", "p.csv", "--save", "a.poolwise")
    assert [answer["event"] for answer in found["outcomes"]] == ["adenoma", "cancer", "healthy"]
    assert [kept["samples"] for kept in found["validations"]] == [240] * 3
    assert (pd.read_csv("p.csv")["Most likely"] == new.y).mean() > 0.8
    assert pd.read_csv("p.csv").filter(like="Probability").sum(axis=1).to_numpy() == pytest.approx(1)
    ask("a.poolwise", "--rank", "--predictions", "p.csv")
    ranked = pd.read_csv("p.csv", index_col=0)
    assert ranked.filter(like="Probability").sum(axis=1).to_numpy() == pytest.approx(1)
    assert (ranked["Most likely"] == table.set_index("id").y[ranked.index]).mean() > 0.7
    assert "outcomes" not in ask("a.poolwise", "--positive", "adenoma")


def test_numbers_are_classes_only_on_request_and_a_rare_class_is_named(ask):
    table = classes(names=(1, 2, 3))
    table.loc[:0, "y"] = 4
    table.to_csv("lab.csv", index=False)
    assert ask("lab.csv", "--outcome", "y")["event"] is None
    found = ask("lab.csv", "--outcome", "y", "--each-class")
    assert [answer["event"] for answer in found["outcomes"]] == ["1", "2", "3"]
    assert 'too few samples of "4"' in found["decisions"][0]["text"]


def test_a_column_that_gives_one_class_away_is_used_for_none(ask):
    table = classes()
    stages = np.where(table.y == "cancer", np.random.default_rng(0).choice(["I", "II", "III"], len(table)), "")
    table.set_axis(["age", "bmi", "crp", "hb", "cea", "ldh", "id", "y"], axis=1).assign(stage=stages).to_csv(
        "lab.csv", index=False
    )
    assert [answer["features"] for answer in ask("lab.csv", "--outcome", "y")["outcomes"]] == [6, 6, 6]


@pytest.mark.parametrize(
    "grades", [(4, 5, 6, 7), ("none", "mild", "moderate", "severe"), ("Stage I", "II", "III", "IV")]
)
def test_ordered_grades_are_cut_at_a_threshold(ask, grades):
    table = grain()
    places = np.digitize(table.protein, np.quantile(table.protein, [0.25, 0.5, 0.75]))
    table = table.drop(columns=OUTCOMES)
    table.assign(y=np.array(grades)[places]).to_csv("lab.csv", index=False)
    table.assign(y=(places >= 2) + 0).to_csv("two.csv", index=False)
    cut, two = (
        ask("lab.csv", *OURS, "--outcome", "y", "--cut", grades[2], "--save", "a.poolwise"),
        ask("two.csv", *OURS),
    )
    assert (cut["event"], cut["studies"]) == (f"{grades[2]} or more", two["studies"])
    assert cut["recommendation"]["auc"] == pytest.approx(two["recommendation"]["auc"])
    assert ask("a.poolwise", "--linear")["studies"] == two["studies"]
    if isinstance(grades[0], str):
        assert f'--cut "{grades[2]}", or give --each-class' in ask("lab.csv", *OURS, "--outcome", "y")
    each = ask("lab.csv", *OURS, "--outcome", "y", "--each-class")["outcomes"]
    assert [answer["event"] for answer in each] == list(map(str, grades))
    assert "no known order" in ask("lab.csv", *OURS, "--outcome", "y", "--cut", "purple")


FAMILIES = (("small", 55), ("large", 190), ("other", 60))
BOTH = ["--outcome", "protein", "--ignore", "oil", "--ignore", "moisture", "--target", "small", "--target", "large"]


def test_each_target_has_its_own_answer_and_the_list_goes_back_to_its_family(ask):
    table = grain(FAMILIES)
    blanked(table, [*range(12, 55), *range(205, 245)]).to_csv("lab.csv", index=False)
    found = ask("lab.csv", *BOTH, "--choose", 60, "--chosen", "list.csv", "--save", "a.poolwise")
    alone = ask("lab.csv", *BOTH[:6], "--target", "large")
    assert found["targets"][1]["recommendation"]["rmse"] == pytest.approx(alone["recommendation"]["rmse"])
    correlation = found["recommendation"]["r"]
    assert correlation["low"] < correlation["value"] < correlation["high"]
    # The small family would gain most from all 60, and has 43 lines left.
    assert found["split"] == {"small": 43, "large": 17}
    fill_in("list.csv", table)
    after = ask("a.poolwise", "--add", "list.csv", "--save", "b.poolwise")
    assert [answer["studies"][0]["used"] for answer in after["targets"]] == [55, 167]
    sizes = {study["name"]: study["used"] for study in ask("b.poolwise", "--target", "other")["studies"]}
    assert sizes == {"small": 55, "large": 167, "other": 60}


def test_with_several_targets_rows_must_say_whose_they_are(ask):
    grain(FAMILIES).to_csv("lab.csv", index=False)
    more = grain((("large", 30),), seed=2, prefix="N")
    more.to_csv("more.csv", index=False)
    more.drop(columns="site").to_csv("whose.csv", index=False)
    ask("lab.csv", *BOTH, "--save", "a.poolwise")
    assert [answer["studies"][0]["used"] for answer in ask("a.poolwise", "--add", "more.csv")["targets"]] == [55, 220]
    assert "does not say whose" in ask("a.poolwise", "--add", "whose.csv")
    (kept,) = ask("a.poolwise", "--predict", "more.csv")["validations"]
    assert kept["model"]["target"] == "large"
    assert ask("a.poolwise", "--predict", "whose.csv")["validations"] == []


def test_every_study_can_take_its_turn(ask):
    grain((*FAMILIES, ("tiny", 3))).to_csv("lab.csv", index=False)
    found = ask("lab.csv", *BOTH[:6], "--each-target", "--afford", 1001)
    assert (sorted(found["split"]), sum(found["split"].values())) == (["large", "other", "small"], 1001)
    assert any('"tiny" had too few' in note for note in found["notes"])


def test_the_terminal_and_the_files_have_every_outcome(ask, capsys):
    grain().to_csv("lab.csv", index=False)
    files = ["--report", "r.html", "--coefficients", "c.csv"]
    assert main(["recommend", "lab.csv", *OURS, *THREE, *files]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[0] for line in lines[:4]] == ["Outcome", *OUTCOMES]
    assert all(f'<h1 class="title">{name}</h1>' in Path("r.html").read_text() for name in OUTCOMES)
    assert sorted(path.name for path in Path().glob("c-*")) == ["c-1-protein.csv", "c-2-oil.csv", "c-3-moisture.csv"]


def test_a_summary_serves_the_outcome_that_it_names(ask, capsys):
    grain((("ours", 40),)).to_csv("lab.csv", index=False)
    grain((("theirs", 80),), 1, "T").drop(columns=["protein", "moisture"]).to_csv("theirs.csv", index=False)
    main(["summarise", "theirs.csv", "--outcome", "oil", "--save", "oil.poolwise-summary"])
    capsys.readouterr()
    found = ask("lab.csv", "oil.poolwise-summary", *THREE)["outcomes"]
    assert [list(answer["sources"]) for answer in found] == [[], ["theirs"], []]


def test_outcomes_of_every_kind_share_one_list_and_one_validation(ask):
    def patients(seed):
        rng, table = np.random.default_rng(seed), grain((("ours", 120),), seed, f"P{seed}-").drop(columns=OUTCOMES[1:])
        life, follow_up = rng.exponential(30 * np.exp(-table.g0)), rng.uniform(5, 80, 120)
        response = np.where(table.g1 + rng.normal(size=120) > 0, "yes", "no")
        return table.assign(os_months=np.minimum(life, follow_up), os_status=(life <= follow_up) + 0, response=response)

    columns, table = ["protein", "os_months", "os_status", "response"], patients(0)
    blanked(table, range(100, 120), columns).to_csv("lab.csv", index=False)
    # These times would move the horizon, if it were guessed anew.
    table[100:110][["id", *columns]].assign(os_months=np.arange(70, 80)).to_csv("list.csv", index=False)
    patients(1).assign(protein=5.0, response="yes", os_status=0).to_csv("constant.csv", index=False)
    outcomes = ["--outcome", "protein", "--outcome", "os_months", "--outcome", "response"]
    ask("lab.csv", *outcomes, "--risk-at", 24, "--save", "a.poolwise")
    found = ask("a.poolwise", "--add", "list.csv", "--predict", "constant.csv")
    assert [(answer["features"], answer["studies"][0]["used"]) for answer in found["outcomes"]] == [(8, 110)] * 3
    assert [len(answer["earlier"]) for answer in found["outcomes"]] == [1, 1, 1]
    assert ask("a.poolwise", "--outcome", "response")["event"] == "yes"
    assert [kept["result"] for kept in found["validations"]] == ["fail"] * 3


def test_a_threshold_that_parts_nothing_and_an_empty_further_outcome_are_refused(ask):
    blanked(grain(), range(100), ["oil"]).to_csv("lab.csv", index=False)
    assert "is always below 99" in ask("lab.csv", *OURS, "--outcome", "protein", "--cut", 99)
    assert '"oil" has no values. Leave it out' in ask("lab.csv", *OURS, *THREE, "--choose", 3)


def test_a_target_with_no_share_of_the_budget_is_told_so_everywhere(ask):
    grain((("large", 200), ("small", 20))).drop(columns=OUTCOMES[1:]).to_csv("lab.csv", index=False)
    found = ask("lab.csv", "--outcome", "protein", "--each-target", "--afford", 3, "--report", "r.html")
    assert found["split"] == {"large": 0, "small": 3}
    texts = {answer["target"]: answer["recommendation"]["text"] for answer in found["targets"]}
    assert ("None from this budget" in texts["large"], "Collect 3 more" in texts["small"]) == (True, True)
    report = Path("r.html").read_text()
    assert ("we will use our present 200" in report, "Collect about" in report) == (True, False)
