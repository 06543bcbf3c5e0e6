import numpy as np
import pandas as pd
import pytest
from scipy import stats

from engine.base.errors import InputError
from engine.base.likeness import likeness
from tests.engine.data.lab_tables import by_sample, file, guess, load, said, with_features

CAGE = np.arange(160) // 5
NAMES = [f"g{place}" for place in range(60)]


def caged(seed=0, cage=CAGE, in_features=1, in_outcome=1, names=NAMES):
    rng = np.random.default_rng(seed)
    values = in_features * rng.normal(size=(160, len(names)))[cage] + rng.normal(size=(160, len(names)))
    return with_features(values, names).assign(
        protein=in_outcome * rng.normal(size=160)[cage] + rng.normal(size=160) / 2
    )


def partition(labels):
    return pd.factorize(np.array(list(labels)))[0].tolist()


def groups(studies):
    found = by_sample(studies, "groups")
    return partition(found[name] for name in sorted(found, key=lambda name: int(name[1:])))


def test_the_test_of_one_column_is_the_analysis_of_variance():
    values = np.random.default_rng(0).normal(size=(160, 1)) + 0.4 * np.sin(CAGE)[:, None]
    expected = stats.norm.isf(stats.f_oneway(*values.reshape(32, 5)).pvalue)
    assert likeness(values, CAGE, np.ones((160, 1))).z == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("factors", [2, 200])
def test_z_is_standard_normal_for_correlated_columns_and_meaningless_labels(factors):
    rng, studies = np.random.default_rng(1), np.eye(2)[np.arange(160) // 80]
    loadings = rng.normal(size=(factors, 100))
    z = [likeness(rng.normal(size=(160, factors)) @ loadings + 9 * studies[:, :1], CAGE, studies).z for _ in range(500)]
    assert (np.mean(z), np.std(z)) == pytest.approx((0, 1), abs=0.2)


@pytest.mark.parametrize("name", ["cage", "Zq", "enclosure_id", "group"])
@pytest.mark.parametrize("labels", [[f"C{cage}" for cage in CAGE], CAGE + 1, CAGE + 101], ids=["text", "1…", "101…"])
def test_cages_are_found_whatever_they_are_called(name, labels):
    studies = guess(caged().assign(**{name: labels}), outcome="protein")
    assert (studies.group, len(studies.all), len(studies.features)) == (name, 2, 60)
    assert groups(studies) == CAGE.tolist()
    assert f'Took "{name}" as the group' in said(studies)


@pytest.mark.parametrize("name", ["tank", "Zq", "group"])
def test_cages_are_not_mistaken_for_studies(name):
    cage = np.arange(160) // 8
    studies = guess(caged(cage=cage).drop(columns="site").assign(**{name: [f"T{each}" for each in cage]}))
    assert (studies.group, studies.sources) == (name, ())


def test_a_numbered_family_among_clinical_columns_is_a_group_and_no_feature():
    table = caged(names=list("abcdefgh")).assign(kin=np.random.default_rng(0).permutation(32)[CAGE] + 1)
    assert (load(table).group, load(table).feature_names) == ("kin", tuple("abcdefgh"))
    assert (load(table, group="").group, load(table, group="").feature_names[-1]) == ("", "kin")


@pytest.mark.parametrize("size", [20, 26])
def test_a_few_large_numbered_groups_are_found(size):
    cage = np.arange(160) // size
    assert load(caged(cage=cage).assign(Zq=cage + 1)).group == "Zq"


def test_a_group_may_be_in_the_sample_sheet():
    table = caged().assign(person=[f"P{each}" for each in CAGE])
    sheet = file(table[["sample", "site", "protein", "person"]][::-1], "sheet.csv")
    studies = guess(table[["sample", *NAMES]], samples=(sheet,))
    assert (studies.group, groups(studies)) == ("person", CAGE.tolist())


def test_labels_span_the_studies_only_where_their_rows_are_alike_across_them():
    assert groups(load(caged().assign(cage=CAGE % 16))) == CAGE.tolist()
    assert groups(load(caged(cage=CAGE % 16).assign(family=CAGE % 16))) == (CAGE % 16).tolist()
    line = np.arange(160) % 80
    assert groups(load(caged(cage=line).assign(line=[f"L{each}" for each in line]))) == line.tolist()


def test_of_nested_labels_the_widest_that_matters_is_taken():
    mouse, cage = np.arange(160) // 2, np.arange(160) // 8
    labels = {"animal": [f"M{each}" for each in mouse], "box": [f"B{each}" for each in cage]}
    by_mouse, by_cage = caged(1, mouse), caged(2, cage)
    assert load(by_mouse.assign(**labels)).group == "animal"
    by_mouse[["protein", *NAMES]] += by_cage[["protein", *NAMES]]
    assert load(by_mouse.assign(**labels)).group == "box"


@pytest.mark.parametrize(("in_features", "in_outcome"), [(0, 0), (1, 0), (0, 1)])
def test_labels_are_no_group_unless_features_and_outcome_are_both_alike(in_features, in_outcome):
    found = [load(caged(seed, CAGE, in_features, in_outcome).assign(cage=CAGE)).group for seed in range(10)]
    assert found == [""] * 10


def test_an_age_or_a_designed_factor_is_no_group():
    rng = np.random.default_rng(0)
    age, arm = rng.integers(30, 70, 400), rng.integers(0, 4, 400)
    effect = (age - 50) / 10 + np.array([0, 2, -1, 1])[arm]
    table = with_features(effect[:, None] + rng.normal(size=(400, 6)), list("abcdef"))
    studies = load(table.assign(protein=effect + rng.normal(size=400), age=age, arm=arm, diet=np.array([*"wxyz"])[arm]))
    assert studies.group == ""
    assert {"age", "arm"} < set(studies.feature_names)


def test_repeats_of_one_sample_do_not_make_its_labels_a_group():
    twice = np.arange(160) // 2
    table = caged(cage=twice).assign(sample=[f"S{each}" for each in twice], rack=[f"R{each // 2}" for each in twice])
    assert load(table).group == ""


def test_a_named_group_is_used_untested_and_may_have_gaps():
    labels = by_sample(
        load(caged(0, CAGE, 0, 0).assign(cage=["", *(f"C{c}" for c in CAGE[1:])]), group="CAGE"), "groups"
    )
    assert (labels["S00"], labels["S01"], labels["S159"]) == ("", "C0", "C31")
    for name, message in (("pen", 'no column "pen"'), ("site", "both the study column and the group")):
        with pytest.raises(InputError, match=message):
            load(caged(), group=name)
