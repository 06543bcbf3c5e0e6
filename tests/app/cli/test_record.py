"""A project loses nothing, a validation counts, and a model can be handed on."""

import hashlib
import io
import json
import zipfile
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from app.main import main
from tests.grain import OUTCOMES, THREE, blanked, fill_in, grain

PROTEIN = ["--target", "ours", "--outcome", "protein"]


@pytest.fixture
def table(ask):
    """Of our 60 spectra, 30 have been assayed. The project is a.poolwise."""
    table = grain((("ours", 60), ("theirs", 50)), spectra=True)
    blanked(table, range(30, 60)).to_csv("lab.csv", index=False)
    ask("lab.csv", *PROTEIN, "--save", "a.poolwise")
    return table


def new_samples(name, size, seed, shift=0.0):
    new = grain((("ours", size),), seed, f"N{seed}-", spectra=True)
    new.assign(protein=new.protein + shift).to_csv(name, index=False)


def saved(ask, *words):
    return ask("a.poolwise", *words, "--save", "a.poolwise")


def test_validations_and_forecasts_outlast_another_outcome_and_more_samples(table, ask):
    new_samples("large.csv", 100, 1)
    new_samples("daily.csv", 4, 2)
    first = saved(ask, "--predict", "large.csv")
    saved(ask, "--predict", "daily.csv")
    saved(ask, "--predict", "large.csv")
    assert "validation on 100 new samples" in ask("a.poolwise")["recommendation"]["text"]
    assert [kept["current"] for kept in saved(ask, "--outcome", "oil")["validations"]] == [False, False]
    back = saved(ask, "--outcome", "protein")
    assert (back["model"], back["recommendation"]["text"]) == (first["model"], first["recommendation"]["text"])
    large, daily = back["validations"]
    assert (large["samples"], daily["samples"], large["date"]) == (100, 4, date.today().isoformat())
    assert large["sha256"] == hashlib.sha256(Path("large.csv").read_bytes()).hexdigest()
    assert (large["model"]["code"], large["rmse"]) == (first["model"], first["agreement"]["rmse"])

    table[30:40][["id", *OUTCOMES]].to_csv("list.csv", index=False)
    grown = saved(ask, "--add", "list.csv")
    assert grown["model"] != first["model"]
    assert [kept["current"] for kept in grown["validations"]] == [False, False]
    oil = saved(ask, "--outcome", "oil")
    assert (oil["studies"][0]["used"], [old["size"] for old in oil["earlier"]]) == (40, [30])
    kept = [(old["model"]["outcome"], old["size"]) for old in oil["forecasts"]]
    assert kept == [("oil", 30), ("protein", 30), ("protein", 40)]


def test_a_list_for_one_outcome_allows_another_outcome_and_target(table, ask):
    table[30:40][["id", "protein"]].to_csv("list.csv", index=False)
    saved(ask, "--add", "list.csv")
    assert saved(ask, "--outcome", "oil")["studies"][0]["used"] == 30
    assert [study["used"] for study in ask("a.poolwise", "--outcome", "protein", "--target", "theirs")["studies"]] == [
        50,
        40,
    ]


@pytest.mark.parametrize("as_rows", [False, True])
def test_a_slip_is_corrected_only_on_request(table, ask, as_rows):
    slipped = table[30:34][["id", "protein"]].assign(protein=lambda rows: rows.protein + 0.4 * np.eye(4)[0])
    slipped.to_csv("list.csv", index=False)
    saved(ask, "--add", "list.csv")
    right = table[30:31].drop(columns="site")
    (right if as_rows else right[["id", "protein"]]).to_csv("mended.csv", index=False)
    if not as_rows:
        assert "give --correct" in ask("a.poolwise", "--add", "mended.csv")
    saved(ask, "--add", "mended.csv", "--correct")
    blanked(table, range(34, 60)).to_csv("right.csv", index=False)
    found, wanted = ask("a.poolwise", "--linear"), ask("right.csv", *PROTEIN, "--linear")
    assert found["recommendation"]["rmse"] == pytest.approx(wanted["recommendation"]["rmse"])
    assert "--correct needs --add" in ask("a.poolwise", "--correct")


def test_a_correction_of_the_first_file_says_what_it_changed(table, ask):
    Path("mended.csv").write_text("id,protein\nS3,11.5\n")
    texts = [decision["text"] for decision in ask("a.poolwise", "--add", "mended.csv", "--correct")["decisions"]]
    assert f'mended.csv corrected the "protein" of "S3" from {table.protein[3]} to 11.5.' in texts


@pytest.mark.parametrize("with_ids", [True, False])
def test_candidates_that_are_added_twice_are_ranked_once(ask, with_ids):
    dropped = ["oil", "moisture"] if with_ids else ["oil", "moisture", "id"]
    grain().drop(columns=dropped).to_csv("lab.csv", index=False)
    candidates = grain((("ours", 15),), 3, "C").drop(columns=[*dropped, "protein"])
    candidates[:10].to_csv("first.csv", index=False)
    candidates[5:].to_csv("second.csv", index=False)
    ranked = ask("lab.csv", *PROTEIN, "--add", "first.csv", "--add", "second.csv", "--rank")
    assert len(ranked["ids"]) == len(set(ranked["predictions"])) == 15


def test_repeat_scans_of_a_candidate_get_one_prediction(table, ask):
    scans = blanked(table, range(30, 60))
    again = scans[30:60].copy()
    again.iloc[:, 5:] += 0.001
    pd.concat([scans, again]).to_csv("lab.csv", index=False)
    assert sorted(ask("lab.csv", *PROTEIN, "--rank")["ids"]) == sorted(table.id[30:60])


@pytest.mark.parametrize("name", ["+ctl{}", "-80 box {}", "@{}", "={}x"])
def test_an_id_that_looks_like_a_formula_survives_the_list(ask, name):
    table = grain(spectra=True).assign(id=list(map(name.format, range(100))))
    blanked(table, range(20, 40)).to_csv("lab.csv", index=False)
    ask("lab.csv", *PROTEIN, "--choose", 6, "--chosen", "list.csv", "--save", "a.poolwise")
    assert all(listed.startswith("'") for listed in fill_in("list.csv", table))
    assert ask("a.poolwise", "--add", "list.csv")["studies"][0]["used"] == 26


def test_a_validation_that_contradicts_the_claim_leads_the_tile_and_the_report(table, ask, capsys):
    new_samples("sound.csv", 40, 1)
    new_samples("shifted.csv", 40, 2, shift=1.5)
    new_samples("daily.csv", 4, 3)
    assert "contradicts" not in saved(ask, "--predict", "sound.csv")["recommendation"]["text"]
    saved(ask, "--predict", "shifted.csv")
    found = saved(ask, "--predict", "daily.csv")
    assert [kept["contradicts"] for kept in found["validations"]] == [False, True, False]
    assert "A validation on 40 new samples contradicts" in found["recommendation"]["text"]
    ask("a.poolwise", "--report", "r.html", "--validation-report", "v.html", "--export-model", "m.poolwise-model")
    assert "contradicts" in Path("r.html").read_text().partition("<hr>")[0]
    audit = Path("v.html").read_text()
    wanted = (
        "shifted.csv",
        found["validations"][1]["sha256"],
        found["model"],
        "ISO 12099",
        "Fail",
        "N2-39",
        "Residuals",
    )
    assert [text for text in wanted if text not in audit] == []
    assert main(["predict", "m.poolwise-model", "daily.csv"]) == 0
    assert "failed its validation" in capsys.readouterr().err
    assert main(["recommend", "a.poolwise", "--prepare", "snv"]) == 0
    assert "An earlier model gave" in capsys.readouterr().out


def test_a_validation_report_needs_a_validation(table, ask):
    assert "no validation to report" in ask("a.poolwise", "--validation-report", "v.pdf")


def test_an_exported_model_predicts_as_its_project_and_holds_no_sample(ask, capsys):
    table = grain(prefix="secret-")
    table.loc[[3, 50, 70], "g1"] = -999
    table.to_csv("Jane's lab.csv", index=False)
    new = grain(seed=1, prefix="N")[:6].drop(columns=OUTCOMES)
    new.assign(g1=[-999, *new.g1[1:]]).to_csv("new.csv", index=False)
    options = ["--linear", "--predict", "new.csv", "--export-model", "m.poolwise-model"]
    expected = ask("Jane's lab.csv", "--target", "ours", *THREE, *options)["outcomes"]
    assert main(["predict", "m.poolwise-model", "new.csv"]) == 0
    printed = pd.read_csv(io.StringIO(capsys.readouterr().out))
    for name, answer in zip(OUTCOMES, expected, strict=True):
        assert list(printed[f"Predicted {name}"]) == pytest.approx(answer["predictions"])
        assert answer["model"] in printed.Model[0]
    with zipfile.ZipFile("m.poolwise-model") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    everything = b"".join(members.values())
    assert (b"secret" in everything, b"Jane" in everything) == (False, False)
    assert not any(np.float64(value).tobytes() in everything for value in (*table.protein, *table.g0))
    assert main(["predict", "m.poolwise-model"]) == 0
    assert "No sample's features, outcome or id." in capsys.readouterr().out
    assert "can only predict" in ask("m.poolwise-model")

    manifest = json.loads(members["manifest.json"])
    manifest["models"][0]["predictor"]["members"][0]["intercept"] += 0.1
    with zipfile.ZipFile("m.poolwise-model", "w") as archive:
        for name, content in (members | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)
    assert main(["predict", "m.poolwise-model", "new.csv"]) == 2
    assert "has been changed" in capsys.readouterr().err


def test_a_curved_model_says_that_it_holds_samples(ask, capsys):
    table = grain((("ours", 200),))
    table.assign(protein=table.g0 * table.g1 + np.sin(2 * table.g2)).drop(columns=OUTCOMES[1:]).to_csv(
        "lab.csv", index=False
    )
    assert ask("lab.csv", "--outcome", "protein", "--export-model", "m.poolwise-model")["curvature"]
    main(["predict", "m.poolwise-model"])
    assert "The prepared features of up to" in capsys.readouterr().out


@pytest.mark.parametrize("measured", [None, 0, 3])
def test_the_first_samples_are_chosen_from_scans_alone(ask, measured):
    table = grain((("ours", 80),), spectra=True).drop(columns="site")
    scans = table.drop(columns=OUTCOMES) if measured is None else blanked(table, range(measured, 80))
    scans.to_csv("scans.csv", index=False)
    refusal = ask("scans.csv", *([] if measured is None else THREE))
    assert ("--choose" in refusal, "1685" in refusal) == (True, False)
    chosen = ask("scans.csv", *THREE, "--choose", 20, "--chosen", "list.csv")["chosen"]
    assert len(set(chosen) - set(table.id[: measured or 0])) == 20
    fill_in("list.csv", table)
    found = ask("scans.csv", *THREE, "--add", "list.csv", "--save", "a.poolwise")
    assert [answer["studies"][0]["used"] for answer in found["outcomes"]] == [20 + (measured or 0)] * 3
    ask("a.poolwise", "--choose", 10, "--chosen", "second.csv")
    fill_in("second.csv", table)
    assert ask("a.poolwise", "--add", "second.csv")["studies"][0]["used"] == 30 + (measured or 0)


def test_scans_with_no_ids_go_round_the_loop_by_their_rows(ask):
    table = grain((("ours", 60),), spectra=True)
    table.iloc[:, 5:].to_csv("scans.csv", index=False)
    table["id"] = [f"row {line}" for line in range(2, 62)]
    ask("scans.csv", "--outcome", "protein", "--choose", 20, "--chosen", "list.csv")
    names = fill_in("list.csv", table)
    ask("scans.csv", "--add", "list.csv", "--choose", 10, "--chosen", "second.csv", "--save", "a.poolwise")
    names += fill_in("second.csv", table)
    table[table.id.isin(names)].drop(columns=["id", "site", "oil", "moisture"]).to_csv("whole.csv", index=False)
    found, wanted = ask("a.poolwise", "--add", "second.csv"), ask("whole.csv")
    assert found["recommendation"]["rmse"] == pytest.approx(wanted["recommendation"]["rmse"])


def test_genotypes_have_no_outcome_unless_a_column_is_named_otherwise(ask):
    rng = np.random.default_rng(0)
    markers = pd.DataFrame(rng.binomial(2, 0.4, (40, 120))).add_prefix("snp")
    markers.to_csv("lines.csv", index=False)
    assert len(ask("lines.csv", "--choose", 8)["chosen"]) == 8
    markers.assign(affected=rng.integers(2, size=40)).to_csv("lines.csv", index=False)
    assert "only features" not in ask("lines.csv")
    assert 'Did you mean "affected"' in ask("lines.csv", "--outcome", "afected")


def test_numbered_columns_are_no_spectrum(ask):
    grain().iloc[:, 2:].set_axis([f"X{place}" for place in range(1, 12)], axis=1).to_csv("lab.csv", index=False)
    assert "It is not evident which column is the outcome" in ask("lab.csv")


def test_a_study_with_no_outcomes_is_ranked_but_neither_judged_nor_handed_on(ask):
    table = grain((("ours", 30), ("a", 50), ("b", 50))).drop(columns=OUTCOMES[1:])
    blanked(table, range(30), ["protein"]).to_csv("lab.csv", index=False)
    new = grain((("ours", 40),), 1, "N")
    new.assign(protein=new.protein + 50).to_csv("new.csv", index=False)
    found = ask("lab.csv", *PROTEIN, "--predict", "new.csv", "--save", "a.poolwise", "--validation-report", "v.html")
    (kept,) = found["validations"]
    assert (found["level_unknown"], kept["result"], kept["contradicts"], kept["tests"]) == (True, "no_claim", False, {})
    assert "before you hand a model on" in ask("a.poolwise", "--export-model", "m.poolwise-model")
    assert "before you hand a model on" in ask("a.poolwise", "--coefficients", "c.csv")
    # Beside a target that has outcomes, its rows have no interval, and stay in their columns.
    blanked(table, range(35), ["protein"]).to_csv("lab.csv", index=False)
    ask("lab.csv", *PROTEIN, "--target", "a", "--rank", "--predictions", "p.csv")
    ranked = pd.read_csv("p.csv")
    assert (set(ranked.Study[ranked["Low (90%)"].notna()]), set(ranked.Unusual) <= {"yes", "no"}) == ({"a"}, True)


def test_a_ranking_in_which_all_tie_is_refused(ask):
    table = grain((("ours", 40),)).drop(columns=OUTCOMES[1:])
    blanked(table, range(10), ["protein"]).to_csv("lab.csv", index=False)
    assert "nothing to rank" in ask("lab.csv", *PROTEIN, "--strategy", "mean_only", "--rank")


def test_what_a_source_measured_serves_the_project_and_stays_out_of_an_exported_model(ask, capsys):
    rng, lines = np.random.default_rng(0), grain((("ours", 150),), prefix="line-").drop(columns=[*OUTCOMES, "site"])
    merit = lines.g0 + rng.normal(size=150)
    lines.assign(y=(merit + rng.normal(0, 0.3, 150)).mask(lines.index >= 50)).to_csv("ours.csv", index=False)
    lines.assign(y=merit + rng.normal(0, 0.3, 150)).to_csv("earlier.csv", index=False)
    lines[50:].to_csv("new.csv", index=False)
    files = ["--save", "a.poolwise", "--export-model", "m.poolwise-model"]
    found = ask("ours.csv", "earlier.csv", "--outcome", "y", "--predict", "new.csv", *files)
    assert found["measured_by_sources"]["rmse"]["value"] < 0.7 * found["recommendation"]["rmse"]["value"]
    main(["predict", "a.poolwise", "new.csv"])
    assert list(pd.read_csv(io.StringIO(capsys.readouterr().out))["Predicted y"]) == pytest.approx(found["predictions"])
    with zipfile.ZipFile("m.poolwise-model") as archive:
        assert b"line-" not in archive.read("manifest.json")
    main(["predict", "m.poolwise-model", "new.csv"])
    assert "from their features alone" in capsys.readouterr().err


def test_the_plain_equation_is_that_of_least_squares(ask, capsys):
    table = grain((("ours", 150),)).drop(columns=[*OUTCOMES[1:], "site"])
    table.to_csv("lab.csv", index=False)
    found = ask("lab.csv", "--outcome", "protein", "--outcome-scale", "plain", "--save", "a.poolwise")
    line = np.linalg.lstsq(np.column_stack([np.ones(150), table.filter(like="g")]), table.protein)[0]
    slopes = {slope["name"]: slope["value"] for slope in found["equation"]["slopes"]}
    assert [found["equation"]["intercept"], *map(slopes.get, table.filter(like="g"))] == pytest.approx(line, abs=0.01)
    assert found["leading_features"][0]["name"] == f"g{np.abs(line[1:]).argmax()}"
    main(["recommend", "a.poolwise", "--details"])
    assert "A plain equation" in capsys.readouterr().out


@pytest.mark.parametrize("sites", [1, 2, 3])
def test_a_few_classes_beside_spectra_are_proposed_and_can_be_declined(ask, sites):
    table = grain([(name, 30) for name in ("a", "b", "c")[:sites]], spectra=True)
    scans = table.drop(columns=OUTCOMES)
    scans.assign(variety=np.resize(["durum", "emmer", "spelt"], len(table))).to_csv("scans.csv", index=False)
    assert 'only "variety" could be the outcome' in ask("scans.csv")
    assert len(ask("scans.csv", "--outcome", "", "--choose", 8)["chosen"]) == 8
    table[["id", "protein"]].to_csv("list.csv", index=False)
    assert ask("scans.csv", "--outcome", "", "--add", "list.csv")["outcome"] == "protein"
    scans.assign(plate=np.resize(["P1", "P2", "P3"], len(table))).to_csv("scans.csv", index=False)
    assert "could be the outcome" not in ask("scans.csv")


def test_numbered_lines_are_ids_and_no_outcome_but_a_few_production_lines_are_neither(ask):
    table = grain((("ours", 60),), spectra=True).drop(columns=["id", "site", *OUTCOMES[1:]])
    table.insert(0, "Line", np.random.default_rng(0).permutation(9000)[:60] + 100)
    blanked(table, range(40, 60), ["protein"]).to_csv("lab.csv", index=False)
    found = ask("lab.csv", "--choose", 5)
    assert (found["outcome"], set(found["chosen"]) < set(table.Line[40:].astype(str))) == ("protein", True)
    table.assign(Line=np.resize([2, 3, 4], 60)).to_csv("lab.csv", index=False)
    assert ask("lab.csv", "--outcome", "protein")["studies"][0]["used"] == 60


def test_a_list_that_is_added_again_is_asked_about_by_its_own_name(table, ask):
    results = table[30:34][["id", "protein"]].assign(protein=[11.5, 12, 12.5, 13])
    results.to_csv("list.csv", index=False)
    saved(ask, "--add", "list.csv")
    results.assign(protein=[11.25, 12, 12.5, 13]).to_csv("list.csv", index=False)
    wanted = f'poolwise: list.csv would change the "protein" of "{results.id[30]}" from 11.5 to 11.25.'
    assert ask("a.poolwise", "--add", "list.csv").startswith(wanted)


def test_a_contradiction_that_one_outlier_causes_names_it_and_reaches_the_grant_paragraph(table, ask):
    new = grain((("ours", 200),), 1, "N", spectra=True)
    new.loc[:3, "protein"] += 25
    new.to_csv("new.csv", index=False)
    found = ask("a.poolwise", "--predict", "new.csv", "--report", "r.html")
    assert "rests on the contradicted figure" in found["recommendation"]["text"]
    assert all(words in Path("r.html").read_text() for words in ("the others give RMSE", "may be too hopeful"))
