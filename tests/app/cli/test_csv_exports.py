import pandas as pd
import pytest

from app.main import main
from engine.project.project_file import write_project
from tests.engine.data.lab_tables import study_table
from tests.small_lab import lab_project, lab_table


@pytest.fixture
def recommend(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_project(lab_project(), tmp_path / "work.poolwise")
    return lambda *options: main(["recommend", "work.poolwise", *options])


@pytest.mark.parametrize("export", ["--coefficients", "--predictions"])
def test_a_decimal_comma_is_written_only_when_asked_for(recommend, export):
    lab_table(seed=3).to_csv("new.csv", index=False)
    assert recommend("--predict", "new.csv", export, "point.csv") == 0
    assert recommend("--predict", "new.csv", export, "comma.csv", "--csv-decimal", "comma") == 0
    pd.testing.assert_frame_equal(pd.read_csv("point.csv"), pd.read_csv("comma.csv", sep=";", decimal=","))


def test_a_projects_original_is_spared_after_it_has_changed(recommend, tmp_path, capsys):
    (original := tmp_path / "lab.csv").write_text("a row was added")
    assert recommend("--coefficients", "lab.csv") == 2
    assert ("one of your inputs" in capsys.readouterr().err, original.read_text()) == (True, "a row was added")


def test_the_matches_list_each_feature_of_each_source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = study_table(features=0).assign(ENSG00000000001=lambda t: t.protein**3 % 5, fat=lambda t: t.protein**2 % 7)
    table[:8].to_csv("mine.csv", index=False)
    table[8:].drop(columns="fat").rename(columns={"ENSG00000000001": "ENSG00000000001.3"}).to_csv("b.csv", index=False)
    assert main(["recommend", "mine.csv", "b.csv", "--outcome", "protein", "--matches", "found.csv"]) == 0
    assert pd.read_csv("found.csv")["Matched by"].tolist() == ["name without its version", "no match"]
