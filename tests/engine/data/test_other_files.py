import io
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import pyreadstat
import pytest
import xlwt

from engine.base.errors import InputError
from engine.data.importing import load_studies, run_import
from engine.project.project import Project
from engine.project.project_file import read_project, write_project
from tests.clinic import trial
from tests.engine.data.lab_tables import assert_holds, assert_same, file, load, request, study_table, with_cell

TABLE, CLINIC = study_table(features=12), trial().rename(columns={"blood group": "blood"})
LABELS = {"site": {1: "Zürich", 2: "Lyon"}, "smoking": {0: "None", 1: "Former", 2: "Current"}}


@pytest.mark.parametrize(("suffix", "writer"), [("sav", "sav"), ("dta", "dta"), ("xpt", "xport")])
def test_statistical_files_give_their_labels_and_their_gaps(tmp_path, suffix, writer):
    path, options, coded = (
        tmp_path / f"data.{suffix}",
        {},
        CLINIC.assign(weight=CLINIC.weight[1:], glucose=CLINIC.glucose[2:]),
    )
    expected = load(coded)
    if writer != "xport":
        coded = coded.assign(
            **{name: coded[name].map({b: a for a, b in labels.items()}) for name, labels in LABELS.items()}
        )
        coded["glucose"] = coded.glucose.fillna(777)
        options = {"variable_value_labels": LABELS | {"glucose": {777: "Not measured", 100: "the limit"}}}
    if writer == "sav":
        coded["weight"], options["missing_ranges"] = coded.weight.fillna(88.88), {"weight": [88.88]}
    getattr(pyreadstat, f"write_{writer}")(coded, path, **options)
    studies = load(file(path.read_bytes(), path.name))
    assert studies.feature_names == expected.feature_names
    for one, other in zip(studies.all, expected.all, strict=True):
        np.testing.assert_allclose(one.features, other.features)
    with pytest.raises(InputError, match="damaged"):
        load(file(path.read_bytes()[:300], path.name))


def jcamp(row):
    values = (TABLE.iloc[row, 3:].to_numpy(float) * 1e4).round().astype(int)
    return (
        f"##TITLE={TABLE['sample'][row]}\r\n##JCAMP-DX=4.24 $$ a remark\r\n##XUNITS=NANOMETERS\r\n##YFACTOR=0.0001\r\n"
        + f"##CONCENTRATIONS=(NCU)\r\n(<protein>, {TABLE.protein[row]}, %)\r\n"
        + "##FIRSTX=1100\r\n##LASTX=1122\r\n##NPOINTS=12\r\n##XYDATA=(X++(Y..Y))\r\n"
        + "".join(f"{1100 + 2 * at} {' '.join(map(str, values[at : at + 6]))}\r\n" for at in (0, 6))
        + "##END=\r\n"
    )


def assert_spectra(studies):
    for study in studies.all:
        np.testing.assert_allclose(study.features, TABLE.set_index("sample").loc[list(study.ids)].iloc[:, 2:])
        np.testing.assert_array_equal(study.outcome, TABLE.set_index("sample").protein[list(study.ids)])
    assert [study.size for study in studies.all] == [8, 12]


def test_jcamp_spectra_open_from_one_file_or_from_many(tmp_path):
    linked = "##TITLE=all\n##DATA TYPE=LINK\n" + "".join(map(jcamp, range(20))) + "##END=\n"
    assert_spectra(load(file(linked, "all.jdx"), samples=(file(TABLE[["sample", "site"]], "sheet.csv"),)))
    singles = [
        replace(file(jcamp(row).replace("TITLE=S", "TITLE=scan "), f"{name}.dx"), folder=site)
        for row, (name, site) in enumerate(zip(TABLE["sample"], TABLE.site, strict=True))
    ]
    state = run_import(request(*singles, outcome="protein"))
    assert_spectra(state.studies)
    write_project(Project(state.request), tmp_path / "saved.poolwise")
    assert_spectra(load_studies(read_project(tmp_path / "saved.poolwise").request))


def test_a_jcamp_spectrum_that_is_cut_short_or_in_other_units_is_named():
    for broken, message in [
        (jcamp(1).replace("NPOINTS=12", "NPOINTS=14"), "damaged"),
        (jcamp(1).replace("NANOMETERS", "1/CM"), "other units"),
    ]:
        with pytest.raises(InputError, match=f'"S01" is (in )?{message}'):
            load(file(jcamp(0) + broken, "all.jdx"))


@pytest.mark.parametrize(
    ("name", "way"), [("data.rds", "readRDS"), ("data.RData", "write.csv"), ("x.biom", "biom convert")]
)
def test_a_known_binary_file_comes_with_the_way_to_a_table(name, way):
    with pytest.raises(InputError, match=way):
        load(file(b"\x1f\x8b\x08\0", name))


def test_hidden_rows_of_an_old_workbook_are_a_question():
    sheet = (book := xlwt.Workbook()).add_sheet("Data")
    for row, cells in enumerate([list(TABLE), *TABLE.to_numpy().tolist()]):
        for place, cell in enumerate(cells):
            sheet.write(row, place, cell)
    sheet.row(12).hidden = True
    book.save(stream := io.BytesIO())
    with pytest.raises(InputError, match="1 hidden or filtered row"):
        load(file(stream.getvalue(), "data.xls"))
    assert_holds(load(file(stream.getvalue(), "data.xls", use_hidden=False)), TABLE.drop(index=11))


def test_a_stored_zero_is_a_result_beside_other_results():
    def saved(*results):
        (book := openpyxl.Workbook()).active.append(list(TABLE))
        for cells in with_cell(with_cell(TABLE, 0, "1100", "=1-1"), 1, "1100", "=1+1").to_numpy().tolist():
            book.active.append(cells)
        book.save(stream := io.BytesIO())
        with zipfile.ZipFile(stream) as old, zipfile.ZipFile(changed := io.BytesIO(), "w") as new:
            for name in old.namelist():
                content = old.read(name).replace(b"<v></v>", b"<v />")
                for result in results:
                    content = content.replace(b"<v />", b"<v>%d</v>" % result, 1)
                new.writestr(name, content)
        return file(changed.getvalue(), "data.xlsx")

    assert_same(load(saved(0, 2)), load(with_cell(with_cell(TABLE, 0, "1100", 0), 1, "1100", 2)))
    with pytest.raises(InputError, match="no stored result"):
        load(saved(0, 0))
