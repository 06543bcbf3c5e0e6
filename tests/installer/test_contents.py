import re
import subprocess
import sys

from installer import contents
from installer.project import ROOT


def test_all_that_poolwise_takes_from_scipy_loads_without_the_modules_that_the_bundle_leaves_out():
    sources = [path for package in ("app", "widgets", "engine") for path in (ROOT / package).rglob("*.py")]
    pattern = re.compile(r"^ *((?:from|import) scipy.*)", re.MULTILINE)
    imports = [line for path in sources for line in pattern.findall(path.read_text(encoding="utf-8"))]
    assert imports
    # A module that is None in sys.modules cannot be imported.
    script = ["import sys", f"sys.modules.update(dict.fromkeys({contents.UNUSED_MODULES}))", *imports]
    done = subprocess.run([sys.executable, "-c", "\n".join(script)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
