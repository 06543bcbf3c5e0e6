import re
from importlib import import_module, metadata
from pathlib import Path

import pytest

from installer import notices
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


def test_a_crate_whose_licence_has_no_text_here_fails_the_build(tmp_path, monkeypatch):
    crate = {"name": "odd", "version": "1", "licenses": [{"expression": "(MIT OR Zlib) AND MPL-2.0"}]}
    monkeypatch.setattr(notices, "_crates", lambda _: [crate])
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
