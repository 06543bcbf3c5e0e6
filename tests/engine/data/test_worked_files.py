"""The worked files of the manual give what it says of them."""

import re
from pathlib import Path

import pytest

from tests.engine.data.lab_tables import by_id, file, guess

MANUAL = (Path(__file__).parents[3] / "docs" / "files.md").read_text(encoding="utf-8")
FILES = {name: file(text, name) for name, text in re.findall(r"`(\w+\.csv)`:\n\n```\n(.*?)```", MANUAL, re.DOTALL)}


def test_the_typed_sheet():
    studies = guess(FILES["clinic.csv"], outcome="glucose")
    assert len(studies.features) == 5
    assert by_id(studies, "weight")["P03"] == pytest.approx(89.811, abs=1e-3)
    assert by_id(studies, "CRP")["P02"] == pytest.approx(15.7 / 6)


def test_the_two_laboratories():
    studies = guess(FILES["mine.csv"], FILES["partner.csv"], outcome="status")
    partner = studies.sources[0]
    assert dict(zip(partner.ids, partner.outcome, strict=True)) == {f"Q{row + 1}": row % 2 for row in range(8)}
    assert by_id(studies, "dose (mg)")["Q2"] == pytest.approx(27)


def test_the_counts_and_their_sheet():
    studies = guess(FILES["counts.csv"], samples=(FILES["sheet.csv"],), outcome="score")
    assert sorted(studies.target.ids) == ["S1", "S1", "S2", "S3", "S4", "S5", "S6"]
