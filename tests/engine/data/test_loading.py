import gc
import hashlib
import weakref

import numpy as np
import pytest

from engine.advice.analyse import analyse
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.data.choices.request import ImportRequest
from engine.data.importing import load_studies, run_import
from engine.data.reading import table_cache
from tests.engine.data.lab_tables import (
    ROLES,
    assert_same,
    csv,
    new_samples,
    request,
    study_table,
    with_cell,
)
from tests.small_lab import predicted as predict

TABLE = study_table().assign(snp=["AA", "AG", "GG", "GG"] * 5, colour=["red", "green", "blue", "red"] * 5)
REQUEST = request(TABLE, **ROLES, features=("colour",))
STUDIES = load_studies(REQUEST)
NEW = TABLE.drop(columns=["site", "protein"])


def predicted(content):
    return new_samples(content, REQUEST)


def trained(*ids):
    return STUDIES.target.features[[STUDIES.target.ids.index(name) for name in ids]]


@pytest.mark.parametrize("rows", [[5], [2], [7, 0, 3], [6, 6, 1, 2, 4, 5]])
def test_new_samples_are_coded_as_in_training_and_keep_their_order(rows):
    new = predicted(NEW.iloc[rows, ::-1].assign(extra="x"))
    assert new.ids == tuple(NEW["sample"][rows])
    np.testing.assert_array_equal(new.features, trained(*new.ids))


@pytest.mark.parametrize("options", [{}, {"sep": ";", "decimal": ","}])
def test_one_new_spectrum_needs_no_id(options):
    spectra = study_table()
    new = new_samples(csv(spectra.iloc[:1, 3:], **options), request(spectra, **ROLES))
    np.testing.assert_array_equal(new.features, spectra.iloc[:1, 3:])


def test_new_samples_may_be_in_columns():
    new = predicted(csv(NEW[:3].set_index("sample").T, index=True))
    np.testing.assert_array_equal(new.features, trained("S00", "S01", "S02"))


def test_no_new_sample_is_ever_taken_for_a_total():
    new = NEW[:6].copy()
    new.iloc[5, 1:9] = new.iloc[:5, 1:9].mean()
    assert len(predicted(with_cell(new, 5, "sample", "Mean")).features) == 6


def test_gaps_in_new_samples_take_the_targets_means():
    new = predicted(with_cell(with_cell(NEW[:1], 0, "1104", "NA"), 0, "snp", "--"))
    filled = predict(new, analysis := analyse(STUDIES))
    for name, mean in (("1104", TABLE["1104"][:8].mean()), ("snp", 1.25)):
        assert np.isnan(new.features[0, place := STUDIES.feature_names.index(name)])
        assert analysis.predictor.fill[place] == pytest.approx(mean)
    assert "2 missing feature values" in filled.notes[0]


@pytest.mark.parametrize(("column", "value"), [("1104", "high"), ("snp", "TT"), ("snp", 2)])
def test_a_new_value_that_cannot_be_coded_is_named(column, value):
    with pytest.raises(InputError, match=f'row 3, column "{column}", holds "{value}"') as refusal:
        predicted(with_cell(NEW[:2], 1, column, value))
    assert "--" not in str(refusal.value)


def test_features_that_new_samples_lack_are_named():
    with pytest.raises(InputError, match='lacks 1 of the studies\' features: "1104"'):
        predicted(NEW.drop(columns="1104"))


def test_a_resolved_request_keeps_the_bytes_that_were_read_and_gives_the_same_studies(tmp_path):
    path = tmp_path / "data.csv"
    path.write_bytes(content := csv(TABLE, sep=";", decimal=",").encode("cp1252"))
    first = run_import(ImportRequest.of(path))
    assert path.read_bytes() == content
    path.write_text("changed afterwards")
    (source,) = first.request.files
    assert (source.options.decimal, first.request.outcome, first.request.target) == (",", "protein", "Zürich")
    assert source.sha256() == hashlib.sha256(content).hexdigest()
    assert_same(load_studies(first.request), first.studies)


def test_the_table_is_freed_as_soon_as_the_studies_are_made(monkeypatch):
    tables, read_table = [], table_cache.read_table

    def watched(*arguments):
        table = read_table(*arguments)
        tables.append(weakref.ref(table.cells.base))
        return table

    monkeypatch.setattr(table_cache, "read_table", watched)
    gc.disable()
    try:
        studies = load_studies(REQUEST)
        assert [table() for table in tables] == [None]
    finally:
        gc.enable()
    assert studies.target.features.flags.c_contiguous


@pytest.mark.parametrize(
    ("folder", "files", "sheets", "choices", "features", "sizes"),
    [
        (
            "wine_quality",
            ["winequality-red.csv", "winequality-white.csv"],
            [],
            {"outcome": "quality"},
            11,
            [1599, 4898],
        ),
        ("cassava_nir", ["cassav_X.csv"], ["cassav_Y.csv"], {"by_row_order": True}, 1050, [40, 42, 47, 71, 80]),
        ("sugarcane_nir", ["F750.CSV"], ["References.csv"], {"outcome": "TS"}, 231, [57]),
        (
            "sugarcane_nir",
            ["Micronir1700rep1.CSV", "Micronir1700rep2.CSV"],
            ["References.csv"],
            {"outcome": "CP"},
            125,
            [60, 60],
        ),
        (
            "mice_b6btbr",
            ["b6btbr_geno.csv"],
            ["b6btbr_pheno.csv", "b6btbr_covar.csv"],
            {"outcome": "log10_insulin_10wk", "study": "Sex"},
            2057,
            [255, 289],
        ),
    ],
)
def test_public_data_open_as_published(real_data, folder, files, sheets, choices, features, sizes):
    files, sheets = (
        tuple(Input.from_path(real_data / folder / "raw" / name) for name in each) for each in (files, sheets)
    )
    studies = load_studies(ImportRequest(files, sheets, **choices))
    assert (len(studies.feature_names), [study.size for study in studies.all]) == (features, sizes)
