"""Round the loop of choosing, adding, validating and predicting, on the command line and in the window."""

import io
import json

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from app.main import main
from engine.presentation.answer.sections import figures
from engine.presentation.text.advice import loop_words
from engine.presentation.text.outcomes.kinds import metric_of
from tests.small_lab import lab_table
from widgets.dialogs.predictions_dialog import PredictionsDialog

ROLES = ["--outcome", "y", "--study", "site", "--id", "id", "--target", "ours"]


@pytest.fixture
def whole(tmp_path, monkeypatch):
    """Of our 140 samples, 24 are measured, 56 wait, and 60 are in no study."""
    monkeypatch.chdir(tmp_path)
    table = lab_table(sizes=(140, 40)).set_axis(["id", "site", "y", *(f"f{j}" for j in range(12))], axis=1)
    table["site"] = ["ours"] * 140 + ["theirs"] * 40
    table.assign(y=table.y.mask(table.index.isin(range(24, 80)))).drop(range(80, 140)).to_csv("lab.csv", index=False)
    table[80:110].drop(columns="site").to_csv("more.csv", index=False)
    table[110:140].drop(columns="site").assign(y=table.y + 1).to_csv("new.csv", index=False)
    table[110:140].drop(columns=["site", "y"]).to_csv("scans.csv", index=False)
    return table


@pytest.fixture
def ask(capsys):
    def run(*words):
        status, said = main(["recommend", *map(str, words), "--json"]), capsys.readouterr()
        return said.err if status else json.loads(said.out)

    return run


def fill_in(whole):
    wanted = pd.read_csv("list.csv")
    assert (list(wanted), wanted.y.isna().all()) == (["id", "y"], True)
    wanted.assign(y=whole.set_index("id").y[wanted.id].to_numpy()).to_csv("list.csv", index=False)
    return list(wanted.id)


def test_what_is_added_gives_the_answer_of_one_whole_file(whole, ask):
    first = ask("lab.csv", *ROLES, "--choose", 10, "--chosen", "list.csv", "--save", "a.poolwise")
    assert fill_in(whole) == first["chosen"]
    ask("a.poolwise", "--add", "list.csv", "--save", "a.poolwise")
    added = ask("a.poolwise", "--add", "more.csv", "--save", "a.poolwise")
    rows = whole.index.isin([*range(24), *range(80, 110), *range(140, 180)]) | whole.id.isin(first["chosen"])
    whole[rows].to_csv("one.csv", index=False)
    expected = ask("one.csv", *ROLES)
    assert (added["studies"], added["recommendation"]["rmse"]) == (
        expected["studies"],
        pytest.approx(expected["recommendation"]["rmse"]),
    )
    assert [each["size"] for each in added["earlier"]] == [24, 34]
    ranked = ask("a.poolwise", "--rank")
    assert (len(ranked["ids"]), ranked["predictions"]) == (46, sorted(ranked["predictions"], reverse=True))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,y\nsample-30,1\nnobody,2", '"nobody", but your study has no sample'),
        ("id,y\nsample-30,1\nsample-0,2", 'would change the "y" of "sample-0" from '),
        ("id,y\nsample-30,1\nsample-30,2", "two outcomes"),
        ("id,y\nsample-30,\nsample-31,", "no new value"),
        ("id,a,b\nsample-30,1,2\nsample-31,3,4", "none of your study's features"),
    ],
)
def test_a_faulty_list_is_refused_by_its_cause(whole, ask, tmp_path, text, cause):
    (tmp_path / "list.csv").write_text(text)
    assert cause in ask("lab.csv", *ROLES, "--add", "list.csv")


def test_scans_join_a_study_that_has_a_sample_sheet_unless_they_have_other_features(whole, ask):
    lab = pd.read_csv("lab.csv")
    lab.iloc[:, :3].to_csv("sheet.csv", index=False)
    lab.drop(columns=["site", "y"]).to_csv("lab.csv", index=False)
    assert len(ask("lab.csv", "--samples", "sheet.csv", *ROLES, "--add", "scans.csv", "--rank")["ids"]) == 86
    pd.read_csv("more.csv").iloc[:, :6].to_csv("more.csv", index=False)
    assert "only 4 of your study's 12" in ask("lab.csv", "--samples", "sheet.csv", *ROLES, "--add", "more.csv")


def test_samples_are_not_added_twice_or_chosen_beyond_those_there_are(whole, ask):
    assert "30 samples twice" in ask("lab.csv", *ROLES, "--add", "more.csv", "--add", "more.csv")
    assert "has 56 samples with features and no outcome" in ask("lab.csv", *ROLES, "--choose", 57)


@pytest.mark.parametrize("measured", [0, 3])
def test_samples_are_chosen_before_there_is_a_model(whole, ask, measured):
    whole.assign(y=whole.y.mask(whole.index.isin(range(measured, 140)))).to_csv("lab.csv", index=False)
    assert "Another make of instrument" in ask("lab.csv", *ROLES, "--choose", 20)
    chosen = ask("lab.csv", *ROLES, "--choose", 20, "--assume-ssr", 0.1)["chosen"]
    assert len(set(chosen) & set(whole.id[measured:140])) == 20


def test_a_saved_model_prints_its_predictions_alone(whole, ask, capsys):
    expected = ask("lab.csv", *ROLES, "--predict", "scans.csv", "--save", "a.poolwise")
    assert main(["predict", "a.poolwise", "scans.csv"]) == 0
    printed = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert list(printed["Predicted y"]) == pytest.approx(expected["predictions"])
    assert printed.Model.str.fullmatch(r"y in ours, from 24 samples: .* on \d{4}-\d\d-\d\d").all()


def test_the_loop_in_the_window(whole, window, user, tmp_path):
    session, results = window.session, window.answer_page.results

    def arrives(name, answer):
        user.will_choose(tmp_path / name)
        window.menus.add.trigger()
        chooses(answer)

    def chooses(answer):
        next(each for each in user.sees(QMessageBox).buttons() if answer in each.text().replace("&", "")).click()
        user.waits()

    user.does(window.menus.open, tmp_path / "lab.csv")
    user.types(results.plan_form.affordable, "10")
    user.does(window.menus.chosen, tmp_path / "list.csv")
    drawn = {figure.key: figure for figure in figures(session.analysis, session.plan)}
    assert set(drawn["principal-axes"].marks[-1].labels) == set(fill_in(whole))
    arrives("list.csv", "More of my study")
    said = loop_words.against_forecast(session.analysis, metric_of(session.analysis, session.plan))
    assert said.startswith("With 24 samples, the forecast for 34 was R²")

    user.does(window.menus.rank)
    model = (dialog := user.sees(PredictionsDialog)).table.model()
    dialog.table.sortByColumn(1, Qt.AscendingOrder)
    values = [float(model.index(row, 1).data()) for row in range(model.rowCount())]
    assert (len(values), values) == (46, sorted(values))
    dialog.reject()

    arrives("new.csv", "Samples to predict")
    user.sees(PredictionsDialog).reject()
    user.does(window.menus.report, tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text()
    assert "Independent validation on 30 new samples of new.csv" in report
    assert "The predictions are too low" in report

    user.does(window.menus.save, tmp_path / "a.poolwise")
    user.does(window.menus.open, tmp_path / "a.poolwise")
    assert (session.analysis.validation.file, len(session.choices.options.earlier)) == ("new.csv", 1)
    shown_behind_the_question = []
    session.reader.mistaken.connect(lambda *_: shown_behind_the_question.append(results.isVisible()))
    user.does(window.menus.open, tmp_path / "scans.csv")
    assert shown_behind_the_question == [True]
    chooses("Samples to predict")
    assert (user.sees(PredictionsDialog).table.model().rowCount(), session.request.outcome) == (30, "y")
