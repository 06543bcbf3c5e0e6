import io
import json
import zipfile
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.advice.results.estimate import Estimate
from engine.advice.results.measure import Goal
from engine.advice.results.options import Options
from engine.advice.sample_size.goal import plan
from engine.advice.several.plans import plan_all
from engine.advice.several.record import outgrown
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.progress import Cancelled, Progress
from engine.data.assembly.new_samples import load_new_samples
from engine.data.choices.request import ImportRequest
from engine.data.importing import load_studies, read_tasks, run_import
from engine.explore.presets import DEFAULT, preset
from engine.presentation import validation_report
from engine.presentation.json_output import whole_record
from engine.presentation.predicting import predict_file, predict_with, rank_waiting, reading_of
from engine.project.model_file import read_models
from engine.project.project import Project
from engine.project.project_file import read_project, write_project
from tests.small_lab import OUTCOME, SOURCE, TARGET, imported, lab_project, lab_table

FIXTURES = Path(__file__).parents[2] / "fixtures"
VERSION_1 = FIXTURES / "version-1.poolwise"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "lab.poolwise"


def altered(path, change=lambda manifest: None, members=None):
    """Writes the version-1 project to `path`, with a change to its manifest or other members."""
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        change(manifest := json.loads(old.read("manifest.json")))
        contents = {name: old.read(name) for name in old.namelist()} | {"manifest.json": json.dumps(manifest)}
        for name, content in (contents | (members or {})).items():
            new.writestr(name, content)
    return path


def npy(values):
    np.save(buffer := io.BytesIO(), values)
    return buffer.getvalue()


def test_everything_comes_back_exactly(path):
    analysis = lab_project().analysis
    analysis = replace(analysis, snr=Estimate(np.nan, -np.inf, np.inf))
    saved = replace(lab_project(), goal=Goal("rmse", 0.45), scenario=preset(DEFAULT).scenario, analysis=analysis)
    write_project(saved, path)
    opened = read_project(path)
    assert (opened.goal, opened.scenario) == (saved.goal, saved.scenario)
    assert replace(opened.request, files=()) == replace(saved.request, files=())
    np.testing.assert_equal(asdict(opened.analysis), asdict(analysis))
    with zipfile.ZipFile(path) as archive:
        json.loads(archive.read("manifest.json"), parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


def test_a_version_1_project_opens_to_the_numbers_that_were_saved():
    project, expected = read_project(VERSION_1), json.loads((FIXTURES / "version-1.json").read_text())
    analysis = project.analysis
    assert asdict(analysis.snr) == expected["snr"]
    assert {source.study.name: asdict(source.ssr) for source in analysis.sources} == expected["ssr"]
    assert {name: {"rmse": asdict(rmse)} for name, rmse in analysis.strategies.items()} == expected["strategies"]
    assert (analysis.recommendation.strategy, project.goal) == (expected["strategy"], Goal("r2", 0.8))
    assert (project.scenario.features, project.scenario.target_size) == (expected["scenario_features"], 24)
    studies = load_studies(project.request)
    assert [(study.name, study.size) for study in studies.all] == [(TARGET, 24), (SOURCE, 40), ("Partner", 30)]
    predicted = predict_with(project.request.files[0], [project.answers[0].model]).parts[0].values
    np.testing.assert_allclose(predicted[:3], expected["first_predictions"], rtol=1e-12)


def test_a_version_2_project_opens_whole():
    project = read_project(FIXTURES / "version-2.poolwise")
    analysis, expected = project.analysis, json.loads((FIXTURES / "version-2.json").read_text())
    assert (asdict(analysis.snr), asdict(analysis.recommendation.auc)) == (expected["snr"], expected["auc"])
    assert [source.worth.value for source in analysis.sources] == expected["worths"]
    assert [way.preparation for way in analysis.shaping.ways] == expected["ways"]
    assert (project.goal, project.budget.price, project.budget.affordable) == (Goal("auc", 0.85), 50, 30)
    assert (project.options.left_out, len(project.pins)) == ((("Our lab", "S3"),), 1)
    assert plan(analysis, Goal("auc", 0.7)).assured == 429  # As 0.2.0 gave it.
    assert [each.study for each in analysis.pictures.scores] == ["Our lab", "Partner"]
    studies = load_studies(project.request)
    assert [(study.name, study.size) for study in studies.all] == [("Our lab", 48), ("Far lab", 80), ("Partner", 62)]
    assert (studies.classes, studies.group, studies.covariates[0].name) == (("control", "case"), "cage", "age")
    rows = np.hstack([studies.target.features, studies.target.covariates])
    predicted = dict(zip(studies.target.ids, analysis.predictor.predict(rows), strict=True))
    np.testing.assert_allclose([predicted[f"S{row}"] for row in range(3)], expected["first_predictions"], rtol=1e-9)


def test_a_version_3_project_opens_whole():
    project = read_project(FIXTURES / "version-3.poolwise")
    analysis, expected = project.analysis, json.loads((FIXTURES / "version-3.json").read_text())
    sizes, studies = plan(analysis, project.goal, project.budget), load_studies(project.request)
    assert (asdict(analysis.recommendation.rmse), asdict(sizes.worthwhile)) == (
        expected["rmse"],
        expected["worthwhile"],
    )
    assert (project.goal, list(sizes.chosen), project.options.earlier[0].size) == (
        Goal("r", 0.97),
        expected["chosen"],
        30,
    )
    assert (studies.target.size, studies.unmeasured.size, len(analysis.validation.samples.ids)) == (40, 20, 20)
    assert analysis.predictor.members[-1].curved
    lows = rank_waiting(project.answers).parts[0].interval[0]
    np.testing.assert_allclose(lows[:3], expected["ranked"], rtol=1e-9)


def test_a_version_4_project_opens_whole():
    project = read_project(FIXTURES / "version-4.poolwise")
    analysis, expected = project.analysis, json.loads((FIXTURES / "version-4.json").read_text())
    assert (analysis.level, asdict(analysis.recommendation.auc)) == (95, expected["auc"])
    assert json.loads(json.dumps(asdict(analysis.gaps))) == expected["missing"]
    assert [analysis.target.events, analysis.sources[0].study.events] == expected["events"]
    assert [study.size for study in load_studies(project.request).all] == expected["sizes"]


def test_a_version_4_project_keeps_its_features_its_gap_codes_and_its_added_file():
    project = read_project(FIXTURES / "version-4-guesses.poolwise")
    expected = json.loads((FIXTURES / "version-4-guesses.json").read_text())
    studies = load_studies(project.request)
    assert ([study.size for study in studies.all], len(studies.features)) == (expected["sizes"], expected["features"])
    assert [source.name for source in project.request.additions] == ["more.csv"]
    source = Input.from_text("new.csv", expected["new"])
    new, (found,) = (
        load_new_samples(source, reading_of(project.answers[0].model)),
        predict_file(source, project.answers).parts,
    )
    # That release took a 0 for a gap in the studies, but not in so short a file of new samples.
    gaps = np.isnan(new.features).any(axis=1)
    assert gaps.nonzero()[0].tolist() == [0, 9]
    np.testing.assert_allclose(found.values[~gaps], np.array(expected["predictions"])[~gaps])


def test_a_version_5_project_opens_whole():
    project = read_project(FIXTURES / "version-5.poolwise")
    analysis, expected = project.analysis, json.loads((FIXTURES / "version-5.json").read_text())
    assert asdict(analysis.recommendation.rmse) == expected["rmse"]
    assert [[each.text, *map(str, each.undo)] for each in analysis.decisions] == expected["decisions"]
    assert [study.size for study in load_studies(project.request).all] == expected["sizes"]
    (found,) = predict_file(Input.from_text("new.csv", expected["new"]), project.answers).parts
    np.testing.assert_allclose(found.values, expected["predictions"], rtol=1e-9)


def test_a_version_6_project_and_its_exported_model_open_whole():
    project, expected = (
        read_project(FIXTURES / "version-6.poolwise"),
        json.loads((FIXTURES / "version-6.json").read_text()),
    )
    source, tasks = Input.from_text("new.csv", expected["new"]), read_tasks(project.request, cautious=False)
    by_project = predict_file(source, project.answers).parts
    by_model = predict_with(source, read_models(FIXTURES / "version-1.poolwise-model").models).parts
    for place, (answer, wanted) in enumerate(zip(project.answers, expected["answers"], strict=True)):
        assert (answer.subject.outcome, answer.code) == (wanted["outcome"], wanted["model"])
        assert (asdict(answer.analysis.recommendation.rmse), tasks[place].studies.target.size) == (
            wanted["rmse"],
            wanted["used"],
        )
        np.testing.assert_allclose([by_project[place].values, by_model[place].values], [wanted["predictions"]] * 2)
    record = whole_record(project.answers, plan_all(project.answers), None, project.validations)
    kept = [
        [one["file"], one["samples"], one["model"]["code"], one["current"], one["result"]]
        for one in record["validations"]
    ]
    assert kept == expected["validations"]
    assert [[old["model"]["outcome"], old["size"]] for old in record["forecasts"]] == expected["forecasts"]
    oil = tasks[1].studies.target
    assert oil.outcome[oil.ids.index("S20")] == 4.1  # As it was corrected.


@pytest.mark.parametrize("name", ["1", "2", "3", "4", "4-guesses", "5"])
def test_an_older_project_is_the_same_once_it_is_saved_anew_and_can_be_analysed_again(name, path):
    old = read_project(FIXTURES / f"version-{name}.poolwise")
    write_project(old, path)
    new = read_project(path)
    records = [
        whole_record(one.answers, plan_all(one.answers, one.goal, one.budget), None, one.validations)
        for one in (old, new)
    ]
    np.testing.assert_equal(*records)
    (task,) = read_tasks(new.request, cautious=False)
    assert (task.studies.target.name, task.studies.target.size) == (old.analysis.target.name, old.analysis.target.rows)


def test_an_older_projects_validation_and_forecast_enter_its_record():
    project = read_project(FIXTURES / "version-3.poolwise")
    (answer,), (kept,), (forecast,) = project.answers, project.validations, project.options.earlier
    assert (kept.size, kept.date, kept.is_for(answer)) == (20, "", True)
    assert outgrown(answer.analysis) == [forecast]
    assert not forecast.is_for(replace(answer.subject, outcome="another"))
    assert "not recorded" in str(validation_report.compose(project.validations).blocks)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_an_older_project_says_at_most_once_that_the_papers_estimate_fails(version):
    found = read_project(FIXTURES / f"version-{version}.poolwise").analysis.debiased_lasso
    assert [each[:13] for each in found.warnings if found] in ([], ["It fails here"])


def test_studies_named_by_their_folders_keep_their_names_and_no_other_folder_is_saved(tmp_path, path):
    files = [tmp_path / name for name in ("north/data.csv", "south/data.csv", "private/other.csv")]
    for seed, file in enumerate(files):
        file.parent.mkdir()
        lab_table(seed=seed).drop(columns=["site", "id"]).to_csv(file, index=False)
    write_project(Project(run_import(replace(ImportRequest.of(*files), outcome=OUTCOME)).request), path)
    assert [study.name for study in load_studies(read_project(path).request).all] == ["north", "other", "south"]
    with zipfile.ZipFile(path) as archive:
        assert b"private" not in archive.read("manifest.json")


def test_data_that_compress_extremely_well_still_reopen(path):
    text = (
        "y,"
        + ",".join(f"g{place}" for place in range(2000))
        + "".join(f"\n{row}.5" + ",0" * 2000 for row in range(500))
    )
    write_project(Project(ImportRequest((Input("zeros.csv", text.encode()),))), path)
    assert load_studies(read_project(path).request).target.features.shape == (500, 2000)


def test_a_cancelled_save_leaves_the_old_project(path):
    path.write_bytes(b"old")
    progress = Progress(lambda fraction, _: fraction > 0.5 and progress.cancelled.set())
    with pytest.raises(Cancelled):
        write_project(lab_project(), path, progress)
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], b"old")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda m: m.update(version=99), "newer Poolwise"),
        (lambda m: m["scenario"].update(version=99), "newer Poolwise"),
        (lambda m: m.update(format="poolwise-summary"), "is not a Poolwise project"),
        (lambda m: m.update(version="1"), "damaged"),
        (lambda m: m.update(data=None), "damaged"),
        (lambda m: m["goal"].update(value=7), "between 0 and 1"),
        (lambda m: m["data"]["tables"][0].update(separator="ab"), "damaged"),
        (lambda m: m["data"]["tables"][0].update(content="../absent"), "damaged"),
        (lambda m: m["results"].update(strategies=[]), "damaged"),
        (lambda m: m["results"].update(outcome_variance=0), "damaged"),
        (lambda m: m["results"]["features"].pop(), "damaged"),
    ],
)
def test_a_manifest_that_cannot_be_trusted_is_refused(path, change, words):
    with pytest.raises(InputError, match=words):
        read_project(altered(path, change))


@pytest.mark.parametrize(
    "members",
    [
        lambda: {"arrays/results/forecast/floor.npy": npy(np.array([{"pickled": 1}]))},
        lambda: {"arrays/results/forecast/floor.npy": npy(np.ones(200))[:-8]},
        lambda: {"manifest.json": "[" * 100_000},
        lambda: {"padding": bytes(60_000_000)},
    ],
    ids=["pickle", "short array", "deep JSON", "inflating"],
)
def test_members_that_cannot_be_trusted_are_refused(path, members):
    with pytest.raises(InputError, match="damaged"):
        read_project(altered(path, members=members()))


def test_keys_that_a_later_release_adds_are_passed_over(path):
    assert read_project(altered(path, lambda manifest: manifest["results"].update(later=1))).analysis


@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_a_cut_or_a_wrong_byte_is_refused_or_harmless(tmp_path_factory, share, cut):
    whole = VERSION_1.read_bytes()
    place = int(share * len(whole))
    path = tmp_path_factory.mktemp("damaged") / "lab.poolwise"
    path.write_bytes(whole[:place] + (b"" if cut else bytes([whole[place] ^ 0xFF]) + whole[place + 1 :]))
    try:
        opened = read_project(path)
    except InputError:
        return
    assert not cut
    np.testing.assert_equal(asdict(opened.analysis), asdict(read_project(VERSION_1).analysis))


def test_a_sample_that_was_left_out_by_its_sorted_place_is_still_the_one_left_out(path):
    table = lab_table().drop(columns="id")
    state = imported(table, id="")
    write_project(Project(state.request, options=Options(left_out=((TARGET, f"{TARGET} #5"),))), path)
    ((_, name),) = read_project(path).options.left_out
    assert table[OUTCOME][int(name.removeprefix("row ")) - 2] == state.studies.target.outcome[4]
