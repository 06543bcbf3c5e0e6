import subprocess
import sys


def test_the_self_test_passes_outside_the_checkout(tmp_path):
    done = subprocess.run([sys.executable, "-m", "app", "self-test"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "All is right" in done.stdout
