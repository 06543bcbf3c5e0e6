import hashlib
import io
import zipfile
from dataclasses import fields, replace

import numpy as np
import pandas as pd
import pytest

from engine.base.errors import InputError
from engine.data.importing import load_studies, run_import
from engine.project.project import Project
from engine.project.project_file import read_project, write_project
from engine.project.saved_request import SavedInput, SavedRequest
from tests.clinic import followed, trial
from tests.engine.data.lab_tables import assert_same, csv, file, request, study_table, with_cell

TABLE = study_table(features=30, sizes=(30, 30)).assign(
    cage=[f"C{row // 2}" for row in range(60)], sex=["f", "m"] * 30, fat=np.linspace(1, 2, 60), snp=["AA", "AG"] * 30
)
PRIVATE = {
    "patient name": [f"Secret {row}" for row in range(60)],
    "born": [f"1961-03-{1 + row % 28:02d}" for row in range(60)],
    "ward": ["Secret ward", "Secret wing"] * 30,
    "salary": np.arange(60) + 54321.5,
}
CHOICES = {"outcome": "protein", "ignore": ("ward", "salary"), "group": "cage", "covariates": ("sex",)}


def workbook():
    with pd.ExcelWriter(stream := io.BytesIO()) as book:
        TABLE.assign(**PRIVATE).to_excel(book, sheet_name="Data", index=False)
        pd.DataFrame(PRIVATE).to_excel(book, sheet_name="Secret sheet")
    return file(stream.getvalue(), "data.xlsx", sheet="Data")


def omics():
    labels = ["sample", "site", "protein", "cage", "sex"]
    matrix = TABLE.set_index("sample").iloc[:, 2:32].T.rename(columns="{}.bam".format)
    sheet = file(TABLE[labels].assign(**PRIVATE)[::-1], "sheet.csv")
    return request(
        "# Secret operator\n" + csv(matrix, index=True), sheet, file("wavelength,beta\n1100,2\n1102,3\n", "old.csv")
    )


REQUESTS = {
    "text": lambda: request(
        "Secret operator\n\n" + csv(with_cell(TABLE, 3, "1104", "<LOD").assign(**PRIVATE), sep=";", decimal=",")
    ),
    "workbook": lambda: request(workbook()),
    "sheet and model": omics,
}


def saved_and_reopened(asked, path):
    write_project(Project(asked), path)
    return read_project(path).request


@pytest.mark.parametrize("kind", REQUESTS)
def test_a_project_holds_only_what_is_used_and_gives_the_same_studies(kind, tmp_path):
    first = run_import(replace(REQUESTS[kind](), **CHOICES, below_limit="low"))
    once = saved_and_reopened(first.request, path := tmp_path / "work.poolwise")
    with zipfile.ZipFile(path) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    for secret in (b"Secret", b"1961-", b"54321", np.float64(54321.5).tobytes(), b"PK\x03\x04"):
        assert secret not in content
    for reopened in (once, saved_and_reopened(once, path)):
        studies = load_studies(reopened)
        for name in ("features", "covariates", "group", "set_apart", "classes"):
            assert getattr(studies, name) == getattr(first.studies, name)
        for one, other in zip(studies.all, first.studies.all, strict=True):
            for each in fields(one):
                np.testing.assert_array_equal(getattr(one, each.name), getattr(other, each.name))
        originals = [(each.name, hashlib.sha256(each.origin).hexdigest()) for each in first.request.inputs]
        assert [(each.name, each.sha256()) for each in reopened.inputs] == originals


def test_a_project_can_switch_to_a_column_that_it_kept_and_names_one_that_it_did_not(tmp_path):
    reopened = saved_and_reopened(request(TABLE.assign(**PRIVATE), **CHOICES), tmp_path / "work.poolwise")
    assert sorted(load_studies(replace(reopened, outcome="fat")).target.outcome) == list(TABLE.fat[30:])
    for change in ({"outcome": "salary"}, {"ignore": (), "features": ("ward",)}):
        with pytest.raises(InputError, match=r"does not keep.*open data\.csv"):
            load_studies(replace(reopened, **change))


def test_a_version_1_request_imports_with_the_later_defaults_off():
    saved = SavedInput("data.csv", "", csv(TABLE.assign(protein=[1, 2] * 30)).encode(), *[None] * 6)
    studies = load_studies(
        SavedRequest((saved,), (), (), "protein", "site", "Lyon", "sample", (), (), False).restored()
    )
    assert (studies.classes, studies.group, set(studies.target.outcome)) == (None, "", {1, 2})
    assert "fat" in studies.feature_names


def sheets_of_cohorts(numbered_alike):
    table = trial().assign(sample=[f"S{n % 80 if numbered_alike else n}" for n in range(300)])[:160]
    parts = [table[:80], table[80:]]
    data = [rows.drop(columns=["site", "protein"]) for rows in (parts if numbered_alike else [table])]
    sheets = tuple(file(rows.iloc[:, :3], f"sheet {k}.csv") for k, rows in enumerate(parts))
    return request(*(file(rows, f"data {k}.csv") for k, rows in enumerate(data)), samples=sheets, outcome="protein")


@pytest.mark.parametrize(
    "asked",
    [
        request(followed()[0], only=("sex=F",), ignore=("sex",), kinds=("age=category",), horizon="20"),
        request(trial().melt(["sample", "site", "protein"], var_name="test", value_name="result"), outcome="protein"),
        request(trial(), outcome="smoking", positive="None"),
        sheets_of_cohorts(True),
        sheets_of_cohorts(False),
    ],
)
def test_a_project_of_clinical_tables_gives_the_same_studies(asked, tmp_path):
    state = run_import(asked)
    write_project(Project(state.request), tmp_path / "saved.poolwise")
    again = load_studies(read_project(tmp_path / "saved.poolwise").request)
    assert_same(again, state.studies)
    assert (again.features, again.survival, len(again.features) > 10) == (
        state.studies.features,
        state.studies.survival,
        True,
    )


@pytest.mark.parametrize("apart", [False, True])
def test_rows_that_were_not_chosen_stay_out_of_a_project(apart, tmp_path):
    table = TABLE.drop(columns=["cage", "snp"]).assign(consent=["yes", "yes", "yes", "no"] * 15)
    table.loc[table.consent == "no", ["sample", "1104", "protein"]] = [
        [f"Secret{i}", 54321.5, 54321.5] for i in range(15)
    ]
    labels = ["site", "protein", "consent", "sex", "fat"]
    files = (table.drop(columns=labels), file(table[["sample", *labels]][::-1], "sheet.csv")) if apart else (table,)
    first = run_import(request(*files, outcome="protein", only=("consent=yes",)))
    reopened = saved_and_reopened(first.request, path := tmp_path / "work.poolwise")
    with zipfile.ZipFile(path) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert not [secret for secret in (b"Secret", b"54321", np.float64(54321.5).tobytes()) if secret in content]
    assert_same(load_studies(reopened), first.studies)
    assert sum(study.size for study in first.studies.all) == 45
