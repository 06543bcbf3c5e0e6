"""Sources on other grids, and sources known only by their coefficients."""

import numpy as np
import pandas as pd
import pytest

from engine.base.errors import InputError
from engine.data.studies import FittedModel
from tests.engine.data.lab_tables import csv, file, guess, said, study_table, with_features

OWN = np.arange(1000, 1400, 10.0)


def spectra(grid, name, size=8, names=None):
    """Each spectrum is its outcome times the same curve."""
    amounts = np.arange(size) + 1.5
    table = pd.DataFrame(
        amounts[:, None] * curve(grid), columns=[f"{each:g}" for each in grid] if names is None else names
    )
    return file(table.assign(y=amounts), f"{name}.csv")


def curve(grid):
    return 2 + np.sin(grid / 100)


@pytest.mark.parametrize("grid", [np.arange(1052.3, 1500, 3.1), np.arange(1500, 1050, -7.0), np.arange(1055, 1420, 25)])
@pytest.mark.parametrize("spelt", ["{:g}".format, "X{:g}".format, "{:g} nm".format, lambda nm: f"{1e7 / nm:.3f}"])
def test_a_source_is_resampled_where_the_grids_overlap(grid, spelt):
    studies = guess(spectra(OWN, "mine", 30), spectra(grid, "theirs", names=list(map(spelt, grid))))
    (source,) = studies.sources
    assert studies.feature_names == tuple(f"{each:g}" for each in OWN)
    np.testing.assert_array_equal(source.lacks, grid.min() > OWN)
    expected = np.where(source.lacks, studies.target.features.mean(axis=0), source.outcome[:, None] * curve(OWN))
    np.testing.assert_allclose(source.features, expected, rtol=0.01)
    assert "Resampled the spectra of theirs.csv onto 34 of your 40" in said(studies)


def test_a_band_that_a_source_leaves_out_is_not_bridged():
    grid = np.r_[995:1150:4, 1255:1400:4]
    lacks = guess(spectra(OWN, "mine"), spectra(grid, "theirs")).sources[0].lacks
    assert OWN[lacks].tolist() == list(range(1150, 1260, 10))


def test_numbered_genes_are_not_interpolated():
    numbers = np.sort(np.random.default_rng(0).choice(np.arange(100, 90_000), 80, replace=False))
    lacks = guess(spectra(numbers, "mine"), spectra(np.delete(numbers, [5, 40]), "theirs")).sources[0].lacks
    assert np.flatnonzero(lacks).tolist() == [5, 40]


def test_a_source_with_no_overlap_is_set_aside_or_refused_with_the_ranges():
    files = spectra(OWN, "mine"), spectra(OWN + 1000, "far"), spectra(OWN + 3, "near")
    assert [source.name for source in guess(*files).sources] == ["near"]
    assert "far.csv shares no feature" in said(guess(*files))
    with pytest.raises(InputError, match=r"from 1000 to 1390.*from 2000 to 2390"):
        guess(*files[:2])


def coefficients(table, model, **choices):
    studies = guess(table, file(model, "published.csv"), **choices)
    (found,) = (source for source in studies.sources if isinstance(source, FittedModel))
    assert found.name == "published"
    return {name: value for name, value in zip(studies.feature_names, found.coefficients, strict=True) if value}


GENES = with_features(np.random.default_rng(0).normal(size=(20, 6)), [f"g{place}" for place in range(6)])


@pytest.mark.parametrize(
    "model",
    [
        "feature,coefficient\ng1,0.5\nG4,-2\nabsent,1\n",
        "term,estimate,std.error,p.value\n(Intercept),3,0.1,0.5\ng1,0.5,0.1,0.01\ng4,-2,0.3,0.02\n",
        '"","s1"\n"(Intercept)",3\n"g1",0.5\n"g2",0\n"g4",-2\n',
        "gene;weight\ng1;0,5\ng4;-2\n",
        "g1,0.5\ng2,0\ng3,0\ng4,-2\n",
        f"gene,OR\ng1,{np.exp(0.5)}\ng4,{np.exp(-2)}\n",
    ],
    ids=["plain", "broom", "glmnet", "weights", "no header", "odds ratios"],
)
def test_a_table_of_coefficients_is_a_source(model):
    assert coefficients(GENES, model) == pytest.approx({"g1": 0.5, "g4": -2})


SCORE = """###PGS CATALOG SCORING FILE
#pgs_id=PGS000000
rsID\tchr_name\tchr_position\teffect_allele\tother_allele\teffect_weight
rs1\t1\t100\tG\tA\t0.1
rs2\t1\t200\tA\tG\t0.2
rs3\t2\t300\tT\tC\t0.3
rs4\t2\t400\tC\tG\t0.4
"""


def test_a_polygenic_score_follows_its_effect_alleles_on_either_strand():
    counts, markers = np.random.default_rng(0).integers(0, 3, (20, 12)), [f"rs{place}" for place in range(12)]
    calls = with_features(np.array(["AA", "AG", "GG"])[counts], markers)
    assert coefficients(calls, SCORE) == {"rs1": 0.1, "rs2": -0.2, "rs3": -0.3}
    dosages = with_features(counts, [f"{name}_A" for name in markers])
    assert coefficients(dosages, SCORE) == {"rs1_A": -0.1, "rs2_A": 0.2, "rs3_A": 0.3}


def test_a_calibration_on_another_grid_predicts_as_it_did():
    grid = np.arange(1003, 1380, 6.0)
    model = pd.DataFrame({"wavelength": grid, "coefficient": np.cos(grid / 50)})
    moved = coefficients(spectra(OWN, "mine"), csv(model))
    prediction = sum(value * curve(float(name)) for name, value in moved.items())
    assert prediction == pytest.approx(model.coefficient @ curve(grid), rel=0.005)


def test_a_sample_sheet_of_weights_is_no_model():
    table = study_table(features=12)
    omics = csv(table.set_index("sample").iloc[:, 2:].T, index=True)
    sheet = table[["sample", "protein"]].rename(columns={"protein": "weight"})
    assert guess(omics, file(sheet, "sheet.csv")).outcome_name == "weight"


def test_a_model_of_other_features_is_refused():
    with pytest.raises(InputError, match=r'no coefficient for any.*"x1".*"g0"'):
        guess(GENES, models=(file("name,beta\nx1,1\nx2,2\n"),))
