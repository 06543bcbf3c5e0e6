"""What every installer says about Poolwise, and where a build keeps its files."""

import os
import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INSTALLER = ROOT / "installer"
BUILD = ROOT / "build"
DIST = ROOT / "dist"
# Holds what is slow to fetch and does not depend on the source, so it is safe to share between checkouts.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "poolwise-build"

_METADATA = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
VERSION: str = _METADATA["version"]
NUMERIC_VERSION = (*map(int, re.findall(r"\d+", VERSION)[:3]), 0)  # Windows wants four numbers.
DESCRIPTION: str = _METADATA["description"]
PUBLISHER = "The Poolwise project"
PYTHON_VERSION = "3.11"

# Names that cannot be mistaken for a user's own files, should they share a folder.
RUNTIME_FOLDER = "poolwise-runtime"
NOTICES_FILE = "poolwise-third-party-notices.txt"
