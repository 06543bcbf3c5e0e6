"""Time from launch to the painted window, against a bare PySide6 and pyqtgraph window. Needs a display.

uv run python -m tests.benchmarks.startup
"""

import os
import statistics
import subprocess
import sys
import time

# Ends the process as soon as its window has been painted.
UNTIL_PAINTED = """
import os
from PySide6.QtWidgets import QApplication
def paint(*_):
    window = next(w for w in QApplication.topLevelWidgets() if w.isVisible())
    while not window.windowHandle().isExposed():
        QApplication.processEvents()
    window.repaint()
    os._exit(0)
QApplication.exec = paint
"""
PROGRAMS = {
    "Bare window": """
import pyqtgraph
application = QApplication([])
window = pyqtgraph.PlotWidget()
window.plot([1, 2, 3])
window.show()
application.exec()
""",
    "Poolwise": "from app.main import main; main([])",
}


def launch(program):
    installed = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", UNTIL_PAINTED + program], env=installed, check=True)
    return time.perf_counter() - start


def main():
    warm = [[launch(program) for program in PROGRAMS.values()] for _ in range(12)][1:]
    bare, ours = map(statistics.median, zip(*warm, strict=True))
    print(f"Bare window {bare:.2f} s, Poolwise {ours:.2f} s: {ours / bare:.2f} times as long")


if __name__ == "__main__":
    main()
