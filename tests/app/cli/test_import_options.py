import argparse

import pytest

from app.cli.import_options import add_arguments, request_from
from engine.base.errors import InputError
from engine.base.inputs import ReadOptions
from engine.data.choices.request import ImportRequest


def parse(line):
    parser = argparse.ArgumentParser()
    add_arguments(parser)
    return request_from(parser.parse_intermixed_args(line.split()))


def test_with_no_options_everything_is_left_to_be_guessed():
    assert parse("a.csv b.csv") == ImportRequest.of("a.csv", "b.csv")


def test_roles_reach_the_request():
    asked = parse("a.csv --outcome y --study s --target t --id i --ignore p --ignore q --feature r --by-row-order")
    assert asked == ImportRequest(ImportRequest.of("a.csv").files, (), "y", "s", "t", "i", ("p", "q"), ("r",), True)


def test_an_override_applies_to_every_data_file_or_to_the_one_it_names():
    asked = parse(
        "a.csv in/b.csv --samples s.csv --separator tab --separator b.csv=; --decimal s.csv=comma "
        "--header-row 3 --samples-in in/b.csv=columns"
    )
    assert [each.options for each in asked.inputs] == [
        ReadOptions(separator="\t", header_row=3),
        ReadOptions(separator=";", header_row=3, samples_in_columns=True),
        ReadOptions(decimal=","),
    ]


def test_a_plain_decimal_mark_or_encoding_also_settles_the_sample_sheet():
    (sheet,) = parse("a.csv --samples s.csv --decimal comma --encoding cp1250 --samples-in columns").samples
    assert sheet.options == ReadOptions(decimal=",", encoding="cp1250")


def test_each_worksheet_is_an_input():
    assert [each.options.sheet for each in parse("a.xlsx --sheet n=5 --sheet Two").files] == ["n=5", "Two"]


@pytest.mark.parametrize("option", ["--separator", "--decimal", "--header-row", "--samples-in"])
def test_a_bad_value_names_its_option(option):
    with pytest.raises(InputError, match=f'{option} takes .*not "oops"'):
        parse(f"a.csv {option} oops")


def test_the_design_and_the_ways_to_read_odd_cells_reach_the_request():
    asked = parse(
        "a.xlsx --positive ill --group cage --adjust age --adjust sex --target= --model m.csv --all-features "
        "--below-limit gap --block iBAQ --hidden skip"
    )
    assert (asked.positive, asked.group, asked.covariates, asked.target) == ("ill", "cage", ("age", "sex"), "")
    assert (asked.models[0].name, asked.all_features, asked.below_limit, asked.block) == ("m.csv", True, "gap", "iBAQ")
    assert asked.files[0].options == ReadOptions(use_hidden=False)
