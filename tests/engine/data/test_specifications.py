"""Files as the specifications of their formats allow them."""

import itertools

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.base.choices import NeedsChoice
from engine.base.errors import InputError
from engine.data.formats.jcamp.ordinates import ordinates
from engine.data.importing import load_studies, read_studies
from engine.project.project import Project
from engine.project.project_file import read_project, write_project
from tests.engine.data.lab_tables import by_id, file, guess, new_samples, request

SIZE = 24
IDS = [f"P{row}x" for row in range(SIZE)]
OUTCOME = np.random.default_rng(0).normal(size=SIZE).round(2)
SHEET = file(pd.DataFrame({"id": IDS, "y": OUTCOME}), "sheet.csv")
COPIES = np.random.default_rng(1).integers(3, size=(12, SIZE))
CALLS = np.array(["0/0", "0|1", "1/1"])[COPIES]


def values(studies, feature):
    found = by_id(studies, feature)
    return [found[name] for name in IDS]


def reopened(asked, tmp_path):
    write_project(Project(read_studies(asked)[0].request), tmp_path / "saved.poolwise")
    return read_project(tmp_path / "saved.poolwise").request


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["1 1 2-3+4.5 1.5E+1,2e1"], [1, 2, -3, 4.5, 15, 20]),
        (["1A0S2"], [10] * 12),
        (["1A0%S1B"], [10] * 12 + [2]),
        (["1A0JB0K"], [10, 11, 20, 22]),
        (["1A0JU", "4A3TjT", "7A1"], [10, 11, 12, 13, 13, 12, 11]),
        (["1A0JB0", "4B0"], [10, 11, 20, 20]),
        (["1100E12E13"], [512, 513]),
        (["1 5 6", "3GJ"], [5, 6, 7, 8]),
    ],
)
def test_each_form_of_jcamp_ordinates(lines, expected):
    assert ordinates(lines, 100) == expected


@given(st.lists(st.integers(-30, 30) | st.just(0), min_size=2, max_size=60))
def test_differences_with_repeats_decode_to_what_was_encoded(steps):
    def spelt(number, positive, negative):
        digits = str(abs(number))
        return (negative if number < 0 else positive)[int(digits[0])] + digits[1:]

    expected, lines = np.cumsum(steps).tolist(), []
    for start in range(0, len(expected), 13):
        line, part = f"{start}{spelt(expected[start], '@ABCDEFGHI', ' abcdefghi')}", expected[start : start + 14]
        for step, run in itertools.groupby(np.diff(part).tolist()):
            count = len(list(run))
            line += spelt(step, "%JKLMNOPQR", " jklmnopqr") + spelt(count, " STUVWXYZs", "") * (count > 1)
        lines.append(line)
    assert ordinates(lines, 100) == expected


@pytest.mark.parametrize("lines", [["1A0J", "2A2J"], ["1A0s999999999999"]])
def test_a_failed_check_or_an_endless_repeat_is_damage(lines):
    with pytest.raises(ValueError):  # noqa: PT011 - the reader words the message.
        ordinates(lines, 100)


ABSORBANCES = np.random.default_rng(2).uniform(0.1, 1, (SIZE, 10))


def spectra(name, unit, table, rows=range(SIZE)):
    blocks = (
        f"##TITLE={IDS[row]}\n##Y UNITS={unit}\n##Y_FACTOR=1E-6\n##FIRST-X=900\n##lastx=990\n##NPOINTS=10\n"
        f"##CONCENTRATIONS=(NCU)\n(y,{OUTCOME[row]},%)\n##XY_DATA=(X++(Y..Y))\n"
        f"900 {' '.join(f'{1e6 * value:.0f}' for value in table[row])}\n##END=\n"
        for row in rows
    )
    return file("".join(blocks) + "\x1a", name)


@pytest.mark.parametrize("scale", [1, 100])
def test_transmittances_and_absorbances_follow_the_first_file(scale, tmp_path):
    light = scale * 10**-ABSORBANCES
    forms = [("ABSORBANCE", ABSORBANCES), ("TRANSMITTANCE", light)]
    for own, other in (forms, forms[::-1]):
        asked = request(spectra("a.jdx", *own, range(12)), spectra("b.jdx", *other, range(12, SIZE)), outcome="y")
        studies = load_studies(asked)
        assert values(studies, "930") == pytest.approx(own[1][:, 3], rel=1e-4)
        assert sum("Converted 12 samples of b.jdx" in note.text for note in studies.notes) == 1
        new = new_samples(spectra("new.jdx", *other), reopened(asked, tmp_path))
        np.testing.assert_allclose(new.features, own[1], rtol=1e-4)


def test_reflectances_are_not_taken_for_transmittances():
    with pytest.raises(InputError, match="is a reflectance, which cannot be compared with a transmittance"):
        guess(spectra("a.jdx", "TRANSMITTANCE", ABSORBANCES), spectra("b.jdx", "REFLECTANCE", ABSORBANCES), outcome="y")


def vcf(calls, name="data.vcf", form="GT", alts="G" * 12, ids=IDS, names=True):
    head = "\t".join(["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT", *ids])
    rows = (
        "\t".join(["chr2", f"{500 + at}", f"rs{at + 1}" if names else ".", "A", alts[at], ".", ".", ".", form, *row])
        for at, row in enumerate(calls)
    )
    return file("\n".join(["##fileformat=VCFv4.2", head, *rows, ""]), name)


def test_a_call_with_no_dosage_has_its_genotype():
    calls = CALLS.astype(object)
    calls[0, :5] = "0/1:0.8", "./.:1.25", "1/1:.", "1:0.9", "1"
    studies = guess(vcf(calls, form="GT:DS"), samples=(SHEET,), outcome="y")
    assert values(studies, "rs1") == [0.8, 1.25, 2, 1.8, 2, *COPIES[0, 5:]]


def test_a_haploid_call_counts_twice():
    calls = CALLS.copy()
    calls[0, :2] = "0", "1"
    assert values(guess(vcf(calls), samples=(SHEET,), outcome="y"), "rs1") == [0, 2, *COPIES[0, 2:]]


@pytest.mark.parametrize("form", ["GT", "GT:DS"])
def test_a_site_with_several_alleles_is_matched_by_base(form):
    calls = CALLS.copy()
    calls[0] = ["0/1", "1/2", "2/2"] * 8
    asked = request(vcf(calls, alts=["G,T", *"G" * 11]), samples=(SHEET,), outcome="y")
    places = [load_studies(asked).feature_names.index(f"rs1 = {base}") for base in "AGT"]
    swapped = new_samples(vcf(calls, form=form, alts=["T,G", *"G" * 11]), asked).features[:3, places]
    assert swapped.tolist() == [[1, 0, 1], [0, 1, 1], [0, 2, 0]]
    two = new_samples(vcf(CALLS, form=form, alts="T" + "G" * 11), asked).features[:, places]
    np.testing.assert_array_equal(two, np.c_[2 - COPIES[0], 0 * COPIES[0], COPIES[0]])


def test_several_insertions_count_the_reference_allele():
    calls = CALLS.copy()
    calls[0] = ["0/1", "1/2", "0/0"] * 8
    studies = guess(vcf(calls, alts=["AT,ATT", *"G" * 11]), samples=(SHEET,), outcome="y")
    assert values(studies, "rs1") == [1, 0, 2] * 8


@pytest.mark.parametrize("form", ["GT", "GT:DS"])
def test_a_small_vcf_beside_a_raw_file_is_a_study(form):
    raw = pd.DataFrame(np.tile(COPIES.T, 4), columns=[f"rs{at + 1}_G" for at in range(48)])
    others = [f"S{row}" for row in range(SIZE)]
    sheet = file(pd.DataFrame({"id": IDS + others, "y": np.r_[OUTCOME, OUTCOME + 1]}), "sheet.csv")
    studies = guess(vcf(CALLS, form=form), file(raw.assign(id=others), "big.raw"), samples=(sheet,), outcome="y")
    assert [study.size for study in studies.with_rows] == [SIZE, SIZE]


WEIGHTS = np.linspace(0.02, 0.3, 12).round(3)


def score(weights=WEIGHTS, kind="beta", **columns):
    table = pd.DataFrame(columns | {"effect_allele": ["G", "A"] * 6, "effect_weight": weights})
    return file(f"###PGS CATALOG SCORING FILE\n#weight_type={kind}\n" + table.to_csv(index=False, sep="\t"), "pgs.txt")


PLACES = {"chr_name": 2, "chr_position": 500 + np.arange(12)}


@pytest.mark.parametrize("names", [True, False])
@pytest.mark.parametrize(
    "columns",
    [
        PLACES,
        PLACES | {"rsID": [f"rs{at + 1}" if at % 3 else "" for at in range(12)]},
        {"chr_name": 2, "chr_position": 90_000 + np.arange(12), "hm_chr": 2, "hm_pos": 500 + np.arange(12)},
    ],
)
def test_a_score_is_matched_by_position(columns, names):
    studies = guess(vcf(CALLS, names=names), score(**columns), samples=(SHEET,), outcome="y")
    found = dict(zip(studies.feature_names, studies.sources[0].coefficients, strict=True))
    expected = {f"rs{at + 1}" if names else f"chr2:{500 + at}": (-1) ** at * WEIGHTS[at] for at in range(12)}
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("weights", [WEIGHTS, np.exp(WEIGHTS)])
def test_odds_ratios_are_logged_once(weights):
    studies = guess(vcf(CALLS), score(weights, "OR", **PLACES), samples=(SHEET,), outcome="y")
    assert sorted(np.abs(studies.sources[0].coefficients)) == pytest.approx(WEIGHTS)


def saved(tmp_path, name, writer, columns, **options):
    getattr(pyreadstat, writer)(pd.DataFrame({"id": IDS, "y": OUTCOME} | columns), tmp_path / name, **options)
    return file((tmp_path / name).read_bytes(), name)


@pytest.mark.parametrize("label", ["None", "Unknown"])
@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_a_labelled_zero_is_real(tmp_path, suffix, label):
    pain = np.arange(SIZE) % 8
    labels = {"pain": {0: label, 10: "Worst"}}
    data = saved(tmp_path, f"a.{suffix}", f"write_{suffix}", {"pain": pain * 1.0}, variable_value_labels=labels)
    assert values(guess(data), "pain") == pain.tolist()


def test_a_labelled_scale_can_be_numbers_or_categories(tmp_path):
    codes = {"pain": np.arange(SIZE) % 4 * 1.0, "cough": np.arange(SIZE) % 3 + 1.0}
    labels = {"pain": dict(enumerate(["None", "Mild", "Bad", "Worst"])), "cough": {1: "None", 2: "Dry", 3: "Wet"}}
    data = saved(
        tmp_path, "a.sav", "write_sav", codes, variable_value_labels=labels, variable_measure={"pain": "ordinal"}
    )
    assert values(guess(data), "pain") == codes["pain"].tolist()
    assert values(guess(data), "cough = None") == (codes["cough"] == 1).tolist()
    studies = load_studies(reopened(request(data, kinds=("cough=number", "pain=category")), tmp_path))
    assert values(studies, "cough") == codes["cough"].tolist()
    assert values(studies, "pain = None") == (codes["pain"] == 0).tolist()


def test_a_transport_file_obeys_the_encoding_and_is_refused_if_cut_short(tmp_path):
    data = saved(tmp_path, "a.xpt", "write_xport", {"dose": OUTCOME[::-1], "town": ["Lyon", "Lodz"] * 12})
    polish = data.origin.replace(b"Lodz", "Łódź".encode("cp1250"))
    with pytest.raises(NeedsChoice, match="not in UTF-8"):
        guess(file(polish, "a.xpt"))
    assert guess(file(polish, "a.xpt", encoding="cp1250"), study="town", target="Łódź").target.size == 12
    for lost in (33, 80):
        with pytest.raises(InputError, match="cut short"):
            guess(file(data.origin[:-lost], "a.xpt"))
