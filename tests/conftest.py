import os
import threading
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from PySide6.QtCore import QSettings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_leaked_threads():
    before = set(threading.enumerate())
    yield
    for thread in set(threading.enumerate()) - before:
        thread.join(5)
        assert not thread.is_alive(), f"{thread.name} outlived its test"


@pytest.fixture(autouse=True)
def own_settings(tmp_path_factory):
    """Keeps recent files, folders and the error log away from the user's."""
    QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, str(tmp_path_factory.mktemp("settings")))


@pytest.fixture(autouse=True)
def repeatable_blur(monkeypatch):
    """A summary's blur is unseeded on purpose, which would leave tests to chance. Each call still gets new noise."""
    generator, seeds = np.random.default_rng, count()
    monkeypatch.setattr(np.random, "default_rng", lambda seed=None: generator(next(seeds) if seed is None else seed))


@pytest.fixture
def real_data():
    """The folder of public data sets that POOLWISE_DATA names. They are not part of the project."""
    folder = os.environ.get("POOLWISE_DATA")
    if not folder:
        pytest.skip("POOLWISE_DATA names no folder of public data sets")
    return Path(folder)
