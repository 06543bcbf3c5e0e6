"""Simulated tables in the forms that other programs write. Each must give the numbers of its plain twin."""

import numpy as np
import pandas as pd
import pytest

from engine.base.choices import NeedsChoice
from engine.base.errors import InputError
from engine.data.assembly.new_samples import load_new_samples
from engine.data.reading.reading import Reading
from tests.engine.data.lab_tables import (
    ROLES,
    assert_holds,
    by_id,
    csv,
    file,
    guess,
    load,
    new_samples,
    request,
    said,
    with_cell,
    with_features,
)

GENES = [f"GENE{place}" for place in range(24)]
TABLE = with_features(np.random.default_rng(0).poisson(200, (20, 24)), GENES, sizes=(8, 12))
IDS, SHEET = TABLE["sample"], TABLE[["sample", "site", "protein"]]
HEADER, *ROWS = csv(TABLE).splitlines()
AT = 1000 * np.arange(1, 25)


def matrix(corner, before=None, names="{}", after=None, table=TABLE):
    """Samples in columns, between columns that describe the features."""
    counts = table.set_index("sample").iloc[:, 2:].T.rename(columns=names.format)
    return pd.concat(
        [pd.DataFrame(before, counts.index), counts, pd.DataFrame(after, counts.index)], axis=1
    ).reset_index(names=corner)


def tabs(table, **options):
    return csv(table, sep="\t", **options)


def line(*cells, separator="\t"):
    return separator.join(map(str, cells)) + "\n"


def joined(content, sheet=SHEET, **choices):
    return load(content, samples=(file(sheet, "sheet.csv"),), **{"id": None} | choices)


POSITIONS = {"Chr": "chr1;chr1", "Start": AT, "End": AT + 900, "Strand": "+", "Length": 901 + AT // 97}
TALLIES = TABLE.assign(**dict.fromkeys(("N_unmapped", "N_noFeature", "__no_feature"), 10**6 + AT[:20]))
DESCRIPTIONS = "".join(line(f"!Sample_protocol_{n}", *[f'"{"grown in soil, " * 30}"'] * 20) for n in range(30))
IN_COLUMNS = {
    "featureCounts": "# Program:featureCounts\n" + tabs(matrix("Geneid", POSITIONS, "/data/run 1/{}.sorted.bam")),
    "STAR and HTSeq": tabs(matrix("gene", table=TALLIES)),
    "Salmon by folder": tabs(matrix("Name", {"EffectiveLength": AT / 7}, "quants/{}/quant.sf")),
    "Illumina names": tabs(matrix("gene").rename(columns={s: f"{s}_S{n + 31}_L001" for n, s in enumerate(IDS)})),
    "GEO": line("!Series_title", "A series")
    + line("!Sample_geo_accession", *IDS)
    + DESCRIPTIONS
    + "!series_matrix_table_begin\n"
    + tabs(matrix("ID_REF"), quoting=2)
    + "!series_matrix_table_end\n",
    "rows of description": line("Title", *(f"leaf {n}" for n in range(20)))
    + line("Channels", *[1] * 20)
    + line("Age", *AT[:20] // 300)
    + tabs(matrix("ID_REF")),
    "GCT": "#1.2\n24\t20\n" + tabs(matrix("Name", {"Description": "na"})),
    "biom": "# Constructed from biom file\n" + tabs(matrix("#OTU ID", after={"taxonomy": "k__Bacteria; p__"})),
    "MetaPhlAn": "#mpa_v30\n" + tabs(matrix("clade_name", {"NCBI_tax_id": [f"2|{n}" for n in AT]}, "{}_profile")),
    "MZmine": csv(matrix("row ID", {"row m/z": AT / 31, "row retention time": AT / 997}, "{}.mzML Peak area")),
    "XCMS": csv(matrix("", {"mzmed": AT / 31, "rtmed": AT / 97, "npeaks": 20}, "X{}")),
    "DESeq2 results": csv(matrix("gene", {"baseMean": AT / 77, "padj": AT / 1e5})),
    "MS-DIAL": line("", "", "Class", *["leaf", "root"] * 10)
    + line("", "", "Injection order", *range(1, 21))
    + tabs(matrix("Metabolite name", {"Average Rt(min)": AT / 997, "Average Mz": AT / 31})),
    "MetaboAnalyst": csv(matrix("Sample")).replace(
        "\n", "\n" + line("Label", *["leaf", "root"] * 10, separator=","), 1
    ),
}


@pytest.mark.parametrize("program", IN_COLUMNS)
def test_a_matrix_with_samples_in_columns_joins_its_sheet(program):
    studies = joined(IN_COLUMNS[program])
    assert_holds(studies, TABLE)
    assert "does not list" not in said(studies)


@pytest.mark.parametrize("program", IN_COLUMNS)
def test_such_a_matrix_of_new_samples_gives_one_row_a_sample(program):
    studies = load(TABLE)
    new = new_samples(IN_COLUMNS[program], request(TABLE, **ROLES))
    np.testing.assert_array_equal(new.features, TABLE[list(studies.feature_names)])


def test_a_failed_join_quotes_samples_and_not_annotation():
    with pytest.raises(NeedsChoice, match=r'ids such as "S00" and "S01".*"T00"'):
        joined(tabs(matrix("Geneid", POSITIONS)), SHEET.assign(sample=IDS.str.replace("S", "T")))


@pytest.mark.parametrize(
    ("calls", "before"),
    [
        (("AA", "AG", "GG"), {"alleles": "A/G", "chrom": 1, "pos": AT, "strand": "+", "center": "NA"}),
        (("0/0", "0/1", "1/1"), {"REF": "A", "ALT": "G", "QUAL": 60, "FILTER": "PASS", "FORMAT": "GT"}),
        ((0, 1, 2), {"(C)M": 0, "POS": AT, "COUNTED": "G", "ALT": "A"}),
    ],
    ids=["HapMap", "VCF", "PLINK .traw"],
)
def test_markers_are_coded_without_their_annotation(calls, before):
    counts = TABLE.assign(**{name: TABLE[name] % 3 for name in GENES})
    table = matrix("ID", before, table=counts.assign(**{name: np.array(calls)[counts[name]] for name in GENES}))
    if "REF" in before or "POS" in before:
        table.insert(0, "#CHROM", 1)
    assert_holds(joined("##contig=<ID=1>\n" * 1500 * ("REF" in before) + tabs(table)), counts)


def test_plinks_pedigree_is_no_feature_even_beside_a_few_markers():
    pedigree = pd.DataFrame({"FID": TABLE.index // 2, "IID": IDS, "PAT": 0, "MAT": 0, "SEX": 1, "PHENOTYPE": -9})
    assert_holds(joined(csv(pd.concat([pedigree, TABLE[GENES[:5]]], axis=1), sep=" ")), TABLE.iloc[:, :8])


def test_where_two_blocks_match_the_user_says_which():
    blocks = [
        matrix("Protein IDs", names=f"{name} {{}}").set_index("Protein IDs") for name in ("iBAQ", "LFQ intensity")
    ]
    groups = tabs(pd.concat([2 * blocks[0], blocks[1]], axis=1).assign(Reverse=["+", *[""] * 23]), index=True)
    with pytest.raises(NeedsChoice, match=r'"LFQ intensity \*" and "iBAQ \*".*--block'):
        joined(groups)
    assert_holds(studies := joined(groups, block="lfq intensity"), TABLE)
    assert joined(groups, block="*").target.ids.count("S03") == 2
    new = load_new_samples(file(groups), Reading(request(groups, block="lfq intensity"), studies.features))
    np.testing.assert_array_equal(new.features, TABLE[list(studies.feature_names)])


@pytest.mark.parametrize(
    ("in_data", "in_sheet"),
    [("X{}.A", "{}-A"), ("C:\\scans\\S{}.spc", "S{}"), ("S{}", "S{}.fastq.gz"), ("Sample{}", "{}"), ("s_{}", "S-{}")],
)
def test_ids_that_differ_by_a_wrapper_join(in_data, in_sheet):
    data, sheet = (TABLE.assign(sample=[each.format(n) for n in range(101, 121)]) for each in (in_data, in_sheet))
    studies = joined(data.drop(columns=["site", "protein"]), sheet[["sample", "site", "protein"]][::-1])
    pairs = {(y, row[0]) for study in studies.all for y, row in zip(study.outcome, study.features, strict=True)}
    assert pairs == set(zip(TABLE.protein, TABLE.GENE0, strict=True))


def test_numbers_that_are_off_by_one_do_not_join():
    with pytest.raises(NeedsChoice, match="Too few sample ids"):
        joined(TABLE.drop(columns=["site", "protein"]), SHEET.assign(sample=range(1, 21)))


def test_feature_names_that_r_has_changed_match():
    table = TABLE.rename(columns={"GENE0": "1100", "GENE1": "HLA-B", "GENE2": "16S rRNA"})
    mine, theirs = (table[table.site == site].drop(columns="site") for site in ("Zürich", "Lyon"))
    theirs = theirs.rename(columns={"1100": "X1100", "HLA-B": "HLA.B", "16S rRNA": "X16S.rRNA"})
    assert_holds(load(file(mine, "Zürich.csv"), file(theirs, "Lyon.csv"), study=None, all_features=True), table)


def commas(*cells):
    return line(*cells, separator=",")


LABELS = commas("Sample code", "Where grown", "Crude protein", *(f"Reads of {name}" for name in GENES))
IN_ROWS = {
    "labels under the names": [HEADER + "\n", LABELS, *(row + "\n" for row in ROWS)],
    "Qualtrics": [HEADER + "\n", LABELS, commas(*(f"{{ImportId:Q{n}}}" for n in range(27))), csv(TABLE, header=False)],
    "column types": [HEADER + "\n", commas("id", "categorical", *["numeric"] * 25), csv(TABLE, header=False)],
    "limits below": [csv(TABLE), commas("LOD", "", "", *[1.5] * 24), commas("ULOQ", "", "", *[900] * 24)],
    "a block below": [
        csv(TABLE),
        "\n",
        commas("Intra-plate", "", "", *["4%"] * 24),
        commas("Norm", "", "", *["IPC"] * 24),
    ],
}


@pytest.mark.parametrize("shape", IN_ROWS)
def test_extra_rows_above_and_below_are_skipped(shape):
    assert_holds(guess(text := "".join(IN_ROWS[shape])), TABLE)
    assert len(new_samples(text, request(TABLE, **ROLES)).features) == 20


def test_a_footer_under_samples_that_have_only_their_ids_is_skipped():
    footer = "\n" + commas("Recovery", *["96%"] * 24) + commas("Calibrator", *["IPC"] * 24)
    assert_holds(joined(csv(TABLE[["sample", *GENES]]) + footer), TABLE)


def events(baseline):
    later = TABLE[["sample", "protein"]].assign(event="month_6")
    return pd.concat([baseline.assign(protein=np.nan, event="baseline"), later]).sort_index(kind="stable")


@pytest.mark.parametrize("ids", [IDS, range(1, 21)], ids=["codes", "numbers"])
def test_a_samples_rows_are_merged(ids):
    names = dict(zip(IDS, map(str, ids), strict=True))
    studies = guess(events(TABLE).replace({"sample": names}).rename(columns={"sample": "record_id"}), outcome="protein")
    assert_holds(studies, TABLE.assign(sample=list(names.values())))


def test_rows_that_cannot_be_merged_are_given_as_the_cause():
    twice = pd.concat([events(TABLE), TABLE[["sample"]].assign(protein=1, event="month_12")])
    with pytest.raises(InputError, match=r'several rows, one for each "event".*"S00" has two values for "protein"'):
        load(twice)


@pytest.mark.parametrize("mark", ["<LOD", "< LLOQ", "ND", "BDL", "<0.01"])
@pytest.mark.parametrize("count", [1, 15])
def test_cells_below_a_limit_are_low_or_gaps_as_the_user_says(mark, count):
    rows = [0, *range(21 - count, 20)][:count] if count == 1 else [0, 1, 2, 3, *range(9, 20)]
    table = with_cell(TABLE, rows, "GENE5", mark)
    with pytest.raises(NeedsChoice, match=r'column "GENE5".*--below-limit'):
        load(table)
    low, rest = load(table, below_limit="low"), TABLE.GENE5.drop(index=rows)
    assert by_id(low, "GENE5")["S00"] == (0.005 if mark == "<0.01" else rest.min() / 2)
    assert by_id(load(table, below_limit="gap"), "GENE5")["S00"] == pytest.approx(rest.loc[:7].mean())
    new = new_samples(table[:1], request(table, **ROLES, below_limit="low"))
    assert new.features[0, low.feature_names.index("GENE5")] == by_id(low, "GENE5")["S00"]


@pytest.mark.parametrize(("code", "rows"), [(9999, [0]), (999, [0, 9]), (-9, [0]), (-99, [0, 9])])
def test_a_code_in_a_feature_is_a_gap_and_costs_no_row(code, rows):
    studies = load(with_cell(TABLE.assign(platelets=8000 + AT[:20] // 5), rows, "GENE5", code))
    assert by_id(studies, "GENE5")["S00"] == pytest.approx(TABLE.GENE5[1:8].mean())
    assert studies.target.size == 8


def test_a_code_in_the_outcome_is_a_gap():
    assert_holds(load(with_cell(TABLE, 9, "protein", -9)), TABLE.drop(index=9))


@pytest.mark.parametrize("count", [99, 999, 9999])
def test_a_rare_taxons_count_is_no_code(count):
    table = TABLE.assign(GENE1=[count, 2, 1, *[0] * 17], GENE2=AT[:20] + 1, GENE3=AT[:20] // 10)
    assert_holds(load(table), table)


@pytest.mark.parametrize("short", [[0, 5], list(range(1, 19))])
def test_rows_may_omit_their_empty_last_cells(short):
    table = with_cell(with_cell(TABLE, short, "GENE23", np.nan), short[:1], "GENE22", np.nan)
    omitted = "\n".join(row.rstrip(",") for row in csv(table).splitlines())
    for first, second in zip(load(omitted).all, load(table).all, strict=True):
        np.testing.assert_array_equal(first.features, second.features)
    assert_holds(load("\n".join([HEADER + ",remark", ROWS[0] + ",wet", *ROWS[1:]])), TABLE)


def test_a_short_row_among_rows_that_write_their_empty_cells_is_refused():
    text = csv(with_cell(TABLE, 9, "GENE23", np.nan)).replace(ROWS[3], ROWS[3][:-4]).replace(ROWS[5], ROWS[5][:-4])
    with pytest.raises(InputError, match="row 5, has 26 cells"):
        load(text)
