import gzip
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from engine.base.choices import NeedsChoice, window_wording
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.progress import Cancelled, Progress
from engine.data.cells import limits
from engine.data.importing import load_studies
from tests.engine.data.lab_tables import (
    ROLES,
    assert_holds,
    assert_same,
    by_id,
    csv,
    file,
    guess,
    load,
    request,
    study_table,
    with_cell,
)

TABLE = study_table()
CLEAN = csv(TABLE)
HEADER, *ROWS = CLEAN.splitlines()
TURNED = csv(TABLE.set_index("sample").T, index=True, index_label="sample")


def lines(*parts):
    return "\n".join(parts) + "\n"


SHAPES = {
    "decimal comma": csv(TABLE, sep=";", decimal=","),
    "quoted decimal comma": csv(TABLE, decimal=","),
    "spaces and decimal comma": csv(TABLE, sep=" ", decimal=","),
    "aligned with spaces": TABLE.to_string(index=False),
    "pipes": csv(TABLE, sep="|"),
    "padded": CLEAN.replace(",", " ; "),
    "padded quotes": csv(TABLE, quoting=1).replace(",", " , "),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "UTF-8 with a mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": csv(TABLE, sep="\t").encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-le"),
    "Windows code page": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "Unicode minus": CLEAN.replace("-", "−"),
    "exponents": csv(TABLE, float_format="%.6E"),
    "bare fractions": CLEAN.replace(",0.", ",.").replace(",1.", ",+1."),
    "sep line": "sep=;\n" + csv(TABLE, sep=";"),
    "title": "Spectra, second run\n\n" + CLEAN,
    "padded preamble": "Export" + "," * 10 + "\nRange:,1100,1114" + "," * 8 + "\n" + "," * 10 + "\n" + CLEAN,
    "long preamble": "".join(f"Setting {number};{number}\n" for number in range(120)) + CLEAN,
    "preamble with a quote": 'Cuvette: 1" quartz\n' + CLEAN,
    "comments": lines("# a, b", HEADER, *ROWS[:4], "# second tray", *ROWS[4:], "# end"),
    "header that starts with #": "#" + CLEAN,
    "numpy header": "# " + csv(TABLE, sep=" "),
    "group names above the header": "Info,Info,Lab," + ",".join(["Spectrum"] * 8) + "\n" + CLEAN,
    "units below the header": lines(HEADER, ",,%" + ",AU" * 8, *ROWS),
    "units for labels too": lines(HEADER, "id,name,g/kg" + ",[a.u.]" * 8, *ROWS),
    "trailing separators": CLEAN.replace("\n", ",\n") + ",,,,\n\n",
    "trailing separators in the rows only": lines(HEADER, *(row + "," for row in ROWS)),
    "trailing separator in the header only": lines(HEADER + ",", *ROWS),
    "empty first column": lines(*("," + line for line in [HEADER, *ROWS])),
    "header repeated": lines(HEADER, *ROWS[:8], HEADER, *ROWS[8:]),
    "averages": CLEAN + "Mean,,12" + ",0.1" * 8 + "\nSD,,2" + ",1.1" * 8 + "\n",
    "subtotal": lines(HEADER, *ROWS[:8], "Average,,12" + ",0.1" * 8, *ROWS[8:]),
    "unlabelled totals": CLEAN + ",Lyon," + ",".join(f"{total:.4f}" for total in TABLE.iloc[:, 2:].sum()) + "\n",
    "footer": CLEAN + "\nEnd of export\nOperator:,lab 2\n",
    "padded footer": CLEAN + "Measured in May 2020" + "," * 10 + "\n",
    "pandas row numbers": csv(TABLE, index=True),
    "pandas row numbers twice": csv(TABLE.reset_index(names="Unnamed: 0"), index=True),
    "filtered row numbers": csv(TABLE.set_axis(range(3, 63, 3)), index=True),
    "R's short header": csv(TABLE, sep=" ", index=True, index_label=False, quoting=2),
    "a row commented out": lines(HEADER, *ROWS[:4], "#" + ROWS[4].replace("S04", "X"), *ROWS[4:]),
    "a rule under the header": lines(HEADER, "-" * 30, *ROWS),
    "samples in columns": TURNED,
    "samples in columns, ids second": lines(*(TURNED.splitlines()[row] for row in (1, 0, *range(2, 11)))),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_gives_the_tables_numbers(shape):
    assert_holds(load(SHAPES[shape]), TABLE)


@pytest.mark.parametrize("shape", [name for name in SHAPES if "ids second" not in name])
def test_each_shape_needs_no_help_with_its_roles(shape):
    assert_holds(guess(SHAPES[shape]), TABLE)


@pytest.mark.parametrize("name", ["area m²", "vol cm³", "Genève", "µg", "°C"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
def test_unicode_and_the_windows_code_page_keep_their_letters(name, encoding):
    assert name in load(CLEAN.replace("1100", name).encode(encoding)).feature_names


def test_a_letter_far_down_a_file_counts():
    table = study_table(features=300, sizes=(5, 120))[::-1]
    assert load(csv(table).encode("cp1252")).target.name == load(table).target.name == "Zürich"


@pytest.mark.parametrize(("site", "encoding"), [("Москва", "cp1251"), ("東京大学", "cp932")])
def test_other_code_pages_can_be_named(site, encoding):
    assert (
        load(file(CLEAN.replace("Zürich", site).encode(encoding), encoding=encoding), target=site).target.name == site
    )


def test_the_wrong_encoding_is_named():
    with pytest.raises(NeedsChoice, match="--encoding"):
        load(file(CLEAN.encode("cp1252"), encoding="utf-8"))


@pytest.mark.parametrize(
    ("separator", "decimal", "spell"),
    [
        (",", ".", lambda number: f"{number:,.1f}"),
        (",", ".", lambda number: f"{number:,.0f}"),
        (";", ",", lambda number: f"{number:,.0f}".replace(",", ".")),
        (";", ",", lambda number: f"{number:_.1f}".replace(".", ",").replace("_", "\u202f")),
        (";", ".", lambda number: f"{number:,.1f}".replace(",", "'")),
    ],
)
def test_thousands_are_read_by_the_files_decimal_mark(separator, decimal, spell):
    table = TABLE.assign(count=np.geomspace(90, 2_000_000, 20).round())
    assert_holds(load(csv(table.assign(count=table["count"].map(spell)), sep=separator, decimal=decimal)), table)


@pytest.mark.parametrize("mark", ".,")
def test_numbers_that_could_be_thousands_are_asked_about(mark):
    text = "y;a\n" + "".join(f"{row + 1}{mark}250;{9 - row}{mark}125\n" for row in range(6))
    with pytest.raises(NeedsChoice, match=r"1250.*--decimal") as asked:
        guess(text)
    assert "--" not in window_wording(asked.value)
    assert guess(file(text, decimal=mark)).target.outcome.min() == 1.25
    assert guess(file(text, decimal=".,".replace(mark, ""))).target.outcome.min() == 1250


def test_three_decimals_with_tabs_are_decimals_unless_they_stand_among_counts():
    assert guess("y\ta\n" + "".join(f"{row + 1}.250\t7.12{row}\n" for row in range(6))).target.outcome.min() == 1.25
    with pytest.raises(NeedsChoice, match="--decimal"):
        guess("y\ta\n" + "".join(f"{row % 3}\t{count}\n" for row, count in enumerate(["987", "1.234", "56"] * 2)))


@pytest.mark.parametrize(
    ("decimal", "typed"), [(".", "0,435"), (".", "1,435"), (",", "0.9"), (",", "1.435"), (".", "5%")]
)
def test_one_cell_with_the_other_mark_is_never_read_as_another_number(decimal, typed):
    text = csv(TABLE.assign(**{"1104": TABLE["1104"].where(TABLE.index != 4, 77.5)}), sep=";", decimal=decimal)
    with pytest.raises(InputError, match=f'row 6, column "1104", holds "{typed}"'):
        load(text.replace(f"77{decimal}5", typed))


@pytest.mark.parametrize("decimal", ".,")
def test_a_whole_column_with_the_other_mark_and_three_decimals_is_asked_about(decimal):
    pasted = [f"{value:.3f}".replace(".", ".,".replace(decimal, "")) for value in TABLE.protein]
    with pytest.raises(NeedsChoice, match="12250"):
        load(csv(TABLE.assign(protein=pasted), sep=";", decimal=decimal))


@pytest.mark.parametrize("preamble", ["Operator,Ann,lab\nGain,2,dB\n\n", "Range,400,700\n"])
def test_a_preamble_as_wide_as_the_table_is_not_its_header(preamble):
    assert guess(preamble + csv(TABLE.iloc[:, 2:5].set_axis(["y", "a", "b"], axis=1))).target.features.shape == (20, 2)


def test_a_word_in_the_first_row_of_a_narrow_table_does_not_make_it_the_header():
    with pytest.raises(InputError, match='row 2, column "a"'):
        guess("a,y\nND,lost\n1,2\n2,3\n4,1\n3,3\n7,2\n", outcome="a")


def test_samples_in_columns_need_no_ids():
    assert_same(load(csv(TABLE.drop(columns="sample").T, index=True, header=False), id=None), load(TABLE))


def test_ids_may_all_start_with_a_hash():
    table = TABLE.assign(sample="#" + TABLE["sample"])
    assert_holds(load(table), table)


def test_decimal_commas_that_start_late_are_found():
    text = "y;a\n" + "".join(f"{row % 7};{row % 5}\n" for row in range(1100)) + "2;0,25\n"
    assert 0.25 in guess(text).target.features


def test_a_column_of_percentages_is_read_as_a_spreadsheet_would():
    assert by_id(load(TABLE.assign(fat=[f"{row}.5%" for row in range(20)])), "fat")["S02"] == 0.025


def test_unquoted_decimal_commas_between_commas_are_refused():
    with pytest.raises(InputError, match="decimal comma"):
        load(CLEAN.replace(".", ","))


def test_a_file_without_a_header_loses_no_row():
    studies = guess(csv(TABLE, header=False), outcome="column 3", study="column 2")
    assert [study.size for study in studies.all] == [8, 12]
    numbers = guess(csv(TABLE.iloc[:, 2:], header=False), outcome="column 1")
    assert numbers.target.features.shape == (20, 8)


@pytest.mark.parametrize("names", [range(400, 418, 2), range(9), np.linspace(4000, 400, 9).round(2)])
def test_a_header_of_evenly_spaced_numbers_is_a_header(names):
    studies = guess(csv(TABLE.iloc[:, 2:].set_axis(names, axis=1)), outcome=str(names[0]))
    assert studies.target.features.shape == (20, 8)


def test_a_first_row_of_odd_numbers_is_asked_about():
    text = csv(TABLE.iloc[:, 2:6].set_axis([301.2, 88.1, 905.7, 412.9], axis=1))
    with pytest.raises(NeedsChoice, match="--header-row"):
        guess(text, outcome="301.2")
    assert guess(file(text, header_row=1), outcome="301.2").target.size == 20
    assert guess(file(text, header_row=0), outcome="column 1").target.size == 21


@pytest.mark.parametrize("sample", ["Max", "#1", "Total"])
def test_a_sample_with_an_unlucky_name_is_kept(sample):
    table = with_cell(TABLE, 19, "sample", sample)
    assert_holds(load(table), table)


@pytest.mark.parametrize("site", ["SD", "average"])
def test_a_study_with_an_unlucky_name_is_kept(site):
    table = study_table(sizes=(30, 4)).drop(columns="sample").replace("Lyon", site)
    assert load(table, id=None).sources[0].size == 4


def test_a_first_column_of_compounds_does_not_turn_a_table_with_an_outcome():
    assert guess(TABLE.drop(columns="site").rename(columns={"sample": "compound", "protein": "y"})).target.size == 20


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (",,\n \n", "is empty"),
        (HEADER, "no rows"),
        (lines(*(f'"{line}"' for line in [HEADER, *ROWS])), "Text to Columns"),
        (CLEAN[:-30], "row 21, has 8 cells"),
        (lines(HEADER, *ROWS[:3], "S99", *ROWS[3:]), "row 5, has 1 cell "),
        (lines(HEADER, *ROWS[:3], "lost the tray here", *ROWS[3:]), "row 5, has 1 cell "),
        (CLEAN.replace("S03,", "S,03,"), "row 5, has 12 cells"),
        (CLEAN.replace("\n", ",\n").replace("S03,", "S,03,"), "row 5, has 13 cells"),
        (CLEAN.replace("S03,", '"S03,'), "row 5: a quotation mark"),
        (gzip.compress(CLEAN.encode())[:-40], "damaged or cut short"),
        (b"PK\x03\x04 and no more", "not a workbook"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, "not a table"),
        (b"%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>\nendobj\n", "not a table"),
    ],
    ids=lambda value: value if len(value) < 26 and isinstance(value, str) and value.isprintable() else "",
)
def test_broken_files_are_refused_with_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        load(content)


def test_missing_files_and_folders_are_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot open .*gone\.csv"):
        load(Input.from_path(tmp_path / "gone.csv"))
    with pytest.raises(InputError, match="not a file"):
        load(Input.from_path(tmp_path))


def test_a_table_past_the_limit_is_refused_before_its_array_is_made(monkeypatch):
    monkeypatch.setattr(limits, "MOST_CELLS", 200)
    monkeypatch.setattr("engine.data.formats.parse_rows.Vocabulary", None)
    with pytest.raises(InputError, match=r"too large.*200 cells"):
        load(CLEAN)


def test_a_table_that_would_not_fit_in_memory_is_refused(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=100))
    with pytest.raises(InputError, match="GB of memory"):
        load(CLEAN)


def test_progress_only_rises_and_reading_can_be_cancelled():
    big = request(study_table(features=300, sizes=(400, 400)), **ROLES)
    fractions = []
    load_studies(big, Progress(lambda fraction, _: fractions.append(fraction)))
    assert fractions == sorted(fractions)
    assert any(0 < fraction < 0.7 for fraction in fractions)
    progress = Progress(lambda fraction, _: fraction > 0 and progress.cancelled.set())
    with pytest.raises(Cancelled):
        load_studies(big, progress)
