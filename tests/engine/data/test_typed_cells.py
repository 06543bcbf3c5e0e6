"""Cells as people type them give the clean file's numbers, and honest look-alikes stay as they are."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.base.decisions import DecisionKind
from engine.base.errors import InputError
from engine.base.progress import SILENT
from engine.data.cells.units import conversion
from engine.data.columns.coding import Feature
from engine.data.importing import load_studies, read_studies
from engine.data.sources.summary_format import SharedModel, Summary
from engine.data.sources.summary_sources import with_summary
from engine.project.project import Project
from engine.project.project_file import read_project, write_project
from tests.engine.data.lab_tables import by_id, file, guess, new_samples, request


def patients(seed=0, size=120):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"id": [f"P{row:03d}" for row in range(size)]})
    table["mass"], table["stature"] = rng.normal(75, 12, size).round(1), rng.normal(170, 9, size).round(1)
    table["sbp"] = rng.normal(130, 15, size).round()
    table["y"] = (table.mass / 12 + table.stature / 9 + table.sbp / 15 + rng.normal(0, 0.5, size)).round(2)
    return table


TABLE = patients()
EVERY_THIRD = np.arange(120) % 3 == 0


def values(studies, feature):
    return [value for _, value in sorted(by_id(studies, feature).items())]


def decided(studies, kind):
    return [note.decision for note in studies.notes if note.decision and note.decision.kind is kind]


def reopened(asked, tmp_path):
    write_project(Project(read_studies(asked)[0].request), tmp_path / "saved.poolwise")
    return read_project(tmp_path / "saved.poolwise").request


def column(new, asked, feature):
    return new.features[:, load_studies(asked).feature_names.index(feature)]


@pytest.mark.parametrize(
    ("given", "wanted", "name", "before", "after"),
    [
        ("lbs", "Kg", "", 220.462, 100),
        ("inches", "cm", "", 10, 25.4),
        ("°F", "°C", "", 98.6, 37),
        ("K", "°F", "", 373.15, 212),
        ("µg/mL", "mg/dL", "", 10, 1),
        ("mM", "umol/l", "", 1, 1000),
        ("months", "yrs", "", 18, 1.5),
        ("kPa", "mmHg", "", 16, 120.01),
        ("mmol/L", "mg/dL", "Glucose", 5.55, 100),
        ("mg/dL", "µmol/L", "serum creatinine", 1, 88.4),
    ],
)
def test_conversions_agree_with_the_textbooks(given, wanted, name, before, after):
    assert conversion(given, wanted, name)(before) == pytest.approx(after, rel=2e-4)


@pytest.mark.parametrize("form", ["{} kg", "{}kg", "{} Kilogramm", "${}", "{} kg/m²", "{}°C", "{}bpm", "{} years old"])
def test_a_number_with_its_unit_is_the_number(form, tmp_path):
    typed = TABLE.assign(mass=TABLE.mass.map(form.format), y=TABLE.y.map(form.format))
    asked = reopened(request(typed), tmp_path)
    studies = load_studies(asked)
    assert values(studies, "mass") == TABLE.mass.tolist()
    assert sorted(studies.target.outcome) == sorted(TABLE.y)
    assert len(decided(studies, DecisionKind.CODING)) == 2
    assert column(new_samples(typed[:1], asked), asked, "mass") == TABLE.mass[0]


def test_decimal_commas_and_bare_numbers_may_stand_among_quantities():
    typed = [f"{mass} kg".replace(".", ",") if row % 4 else f"{mass:.0f}" for row, mass in enumerate(TABLE.mass)]
    assert values(guess(TABLE.assign(mass=typed)), "mass") == pytest.approx(TABLE.mass, abs=0.5)


def test_feet_limits_and_gap_codes_may_stand_among_quantities():
    assert values(guess(TABLE.assign(stature=["5'7\"", "6 ft", "5 ft 11 in"] * 40)), "stature") == [67, 72, 71] * 40
    typed = TABLE.assign(mass=["<60 ng/mL", "-999", *TABLE.mass[2:].map("{} ng/mL".format)])
    rest = TABLE.mass[2:].tolist()
    assert values(guess(typed, below_limit="low"), "mass") == pytest.approx([30, np.mean([30, *rest]), *rest])


def test_cells_files_and_new_samples_come_to_one_unit():
    kilograms, pounds = TABLE.mass.map("{} kg".format), (TABLE.mass / 0.45359237).map("{:.6f} lb".format)
    mixed = guess(TABLE.assign(mass=np.where(EVERY_THIRD, pounds, kilograms)))
    assert values(mixed, "mass") == pytest.approx(TABLE.mass)
    assert [decision.count for decision in decided(mixed, DecisionKind.UNITS)] == [40]
    own, other = TABLE.assign(mass=kilograms)[:60], TABLE.assign(mass=pounds)[60:]
    assert values(guess(own, file(other, "b.csv")), "mass") == pytest.approx(TABLE.mass)
    assert column(new_samples(other, request(own)), request(own), "mass") == pytest.approx(TABLE.mass[60:])
    asked = request(own, file(other, "b.csv"), outcome="mass")
    assert sorted(load_studies(asked).sources[0].outcome) == pytest.approx(sorted(TABLE.mass[60:]))
    assert new_samples(other, asked).outcome == pytest.approx(TABLE.mass[60:])
    with pytest.raises(InputError, match="not a number"):
        guess(own, as_written=("units",))


@pytest.mark.parametrize("labels", [["1st", "2nd", "3rd"], ["2a", "3a", "3b"], ["1 Low", "2 Mid", "3 High"]])
def test_labels_that_start_with_a_digit_stay_levels(labels):
    assert f"grade = {labels[0]}" in guess(TABLE.assign(grade=labels * 40)).feature_names


def test_a_unit_in_the_header_is_converted_or_refused():
    def named(unit, factor=1):
        return TABLE.assign(mass=TABLE.mass * factor).rename(columns={"mass": f"mass ({unit})"})

    own = named("kg")[:60]
    assert values(guess(own, file(named("g", 1000)[60:], "b.csv")), "mass (kg)") == pytest.approx(TABLE.mass)
    assert column(new_samples(named("g", 1000), request(own)), request(own), "mass (kg)") == pytest.approx(TABLE.mass)
    unlike = guess(own, file(named("mL")[60:], "b.csv"))
    assert unlike.sources[0].lacks.tolist() == [name == "mass (kg)" for name in unlike.feature_names]
    assert "cannot convert ml to your kg" in decided(unlike, DecisionKind.UNITS)[0].text
    with pytest.raises(InputError, match=r'"mass \(mL\)" in ml, which Poolwise cannot convert'):
        new_samples(named("mL"), request(own))
    kept = guess(own, file(named("mL")[60:], "b.csv"), as_written=("units",))
    assert values(kept, "mass (kg)") == TABLE.mass.tolist()


def test_a_row_of_units_is_obeyed():
    def with_units(table, unit):
        return pd.concat([pd.DataFrame([["", "kg", unit, "mmHg", ""]], columns=table.columns), table])

    metres = with_units(TABLE.assign(stature=TABLE.stature / 100)[60:], "m")
    studies = guess(with_units(TABLE[:60], "cm"), file(metres, "b.csv"))
    assert values(studies, "stature") == pytest.approx(TABLE.stature)


@pytest.mark.parametrize("step", [1, 20])
def test_a_pair_is_two_features(step, tmp_path):
    high = (TABLE.sbp // step * step + 20).astype(int)
    typed = TABLE.assign(sbp=[f"{value}/{value // 2}" for value in high])
    asked = reopened(request(typed), tmp_path)
    assert values(load_studies(asked), "sbp, first number") == high.tolist()
    assert values(load_studies(asked), "sbp, second number") == (high // 2).tolist()
    assert column(new_samples(typed[:1], asked), asked, "sbp, second number") == high[0] // 2
    assert len(guess(typed, covariates=("sbp",)).covariates) == 2
    assert len(guess(typed, kinds=("sbp=text",)).features) == 2


@pytest.mark.parametrize("labels", [["12/25", "11/30", "10/15"], ["152/152", "152/156", "156/156"], ["98/99", "97/98"]])
def test_days_alleles_and_seasons_are_no_pairs(labels):
    assert "x, first number" not in guess(TABLE.assign(x=np.resize(labels, 120)), outcome="y").feature_names


@pytest.mark.parametrize(
    ("name", "slip"),
    [("stature", lambda x: x / 100), ("stature", lambda x: x / 2.54), ("mass", lambda x: 1000 * x)],
)
def test_part_of_a_column_on_another_scale_is_converted_in_new_samples_too(name, slip, tmp_path):
    typed = TABLE.assign(**{name: TABLE[name].mask(EVERY_THIRD, slip)})
    asked = reopened(request(typed), tmp_path)
    studies = load_studies(asked)
    assert values(studies, name) == pytest.approx(TABLE[name])
    assert [(each.count, str(each.undo[0])) for each in decided(studies, DecisionKind.UNITS)] == [
        (40, "--as-written scales")
    ]
    assert column(new_samples(typed[:1], asked), asked, name) == pytest.approx(TABLE[name][0])
    assert values(guess(typed, as_written=("scales",)), name) == pytest.approx(typed[name])


def test_a_lone_height_in_metres_and_glucose_by_mass_are_converted():
    glucose = np.random.default_rng(9).lognormal(1.7, 0.15, 120).round(2)
    typed = TABLE.assign(glucose=np.where(EVERY_THIRD, 18.016 * glucose, glucose))
    typed.loc[5, "stature"] /= 100
    assert values(guess(typed), "glucose") == pytest.approx(glucose)
    assert values(guess(typed), "stature") == pytest.approx(TABLE.stature)


def test_pounds_among_kilograms_are_converted_though_the_two_nearly_touch():
    typed = TABLE.assign(mass=TABLE.mass.mask(EVERY_THIRD, TABLE.mass / 0.45359237))
    assert np.isclose(values(guess(typed), "mass"), TABLE.mass).sum() >= 115


def test_fahrenheit_among_celsius_is_not_taken_for_inches():
    heat = (37 + np.random.default_rng(1).normal(0, 0.5, 120)).round(1)
    typed = TABLE.assign(temperature=np.where(EVERY_THIRD, 1.8 * heat + 32, heat), y=TABLE.y + 2 * heat)
    assert values(guess(typed), "temperature") == pytest.approx(heat)


def test_fractions_among_percentages_in_the_outcome():
    typed = TABLE.assign(y=TABLE.y.mask(EVERY_THIRD, TABLE.y / 100))
    assert sorted(guess(typed).target.outcome) == pytest.approx(sorted(TABLE.y))


@pytest.mark.parametrize("seed", range(5))
def test_two_real_clusters_stay(seed):
    table, rng = patients(seed), np.random.default_rng(seed + 100)
    level = np.exp(rng.normal(0, 0.2, 120))
    tenfold = table.assign(hormone=level * np.where(EVERY_THIRD, 10, 1))
    telling = table.assign(titre=level * np.where(EVERY_THIRD, 100, 1), y=table.y + 4 * EVERY_THIRD)
    doses = table.assign(dose=np.resize([1, 2, 3, 100, 200, 300, 1], 120))
    strays = table.assign(ratio=level**3 / np.where(np.arange(120) < 3, 100, 1))
    for honest in (tenfold, telling, doses, strays):
        assert not decided(guess(honest), DecisionKind.UNITS)


@pytest.mark.parametrize("statistics", [["mean"], ["sum"], ["min", "max", "mean", "std"], ["count", "median", "sem"]])
@pytest.mark.parametrize("on_top", [False, True])
@pytest.mark.parametrize("size", [12, 120])
def test_rows_of_statistics_are_known_by_their_values(statistics, on_top, size):
    rows = TABLE[:size].drop(columns="id").agg(statistics).round(2)
    rows.insert(0, "id", [f"Zeile {place}" for place in range(len(rows))])
    typed = pd.concat([rows, TABLE[:size]] if on_top else [TABLE[:size], rows])
    assert sorted(guess(typed).target.ids) == TABLE.id[:size].tolist()


def test_each_block_may_have_its_own_statistics():
    blocks = [TABLE[:30], TABLE[30:70], TABLE[70:]]
    feet = [block.drop(columns="id").agg(["mean", "std"]).round(2).assign(id=["Mittel", "Abw"]) for block in blocks]
    worded = pd.DataFrame([["Alle", "75.2 ± 12.1", "170 ± 9", "130 ± 15", "33.7 (1.7)"]], columns=TABLE.columns)
    typed = pd.concat([*(part for pair in zip(blocks, feet, strict=True) for part in pair), worded])
    assert sorted(guess(typed).target.ids) == TABLE.id.tolist()


def test_a_centre_point_and_an_average_patient_are_samples():
    design = pd.DataFrame(
        [(a, b, c) for a in (1, 3) for b in (10, 30) for c in (5, 7)] + [(2, 20, 6)], columns=[*"abc"]
    )
    assert guess(design.assign(y=design.sum(axis=1))).target.size == 9
    average = pd.concat([TABLE, pd.DataFrame([TABLE.mean(numeric_only=True)]).assign(id="P999", y=30)])
    assert guess(average).target.size == 121


GENES = {"SEPT2": "2-Sep", "MARCH5": "Mar-05", "DEC1": "2024-12-01"}


def test_genes_that_became_dates_are_matched_on_either_side():
    genes = TABLE.rename(columns=dict(zip(["mass", "stature", "sbp"], GENES, strict=True)))
    dates = genes.rename(columns=GENES)
    assert values(guess(genes[:60], file(dates[60:], "b.csv")), "MARCH5") == TABLE.stature.tolist()
    assert column(new_samples(genes, request(dates)), request(dates), "2-Sep").tolist() == TABLE.mass.tolist()


def test_two_genes_that_became_one_date_are_named_as_such():
    genes = TABLE.rename(columns={"mass": "MARC1", "sbp": "MARCH1"})
    with pytest.raises(InputError, match='turned some into dates, such as "1-Mar"'):
        new_samples(genes.set_axis(["id", "1-Mar", "stature", "1-Mar", "y"], axis=1), request(genes))


def test_bands_that_became_dates_are_bands():
    studies = guess(TABLE.assign(age=["4-Jan", "9-May", "Oct-14", "15-19"] * 30))
    assert values(studies, "age") == [2.5, 7, 12, 17] * 30


def test_ids_that_became_dates_are_named_as_such():
    sheet = file(pd.DataFrame({"id": [f"{day}-Jan" for day in range(1, 21)], "z": np.arange(20) / 7}), "sheet.csv")
    with pytest.raises(InputError, match="turned some into dates"):
        guess(TABLE[:20].assign(id=[f"1-{day}" for day in range(1, 21)]), samples=(sheet,), outcome="z")


def test_a_published_model_in_another_unit_has_its_coefficient_converted():
    model = file("feature,coefficient\nmass (g),0.002\nstature (mL),1\nsbp,3\n", "model.csv")
    studies = guess(TABLE.rename(columns={"mass": "mass (kg)", "stature": "stature (cm)"}), models=(model,))
    found = dict(zip(studies.feature_names, studies.sources[0].coefficients, strict=True))
    assert found == pytest.approx({"mass (kg)": 2, "stature (cm)": 0, "sbp": 3})


@pytest.mark.parametrize(("preparation", "expected"), [("none", 2000), ("ranks", 2)])
def test_a_summary_is_matched_by_its_units_and_its_pairs(preparation, expected):
    own = TABLE.assign(sbp=TABLE.sbp.map("{:.0f}/70".format)).rename(columns={"mass": "mass (kg)"})
    features = tuple(map(Feature.numeric, ["mass (g)", "sbp, first number", "sbp, second number", "stature"]))
    summary = Summary("lab", "y", features, 100, model=SharedModel(preparation, np.arange(2.0, 6), 0.5))
    studies = with_summary(guess(own), summary, "lab.poolwise-summary", SILENT)
    assert studies.sources[0].coefficients == pytest.approx([expected, 3, 4, 5])
    assert any("Matched 4 of your 4" in note.text for note in studies.notes)


def test_a_code_for_a_gap_is_found_in_a_file_with_another_unit():
    pounds = (TABLE.mass / 0.45359237).map("{:.6f} lb".format).mask(TABLE.index == 70, "-999")
    own, other = TABLE.assign(mass=TABLE.mass.map("{} kg".format))[:60], TABLE.assign(mass=pounds)[60:]
    assert values(guess(own, file(other, "b.csv")), "mass")[70] == pytest.approx(TABLE.mass[60:].drop(70).mean())


def test_a_run_of_nines_that_is_ordinary_in_its_own_unit_is_real():
    asked = request(TABLE.assign(**{"glucose (mmol/L)": np.linspace(4, 9, 120).round(2)}))
    new = new_samples(TABLE[:3].assign(**{"glucose (mg/dL)": [99, 999, -999]}), asked)
    assert column(new, asked, "glucose (mmol/L)") == pytest.approx([99 / 18.016, np.nan, np.nan], nan_ok=True)


def test_a_list_of_outcomes_is_rescaled_as_the_study_was():
    typed = TABLE.assign(y=TABLE.y.mask(EVERY_THIRD, TABLE.y / 100))
    asked = read_studies(request(typed.assign(y=typed.y[:110])))[0].request
    results = replace(file(typed[["id", "y"]][110:], "results.csv"), added_to=asked.target)
    studies = load_studies(replace(asked, files=(*asked.files, results)))
    assert sorted(studies.target.outcome) == pytest.approx(sorted(TABLE.y))
