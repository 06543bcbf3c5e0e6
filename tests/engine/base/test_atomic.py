import csv
import errno
import os
import subprocess
import sys
import time

import pytest

from engine.base.atomic import protect_inputs, replacing, write_bytes
from engine.base.csv_output import COMMA, write_table
from engine.base.errors import InputError
from engine.base.inputs import Input

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and resource limits")


@pytest.fixture
def old(tmp_path):
    (path := tmp_path / "old.csv").write_bytes(b"old")
    return path


@pytest.mark.parametrize(
    ("step", "number", "words"), [("fsync", errno.ENOSPC, "disk is full"), ("replace", errno.EACCES, "read-only")]
)
def test_a_failed_write_says_why_and_leaves_only_the_old_file(old, monkeypatch, step, number, words):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(os, step, fail)
    monkeypatch.setattr(time, "sleep", lambda _: None)
    with pytest.raises(InputError, match=f"old.csv.*{words}.*unchanged"):
        write_bytes(old, b"new")
    assert (list(old.parent.iterdir()), old.read_bytes()) == ([old], b"old")


@pytest.mark.parametrize(
    ("step", "number", "times"),
    [("chmod", errno.ENOTSUP, 9), ("chmod", errno.EPERM, 9), ("fsync", errno.EINVAL, 9), ("replace", errno.EACCES, 2)],
)
def test_a_share_that_lacks_a_feature_or_a_scanner_that_holds_the_file_is_no_failure(
    old, monkeypatch, step, number, times
):
    real, calls = getattr(os, step), []

    def fail_at_first(*given, **named):
        calls.append(given)
        if len(calls) <= times:
            raise OSError(number, os.strerror(number))
        real(*given, **named)

    monkeypatch.setattr(os, step, fail_at_first)
    write_bytes(old, b"new")
    assert (bool(calls), list(old.parent.iterdir()), old.read_bytes()) == (True, [old], b"new")


def test_a_kill_in_mid_write_leaves_the_old_file(old):
    script = (
        "import os, pathlib, sys; from engine.base.atomic import replacing\n"
        "with replacing(pathlib.Path(sys.argv[1])) as stream:\n"
        "    stream.write(b'half'); stream.flush(); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", script, old]).returncode == 9
    assert old.read_bytes() == b"old"


def test_a_fault_of_the_writer_passes_through_and_leaves_the_old_file(old):
    with pytest.raises(ZeroDivisionError), replacing(old) as stream:
        stream.write(bytes(1 // 0))
    assert (list(old.parent.iterdir()), old.read_bytes()) == ([old], b"old")


@posix
def test_a_link_is_followed_and_a_private_file_stays_private(old):
    old.chmod(0o600)
    (link := old.with_name("link.csv")).symlink_to(old)
    write_bytes(link, b"new")
    assert (link.is_symlink(), old.read_bytes(), old.stat().st_mode & 0o777) == (True, b"new", 0o600)


def test_a_folder_and_a_missing_folder_are_refused(tmp_path):
    for path, words in ((tmp_path, "is a folder"), (tmp_path / "absent" / "a.csv", "does not exist")):
        with pytest.raises(InputError, match=words):
            write_bytes(path, b"new")


@posix
def test_an_input_is_known_under_another_name_and_by_its_bytes(old):
    (link := old.with_name("link.csv")).symlink_to(old)
    for destination, source in ((link, Input.from_path(old)), (old, Input("in a project", b"old"))):
        with pytest.raises(InputError, match="one of your inputs"):
            protect_inputs([destination], [source])
    protect_inputs([old], [Input("in a project", b"odd")])


def test_a_file_with_an_inputs_name_is_spared_but_the_name_is_free_where_no_file_has_it(old):
    held = Input("OLD.csv", b"as it was when the project was saved")
    with pytest.raises(InputError, match="one of your inputs"):
        protect_inputs([old], [held])
    protect_inputs([old.parent / "elsewhere" / old.name], [held])


def test_with_a_decimal_comma_semicolons_separate_the_columns(old):
    write_table(old, [["900.125", "v1.2", "a;b", "a,=1"], [-0.25, 1.5e-7, 3.0, float("inf")]], COMMA)
    assert old.read_text("utf-8-sig").splitlines() == ['900,125;v1.2;"a;b";a,\'=1', "-0,25;1,5e-07;3;"]


def test_names_cannot_be_formulas_and_numbers_lose_no_digit(old):
    names = ["=1+1", "+1", "-x", "@SUM(A1)", "\t=1", "a;=1+1", "Zürich", 'a,"b"']
    write_table(old, [names, [-0.1 - 0.2, 3.0, float("nan")]])
    with old.open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [
            ["'=1+1", "'+1", "'-x", "'@SUM(A1)", "'\t=1", "a;'=1+1", "Zürich", 'a,"b"'],
            ["-0.30000000000000004", "3", ""],
        ]
