import os
import threading
from pathlib import Path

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


@pytest.fixture
def real_data():
    """The folder of public data sets that POOLWISE_DATA names. They are not part of the project."""
    folder = os.environ.get("POOLWISE_DATA")
    if not folder:
        pytest.skip("POOLWISE_DATA names no folder of public data sets")
    return Path(folder)
