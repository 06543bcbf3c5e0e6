from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.advice.summarise import summarise
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.data.importing import load_studies, run_import
from engine.data.sources.summary_format import write_summary
from engine.presentation.match_table import match_table
from engine.project.project import Project
from engine.project.project_file import read_project, write_project
from tests.engine.data.lab_tables import by_id, csv, file, new_samples, request, said, study_table

RNG, SIZE, WIDTH = np.random.default_rng(0), 120, 24
SHEET = study_table(features=0, sizes=(60, 60))
IDS, OWN, THEIRS = SHEET["sample"].to_numpy(), slice(60), slice(60, None)
NAMES, OTHER_STRAND = [f"rs{100 + j}" for j in range(WIDTH)], str.maketrans("ACGT", "TGCA")
COUNTS = RNG.binomial(2, np.resize([0.15, 0.5, 0.8], WIDTH), (SIZE, WIDTH))
"""Of each marker's second allele."""
PLAIN, SWAPPED, FLIPPED = ["AG", "CT", "AC", "GT"] * 6, RNG.random(WIDTH) < 0.5, np.arange(WIDTH) % 5 == 0
NONE = np.zeros(WIDTH, bool)


def genotypes(form, rows, swapped=NONE, flipped=NONE, pairs=PLAIN, stated=False):
    """One study's file, in which some markers count their first allele and some are on the other strand."""
    pairs = [
        (p[::-1] if s else p).translate(OTHER_STRAND if f else {})
        for p, s, f in zip(pairs, swapped, flipped, strict=True)
    ]
    counts, (other, counted) = np.where(swapped, 2 - COUNTS[rows], COUNTS[rows]), zip(*pairs, strict=True)
    letters = np.array([[a * (2 - n) + b * n for n, (a, b) in zip(row, pairs, strict=True)] for row in counts])
    if form in ("raw", "letters"):
        head = {"FID": IDS[rows], "IID": IDS[rows], "PAT": 0, "MAT": 0, "SEX": 0, "PHENOTYPE": -9}
        if form == "letters":
            return csv(pd.DataFrame(letters, columns=NAMES).assign(sample=IDS[rows]))
        names = [f"{name}_{allele}" for name, allele in zip(NAMES, counted, strict=True)]
        return csv(pd.concat([pd.DataFrame(head), pd.DataFrame(counts, columns=names)], axis=1), sep=" ")
    vcf = {
        "#CHROM": 1,
        "POS": np.arange(WIDTH) * 97,
        "ID": NAMES,
        "REF": other,
        "ALT": counted,
        "QUAL": ".",
        "FILTER": "PASS",
        "INFO": "AF=0.2",
    }
    calls = np.array(["0/0", "0|1", "1/1"], object)[counts]
    head, cells = {
        "traw": ({"CHR": 1, "SNP": NAMES, "(C)M": 0, "POS": vcf["POS"], "COUNTED": counted, "ALT": other}, counts),
        "vcf": (
            vcf | {"FORMAT": "GT:AD:DP"},
            calls + ":3,4:" + RNG.integers(9, 99, counts.shape).astype(str).astype(object),
        ),
        "dosages": (vcf | {"FORMAT": "GT:DS:GP"}, "./.:" + counts.astype(str).astype(object) + ".000:0.1,0.2,0.7"),
        "hapmap": (
            {
                "rs#": NAMES,
                "alleles": list(map("/".join, pairs)),
                "chrom": 1,
                "pos": vcf["POS"],
                "strand": np.where(flipped & stated, "-", "+"),
            },
            letters,
        ),
    }[form]
    table = pd.concat([pd.DataFrame(head), pd.DataFrame(cells.T, columns=IDS[rows])], axis=1)
    return "##fileformat=VCFv4.2\n" * ("FORMAT" in head) + csv(table, sep="\t")


def both(own, theirs, **more):
    return request(
        file(own, "own.txt"), file(theirs, "theirs.txt"), samples=(file(SHEET, "sheet.csv"),), outcome="protein", **more
    )


def values(studies, ids=IDS):
    return np.array(
        [[found[name] for name in ids] for found in (by_id(studies, each) for each in studies.feature_names)]
    ).T


FORMS = ["raw", "traw", "vcf", "dosages", "hapmap", "letters"]


@pytest.mark.parametrize("own", FORMS)
@pytest.mark.parametrize("theirs", FORMS)
def test_every_form_is_turned_to_the_targets_allele_and_strand(own, theirs):
    # With one allele named on each side, a flip looks like an A/T marker.
    flipped = NONE if own == theirs == "raw" else FLIPPED
    other = genotypes(theirs, THEIRS, SWAPPED, flipped)
    studies = load_studies(asked := both(genotypes(own, OWN), other))
    np.testing.assert_array_equal(values(studies), COUNTS)
    assert "Matched 24 of your 24 features" in said(studies)
    np.testing.assert_array_equal(new_samples(other, asked).features, COUNTS[THEIRS])


def test_each_kind_is_counted_and_listed():
    pairs = ["AT", "CG", "AT", *PLAIN[3:]]
    theirs = genotypes("traw", THEIRS, SWAPPED, FLIPPED, [*pairs[:3], "GA", *pairs[4:]])
    studies = load_studies(both(genotypes("traw", OWN, pairs=pairs), theirs))
    lacks = studies.sources[0].lacks
    assert np.flatnonzero(lacks).tolist() == [1, 3]
    np.testing.assert_array_equal(values(studies)[:, ~lacks], COUNTS[:, ~lacks])
    assert f"turned {SWAPPED[~lacks].sum()} markers to your allele, took 5 markers from the other strand" in said(
        studies
    )
    assert "left out 1 marker with A/T or C/G" in said(studies)
    assert match_table(studies)[4] == ("theirs.txt", "rs103", "rs103", "name", "left out: other alleles")


@pytest.mark.parametrize(
    ("form", "flipped", "stated"),
    [("vcf", NONE, False), ("vcf", ~NONE, False), ("hapmap", FLIPPED, True), ("raw", NONE, False)],
)
def test_an_at_marker_is_settled_where_the_strand_is_known(form, flipped, stated):
    pairs = ["AT", "CG"] * 6 + PLAIN[12:]
    studies = load_studies(
        both(genotypes(form, OWN, pairs=pairs), genotypes(form, THEIRS, SWAPPED, flipped, pairs, stated))
    )
    np.testing.assert_array_equal(values(studies), COUNTS)


def test_frequencies_show_a_flip_where_only_one_allele_is_named():
    studies = load_studies(both(genotypes("raw", OWN), genotypes("raw", THEIRS, SWAPPED, ~NONE)))
    kept = ~studies.sources[0].lacks
    np.testing.assert_array_equal(values(studies)[:, kept], COUNTS[:, kept])
    assert np.flatnonzero(~kept).tolist() == [j for j in range(1, WIDTH, 3) if not SWAPPED[j]]


def test_frequencies_do_not_overrule_markers_that_all_show_one_strand():
    pairs, other_breed = ["AT", "CG"] * 6 + PLAIN[12:], np.arange(WIDTH) < 12
    # Swapping the letters of such a marker turns its frequency, as another breed may.
    theirs = genotypes("letters", THEIRS, flipped=other_breed, pairs=pairs)
    studies = load_studies(both(genotypes("letters", OWN, pairs=pairs), theirs))
    assert (studies.sources[0].lacks, "other strand" in said(studies)) == (None, False)


def test_the_user_can_have_strands_taken_as_written():
    studies = load_studies(
        both(genotypes("vcf", OWN), genotypes("vcf", THEIRS, flipped=FLIPPED), as_written=("strands",))
    )
    np.testing.assert_array_equal(studies.sources[0].lacks, FLIPPED)


def test_vitamins_are_no_alleles():
    own, theirs = (
        SHEET[rows].assign(x=COUNTS[rows, 1], **{name: COUNTS[rows, 0] * 9.5})
        for rows, name in ((OWN, "vitamin_A"), (THEIRS, "vitamin_C"))
    )
    assert load_studies(request(file(own, "a.csv"), file(theirs, "b.csv"), outcome="protein")).sources[
        0
    ].lacks.tolist() == [True, False]


def test_a_project_and_a_summary_keep_the_alleles(tmp_path):
    state = run_import(both(own := genotypes("traw", OWN), genotypes("vcf", THEIRS, SWAPPED, FLIPPED)))
    write_project(Project(state.request), tmp_path / "saved.poolwise")
    np.testing.assert_array_equal(values(load_studies(read_project(tmp_path / "saved.poolwise").request)), COUNTS)
    theirs = load_studies(replace(state.request, files=state.request.files[1:], target=None))
    write_summary(summarise(theirs, theirs.target, exact=True), path := tmp_path / "theirs.poolwise-summary")
    joined = load_studies(request(own, Input.from_path(path), samples=(file(SHEET, "sheet.csv"),), outcome="protein"))
    np.testing.assert_allclose(joined.sources[0].synthetic.features.mean(axis=0), COUNTS[THEIRS].mean(axis=0))


WEIGHTS = RNG.normal(size=WIDTH).round(4)
SCORE = pd.DataFrame(
    {
        "chr_name": 1 + np.arange(WIDTH) // 2,
        "rsID": NAMES,
        "chr_position": 500 + 97 * np.arange(WIDTH),
        "effect_allele": [pair[not swapped] for pair, swapped in zip(PLAIN, SWAPPED, strict=True)],
        "other_allele": [pair[int(swapped)] for pair, swapped in zip(PLAIN, SWAPPED, strict=True)],
        "effect_weight": np.where(SWAPPED, -WEIGHTS, WEIGHTS),
    }
)
RATIOS = SCORE.assign(effect_weight=np.exp(SCORE.effect_weight))


def scored(text, form="vcf"):
    asked = request(
        genotypes(form, OWN), samples=(file(SHEET, "sheet.csv"),), models=(file(text, "score.txt"),), outcome="protein"
    )
    return load_studies(asked).sources[0].coefficients


@pytest.mark.parametrize("form", ["vcf", "raw", "letters"])
@pytest.mark.parametrize(
    "text",
    [
        csv(SCORE[["rsID", "effect_allele", "effect_weight"]], sep=" ", header=False),
        csv(SCORE, sep="\t", header=False),
        "#format_version=2.0\n#weight_type=OR\n" + csv(RATIOS, sep="\t"),
        "#format_version=2.0\n#weight_type=OR\n" + csv(SCORE, sep="\t"),
        csv(RATIOS.assign(weight_type="HR", is_dominant="FALSE"), sep="\t"),
    ],
    ids=["PLINK", "PRS-CS", "odds ratios", "logged already", "a column of types"],
)
def test_published_scores_give_the_weight_of_the_counted_allele(text, form):
    np.testing.assert_allclose(scored(text, form), WEIGHTS)


@pytest.mark.parametrize("name", ["is_dominant", "is_recessive"])
def test_a_weight_that_is_not_additive_is_refused_by_name(name):
    with pytest.raises(InputError, match=f'row 5, column "{name}"'):
        scored(csv(SCORE.assign(**{name: np.arange(WIDTH) == 3}), sep="\t"))


AMOUNTS, ORDER = RNG.poisson(300, (SIZE, WIDTH)), RNG.permutation(WIDTH)
READS = np.array(["".join(RNG.choice(list("ACGT"), 150)) for _ in range(WIDTH)])
MZ, RT = np.repeat(np.linspace(100, 900, WIDTH // 2), 2), np.tile([2.0, 5.0], WIDTH // 2)


def run(rows, order, label, names, **described):
    columns = {label: names} | {title: np.asarray(each)[order] for title, each in described.items()}
    return csv(pd.concat([pd.DataFrame(columns), pd.DataFrame(AMOUNTS[rows][:, order].T, columns=IDS[rows])], axis=1))


def renumbered(label, names, own, theirs):
    return load_studies(both(run(OWN, slice(None), label, names, **own), run(THEIRS, ORDER, label, names, **theirs)))


@pytest.mark.parametrize("length", [150, 100])
def test_sequence_variants_match_by_their_sequences(length):
    studies = renumbered(
        "ASV", [f"ASV{j + 10}" for j in range(WIDTH)], {"seq": READS}, {"seq": [each[:length] for each in READS]}
    )
    np.testing.assert_array_equal(values(studies), AMOUNTS)
    assert "by sequence" in said(studies)


def test_peaks_match_within_the_tolerance_and_no_further():
    off = np.where(np.arange(WIDTH) == 20, 25e-6, 8e-6)
    late = RT + 0.3 + (np.arange(WIDTH) == 7)
    own, theirs = {"row m/z": MZ, "row retention time": RT}, {"mzmed": MZ * (1 + off), "rtmed": late * 60}
    studies = renumbered("feature", np.arange(WIDTH) + 101, own, theirs)
    lacks = studies.sources[0].lacks
    assert np.flatnonzero(lacks).tolist() == [7, 20]
    np.testing.assert_array_equal(values(studies)[:, ~lacks], AMOUNTS[:, ~lacks])
    assert "within 10 ppm" in said(studies)


def test_a_compound_with_a_name_matches_by_it_whatever_the_method():
    names = [f"acid {letter}" for letter in "abcdefghijklmnopqrstuvwx"]
    own, theirs = (
        run(rows, slice(None), "metabolite", names, mz=MZ + shift, rt=RT + shift)
        for rows, shift in ((OWN, 0), (THEIRS, 9))
    )
    np.testing.assert_array_equal(values(load_studies(both(own, theirs))), AMOUNTS)


@pytest.mark.parametrize(
    ("own", "theirs"),
    [
        ("ENSG{:011d}.4", "ENSG{:011d}"),
        ("ENSG{:011d}", "ENSG{:011d}.17"),
        ("ENSMUSG{:011d}.1", "ENSMUSG{:011d}.2"),
        ("t{:02d} (mg/dL)", "t{:02d} [mg/dl]"),
    ],
)
def test_names_match_without_their_versions_or_units(own, theirs):
    tables = (
        run(rows, slice(None), "gene", [form.format(j) for j in range(WIDTH)])
        for rows, form in ((OWN, own), (THEIRS, theirs))
    )
    studies = load_studies(asked := both(*tables))
    np.testing.assert_array_equal(values(studies), AMOUNTS)
    np.testing.assert_array_equal(new_samples(asked.files[1], asked).features, AMOUNTS[THEIRS])
    assert match_table(studies)[1][1:3] == (own.format(0), theirs.format(0))
