import numpy as np
import pandas as pd
import pytest

from engine.base.errors import InputError
from tests.engine.data.lab_tables import (
    ROLES,
    assert_holds,
    by_id,
    file,
    guess,
    load,
    new_samples,
    request,
    said,
    with_features,
)

RNG = np.random.default_rng(0)
ASSAYS = ["IL6", "TNF", "CCL2", "CXCL8", "VEGFA", "HGF", "MMP1", "OSM", "CD40", "FGF21"]
WIDE, HEAD = with_features(RNG.normal(5, 1, (40, 10)).round(3), ASSAYS), ["sample", "site", "protein"]


def long(table=WIDE, names=("Assay", "NPX"), head=HEAD):
    return table.melt(head, var_name=names[0], value_name=names[1]).sample(frac=1, random_state=0)


@pytest.mark.parametrize("names", [("Assay", "NPX"), ("variable", "value"), ("gene_id", "TPM"), ("Analyt", "Wert")])
def test_a_long_table_gives_the_wide_one(names):
    table = long(names=names)
    assert_holds(load(table), WIDE)
    assert_holds(load(table[[*names, *HEAD]]), WIDE)
    assert_holds(load(table.drop(columns=["site", "protein"]), samples=(file(WIDE[HEAD], "sheet.csv"),)), WIDE)


def test_an_olink_export_keeps_only_its_npx():
    table = long()
    number, plate = table.Assay.map(ASSAYS.index), table["sample"].str[-1].astype(int) % 2
    olink = table.assign(
        OlinkID="OID2" + number.astype(str),
        UniProt="P0" + number.astype(str),
        Panel=np.where(number < 5, "Inflammation", "Oncology"),
        PlateID="Plate" + plate.astype(str),
        QC_Warning=RNG.choice(["PASS", "PASS", "WARN"], len(table)),
        LOD=number / 7 + plate / 9,
        Count=RNG.integers(100, 9000, len(table)),
    )
    assert_holds(load(olink), WIDE)


def test_the_outcome_may_be_one_of_the_assays():
    assert_holds(load(long(head=HEAD[:2])[["Assay", "NPX", "sample", "site"]]), WIDE)


def test_ids_that_start_again_and_visits_are_samples_of_their_own():
    restarted = WIDE.assign(sample=[f"S{n % 20}" for n in range(40)])
    assert [study.size for study in load(long(restarted)).all] == [20, 20]
    visits = WIDE.assign(sample=[f"S{n // 2}" for n in range(40)], visit=[1, 2] * 20)
    studies = load(long(visits, head=[*HEAD, "visit"]))
    assert sorted(studies.target.outcome) == sorted(WIDE.protein[:20])


def test_repeats_are_averaged_and_what_is_absent_is_a_gap_or_a_count_of_none():
    table = long()
    again = table[(table.Assay == "IL6") & (table["sample"] == "S03")].assign(NPX=9.0)
    assert by_id(load(pd.concat([table, again])), "IL6")["S03"] == pytest.approx((WIDE.IL6[3] + 9) / 2)
    assert "Filled in 5 missing" in said(load(table[5:]))
    counts = with_features(RNG.poisson(np.exp(RNG.normal(1, 2.5, (40, 10)))), ASSAYS)
    assert_holds(load(long(counts, ("taxon", "reads")).query("reads > 0")), counts)


def test_several_columns_of_values_are_a_question():
    table = long(names=("Assay", "first")).assign(second=RNG.normal(size=400))
    with pytest.raises(InputError, match=r'"first" and "second".*--values'):
        load(table)
    assert_holds(load(file(table, values="first")), WIDE)
    assert load(file(table, assays="")).target.size == 200
    with pytest.raises(InputError, match='no column "test"'):
        load(file(table, assays="test"))


@pytest.mark.parametrize("name", ["replicate", "visit", "treatment"])
def test_repeats_of_a_wide_table_are_not_spread(name):
    repeats = pd.concat([WIDE.assign(**{name: label}, IL6=RNG.normal(size=40)) for label in ("one", "two", "three")])
    assert load(repeats).target.size == 60
    assert guess(repeats.assign(TNF=RNG.normal(size=120)), outcome="TNF", target="Zürich").target.size == 60


@pytest.mark.parametrize("size", [1, 6])
def test_new_samples_may_be_long_too(size):
    studies = load(WIDE)
    table = WIDE[:size].melt(HEAD, var_name="Analyt", value_name="Wert")
    new = new_samples(table, request(WIDE, **ROLES))
    np.testing.assert_array_equal(new.features, WIDE[list(studies.feature_names)][:size])
