import re
from importlib import import_module, metadata
from pathlib import Path

import pytest

from installer import notices
from installer.embedded import Part, parts_inside
from installer.shell import Failure

SHIPPED = [Path(import_module(name).__file__) for name in ("PySide6.QtCore", "shiboken6", "python_calamine")]


def test_the_notices_name_the_crates_inside_calamine_and_hold_qts_licence(tmp_path):
    notices.write(path := tmp_path / "notices.txt", SHIPPED)
    text = path.read_text(encoding="utf-8")
    # The compiler leaves the crates' folder names in the library.
    (library,) = (file for file in metadata.files("python-calamine") if file.suffix in (".so", ".pyd"))
    compiled = set(re.findall(rb"index\.crates\.io-\w+[/\\]([\w-]+)-(\d[\d.]*)[/\\]", library.read_binary()))
    assert len(compiled) > 5
    assert not [name for name, version in compiled if f"crates/{name.decode()}/{version.decode()}" not in text]
    assert re.search(r"GNU LESSER GENERAL PUBLIC LICENSE\s+Version 3", text)
    assert "Apache License" in text
    assert "commercial Qt licenses" not in text


def test_a_crate_whose_licence_has_no_text_here_fails_the_build(tmp_path, monkeypatch):
    crate = Part("odd 1", "https://crates.io/crates/odd/1", licence="(MIT OR Zlib) AND MPL-2.0")
    monkeypatch.setattr(notices, "crates_inside", lambda _: [crate])
    with pytest.raises(Failure, match="MPL"):
        notices.write(tmp_path / "notices.txt", SHIPPED)


def test_every_copyright_in_the_sources_that_pysimdjson_compiles_is_in_the_notices(tmp_path):
    notices.write(path := tmp_path / "notices.txt", [*SHIPPED, Path(import_module("simdjson").__file__)])
    text = path.read_text(encoding="utf-8")
    sources = " ".join(
        file.read_text("utf-8") for file in metadata.files("pysimdjson") if file.suffix in (".h", ".cpp")
    )
    holders = set(re.findall(r"Copyright (?:\(c\) )?[\d-]+ +(?:by )?(\w+)", sources))
    assert len(holders) > 5
    assert not [name for name in (*holders, "Boost Software License") if name not in text]


def test_a_binary_with_libiconv_inside_gets_the_lgpl_and_the_way_to_relink_it(tmp_path):
    # One of the names of encodings that libiconv's table holds.
    (binary := tmp_path / "reader.pyd").write_bytes(b"MZ\0ISO646-JP\0CSISO14JISC6220RO\0")
    notices.write(path := tmp_path / "notices.txt", [*SHIPPED, binary])
    text = path.read_text(encoding="utf-8")
    assert "ftp.gnu.org/gnu/libiconv" in text
    assert "vcpkg.json" in text
    assert re.search(r"GNU LESSER GENERAL PUBLIC LICENSE\s+Version 2\.1", text)


def test_a_part_is_listed_only_where_a_binary_bears_its_mark(tmp_path):
    (plain := tmp_path / "plain.so").write_bytes(b"\x7fELF\0iconv_open\0")
    (marked := tmp_path / "marked.so.1").write_bytes(b"\x7fELF\0 inflate 1.3.2 Copyright 1995\0")
    assert parts_inside("pyreadstat", [plain]) == []
    assert [part.name for part in parts_inside("pyreadstat", [plain, marked])] == ["zlib"]


def test_compiled_code_of_a_package_that_nobody_has_examined_fails_the_build(tmp_path):
    (module := tmp_path / "fast.py").write_text("")
    (binary := tmp_path / "fast.dll").write_bytes(b"MZ")
    assert parts_inside("newcomer", [module]) == []
    with pytest.raises(Failure, match=r"newcomer has compiled code, such as fast\.dll"):
        parts_inside("newcomer", [module, binary])


def test_a_library_that_has_no_notice_fails_the_build():
    solver = Path(import_module("scipy.sparse.linalg._dsolve._superlu").__file__)
    with pytest.raises(Failure, match="SuperLU"):
        parts_inside("scipy", [solver])


def test_the_notices_hold_those_of_the_icons_and_of_the_code_inside_qt_and_python(tmp_path):
    notices.write(path := tmp_path / "notices.txt", SHIPPED)
    text = path.read_text(encoding="utf-8")
    holders = ("Lucide Icons", "Cole Bemis", "Behdad Esfahbod", "Philip Hazel", "Stefan Krah", "Rust Project")
    assert [holder for holder in holders if holder not in text] == []
