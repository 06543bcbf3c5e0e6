import json

import pytest

from app.main import main


@pytest.fixture
def ask(capsys, tmp_path, monkeypatch):
    """Runs `recommend --json` in a fresh folder, and returns the answer or the refusal."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        status, said = main(["recommend", *map(str, words), "--json"]), capsys.readouterr()
        return said.err if status else json.loads(said.out)

    return run
